"""Parts of a page that follow work in progress."""

import threading
import time
from collections.abc import Callable

import cachetools
import streamlit as st
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.runtime.scriptrunner import get_script_run_ctx

from pages.components.shell.frame import refusals_shown
from pages.components.shell.line import Lane, line, visitor_has_acted

SLOWEST = 2.0  # seconds between a tab's first ticks, however many tabs there are
LONG_WATCH = 3  # times as slow at most, for a tab that has been watching for a while
LONGEST_WAIT = 0.45  # any longer, and Streamlit fades what has yet to be redrawn


class Ticking:
    """The tabs that have ticked lately. One that is closed or has moved on soon drops out."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._tabs = cachetools.TTLCache[str, None](10_000, (LONG_WATCH + 1) * SLOWEST, clock)
        self._lock = threading.Lock()

    def interval(self, tab: str, quickest: float, watched: float = 0.0) -> float:
        """Seconds until this tab's next tick: more in a crowd, to leave time for training.

        A run that a crowd has slowed for `watched` seconds has news only every few seconds.
        """
        with self._lock:
            self._tabs[tab] = None
            first = min(SLOWEST, len(self._tabs) // 5 * 0.25)
        return max(quickest, first * min(LONG_WATCH, 1 + watched // 6))


_ticking = Ticking()


def live(
    busy: Callable[[], object],
    quickest: float,
    draw: Callable[[], None],
    await_end: Callable[[float], None] = lambda seconds: None,
) -> None:
    """Draw part of a page again and again for as long as `busy` says so.

    `await_end` may hold a tick back for up to so many seconds, if the work is about to end.
    """
    context = get_script_run_ctx()
    tab = context.session_id if context else ""
    tick, since = _ticking.interval(tab, quickest) if busy() else None, time.monotonic()
    ticked = False

    def is_urgent() -> bool:
        """The first tick brings a first result, and the last the final one. The rest can wait."""
        return not ticked or visitor_has_acted() or not busy()

    @st.fragment(run_every=tick)
    def fragment() -> None:
        nonlocal tick, ticked
        acted = visitor_has_acted()  # before a later tick can take this request's place
        line.wait(Lane.OTHERS, is_urgent)
        context = get_script_run_ctx()
        alone = context.fragment_ids_this_run if context else None
        if tick and alone:
            ticked = True
            await_end(min(tick, LONGEST_WAIT))
        outdated = bool(busy()) != bool(tick)  # the work began or ended since the page ran
        if outdated and not acted:  # a rerun would forget the press
            st.rerun()
        if tick and context and alone and len(alone) == 1:
            wanted = _ticking.interval(tab, quickest, time.monotonic() - since)
            if wanted != tick:  # `run_every` itself could be changed only by running the page
                message = ForwardMsg()
                message.auto_rerun.fragment_id, message.auto_rerun.interval = alone[0], wanted
                context.enqueue(message)
                tick = wanted
        with refusals_shown():
            draw()
        if outdated:
            st.rerun()

    fragment()


def steer(action: Callable[..., None], *arguments: object) -> None:
    """Do what a button asks for. A refusal becomes a toast."""
    with refusals_shown(as_toast=True):
        action(*arguments)
