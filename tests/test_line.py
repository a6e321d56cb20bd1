import math
import threading
from contextlib import ExitStack
from types import SimpleNamespace

import pytest
from streamlit.proto.WidgetStates_pb2 import WidgetStates
from streamlit.runtime.scriptrunner_utils.script_requests import RerunData, ScriptRequests

from pages.components.shell import line
from tests.helpers import eventually
from tests.runs.faults import WAIT


@pytest.fixture
def waiting():
    return line.Line()


@pytest.fixture
def start(monkeypatch, waiting):
    """Starts a run on a server that is always busy. Setting its `ends` ends it."""
    monkeypatch.setattr(line, "BUSY", 0)
    monkeypatch.setattr(line, "LONGEST_TURN", math.inf)

    def run(admitted, reruns, rerun, ends, urgent, lane):
        waiting.wait(lane, urgent.is_set)
        admitted.set()
        if reruns:
            reruns.wait()
            waiting.wait(lane, urgent.is_set)
            rerun.set()
        ends.wait()

    def started(reruns=None, lane=line.Lane.OTHERS):
        events = {name: threading.Event() for name in ("admitted", "rerun", "ends", "urgent")}
        thread = threading.Thread(
            target=run, kwargs=events | {"reruns": reruns, "lane": lane}, daemon=True
        )
        vars(thread).update(events)
        ending.callback(thread.ends.set)
        thread.start()
        eventually(lambda: thread in waiting._admitted)  # it has its place
        return thread

    with ExitStack() as ending:
        yield started


def test_on_a_busy_server_runs_go_one_by_one_in_order(start):
    runs = [start() for _ in range(5)]
    for place, run in enumerate(runs):
        assert run.admitted.wait(WAIT)
        assert not any(later.admitted.wait(0.02) for later in runs[place + 1 :])
        run.ends.set()


def test_a_run_that_becomes_urgent_passes_the_others(start, waiting):
    waiting._lanes[line.Lane.OTHERS].append(threading.Event())  # of a run that never starts
    passed, last = start(), start()
    assert not last.admitted.wait(0.1)
    last.urgent.set()
    assert last.admitted.wait(WAIT)
    assert not passed.admitted.is_set()
    passed.urgent.set()


def test_a_long_lane_does_not_hold_up_the_other(start, waiting):
    waiting._lanes[line.Lane.OTHERS].append(threading.Event())
    tick, click = start(), start(lane=line.Lane.CLICKS)
    assert click.admitted.wait(WAIT)
    assert not tick.admitted.is_set()
    tick.urgent.set()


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


TICK = RerunData(fragment_id="live", is_auto_rerun=True)
PRESS = RerunData(
    fragment_id="live", widget_states=WidgetStates(widgets=[{"id": "stop", "trigger_value": True}])
)


@pytest.mark.parametrize(
    ("later", "acted"),
    [([], False), ([TICK], False), ([RerunData(fragment_id="live")], True), ([PRESS, TICK], True)],
)
def test_a_waiting_tick_knows_what_streamlit_holds_behind_it(monkeypatch, later, acted):
    context = SimpleNamespace(script_requests=(requests := ScriptRequests()))
    monkeypatch.setattr(line, "get_script_run_ctx", lambda: context)
    requests.request_rerun(TICK)
    requests.on_scriptrunner_ready()
    for request in later:
        requests.request_rerun(request)
    assert line.visitor_has_acted() is acted
