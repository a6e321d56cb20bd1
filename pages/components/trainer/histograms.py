"""Every layer's activations in one chart, and every layer's gradients in another."""

import numpy as np
import streamlit as st

from core.data.dataset import Dataset
from core.data.plan import Plan
from core.records import Network
from core.runs.calls import spread
from pages.components import charts
from pages.components.charts import axis
from pages.components.charts.palette import ramp_colour
from pages.components.shell.frame import lab
from pages.components.trainer.answers import Trained, cached
from pages.components.trainer.curves import layer_names

ROWS, BINS = 128, 40


def shares(layers: list[np.ndarray], trim: float = 0.1) -> tuple[np.ndarray, list[np.ndarray]]:
    """Common bin edges, and the percentage of each layer's values in each bin.

    The edges leave out `trim` percent at each end, so that no stray value squeezes the rest.
    """
    finite = [values[np.isfinite(values)].astype(float) for values in layers]
    ends = [np.percentile(values, [trim, 100 - trim]) for values in finite if len(values)]
    low, high = (np.min(ends), np.max(ends)) if ends else (0, 0)
    margin = 1e-6 * max(abs(low), abs(high)) or 1  # so that equal values still have a range
    edges = np.linspace(low - margin, high + margin, BINS + 1)
    pairs = zip(finite, layers, strict=True)
    return edges, [100 * np.histogram(values, edges)[0] / len(whole) for values, whole in pairs]


@cached
def _histograms(network: Network, data: Dataset) -> tuple[tuple, tuple, list[float]]:
    plan = Plan.of(network.recipe, data)
    rows = np.unique(np.linspace(0, len(plan.split.train) - 1, ROWS).astype(int))
    found = lab().call_quick(spread.layer_values, network, data.x[rows], plan.taught(data).y[rows])
    with np.errstate(divide="ignore"):
        powers = [np.log10(np.abs(gradient)) for gradient in found["gradient"]]
    zeros = [float(np.mean(gradient == 0)) for gradient in found["gradient"]]
    return shares(found["activation"][:-1] or found["activation"]), shares(powers, 1), zeros


def activation_histogram(trained: Trained) -> None:
    (edges, layers), *_ = _histograms(trained.network, trained.data)
    y = axis("Share (%), log scale", type="log", range=[-2, 2.1], tickformat="~g", dtick=1)
    _chart("activations", trained, edges, layers, axis("Activation"), y)
    st.caption(f"Outputs on up to {ROWS} training rows. A spike at a flat end learns nothing.")


def gradient_histogram(trained: Trained) -> None:
    _, (edges, layers), zeros = _histograms(trained.network, trained.data)
    x = axis("Size of a weight's gradient, log scale", type="log", minexponent=2, nticks=5)
    _chart("gradients", trained, 10**edges, layers, x, axis("Share (%)", rangemode="tozero"))
    unseen = ", ".join(f"{share:.0%}" for share in zeros)
    st.caption(f"Healthy layers lie close together. Exactly zero, so not drawn: {unseen}.")


def _chart(
    key: str, trained: Trained, edges: np.ndarray, layers: list, x: charts.Spec, y: charts.Spec
) -> None:
    names, floor = layer_names(trained.run), 1e-9  # a log scale has no zero
    traces = [
        charts.line(
            np.repeat(edges, 2),
            np.r_[floor, np.repeat(values.clip(floor), 2), floor],
            ramp_colour(layer, len(names)),
            name=names[layer],
            hoverinfo="name",
        )
        for layer, values in enumerate(layers)
    ]
    charts.chart(f"histogram.{key}", f"Histogram of every layer's {key}", x, y, *traces)
