"""Mends to the socket between Streamlit and a browser."""

from collections import deque

from google.protobuf.message import DecodeError
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ClientState_pb2 import ClientState
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from pages.components.shell.presses import Guard, is_press

RECENT_RUNS = 3  # the open one included; well below the `maxCachedMessageAge` in `config.toml`


class Stream:
    def __init__(self, receive: Receive, send: Send) -> None:
        self._receive, self._send = receive, send
        self._has_run = False
        self._guard = Guard()
        self._recent = deque([set[str]()], maxlen=RECENT_RUNS)  # each run's cached messages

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
            await self._guard.admit(request.rerun_script)
            self._keep_recent_hashes(request.rerun_script)
            return {**message, "bytes": request.SerializeToString()}

    def _keep_recent_hashes(self, request: ClientState) -> None:
        """A request names the messages that its browser holds, so that they are not sent again.

        A run that ends ahead of it makes the browser drop the oldest. A `ref_hash` to one of
        those would end the page with a connection error.
        """
        recent = set[str]().union(*self._recent)
        request.cached_message_hashes[:] = recent.intersection(request.cached_message_hashes)

    async def send(self, message: Message) -> None:
        """After a reconnection, Streamlit sends the rest of a page whose start may have been lost.

        That would blank the browser. So a new socket carries nothing of a run until one has begun.
        """
        sent = ForwardMsg.FromString(message.get("bytes") or b"")
        kind = sent.WhichOneof("type")
        self._has_run |= kind == "new_session"
        if kind in ("delta", "ref_hash", "script_finished") and not self._has_run:
            return
        if kind == "script_finished":
            self._recent.append(set())
        elif sent.ref_hash or sent.metadata.cacheable:
            self._recent[-1].add(sent.ref_hash or sent.hash)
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
