"""Mends to the socket between Streamlit and a browser."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, field

from google.protobuf.message import DecodeError
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ClientState_pb2 import ClientState
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState

PRESS_SECONDS = 2.0  # by when a run has got to its button, even if its work goes on
LINE_SECONDS = 60  # a socket that has closed would never tell of its page's turn


@dataclass
class Press:
    buttons: set[str]
    expires: float  # on the event loop's clock
    starts: int  # of runs, still to come up to and with its own
    in_fragment: bool
    done: asyncio.Event = field(default_factory=asyncio.Event)


class Stream:
    def __init__(self, receive: Receive, send: Send) -> None:
        self._receive, self._send = receive, send
        self._has_run = False
        self._starting = False  # a run without a press was asked for, and has not begun
        self._press: Press | None = None  # whose run has yet to finish
        self._page_begun = asyncio.Event()  # not while the page's run stands in line
        self._page_begun.set()

    async def receive(self) -> Message:
        while True:
            message = await self._receive()
            try:
                request = BackMsg.FromString(message.get("bytes") or b"")
            except DecodeError:  # Streamlit will say so
                return message
            if not request.HasField("rerun_script"):
                return message
            if request.rerun_script.is_auto_rerun:
                if self._is_guarding():
                    continue  # if the tick waited, a second click would wait behind it
                _strip_presses(request.rerun_script)
                message = {**message, "bytes": request.SerializeToString()}
            await self._admit(request.rerun_script)
            return message

    def _is_guarding(self) -> bool:
        if not (press := self._press):
            return False
        return not self._page_begun.is_set() or _now() < press.expires

    async def _admit(self, request: ClientState) -> None:
        """A request cuts the run before it short, and its press with it. So it waits for that.

        A double click does not wait, or it would act twice.
        """
        buttons = {it.id for it in request.widget_states.widgets if is_press(it)}
        if (press := self._press) and buttons != press.buttons:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._page_begun.wait(), LINE_SECONDS)
                async with asyncio.timeout_at(press.expires):
                    await press.done.wait()
        if not (in_fragment := bool(request.fragment_id)):
            self._page_begun.clear()
        starts = 2 if in_fragment and self._starting else 1
        expires = _now() + PRESS_SECONDS
        self._press = Press(buttons, expires, starts, in_fragment) if buttons else None
        self._starting = not buttons

    async def send(self, message: Message) -> None:
        """After a reconnection, Streamlit sends the rest of a page whose start may have been lost.

        That would blank the browser. So a new socket carries nothing of a run until one has begun.
        """
        if self._press or self._starting or not (self._has_run and self._page_begun.is_set()):
            sent = ForwardMsg.FromString(message.get("bytes") or b"")
            kind = sent.WhichOneof("type")
            if kind in ("delta", "ref_hash", "script_finished") and not self._has_run:
                return
            if kind == "new_session":
                self._has_run, self._starting = True, False
            if kind == "delta" and not sent.delta.fragment_id:
                self._begin_page()
            self._follow_press(sent)
        await self._send(message)

    def _begin_page(self) -> None:
        """A press's time counts from when the page's run has left the line."""
        if self._press and not self._page_begun.is_set():
            self._press.expires = _now() + PRESS_SECONDS
        self._page_begun.set()

    def _follow_press(self, sent: ForwardMsg) -> None:
        if not (press := self._press):
            return
        if (
            sent.script_finished == sent.FINISHED_FRAGMENT_RUN_SUCCESSFULLY
            and not press.in_fragment
        ):
            return  # a late tick's
        press.starts -= sent.HasField("new_session")
        ended = sent.HasField("script_finished") and press.starts <= 0
        if ended and sent.script_finished != sent.FINISHED_EARLY_FOR_RERUN:
            press.done.set()
            self._press = None


def _now() -> float:
    return asyncio.get_running_loop().time()


def is_press(widget: WidgetState) -> bool:
    return (widget.WhichOneof("value") or "").endswith("trigger_value")


def _strip_presses(tick: ClientState) -> None:
    """A tick that leaves just after a click carries its press too. Pause would then resume."""
    widgets = tick.widget_states.widgets
    for place in reversed(range(len(widgets))):
        if is_press(widgets[place]):
            del widgets[place]


def mended(app: ASGIApp) -> ASGIApp:
    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "websocket" and scope["path"].endswith("/_stcore/stream"):
            stream = Stream(receive, send)
            receive, send = stream.receive, stream.send
        await app(scope, receive, send)

    return serve
