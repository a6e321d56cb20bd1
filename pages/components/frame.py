"""What every page calls first: navigation, the visitor's identity, and the shared lab."""

import atexit
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import streamlit as st

from core import memory
from core.errors import Refusal
from core.runs.lab import Lab
from core.runs.store import KEEP_DAYS, StoreError
from pages.components.address import address
from pages.components.text import plain
from pages.components.visitor import is_present, recognise, tab, visitor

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


@st.cache_resource(show_spinner=False, on_release=Lab.close)
def lab() -> Lab:
    """The server's one lab. Its workers start in the background, and no page waits for them."""
    memory.stop_hoarding()
    sys.setswitchinterval(0.001)  # so that a quick answer does not queue behind a whole page
    shared = Lab()
    shared.is_present = is_present
    atexit.register(shared.close)
    return shared


def open_page(file: str, title: str, introduction: str) -> None:
    address().open(file)
    st.set_page_config(title if file == HOME else f"{title} · MLP Playground", "🧠", layout="wide")
    with st.container(horizontal=True, gap="xxsmall", vertical_alignment="center", key="top-bar"):
        for page in PAGES:
            page_link(page, PAGES[page][0])
        recognise()
    if st.session_state.get("greeted") != visitor():
        with suppress(StoreError):
            st.session_state.expired = lab().store.visit(visitor())
        st.session_state.greeted = visitor()
    with st.container(gap="xxsmall"):
        st.title(title, anchor=False)
        st.markdown(introduction)
        if lab().trouble:
            st.warning(lab().trouble)
        if not tab().remembered:
            st.caption("This browser blocks site data, so your runs last only until you reload.")
        if expired := st.session_state.get("expired"):
            st.info(
                f"{expired} of your runs or sweeps expired: you were away over {KEEP_DAYS} days."
            )


def page_link(page: str, label: str) -> None:
    """A link to a page as the visitor left it."""
    st.page_link(page, label=label, icon=PAGES[page][1], query_params=address().latest.get(page))


def forms_opened() -> None:
    """Call once the page has opened all of its forms: says what was wrong with its link."""
    address().close()
    if complaints := address().complaints:
        listed = "".join(f"\n- {plain(complaint)}" for complaint in complaints)
        st.warning(f"Not all of this link could be used.{listed}")
    else:
        st.empty()  # so that what follows keeps its place, and its focus, when the warning goes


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
