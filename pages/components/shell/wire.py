"""A direct line for the moving pen.

A script run costs both ends several times what reading a digit does. So while the pen is down, the
pad sends its strokes over a socket of its own, and gets the answer's figures back. The page runs
when the pen lifts, or for every movement if there is no such socket.
"""

import asyncio
import json
import secrets
import weakref
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import TypeGuard

import streamlit as st
from starlette.routing import WebSocketRoute
from starlette.websockets import WebSocket, WebSocketDisconnect

from core.digits.strokes import MAX_POINTS
from core.errors import Refusal

LONGEST_MESSAGE = 20 * MAX_POINTS  # a stroke of one point is "[[123.4,123.4]],"

Answerer = Callable[[dict], list[dict]]  # from what the pad sent to figures, without Streamlit

# By a secret that only the tab knows. An entry lasts as long as the page that offered it.
_answerers: weakref.WeakValueDictionary[str, Answerer] = weakref.WeakValueDictionary()
_routed = False
# An answer mostly waits for a worker, so more than the cores. A dense scribble takes 60 MB in each.
_threads = ThreadPoolExecutor(16, "pen")


def route() -> WebSocketRoute:
    global _routed
    _routed = True
    return WebSocketRoute("/{base:path}pen/{secret}", _serve)


def offer(answerer: Answerer) -> str | None:
    """The address at which `answerer` now answers this tab's pad, if the server has the route."""
    secret = st.session_state.setdefault("wire.secret", secrets.token_hex(16))
    _answerers[secret] = answerer
    return f"pen/{secret}" if _routed else None


async def _serve(socket: WebSocket) -> None:
    """Hang up at any trouble. The pad then asks the page, which can say what is wrong."""
    secret = socket.path_params["secret"]
    with suppress(WebSocketDisconnect):
        await socket.accept()
        while secret in _answerers:
            message = await socket.receive()
            if message["type"] == "websocket.disconnect":
                return
            work = _threads.submit(_reply, secret, message.get("text") or "")
            if not (reply := await asyncio.wrap_future(work)):
                break
            await socket.send_text(reply)
        await socket.close()


def _reply(secret: str, text: str) -> str | None:
    try:
        sent = json.loads(text) if len(text) <= LONGEST_MESSAGE else None
    except (ValueError, RecursionError):
        return None
    if (answerer := _answerers.get(secret)) and is_drawing(sent):
        with suppress(Refusal):
            return json.dumps(answerer(sent))
    return None


def is_drawing(sent: object) -> TypeGuard[dict]:
    return isinstance(sent, dict) and isinstance(sent.get("serial"), int)
