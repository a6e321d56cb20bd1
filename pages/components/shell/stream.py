"""Two mends to the socket between Streamlit and a browser."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, field

from google.protobuf.message import DecodeError
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

PRESS_SECONDS = 2.0  # by when a run has got to its button, even if its work goes on


@dataclass
class Press:
    expires: float  # on the event loop's clock
    begun: bool = False
    done: asyncio.Event = field(default_factory=asyncio.Event)


class Stream:
    def __init__(self, receive: Receive, send: Send) -> None:
        self._receive, self._send = receive, send
        self._has_run = False
        self._press: Press | None = None  # whose run has yet to finish

    async def receive(self) -> Message:
        """A request cuts the run before it short, and its press with it. So it waits for that."""
        message = await self._receive()
        with suppress(DecodeError):  # Streamlit will say so
            request = BackMsg.FromString(message.get("bytes") or b"")
            if request.HasField("rerun_script"):
                await self._let_press_finish()
                if any(it.trigger_value for it in request.rerun_script.widget_states.widgets):
                    self._press = Press(asyncio.get_running_loop().time() + PRESS_SECONDS)
        return message

    async def _let_press_finish(self) -> None:
        if press := self._press:
            with suppress(TimeoutError):
                async with asyncio.timeout_at(press.expires):
                    await press.done.wait()
            self._press = None

    async def send(self, message: Message) -> None:
        """After a reconnection, Streamlit sends the rest of a page whose start may have been lost.

        That would blank the browser. So a new socket carries no element until a run has begun.
        """
        if self._press or not self._has_run:
            sent = ForwardMsg.FromString(message.get("bytes") or b"")
            kind = sent.WhichOneof("type")
            if kind in ("delta", "ref_hash") and not self._has_run:
                return
            self._has_run |= kind == "new_session"
            self._follow_press(sent)
        await self._send(message)

    def _follow_press(self, sent: ForwardMsg) -> None:
        if not (press := self._press):
            return
        press.begun |= sent.HasField("new_session")
        ended = sent.HasField("script_finished")
        if press.begun and ended and sent.script_finished != sent.FINISHED_EARLY_FOR_RERUN:
            press.done.set()
            self._press = None


def mended(app: ASGIApp) -> ASGIApp:
    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "websocket" and scope["path"].endswith("/_stcore/stream"):
            stream = Stream(receive, send)
            receive, send = stream.receive, stream.send
        await app(scope, receive, send)

    return serve
