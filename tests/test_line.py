import math
import threading
from contextlib import ExitStack

import pytest

from pages.components.shell import line
from tests.runs.faults import WAIT


@pytest.fixture
def start(monkeypatch):
    """Starts a run on a server that is always busy. Setting its `ends` ends it."""
    monkeypatch.setattr(line, "BUSY", 0)
    monkeypatch.setattr(line, "LONGEST_TURN", math.inf)
    waiting = line.Line()

    def run(admitted, reruns, rerun, ends):
        waiting.wait()
        admitted.set()
        if reruns:
            reruns.wait()
            waiting.wait()
            rerun.set()
        ends.wait()

    def started(reruns=None):
        admitted, rerun, ends = (threading.Event() for _ in range(3))
        thread = threading.Thread(target=run, args=(admitted, reruns, rerun, ends), daemon=True)
        thread.admitted, thread.rerun, thread.ends = admitted, rerun, ends
        ending.callback(ends.set)
        thread.start()
        return thread

    with ExitStack() as ending:
        yield started


def test_on_a_busy_server_a_run_waits_for_the_one_ahead(start):
    first = start()
    assert first.admitted.wait(WAIT)
    second = start()
    assert not second.admitted.wait(0.2)
    first.ends.set()
    assert second.admitted.wait(WAIT)


@pytest.mark.parametrize(("setting", "value"), [("BUSY", math.inf), ("LONGEST_TURN", 0.05)])
def test_a_run_that_only_waits_or_never_ends_holds_up_nobody(start, monkeypatch, setting, value):
    monkeypatch.setattr(line, setting, value)
    assert all(start().admitted.wait(WAIT) for _ in range(3))


def test_a_rerun_does_not_go_to_the_back(start, monkeypatch):
    monkeypatch.setattr(line, "LONGEST_TURN", 0)
    first = start(reruns := threading.Event())
    assert first.admitted.wait(WAIT)
    monkeypatch.setattr(line, "LONGEST_TURN", math.inf)
    second = start()
    assert second.admitted.wait(WAIT)
    reruns.set()
    assert first.rerun.wait(WAIT) and second.is_alive()
