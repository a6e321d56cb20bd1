"""Corrections: a private copy of a network, fine-tuned on the visitor's handwriting."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.digits.marks import Mark
from core.digits.tuning import MOST_FORGOTTEN
from core.paint import picture
from pages.components.draw.pad import Content
from pages.components.draw.readers import SHIPPED, Reader
from pages.components.shell.browser import figure
from pages.components.shell.frame import refusals_shown
from pages.components.shell.text import plain


@dataclass
class Corrections:
    """A run of the page can be cut short at any point, so what is left to do is noted here."""

    clicked: int | None = None  # the drawing that this label is for may arrive in the same run
    shown: Mark | None = None  # by the page's last run
    due: list[tuple[np.ndarray, int]] = field(default_factory=list)
    redraw: bool = False  # a copy has changed since the whole page ran


def corrections() -> Corrections:
    return st.session_state.setdefault("corrections", Corrections())


def _click() -> None:
    corrections().clicked, st.session_state.correction = st.session_state.correction, None


def note_click(content: Content) -> None:
    """Ink is on screen before the page runs. Anything else came after the click."""
    kept = corrections()
    meant, kept.shown = content.mark if content.by_pen else kept.shown, content.mark
    if kept.clicked is not None and meant:
        kept.due.append((meant.pixels, kept.clicked))
    kept.clicked = None


def buttons(content: Content) -> DeltaGenerator:
    """Returns the place beside their label, where progress is in view of whoever pressed one."""
    label = "Misread? The picked one was a…" if len(content.marks) > 1 else "Misread? That was a…"
    with st.container(gap="xxsmall"):
        heading = st.container(horizontal=True, vertical_alignment="center", key="misread")
        heading.markdown(
            label,
            width="content",
            help="Each correction fine-tunes a private copy of the network on your handwriting, "
            "and that copy then answers. It is kept with your runs.",
        )
        st.pills(
            label,
            range(10),
            key="correction",
            on_change=_click,
            disabled=not content.marks,
            label_visibility="collapsed",
            wrap=True,
        )
    return heading


def learn(reader: Reader, choose: Callable[[str], None]) -> None:
    """Teach the reader's copy what is due, and have that copy answer."""
    kept = corrections()
    while kept.due:
        spinner = st.spinner(f"Learning your {kept.due[0][1]}…", show_time=True)
        with spinner, refusals_shown(as_toast=True):
            sample = kept.due.pop(0)
            copy = reader.mine.copies.correct(reader.original(), *sample)
            kept.due.insert(0, sample)  # until the copy is chosen: learning it twice does no harm
            choose(copy.id)
            kept.redraw, kept.due = True, kept.due[1:]
    if kept.redraw:
        st.rerun()


def show_copy(reader: Reader, original: str | None, choose: Callable[[str], None]) -> None:
    """What corrections did to the copy that answers, and the ways back. `original` is a choice."""
    if not (copy := reader.copy):
        return
    with st.container(border=True):
        st.subheader(plain(reader.name), anchor=False)
        with st.container(horizontal=True):
            for label, (before, after), digits in [
                ("Right on your samples", copy.right, 0),
                ("Right on MNIST's test set", copy.mnist, 2),
            ]:
                change = f"{100 * (after - before):+.{digits}f} points"
                st.metric(label, f"{after:.{digits}%}", change if after != before else None)
        if copy.right[1] < 1:
            st.caption(
                f"It has not learnt every sample. Tuning is brief, and may cost at most "
                f"{100 * MOST_FORGOTTEN:g} points on MNIST."
            )
        pictures = list(zip(map(picture, copy.samples), map(str, copy.labels), strict=True))
        figure("gallery.html", "samples", pictures=pictures, width=40, alt="Your sample")
        with st.container(horizontal=True):
            if original and st.button("Back to the original", icon=":material/arrow_back:"):
                choose(original)
                st.rerun()
            several = original and len(copy.labels) > 1
            if several and st.button("Take back the last correction", icon=":material/undo:"):
                with st.spinner("Teaching your copy…", show_time=True), refusals_shown():
                    reader.mine.copies.undo(reader.original())
                    st.rerun()
            if st.button("Forget my handwriting", icon=":material/delete:"):
                with refusals_shown():
                    choose(original or SHIPPED)
                    reader.mine.copies.delete(copy.id)
                    st.rerun()
