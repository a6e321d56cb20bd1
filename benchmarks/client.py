"""A visitor without a browser: it speaks Streamlit's own protocol over a real websocket."""

import asyncio
import json
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import Any

from streamlit.proto.Alert_pb2 import Alert
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState
from websockets.asyncio.client import ClientConnection, connect

PATIENCE = 180  # seconds


class Client:
    def __init__(self, socket: ClientConnection, port: int, visitor: str = "") -> None:
        self.socket, self.port, self.visitor = socket, port, visitor
        self.page = self.page_hash = self.query = self.progress = ""
        self.buttons: dict[str, str] = {}  # label -> id
        self.components: dict[str, tuple[str, str, Any]] = {}  # key -> id, fragment, data
        self.radio, self.choices = "", list[str]()  # of the latest
        self.tick: tuple[float, str] | None = None  # interval, fragment
        self.errors: list[str] = []

    async def open(self, page: str, query: str = "") -> None:
        self.page, self.page_hash, self.query, self.components = page, "", query, {}
        await self._rerun(arrival=True)
        id, _, offered = self.components["browser"]
        self.visitor = self.visitor or offered["id"]
        if self.visitor != offered["id"]:
            await self._rerun(WidgetState(id=id, json_value=json.dumps({"id": self.visitor})))

    async def click(self, label: str) -> None:
        await self._rerun(WidgetState(id=self.buttons[label], trigger_value=True))

    async def choose(self, number: int) -> None:
        """Pick an option of the latest radio buttons."""
        await self._rerun(WidgetState(id=self.radio, string_value=self.choices[number]))

    @asynccontextmanager
    async def pen(self) -> AsyncIterator[Callable[[list, int], Awaitable[None]]]:
        """Gives a function that moves the pen, over the pad's wire, and waits for the answer."""
        async with _connect(self.port, self.components["pad"][2]["wire"]) as wire:

            async def move(strokes: list, serial: int) -> None:
                await wire.send(json.dumps({"strokes": strokes, "serial": serial}))
                async with asyncio.timeout(PATIENCE):
                    self._check_answer(json.loads(await wire.recv())[-1], serial)

            yield move

    async def lift_pen(self, strokes: list, serial: int) -> None:
        id, fragment, _ = self.components["pad"]
        drawing = json.dumps({"drawing": {"strokes": strokes, "sample": None, "serial": serial}})
        await self._rerun(WidgetState(id=id, json_value=drawing), fragment)
        self._check_answer(self.components["Prediction"][2], serial)

    def _check_answer(self, figure: dict, serial: int) -> None:
        if f'data-serial="{serial}"' not in figure["markup"]:
            self.errors.append("An answer was for another drawing.")

    async def watch(self, done: Callable[[], bool], seconds: float = PATIENCE) -> None:
        """Redraw the live part of the page as a browser would, until `done` or it is not live."""
        deadline = (last := time.monotonic()) + seconds
        while self.tick and not done() and time.monotonic() < deadline:
            await asyncio.sleep(last + self.tick[0] - time.monotonic())
            last = time.monotonic()
            await self._rerun(fragment=self.tick[1])

    def has_curve(self) -> bool:
        traces = self.components.get("loss", ("", "", [{}]))[2][0].get("traces")
        return bool(traces) and len(traces[0]["x"]) > 1

    async def _rerun(
        self, widget: WidgetState | None = None, fragment: str = "", arrival: bool = False
    ) -> None:
        request = BackMsg()
        state = request.rerun_script
        state.page_name, state.query_string, state.fragment_id = self.page, self.query, fragment
        state.page_script_hash, state.is_auto_rerun = self.page_hash, bool(fragment and not widget)
        state.is_history_navigation = arrival  # or the page that is open would ignore the query
        state.widget_states.widgets.extend([widget] if widget else [])
        await self.socket.send(request.SerializeToString())
        async with asyncio.timeout(PATIENCE):
            while not self._take(ForwardMsg.FromString(await self.socket.recv(decode=False))):
                pass

    def _take(self, message: ForwardMsg) -> bool:
        """Note what a message shows. Returns whether it ends the run."""
        kind, element = message.WhichOneof("type"), message.delta.new_element
        shown = element.WhichOneof("type")
        if kind == "navigation":  # sent only when the whole page runs
            self.tick, self.page_hash = None, message.navigation.page_script_hash
        elif kind == "auto_rerun":
            self.tick = message.auto_rerun.interval, message.auto_rerun.fragment_id
        elif shown == "button":
            self.buttons[element.button.label] = element.button.id
        elif shown == "radio":
            self.radio, self.choices = element.radio.id, list(element.radio.options)
        elif shown == "progress":
            self.progress = element.progress.text
        elif shown == "bidi_component":
            part = element.bidi_component
            data = json.loads(part.json or part.mixed.json or "{}")
            self.components[part.id.rpartition("-")[2]] = part.id, message.delta.fragment_id, data
        elif shown in ("exception", "toast") or (shown and element.alert.format == Alert.ERROR):
            self.errors.append(str(element))
        return (
            kind == "script_finished"
            and message.script_finished != message.FINISHED_EARLY_FOR_RERUN
        )


def _connect(port: int, path: str) -> connect:
    address = f"ws://localhost:{port}/{path}"
    return connect(address, max_size=None, proxy=None, open_timeout=PATIENCE)


@asynccontextmanager
async def visitor(port: int, id: str = "") -> AsyncIterator[Client]:
    """A new tab: of a new visitor, or of the one with this id."""
    async with _connect(port, "_stcore/stream") as socket:
        yield Client(socket, port, id)
