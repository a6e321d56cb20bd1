"""Train a network on MNIST's handwritten digits."""

import numpy as np
import streamlit as st

from core.data.mnist import SIDE, mnist
from core.presets import DIGITS
from core.runs.run import MNIST, Run
from pages.components import frame
from pages.components.browser import figure
from pages.components.charts.palette import picture
from pages.components.classes import classes_view
from pages.components.controls import recipe_form
from pages.components.curves import curves_view
from pages.components.downloads import downloads_view
from pages.components.inspector import layers_view, weights_view
from pages.components.trainer import trainer

frame.open_page(
    frame.MNIST,
    "MNIST trainer",
    "Teach a network to read 60,000 handwritten digits. Then move a slider and see what breaks.",
)
form = recipe_form("mnist", DIGITS["Default"])


@st.cache_data(max_entries=32, show_spinner=False)
def preview(kinds: tuple[str, ...]) -> list[tuple[str, str]]:
    digits = mnist()
    rows = np.repeat([np.flatnonzero(digits.y == digit)[3] for digit in range(10)], 10)
    pixels = frame.lab().ask("probes:distorted", digits.x[rows], digits.y[rows], kinds, 0)
    pixels[::10] = digits.x[rows[::10]]
    return [(picture(np.hstack(row)), "") for row in pixels.reshape(10, 10, SIDE, SIDE)]


def augmentation_view(_: Run | None) -> None:
    if not (kinds := form.value.augmentation):
        st.info("Pick a kind under Augmentation to see what it does. Try the Augmented preset.")
        return
    st.caption(
        "Each strip starts with a real digit, followed by nine ways the network may meet it."
    )
    figure(
        "gallery.html", "augmented", pictures=preview(kinds), width=330, alt="Distortions, strip"
    )


views = {
    "Curves": curves_view,
    "Inside": layers_view,
    "Weights": weights_view,
    "Results": classes_view,
    "Augmentation": augmentation_view,
    "Download": downloads_view,
}
trainer(MNIST, form, DIGITS, views, in_view=("augmentation",))
