"""Train a network on MNIST's handwritten digits."""

import numpy as np
import streamlit as st

from core.data.mnist import SIDE, mnist
from core.data.sources import source_of, titles
from core.paint import picture
from core.runs.calls import probes
from core.runs.run import Run
from pages.components.mnist.follow import Followed, follow_view
from pages.components.mnist.fooling import fooling_view
from pages.components.mnist.learnt import learnt_view
from pages.components.mnist.network import network_view
from pages.components.shell import frame, pages
from pages.components.shell.browser import figure
from pages.components.shell.forms import Form, switch
from pages.components.shell.frame import lab
from pages.components.trainer.answers import when_trained
from pages.components.trainer.classes import classes_view
from pages.components.trainer.controls import recipe_form
from pages.components.trainer.curves import curves_view
from pages.components.trainer.inspector import INSPECTORS
from pages.components.trainer.layout import trainer

frame.open_page(pages.MNIST)
source = source_of(switch("data", "Data", "The pictures to learn from.", titles("pictures")))
form = recipe_form(source.kind)
followed = Form("followed", Followed()).open()


@st.cache_data(max_entries=32, show_spinner=False)
def preview(kinds: tuple[str, ...]) -> list[tuple[str, str]]:
    digits = mnist()
    rows = np.repeat([np.flatnonzero(digits.y == digit)[3] for digit in range(10)], 10)
    pixels = lab().call_quick(probes.distorted, digits.x[rows], digits.y[rows], kinds, 0)
    pixels[::10] = digits.x[rows[::10]]
    return [(picture(np.hstack(row)), "") for row in pixels.reshape(10, 10, SIDE, SIDE)]


def augmentation_view(_: Run | None) -> None:
    kinds = form.value.augmentation
    st.caption(
        "Each strip starts with a real digit, followed by nine ways the network may meet it."
    )
    figure(
        "gallery.html", "augmented", pictures=preview(kinds), width=330, alt="Distortions, strip"
    )


views = {
    "Network": network_view(source, form),
    "Curves": curves_view,
    "Follow one digit": lambda run: follow_view(source, form.value, followed, run),
    **INSPECTORS,
    "Results": when_trained(classes_view),
    "What it learnt": when_trained(learnt_view),
    "Fool it": when_trained(fooling_view),
}
if form.value.augmentation:
    views["Augmentation"] = augmentation_view
trainer(source, form, views, elsewhere=("hidden",))
