"""Random clicks, slices and restarts, against a model of what the visitor should then see."""

import re
import tempfile
import time
from pathlib import Path
from unittest.mock import patch

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from core.data.sources import MNIST
from core.errors import Refusal
from core.recipe import Recipe
from core.runs.config import Config
from core.runs.lab import Lab
from core.runs.run import Status
from core.runs.state import TRANSITIONS, Event
from tests.runs.fakes import FakeWorker

RECIPE = Recipe(hidden=(2,), epochs=1, batch_size=400)
ROUND_STEPS = 150  # two of the fake worker's slices
CLICKS = {  # written out, so that the table is not its own oracle
    "pause": {"training": "paused"},
    "stop": {"training": "stopped", "paused": "stopped"},
    "step": {},
    "resume": dict.fromkeys(["paused", "stopped", "failed"], "training"),
    "train_further": dict.fromkeys(["paused", "stopped", "failed", "finished"], "training"),
}


class RunLife(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.home = tempfile.TemporaryDirectory()
        self.open()
        self.start()

    def open(self):
        self.worker = FakeWorker(held=True)
        with patch("core.runs.lab.probe_worker", FakeWorker):
            self.lab = Lab(Config(home=Path(self.home.name), shared_mb=0), [self.worker])
        self.session = self.lab.session("owner")

    def start(self):
        self.run, self.rounds = self.session.start(MNIST, RECIPE), 1
        self.good = 0  # the step at which it was last trained further
        self.settle()

    def settle(self):
        deadline = time.monotonic() + 60
        while not self.worker.waiting and self.session.active():
            assert time.monotonic() < deadline
            time.sleep(0.0005)

    def teardown(self):
        self.lab.close()
        self.home.cleanup()

    @rule(name=st.sampled_from(list(CLICKS)))
    def click(self, name):
        before, step = self.run.status, self.run.step
        getattr(self.session, name)(self.run)
        self.settle()
        if before in ("finished", "stopped") and self.run.status == "training":
            self.good = self.good or step
        self.rounds += (name, before) == ("train_further", "finished")
        assert (self.run.status, self.run.step) == (CLICKS[name].get(before, before), step)

    @precondition(lambda self: self.worker.waiting)
    @rule(outcome=st.sampled_from(["trains", "explodes", "fails"]))
    def a_slice_lands(self, outcome):
        run, before = self.run, self.run.status
        self.worker.release(outcome)
        self.settle()
        if outcome == "fails":
            assert run.status == "failed"
        elif outcome == "trains":
            assert run.status == ("finished" if run.step == run.steps else before)
            self.good *= run.status != "finished"
        elif not self.good:
            assert run.status == "exploded"
        else:
            rounds, within = divmod(self.good, ROUND_STEPS)
            assert (run.status, run.step) == ("stopped" if within else "finished", self.good)
            assert "exploded" in run.message
            self.rounds, self.good = self.rounds if within else rounds, 0

    @precondition(lambda self: self.worker.waiting)
    @rule()
    def all_slices_land(self):
        while self.worker.waiting:
            self.a_slice_lands(outcome="trains")

    @rule()
    def restart(self):
        self.lab.close()
        old = self.run
        self.open()
        self.run = self.session.run(old.id)
        assert self.run.status != "training"
        for name in ("status", "message", "step", "recipe", "history"):
            assert getattr(self.run, name) == getattr(old, name)

    @rule()
    def delete(self):
        self.session.delete([self.run.id])
        if self.worker.waiting:
            self.worker.release()
        assert not self.session.progress(self.session.wait(self.run, 60))
        assert (self.run.status, self.session.runs()) == ("deleted", [])
        with pytest.raises(Refusal, match="deleted"):
            self.session.resume(self.run)
        self.start()

    @invariant()
    def figures_agree(self):
        run = self.run
        assert (run.recipe.rounds, run.steps) == (self.rounds, self.rounds * ROUND_STEPS)
        assert run.step == (run.checkpoint.step if run.checkpoint else 0) <= run.steps
        assert run.status != "finished" or run.step == run.steps
        assert run.status != "training" or self.session.progress(run)
        if run.step and run.status != "exploded":
            assert self.session.network(run).weights[0] == run.step

    @invariant()
    def a_run_at_rest_is_stored_as_it_is(self):
        stored = self.lab._store.load("owner", self.run.id)
        assert stored.step == (stored.checkpoint.step if stored.checkpoint else 0)
        if not self.session.progress(self.run):
            assert (stored.status, stored.step) == (self.run.status, self.run.step)


TestRunLife = RunLife.TestCase
TestRunLife.settings = settings(max_examples=40, stateful_step_count=25)


def test_every_event_has_a_transition_and_every_status_is_reached():
    assert set(TRANSITIONS) == set(Event)
    assert {status for _, status in TRANSITIONS.values()} == set(Status)


def test_only_the_state_module_sets_a_status():
    assignment = re.compile(r"^\s*[\w., ]*\.status\b[\w., ]* = ", re.MULTILINE)
    root = Path(__file__).parents[2]
    files = [*root.glob("core/**/*.py"), *root.glob("pages/**/*.py")]
    assert [file.name for file in files if assignment.search(file.read_text())] == ["state.py"]
