"""A request cuts the run before it short, and its press with it. So it waits for the answer."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass

from streamlit.proto.ClientState_pb2 import ClientState
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState

PRESS_SECONDS = 2.0  # from its first element, by when a run has got to its button
LINE_SECONDS = 60.0  # the longest wait for a run that stands in line: its socket may have closed


@dataclass
class Press:
    buttons: set[str]
    starts: int  # of runs, still to come up to and with its own
    in_fragment: bool


class Guard:
    """Follows one tab's runs by their messages, until its latest press is answered."""

    def __init__(self) -> None:
        self._press: Press | None = None
        self._asked = False  # for a run without a press, which has not started
        self._in_line = False  # a run has started, and shown nothing yet
        self._expires = 0.0  # Streamlit never answers a press in a fragment that has gone
        self._news = asyncio.Event()

    @property
    def is_guarding(self) -> bool:
        return bool(self._press) and _now() < self._expires

    async def admit(self, request: ClientState) -> None:
        """The second half of a double click does not wait, so that it may replace the first."""
        buttons = {it.id for it in request.widget_states.widgets if is_press(it)}
        while self._press and self.is_guarding and buttons != self._press.buttons:
            self._news.clear()
            with suppress(TimeoutError):
                async with asyncio.timeout_at(self._expires):
                    await self._news.wait()
        in_fragment = bool(request.fragment_id)
        # A fragment runs after what was asked for. If Streamlit merges the two, the guard expires.
        starts = 2 if in_fragment and self._asked else 1
        self._press = Press(buttons, starts, in_fragment) if buttons else None
        self._asked = not buttons
        if not self._in_line:
            self._expires = _now() + PRESS_SECONDS

    def hear(self, sent: ForwardMsg) -> None:
        started, ended = sent.HasField("new_session"), sent.HasField("script_finished")
        if started:
            self._asked, self._in_line, self._expires = False, True, _now() + LINE_SECONDS
        elif self._in_line and (ended or sent.delta.HasField("new_element")):
            self._in_line, self._expires = False, _now() + PRESS_SECONDS
            self._news.set()
        if not (press := self._press):
            return
        press.starts -= started
        cut_short = sent.script_finished == sent.FINISHED_EARLY_FOR_RERUN
        of_fragment = sent.script_finished == sent.FINISHED_FRAGMENT_RUN_SUCCESSFULLY
        late_tick = of_fragment and not press.in_fragment
        if ended and press.starts <= 0 and not (cut_short or late_tick):
            self._press = None
            self._news.set()


def is_press(widget: WidgetState) -> bool:
    return (widget.WhichOneof("value") or "").endswith("trigger_value")


def _now() -> float:
    return asyncio.get_running_loop().time()
