"""Parts of a page that follow work in progress."""

from collections.abc import Callable

import streamlit as st

from pages.components.shell.frame import lab, refusals_shown


def live(busy: Callable[[], object], quickest: float, draw: Callable[[], None]) -> None:
    """Draw part of a page again and again for as long as `busy` says so."""

    def wanted_tick() -> float | None:  # slower in a crowd, to leave time for training
        return (quickest if lab().crowd() <= 4 else max(quickest, 1.5)) if busy() else None

    tick = wanted_tick()

    @st.fragment(run_every=tick)
    def fragment() -> None:
        if wanted_tick() != tick:
            st.rerun()
        with refusals_shown():
            draw()

    fragment()


def steer(action: Callable[..., None], *arguments: object) -> None:
    """Do what a button asks for. A refusal becomes a toast."""
    with refusals_shown(as_toast=True):
        action(*arguments)
