"""Mends to the socket between Streamlit and a browser."""

from google.protobuf.message import DecodeError
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ClientState_pb2 import ClientState
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from pages.components.shell.presses import Guard, is_press


class Stream:
    def __init__(self, receive: Receive, send: Send) -> None:
        self._receive, self._send = receive, send
        self._has_run = False
        self._guard = Guard()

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
                if self._guard.is_guarding:
                    continue  # if the tick waited, a second click would wait behind it
                _strip_presses(request.rerun_script)
                message = {**message, "bytes": request.SerializeToString()}
            await self._guard.admit(request.rerun_script)
            return message

    async def send(self, message: Message) -> None:
        """After a reconnection, Streamlit sends the rest of a page whose start may have been lost.

        That would blank the browser. So a new socket carries nothing of a run until one has begun.
        """
        if self._guard.is_listening or not self._has_run:
            sent = ForwardMsg.FromString(message.get("bytes") or b"")
            kind = sent.WhichOneof("type")
            self._has_run |= kind == "new_session"
            if kind in ("delta", "ref_hash", "script_finished") and not self._has_run:
                return
            self._guard.hear(sent)
        await self._send(message)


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
