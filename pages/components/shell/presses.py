"""A new request cancels the script that is running, and would lose its press. So it is held."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass

from streamlit.proto.ClientState_pb2 import ClientState
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState

PRESS_SECONDS = 2.0  # a run gets to its button within this time of its first element
LINE_SECONDS = 25.0  # for a run that stands in line (`line.py`); at 30 the socket would miss a ping


@dataclass
class Press:
    buttons: set[str]
    runs_to_start: int  # its own included
    in_fragment: bool


class Guard:
    """Follows one tab's runs by their messages, until its latest press is answered."""

    def __init__(self) -> None:
        self._press: Press | None = None
        self._run_pending = False  # one without a press was asked for, and has not started
        self._in_line = False  # a run has started, and shown nothing yet
        self._expires = 0.0  # Streamlit never answers a press in a fragment that has gone
        self._news = asyncio.Event()

    @property
    def is_guarding(self) -> bool:
        return bool(self._press) and _now() < self._expires

    async def admit(self, request: ClientState) -> None:
        """Return when the request may go on.

        Back does not wait, since it takes the press back. Nor does the same press again, so that
        the second half of a double click can replace the first.
        """
        buttons = {it.id for it in request.widget_states.widgets if is_press(it)}
        waits = self._press and buttons != self._press.buttons and not request.is_history_navigation
        while waits and self.is_guarding:
            self._news.clear()
            with suppress(TimeoutError):
                async with asyncio.timeout_at(self._expires):
                    await self._news.wait()
        in_fragment = bool(request.fragment_id)
        # If Streamlit merges a fragment's run with the one ahead, the guard lasts its full time.
        behind_another = in_fragment and self._run_pending
        self._press = Press(buttons, 2 if behind_another else 1, in_fragment) if buttons else None
        self._run_pending = behind_another or not buttons
        if not self._in_line:
            self._expires = _now() + PRESS_SECONDS

    def hear(self, sent: ForwardMsg) -> None:
        """Take note of a message to the browser."""
        self._follow_line(sent)
        if self._press:
            self._follow_press(self._press, sent)

    def _follow_line(self, sent: ForwardMsg) -> None:
        # A toast may come from a callback, and those run before the line.
        shown = sent.delta.new_element.WhichOneof("type") not in (None, "toast")
        if sent.HasField("new_session"):
            self._run_pending, self._in_line, self._expires = False, True, _now() + LINE_SECONDS
        elif self._in_line and (shown or sent.HasField("script_finished")):
            self._in_line, self._expires = False, _now() + PRESS_SECONDS
            self._news.set()

    def _follow_press(self, press: Press, sent: ForwardMsg) -> None:
        if sent.HasField("new_session"):
            press.runs_to_start -= 1
        elif sent.HasField("script_finished") and press.runs_to_start <= 0:
            cut_short = sent.script_finished == sent.FINISHED_EARLY_FOR_RERUN
            of_fragment = sent.script_finished == sent.FINISHED_FRAGMENT_RUN_SUCCESSFULLY
            late_tick = of_fragment and not press.in_fragment
            if not (cut_short or late_tick):
                self._press = None
                self._news.set()


def is_press(widget: WidgetState) -> bool:
    return (widget.WhichOneof("value") or "").endswith("trigger_value")


def _now() -> float:
    return asyncio.get_running_loop().time()
