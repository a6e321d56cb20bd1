"""The one owner of a tab's settings. Widgets, the address bar and Train all follow it.

Settings are held as a link spells them. The browser's address is read only when the visitor goes
somewhere: to a page, or Back or Forward. At any other time it may lag behind, so it is overwritten.
"""

from dataclasses import dataclass, field

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from core.runs.run import Run

Query = dict[str, str]


@dataclass
class Address:
    page: str = ""
    texts: dict[str, Query] = field(default_factory=dict)  # of every form, on any page
    latest: dict[str, Query] = field(default_factory=dict)  # each page's query when last shown
    forms: dict[str, set[str]] = field(default_factory=dict)  # those on show, with their settings
    complete: bool = False  # the page has opened all of its forms
    # These start afresh with each arrival:
    given: Query | None = None  # the browser's query, until all forms have read it
    complaints: list[str] = field(default_factory=list)
    invalid: dict[tuple[str, str], str] = field(default_factory=dict)  # typed, and not yet mended
    pressed: set[str] = field(default_factory=set)
    edited: bool = False
    started: Run | None = None  # the run that this tab last set going, until that ends
    leaving: dict[str, object] = field(default_factory=dict)  # an order for `redirect.js`
    overwrite: bool = False  # even if it looks right: an earlier write may be on its way

    def open(self, page: str) -> None:
        """Begin a run of the page. An arrival outlasts it if it is cut short."""
        context = get_script_run_ctx()
        through_history = bool(context and context.is_history_navigation)
        if page != self.page or through_history:
            # After a link, a write would reach the browser ahead of the new page's path.
            self.given, self.overwrite = st.query_params.to_dict(), through_history
            self.complaints, self.invalid, self.pressed, self.edited = [], {}, set(), False
            self.started, self.leaving = None, {}
        self.page, self.forms, self.complete = page, {}, False

    def close(self) -> None:
        """All forms are open, so the arrival is over."""
        if unknown := sorted(set(self.given or ()).difference(*self.forms.values())):
            names = ", ".join(name[:30] for name in unknown[:5])
            self.complaints.append(f"Left out, as no setting of this page: {names}.")
        self.given, self.complete = None, True
        self.publish()

    def publish(self) -> None:
        """Bring the browser's address up to date. Each change is one step for the Back button."""
        if not self.complete:
            return
        query = {name: text for form in self.forms for name, text in self.texts[form].items()}
        now = st.query_params.to_dict()
        self.latest[self.page] = now if now == query else query  # another order would be a step
        if self.overwrite or now != query:
            st.query_params.from_dict(self.latest[self.page])
        self.overwrite = False


def address() -> Address:
    return st.session_state.setdefault("address", Address())
