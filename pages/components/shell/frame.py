"""What every page calls first: navigation, the visitor's identity, and the shared lab."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import streamlit as st

from core.errors import Refusal
from core.runs import memory
from core.runs.lab import Lab
from core.runs.session import Session
from core.runs.store import KEEP_DAYS
from pages.components.shell.address import address
from pages.components.shell.browser import WEB, component
from pages.components.shell.line import Lane, line
from pages.components.shell.pages import HOME, PAGES, Page
from pages.components.shell.text import plain
from pages.components.shell.visitor import is_present, recognise, tab, visitor


@cache  # Streamlit's cache makes sure that there is only one, but is slow to ask
@st.cache_resource(show_spinner=False)
def _shared_lab() -> Lab:
    """The server's one lab. Its workers start in the background, and no page waits for them."""
    memory.stop_hoarding()
    sys.setswitchinterval(0.001)  # so that a quick answer does not queue behind a whole page
    shared = Lab()
    shared.is_present = is_present
    return shared


def lab() -> Lab:
    return _shared_lab()


def session() -> Session:
    return lab().session(visitor())


def open_page(page: Page) -> None:
    lane = Lane.CLICKS if address().page == page.file else Lane.OTHERS
    address().open(page.file)
    line.wait(lane)
    title = page.title if page is HOME else f"{page.title} · {HOME.title}"
    st.set_page_config(title, "🧠", layout="wide")
    style("frame")
    with st.container(horizontal=True, gap="xxsmall", vertical_alignment="center", key="top-bar"):
        for other in PAGES:
            page_link(other, other.name)
        recognise()
        component("focus")(key="focus", width=1)
        component("once")(key="once", width=1)
        if leaving := address().leaving:
            component("redirect")(key="redirect", data=leaving, width=1)
    try:
        lab()
    except Refusal as refusal:
        st.error(plain(str(refusal)), icon=":material/block:")
        st.stop()
    if st.session_state.get("greeted") != visitor():
        st.session_state.update(expired=session().visit(), greeted=visitor())
    with st.container(gap="xxsmall", key="page-head"):
        with st.container(horizontal=True, key="page-title"):
            st.title(page.title, anchor=False, width="content")
            st.markdown(page.introduction, width="content")
        if lab().trouble:
            st.warning(lab().trouble)
        if not tab().remembered:
            st.caption("This browser blocks site data, so your runs last only until you reload.")
        if expired := st.session_state.get("expired"):
            st.info(
                f"{expired} of your runs, sweeps or corrected networks expired: you were away over "
                f"{KEEP_DAYS} days."
            )


def style(name: str) -> None:
    """Apply `web/<name>.css` to the page."""
    st.html(_stylesheet(name))


@cache
def _stylesheet(name: str) -> str:
    return f"<style>{(WEB / f'{name}.css').read_text(encoding='utf-8')}</style>"


def page_link(page: Page, label: str) -> None:
    """A link to a page as the visitor left it."""
    query = address().latest.get(page.file)
    st.page_link(page.file, label=label, icon=f":material/{page.icon}:", query_params=query)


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
