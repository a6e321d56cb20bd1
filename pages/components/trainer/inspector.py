"""The inside of a network: its layers over time, and its parameters now."""

import numpy as np
import streamlit as st

from core.paint import signed_picture
from core.records import Network
from core.runs.calls import probes
from core.runs.run import Run
from pages.components import charts
from pages.components.charts.palette import ramp_colour
from pages.components.shell.browser import figure
from pages.components.shell.frame import lab
from pages.components.trainer.answers import Trained, cached, explain_absence, when_trained
from pages.components.trainer.curves import layer_chart, layer_names
from pages.components.trainer.histograms import activation_histogram, gradient_histogram

EXPLANATIONS = {
    "gradient": "How hard the loss pulls on the weights. Near zero, a layer stops learning.",
    "activation": "How large each layer's outputs are. Healthy ones stay within sight of 1.",
    "update": "One step's size over the weights' size. Around 0.001 is a common rule of thumb.",
    "stuck": "Units where the activation is flat. They pass no gradient back.",
    "moved": "How far each layer's weights have come from where they started.",
}
PICTURES = 48
MOST_VALUES = 100_000  # sampled for a histogram
PAGE_ROWS = 100  # of a parameter's values


def layers_view(run: Run | None) -> None:
    if run is None or not run.history.snapshots:
        explain_absence(None)
        return
    with st.grid(2, min_column_width=320):
        if trained := Trained.of(run, settled=False):
            for histogram in (activation_histogram, gradient_histogram):
                with st.container():
                    histogram(trained)
        for statistic, explanation in EXPLANATIONS.items():
            with st.container():
                layer_chart(f"layers.{statistic}", run, statistic)
                st.caption(explanation)


def weights_view(trained: Trained) -> None:
    run, network = trained.run, trained.network
    names = _parameter_names(network)
    parameters = dict(zip(names, network.weights, strict=True))
    kernels = [
        p for n, p in parameters.items() if n.startswith(("hidden", "output")) and p.ndim == 2
    ]

    layers = layer_names(run)
    name = st.segmented_control(
        "Layer",
        layers,
        default=layers[0],
        required=True,
        wrap=True,
        help="Whose weights to count.",
    )
    layer = layers.index(name)
    colour = ramp_colour(layer, len(layers))
    charts.histogram("weights", _some(kernels[layer]), "Weight", "Weights", colour)

    if network.shape.pixels:
        st.subheader("What the first layer looks for", anchor=False)
        units = kernels[0].T[:PICTURES].reshape(-1, *network.shape.picture)
        pictures = [(signed_picture(unit), "") for unit in units]
        figure("gallery.html", "filters", pictures=pictures, width=56, alt="Weights of unit")
        st.caption(
            f"Each square is one unit's {network.shape.features} weights. "
            "Ink on blue excites it; on orange, calms it."
        )

    st.subheader("Parameters", anchor=False)
    st.dataframe([_statistics(*item) for item in parameters.items()], key="parameters")
    if chosen := st.selectbox(
        "Show the values of",
        names,
        index=None,
        placeholder="Pick a parameter",
        help="A kernel has a row for each input and a column for each unit.",
    ):
        values = np.atleast_2d(parameters[chosen]).reshape(-1, parameters[chosen].shape[-1])
        pages = -(-len(values) // PAGE_ROWS)
        first = PAGE_ROWS * (st.pagination(pages, key=f"page.{chosen}") - 1) if pages > 1 else 0
        rows = values[first : first + PAGE_ROWS]
        table = {"row": first + np.arange(len(rows))} | {str(n): c for n, c in enumerate(rows.T)}
        st.dataframe(table, hide_index=True, key="values")


@cached
def _parameter_names(network: Network) -> list[str]:
    return lab().call_quick(probes.parameter_names, network)


def _some(values: np.ndarray) -> np.ndarray:
    return values.ravel()[:: values.size // MOST_VALUES | 1].copy()


def _statistics(name: str, values: np.ndarray) -> dict[str, object]:
    figures = {
        "Mean": values.mean(),
        "Stddev": values.std(),
        "Min": values.min(),
        "Max": values.max(),
    }
    return {"Name": name, "Shape": " × ".join(map(str, values.shape)), "Count": values.size} | {
        label: f"{value:.3g}" for label, value in figures.items()
    }


INSPECTORS = {"Inside": layers_view, "Weights": when_trained(weights_view, settled=False)}
