"""Two mends to the socket between Streamlit and a browser."""

import asyncio
from contextlib import suppress

from google.protobuf.message import DecodeError
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

PRESS_SECONDS = 2.0  # by when a run has got to its button, even if its work goes on


class Stream:
    def __init__(self, receive: Receive, send: Send) -> None:
        self._receive, self._send = receive, send
        self._has_run = False
        self._press_begun = False
        self._press_done = asyncio.Event()
        self._press_done.set()
        self._press_expires = 0.0

    async def receive(self) -> Message:
        """A request cuts the run before it short, and its press with it. So it waits for that."""
        message = await self._receive()
        with suppress(DecodeError):  # Streamlit will say so
            request = BackMsg.FromString(message.get("bytes") or b"")
            if request.HasField("rerun_script"):
                with suppress(TimeoutError):
                    async with asyncio.timeout_at(self._press_expires):
                        await self._press_done.wait()
                self._press_done.set()
                if any(it.trigger_value for it in request.rerun_script.widget_states.widgets):
                    self._press_done.clear()
                    self._press_begun = False
                    self._press_expires = asyncio.get_running_loop().time() + PRESS_SECONDS
        return message

    async def send(self, message: Message) -> None:
        """After a reconnection, Streamlit sends the rest of a page whose start may have been lost.

        That would blank the browser. So a new socket carries no element until a run has begun.
        """
        if not (self._has_run and self._press_done.is_set()):
            sent = ForwardMsg.FromString(message.get("bytes") or b"")
            match sent.WhichOneof("type"):
                case "new_session":
                    self._has_run = self._press_begun = True
                case "script_finished" if self._press_begun:
                    if sent.script_finished != sent.FINISHED_EARLY_FOR_RERUN:
                        self._press_done.set()
                case "delta" | "ref_hash" if not self._has_run:
                    return
        await self._send(message)


def mended(app: ASGIApp) -> ASGIApp:
    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "websocket" and scope["path"].endswith("/_stcore/stream"):
            stream = Stream(receive, send)
            receive, send = stream.receive, stream.send
        await app(scope, receive, send)

    return serve
