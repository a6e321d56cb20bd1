"""What the server does besides running pages. They work without it, only more slowly."""

import asyncio
import gc
import importlib
import os
import sys
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import streamlit as st
from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send
from streamlit import cli_util, runtime
from streamlit.web.server import server_util

from core.errors import Refusal
from pages.components.charts import plotly_js
from pages.components.shell.frame import lab

# Almost any visit needs these. scikit-learn, at 60 MB, waits until a table does.
EARLY_IMPORTS = (
    "pandas",
    "streamlit.emojis",
    "streamlit.material_icon_names",
    "pages.components.trainer.layout",
    "pages.components.trainer.classes",
    "pages.components.trainer.inspector",
    "pages.components.draw.reading",
    "pages.components.lessons.contents",
    "pages.components.playground.stage",
)
FULL_COLLECTION_EVERY = 60  # partial ones, where Python has 10


@asynccontextmanager
async def lifespan(_: object) -> AsyncIterator[None]:
    """Start the workers with the server. At its end, pause and save what is training."""
    try:
        shared = lab()
    except Refusal as refusal:
        print(refusal, file=sys.stderr, flush=True)
        os._exit(1)  # an exception would bury the message in a traceback, and nothing is open yet
    _prepare()
    _open_browser()
    try:
        yield
    finally:
        runtime.get_instance().stop()  # pages first, since they use the lab
        await runtime.get_instance().stopped
        await asyncio.to_thread(shared.close)


def _prepare() -> None:
    """Not in a thread, where a page could meet a half-imported module. The workers take longer."""
    for name in EARLY_IMPORTS:
        importlib.import_module(name)
    plotly_js.compressed()
    home = importlib.import_module("pages.components.home")
    threading.Thread(target=home.warm_up, daemon=True).start()
    # A full collection stops every page and pen. So it is made rare, and skips the libraries.
    gc.set_threshold(*gc.get_threshold()[:2], FULL_COLLECTION_EVERY)
    gc.freeze()


def _open_browser() -> None:
    """`streamlit run` does this for a script, but not for an `st.App`."""
    if not st.get_option("server.headless") and st.get_option("server.address") == "localhost":
        cli_util.open_browser(server_util.get_url("localhost"))


def serve_plotly(app: ASGIApp) -> ASGIApp:
    """Streamlit would compress these 5 MB anew for each page load, and let no browser keep them."""

    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        if (
            scope.get("method") == "GET"
            and scope["path"].endswith(plotly_js.ENDING)
            and "gzip" in Headers(scope=scope).get("accept-encoding", "")
        ):
            headers = {
                "Content-Encoding": "gzip",
                "Vary": "Accept-Encoding",
                "Cache-Control": "public, immutable, max-age=31536000",
            }
            content = await asyncio.to_thread(plotly_js.compressed)
            await Response(content, 200, headers, "text/javascript")(scope, receive, send)
        else:
            await app(scope, receive, send)

    return serve
