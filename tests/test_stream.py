import asyncio
import tomllib

import pytest
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState

from benchmarks.harness import ROOT
from pages.components.shell import presses, stream
from tests.runs.faults import soon

START = ForwardMsg(new_session={})
ELEMENT = ForwardMsg(delta={"new_element": {"markdown": {}}})
TOAST = ForwardMsg(delta={"new_element": {"toast": {}}})
CONTAINER = ForwardMsg(delta={"add_block": {}})
END = ForwardMsg(script_finished=ForwardMsg.FINISHED_SUCCESSFULLY)
CUT_SHORT = ForwardMsg(script_finished=ForwardMsg.FINISHED_EARLY_FOR_RERUN)


def request(fragment="", **widget):
    widgets = [WidgetState(**widget)] if widget else []
    return BackMsg(rerun_script={"fragment_id": fragment, "widget_states": {"widgets": widgets}})


SLIDER, TICK = request(id="epochs", int_value=3), request("live")
TRAIN, PIN = request(id="train", trigger_value=True), request(id="pin", trigger_value=True)
STOP = request("live", id="stop", trigger_value=True)
MENU = request(id="examples", string_trigger_value={"data": "XOR"})
EDIT = request("live", id="picture", json_trigger_value="1")


def play(*messages):
    """Pass these through a new socket. Returns what has reached the server, and the browser."""
    server, browser = [], []

    async def converse():
        async def send(message):
            browser.append(ForwardMsg.FromString(message["bytes"]))

        async def read():
            while True:
                server.append(BackMsg.FromString((await socket.receive())["bytes"]))

        requests = asyncio.Queue()
        socket = stream.Stream(requests.get, send)
        reading = asyncio.create_task(read())
        for message in messages:
            deliver = requests.put if isinstance(message, BackMsg) else socket.send
            await deliver({"bytes": message.SerializeToString()})
            for _ in range(10):
                await asyncio.sleep(0)
        reading.cancel()

    soon(asyncio.run, converse())  # in a thread: after a browser test, this one has a loop
    return server, browser


@pytest.fixture(autouse=True)
def _patient(monkeypatch):
    monkeypatch.setattr(presses, "PRESS_SECONDS", 1e6)


@pytest.mark.parametrize("press", [TRAIN, STOP, MENU], ids=["button", "in a fragment", "menu"])
def test_a_request_waits_for_the_end_of_a_press(press):
    begun = press, SLIDER, START, CUT_SHORT, START, ELEMENT
    assert play(*begun)[0] == [press]
    assert play(*begun, END)[0] == [press, SLIDER]


@pytest.mark.parametrize("before", [(TICK, START, STOP), (TICK, STOP, START)])
def test_a_tick_just_ahead_is_not_taken_for_the_press(before):
    assert play(*before, SLIDER, END)[0] == [TICK, STOP]
    assert play(*before, SLIDER, END, START, END)[0] == [TICK, STOP, SLIDER]


def test_a_page_just_ahead_is_not_taken_for_the_press():
    assert play(SLIDER, STOP, START, ELEMENT, END, SLIDER)[0] == [SLIDER, STOP]


def test_a_double_click_does_not_forget_the_run_ahead():
    assert play(SLIDER, STOP, STOP, START, ELEMENT, END, SLIDER)[0] == [SLIDER, STOP, STOP]


def test_back_does_not_wait():
    back = BackMsg(rerun_script={"is_history_navigation": True})
    assert play(TRAIN, START, back)[0] == [TRAIN, back]


def test_a_double_click_replaces_the_first_and_another_button_waits():
    assert play(PIN, START, PIN, TRAIN)[0] == [PIN, PIN]


def test_nothing_waits_without_a_press_or_once_its_time_is_up(monkeypatch):
    assert play(SLIDER, TICK, TRAIN)[0] == [SLIDER, TICK, TRAIN]
    monkeypatch.setattr(presses, "PRESS_SECONDS", -1)
    assert play(TRAIN, SLIDER)[0] == [TRAIN, SLIDER]
    assert play(TRAIN, START, ELEMENT, SLIDER)[0] == [TRAIN, SLIDER]
    assert play(STOP, SLIDER)[0] == [STOP, SLIDER]
    monkeypatch.setattr(presses, "LINE_SECONDS", -1)
    assert play(TRAIN, START, SLIDER)[0] == [TRAIN, SLIDER]


@pytest.mark.parametrize(
    "begun",
    [
        (TRAIN, START),
        (STOP, START, CONTAINER),
        (SLIDER, START, STOP),
        (SLIDER, START, EDIT),
        (SLIDER, START, TOAST, STOP),
        (SLIDER, START, TRAIN, ELEMENT, START),
    ],
)
def test_time_in_the_line_does_not_count(monkeypatch, begun):
    monkeypatch.setattr(presses, "PRESS_SECONDS", -1)
    asked = [message for message in begun if isinstance(message, BackMsg)]
    assert play(*begun, SLIDER)[0] == asked
    assert play(*begun, SLIDER, ELEMENT)[0] == [*asked, SLIDER]


def test_a_tick_does_not_turn_a_double_click_into_two():
    tick = BackMsg(rerun_script={"fragment_id": "live", "is_auto_rerun": True})
    assert play(PIN, START, tick, PIN)[0] == [PIN, PIN]
    assert play(PIN, START, ELEMENT, END, tick)[0] == [PIN, tick]


def test_a_new_socket_carries_nothing_of_an_earlier_run():
    assert play(ELEMENT, END, SLIDER, START, ELEMENT, END)[1] == [START, ELEMENT, END]


@pytest.mark.parametrize(
    "widget",
    [{"trigger_value": True}, {"string_trigger_value": {"data": "x"}}, {"json_trigger_value": "1"}],
)
def test_a_press_that_also_rides_on_a_tick_arrives_once(widget):
    press, laden, plain = (
        request("live", id="pause", **widget),
        *(request("live", id="epochs", int_value=3) for _ in range(2)),
    )
    laden.rerun_script.is_auto_rerun = plain.rerun_script.is_auto_rerun = True
    laden.rerun_script.widget_states.MergeFrom(press.rerun_script.widget_states)
    assert play(laden, press)[0] == [plain, press]


def test_a_late_tick_does_not_end_the_wait_for_a_whole_page():
    tick = START, ELEMENT, ForwardMsg(script_finished=ForwardMsg.FINISHED_FRAGMENT_RUN_SUCCESSFULLY)
    assert play(TICK, TRAIN, SLIDER, *tick, START)[0] == [TICK, TRAIN]
    assert play(TICK, TRAIN, SLIDER, *tick, START, END)[0] == [TICK, TRAIN, SLIDER]


def test_a_browser_is_believed_to_hold_only_what_recent_runs_used():
    old, reused, new = (
        ForwardMsg(delta={}, hash=name, metadata={"cacheable": True})
        for name in ("old", "reused", "new")
    )
    later = [START, ForwardMsg(ref_hash="reused"), END] * stream.RECENT_RUNS
    claim = BackMsg(rerun_script={"cached_message_hashes": ["old", "reused", "new", "unsent"]})
    (arrived,), _ = play(START, old, reused, END, *later, START, new, END, claim)
    assert sorted(arrived.rerun_script.cached_message_hashes) == ["new", "reused"]
    config = tomllib.loads((ROOT / ".streamlit/config.toml").read_text())
    assert config["global"]["maxCachedMessageAge"] > 3 * stream.RECENT_RUNS
