"""What every page calls first: navigation, the visitor's identity, and the shared lab."""

import atexit
import re
import secrets
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import streamlit as st
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from core import memory
from core.errors import Refusal
from core.runs.lab import Lab
from core.runs.store import KEEP_DAYS, StoreError
from pages.components.browser import component
from pages.components.text import plain

HOME = "streamlit_app.py"
EXPLORER = "pages/activation_explorer.py"
MNIST = "pages/mnist_trainer.py"
DRAW = "pages/draw_digit.py"
HOUSING = "pages/housing_regressor.py"
COMPARE = "pages/compare_runs.py"
PAGES = {  # file -> short name, icon
    HOME: ("Home", ":material/hub:"),
    EXPLORER: ("Activations", ":material/show_chart:"),
    MNIST: ("MNIST", ":material/model_training:"),
    DRAW: ("Draw", ":material/draw:"),
    HOUSING: ("Housing", ":material/home_work:"),
    COMPARE: ("Compare", ":material/stacked_line_chart:"),
}

_visitors: dict[str, str] = {}  # session id -> visitor id


@st.cache_resource(show_spinner=False, on_release=Lab.close)
def lab() -> Lab:
    """The server's one lab. Its workers start in the background, and no page waits for them."""
    memory.stop_hoarding()
    sys.setswitchinterval(0.001)  # so that a quick answer does not queue behind a whole page
    shared = Lab()
    shared.is_present = _is_present
    atexit.register(shared.close)
    return shared


def _is_present(visitor: str) -> bool:
    if not runtime.exists():
        return True
    for session in list(_visitors):
        if not runtime.get_instance().is_active_session(session):
            _visitors.pop(session, None)
    return visitor in list(_visitors.values())


def visitor() -> str:
    """The anonymous id that owns this browser's runs."""
    if context := get_script_run_ctx():
        _visitors[context.session_id] = st.session_state.visitor
    return st.session_state.visitor


def open_page(file: str, title: str, introduction: str) -> None:
    st.set_page_config(title if file == HOME else f"{title} · MLP Playground", "🧠", layout="wide")
    # An arrival lasts until `Link.write`, since a new run can cut this one short at any point.
    if st.session_state.get("page") != file:
        st.session_state.update(page=file, link_read=False)
    st.session_state.arrived = not st.session_state.link_read
    with st.container(horizontal=True, gap="xxsmall", vertical_alignment="center"):
        for page, (name, icon) in PAGES.items():
            st.page_link(page, label=name, icon=icon)
        _recognise_visitor()
    with st.container(gap="xxsmall"):
        st.title(title, anchor=False)
        st.markdown(introduction)
        if lab().trouble:
            st.warning(lab().trouble)
        if expired := st.session_state.get("expired"):
            st.info(
                f"{expired} of your runs or sweeps expired: you were away over {KEEP_DAYS} days."
            )


def _recognise_visitor() -> None:
    """Start with a new id at once, and change to the browser's own if it turns out to have one."""
    kept = st.session_state.get("browser", {}).get("id")
    if isinstance(kept, str) and re.fullmatch("[0-9a-f]{32}", kept):
        st.session_state.visitor = kept
    st.session_state.setdefault("visitor", secrets.token_hex(16))
    component("visitor")(key="browser", data={"id": visitor()}, on_id_change=lambda: None, width=1)
    if st.session_state.get("greeted") != visitor():
        st.session_state.greeted = visitor()
        with suppress(StoreError):
            st.session_state.expired = lab().store.visit(visitor())


@contextmanager
def refusals_shown(as_toast: bool = False) -> Iterator[None]:
    """Turn a refusal into its message, and carry on with the rest of the page."""
    try:
        yield
    except Refusal as refusal:
        if as_toast:
            st.toast(plain(str(refusal)), icon=":material/block:", duration="long")
        else:
            st.error(plain(str(refusal)), icon=":material/block:")
