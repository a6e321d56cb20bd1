"""Who a tab's visitor is, and whether they are still here."""

import re
import secrets
import threading
import weakref
from dataclasses import dataclass, field

import streamlit as st
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from pages.components.shell.browser import component


@dataclass
class Tab:
    visitor: str = field(default_factory=lambda: secrets.token_hex(16))
    remembered: bool = True  # whether the browser can keep the id


# By session id. A session outlives a short loss of its connection, and its entry with it.
_tabs: weakref.WeakValueDictionary[str, Tab] = weakref.WeakValueDictionary()
_lock = threading.Lock()


def tab() -> Tab:
    return st.session_state.setdefault("tab", Tab())


def visitor() -> str:
    """The anonymous id that owns this browser's runs."""
    return tab().visitor


def recognise() -> None:
    """Start with a new id at once, and change to the browser's own if it turns out to have one."""
    if context := get_script_run_ctx():
        with _lock:
            _tabs[context.session_id] = tab()
    told = component("visitor")(
        key="browser",
        data={"id": visitor()},
        on_id_change=lambda: None,
        on_reconnected_change=lambda: None,
        width=1,
    ).get("id")
    if isinstance(told, str) and re.fullmatch("[0-9a-f]{32}", told):
        tab().visitor = told
    elif told is False:
        tab().remembered = False


def is_present(visitor: str) -> bool:
    if not runtime.exists():
        return True
    with _lock:
        sessions = [session for session, tab in _tabs.items() if tab.visitor == visitor]
    return any(map(runtime.get_instance().is_active_session, sessions))
