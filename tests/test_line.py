import math
import threading
from contextlib import ExitStack

import pytest
from streamlit.proto.WidgetStates_pb2 import WidgetState, WidgetStates
from streamlit.runtime.scriptrunner_utils.script_requests import RerunData, ScriptRequests

from pages.components.shell import line
from tests.runs.faults import WAIT

TICK = RerunData(fragment_id="live", is_auto_rerun=True, widget_states=WidgetStates())
TAB = RerunData(fragment_id="live", widget_states=WidgetStates())
STOP = WidgetStates(widgets=[WidgetState(id="stop", trigger_value=True)])
CLICK = RerunData(fragment_id="live", widget_states=STOP)


class Run(threading.Thread):
    """A script run that waits in line, does so again if it `reruns`, and lasts until it `ends`."""

    def __init__(self):
        super().__init__(daemon=True)
        self.script_requests = ScriptRequests()
        self.admitted, self.reruns, self.rerun, self.ends = (threading.Event() for _ in range(4))

    def run(self):
        line.wait_in_line()
        self.admitted.set()
        while not self.ends.wait(0.01):
            if self.reruns.is_set():
                line.wait_in_line()
                self.rerun.set()


@pytest.fixture
def start(monkeypatch):
    """Starts a run on a server that is always busy."""
    settings = {"BUSY": 0, "LONGEST_TURN": math.inf, "PATIENCE": math.inf, "LISTEN_SECONDS": 0.01}
    for name, value in settings.items():
        monkeypatch.setattr(line, name, value)
    monkeypatch.setattr(line, "_line", line.Line())
    monkeypatch.setattr(line, "get_script_run_ctx", threading.current_thread)

    def started(waits):
        run = Run()
        ending.callback(run.join, WAIT)
        runs.append(run)
        run.start()
        assert run.admitted.wait(0.2 if waits else WAIT) != waits
        return run

    runs = []
    with ExitStack() as ending:
        yield started
        for run in runs:
            run.ends.set()


def test_on_a_busy_server_runs_go_one_by_one(start):
    first, second, third = start(waits=False), start(waits=True), start(waits=True)
    first.ends.set()
    assert second.admitted.wait(WAIT)
    assert not third.admitted.wait(0.2)
    second.ends.set()
    assert third.admitted.wait(WAIT)


@pytest.mark.parametrize(("setting", "value"), [("BUSY", math.inf), ("LONGEST_TURN", 0.05)])
def test_a_run_that_only_waits_or_never_ends_holds_up_nobody(start, monkeypatch, setting, value):
    monkeypatch.setattr(line, setting, value)
    assert all(start(waits=False).is_alive() for _ in range(3))


def test_a_rerun_does_not_go_to_the_back(start):
    first, second = start(waits=False), start(waits=True)
    first.reruns.set()
    assert first.rerun.wait(WAIT)
    assert not second.admitted.is_set()


@pytest.mark.parametrize(
    ("requests", "leaves"),
    [([TICK], False), ([TAB], True), ([CLICK], True), ([CLICK, TICK], True), ([], True)],
    ids=["tick", "tab", "click", "click, then tick", "another page"],
)
def test_a_tick_leaves_the_line_for_its_visitors_click(start, requests, leaves):
    _, second, tick = start(waits=False), start(waits=True), start(waits=True)
    if requests:
        tick.script_requests.request_rerun_batch(requests)
    else:
        tick.script_requests.request_stop()
    assert tick.admitted.wait(WAIT if leaves else 0.2) == leaves
    assert not second.admitted.is_set()


def test_nobody_waits_for_ever(start, monkeypatch):
    _, second = start(waits=False), start(waits=True)
    monkeypatch.setattr(line, "PATIENCE", 0)
    assert start(waits=False) and not second.admitted.is_set()
