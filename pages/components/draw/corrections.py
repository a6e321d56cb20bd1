"""Corrections: a private copy of a network, fine-tuned on the visitor's handwriting."""

from dataclasses import dataclass, field

import numpy as np
import streamlit as st

from core.digits.strokes import Drawing
from core.digits.tuning import MAX_SAMPLES
from core.errors import Refusal
from core.records import Network, Tuned
from pages.components.charts.palette import picture
from pages.components.shell.browser import figure
from pages.components.shell.frame import lab


@dataclass
class Corrections:
    samples: dict[bytes, tuple[np.ndarray, int]] = field(default_factory=dict)
    tuned: Tuned | None = None
    due: bool = False  # the copy has yet to learn the latest sample
    shown: Drawing | None = None  # by the page's last run


def corrections() -> Corrections:
    return st.session_state.setdefault("corrections", Corrections())


def _correct() -> None:
    """Only note the label: the drawing that it is for may arrive in this same run."""
    st.session_state.corrected_to, st.session_state.correction = st.session_state.correction, None


def clicked_label() -> int | None:
    return st.session_state.pop("corrected_to", None)


def correction_buttons(drawing: Drawing | None, label: int | None, by_pen: bool) -> None:
    """Ink is on screen before the page runs. Anything else came after the click on `label`."""
    kept = corrections()
    meant, kept.shown = drawing if by_pen else kept.shown, drawing
    if label is not None and meant:
        kept.samples[meant.pixels.tobytes()], kept.due = (meant.pixels, label), True
    st.segmented_control(
        "Misread? That was a…",
        range(10),
        key="correction",
        on_change=_correct,
        disabled=drawing is None,
        width="stretch",
        wrap=False,
        size="small",
        help="Each correction fine-tunes a private copy of the network on your handwriting. The "
        "copy lasts until you close or reload this tab.",
    )


def learn(network: Network) -> None:
    """Tune a new copy of `network` on all the samples so far."""
    kept = corrections()
    try:
        if len(kept.samples) > MAX_SAMPLES:
            kept.samples.popitem()
            raise Refusal(f"Your copy can learn up to {MAX_SAMPLES} samples.")
        images, labels = zip(*kept.samples.values(), strict=True)
        kept.tuned = lab().fine_tune(network, list(images), list(labels))
    finally:
        kept.due = False


def show_effect() -> None:
    if (tuned := corrections().tuned) is None:
        return
    with st.container(border=True):
        st.subheader("Your copy", anchor=False)
        with st.container(horizontal=True):
            for label, (before, after), digits in [
                ("Right on your samples", tuned.samples, 0),
                ("Right on MNIST's test set", tuned.mnist, 2),
            ]:
                change = f"{100 * (after - before):+.{digits}f} points"
                st.metric(label, f"{after:.{digits}%}", change if after != before else None)
        pictures = [
            (picture(pixels), str(label)) for pixels, label in corrections().samples.values()
        ]
        figure("gallery.html", "samples", pictures=pictures, width=40, alt="Your sample")
        if st.button("Forget my handwriting", icon=":material/delete:"):
            del st.session_state.corrections
            st.rerun()
