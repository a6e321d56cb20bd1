"""A program that trains a run and a sweep until it gets a signal. It prints the run's step."""

import math
import signal
import time

from core.data.sources import MNIST
from core.recipe import Recipe
from core.runs import remote, scheduler
from core.runs.config import Config
from core.runs.lab import Lab
from core.runs.sweeps import Sweep
from tests.helpers import eventually
from tests.runs.fakes import load_without_tensorflow

signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job inherits it ignored
remote.load = load_without_tensorflow
scheduler.SAVE_SECONDS = math.inf  # so the pause below is the last save
lab, recipe = Lab(Config(workers=1, grace_seconds=0.2)), Recipe(hidden=(2,), epochs=1000)
session = lab.session("owner")
run = session.start(MNIST, recipe)
session.start_sweep(Sweep(MNIST, recipe, {"seed": (1, 2)}))
lab.wait_until_warm()
eventually(lambda: run.step)
session.pause(run)
session.resume(session.wait(run))
saved = run.step
eventually(lambda: run.step > saved + 100)
session.label(run.id, name="Renamed")
try:
    while True:
        print(run.step, flush=True)
        time.sleep(0.02)
except KeyboardInterrupt:
    pass
