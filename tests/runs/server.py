"""A program that trains a run and a sweep until it gets a signal. It prints the run's step."""

import time

from core.config import Config
from core.recipe import Recipe
from core.runs import remote
from core.runs.lab import Lab
from core.runs.run import MNIST
from core.runs.sweeps import Sweep, start_sweep
from tests.helpers import eventually
from tests.runs.fakes import start_without_tensorflow

remote.start_worker = start_without_tensorflow
lab, recipe = Lab(Config(workers=1, grace_seconds=0.2)), Recipe(hidden=(2,), epochs=1000)
run = lab.start("owner", MNIST, recipe)
start_sweep(lab, "owner", Sweep(MNIST, recipe, {"seed": (1, 2)}))
lab.ask("probes:warm_up")
eventually(lambda: run.step)
lab.library.label("owner", run.id, name="Renamed")
try:
    while True:
        print(run.step, flush=True)
        time.sleep(0.02)
except KeyboardInterrupt:
    pass
