"""What augmentation makes of real digits."""

import numpy as np
import streamlit as st

from core.data.mnist import SIDE, mnist
from core.paint import picture
from core.runs.calls import probes
from pages.components.shell.browser import figure
from pages.components.shell.frame import lab


def augmentation_view(kinds: tuple[str, ...]) -> None:
    st.caption(
        "Each strip starts with a real digit, followed by nine ways the network may meet it."
    )
    figure(
        "gallery.html", "augmented", pictures=_strips(kinds), width=330, alt="Distortions, strip"
    )


@st.cache_data(max_entries=32, show_spinner=False)
def _strips(kinds: tuple[str, ...]) -> list[tuple[str, str]]:
    digits = mnist()
    rows = np.repeat([np.flatnonzero(digits.y == digit)[3] for digit in range(10)], 10)
    pixels = lab().call_quick(probes.distorted, digits.x[rows], digits.y[rows], kinds, 0)
    pixels[::10] = digits.x[rows[::10]]
    return [(picture(np.hstack(row)), "") for row in pixels.reshape(10, 10, SIDE, SIDE)]
