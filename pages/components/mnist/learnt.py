"""How each layer arranges the test digits, and which of them each unit likes best."""

from collections.abc import Collection

import numpy as np
import streamlit as st

from core.paint import picture
from core.records import Network
from core.runs import insights
from core.runs.insights import Sample
from pages.components.charts.palette import SERIES
from pages.components.mnist.shared import remembered
from pages.components.shell.browser import component, figure, markup
from pages.components.shell.frame import lab
from pages.components.trainer.answers import Trained

ROWS = 1000
UNITS_A_PAGE = 16
COLOURS = [*SERIES, "#56C4E9", "#A0624A"]  # each class is also named on its cloud
SIDE = 200  # of a cloud's picture

Layer = dict[str, np.ndarray]


def learnt_view(trained: Trained) -> None:
    noun, classes = trained.run.source.spec.noun, trained.data.classes
    clouds = st.container()
    only = st.pills(
        f"Only these {noun}s" + " (try 4, 7 and 9)" * ({"4", "7", "9"} <= set(classes)),
        np.unique(trained.data.y_test).astype(int).tolist(),
        selection_mode="multi",
        format_func=classes.__getitem__,
        wrap=True,
        help="A flat map has room to part three classes, but not ten. Pick three that look alike.",
    )
    with clouds:
        clouds_picture(trained, only)
    st.caption(
        f"Each dot is one of {len(_look(trained, only)[0].y):,} test {noun}s, seen along the two "
        "directions in which that layer varies most (PCA). Point at one to follow it through the "
        "layers. Clouds that overlap here may be apart in other directions: **sorted** is the "
        "share that lie nearest to their own class's centre, counting all directions."
    )
    names = _names(trained.network)[1:]
    st.subheader(f"Each unit's favourite {noun}s", anchor=False)
    with st.container(horizontal=True, horizontal_alignment="distribute"):
        name = st.segmented_control(
            "Units of",
            names,
            default=names[0],
            required=True,
            wrap=True,
            label_visibility="collapsed",
        )
        layer = names.index(name)
        pages = -(-len(_look(trained)[1][layer + 1]["favourites"]) // UNITS_A_PAGE)
        page = st.pagination(pages, key=f"units.{name}.{pages}") if pages > 1 else 1
    favourites_picture(trained, layer, UNITS_A_PAGE * (page - 1))


def clouds_picture(trained: Trained, only: Collection[int] = (), key: str = "clouds") -> None:
    """A map for each layer, of all classes or `only` some."""
    sample, layers = _look(trained, only)
    noun, classes = trained.run.source.spec.noun, trained.data.classes
    places = [_fitted(layer["places"]) for layer in layers]
    panels = [
        layer | {"name": name, "classes": _clouds(at, sample.y, classes)}
        for name, layer, at in zip(_names(trained.network), layers, places, strict=True)
    ]
    data = {
        "markup": markup("cloud_panels.html", panels=panels, noun=noun, side=SIDE),
        "places": np.array(places).tolist(),
        "labels": [classes[y] for y in sample.y],
        "strip": _strip(sample, trained.data.shape.picture[1]),
    }
    component("clouds")(key=key, data=[data])


def favourites_picture(trained: Trained, layer: int, first: int, key: str = "favourites") -> None:
    """Some units of a `layer`, both counted from 0. The last layer is that of the scores."""
    sample, layers = _look(trained)
    favourites, data = layers[layer + 1]["favourites"], trained.data
    noun, blank = trained.run.source.spec.noun, np.zeros_like(sample.x[:1])
    pictures = np.concatenate([sample.x, blank]).reshape(-1, *data.shape.picture)  # -1 is blank
    tiles = []
    for unit, rows in list(enumerate(favourites))[first : first + UNITS_A_PAGE]:
        name = f"Unit {unit + 1}"
        if layer == len(trained.network.recipe.hidden):
            name = f"Score for {data.classes[unit - len(favourites)]}"
        tile = np.block([list(three) for three in np.split(pictures[rows], 3)])
        tiles.append((picture(tile), name if rows[0] >= 0 else f"{name}: silent"))
    figure("gallery.html", key, pictures=tiles, width=92, alt=f"Favourite {noun}s, group")
    words = f"Of {len(sample.y):,} test {noun}s, the nine for which each unit puts out most."
    if silent := int((favourites[:, 0] < 0).sum()):
        words += f" Silent, with one output for them all: {silent:,} of {len(favourites):,} units."
    st.caption(words)


def _look(trained: Trained, only: Collection[int] = ()) -> tuple[Sample, list[Layer]]:
    sample = Sample.of(trained.data, ROWS, trained.network, only=only)
    return sample, _layers(trained.network, sample)


@remembered(100, "Looking at each layer…")
def _layers(network: Network, sample: Sample) -> list[Layer]:
    return insights.layers(lab(), network, sample)


@remembered(20)
def _strip(sample: Sample, width: int) -> str:
    """All the pictures, each under the one before."""
    return picture(sample.x.reshape(-1, width))


def _names(network: Network) -> list[str]:
    return ["Pixels", *(f"Layer {n + 1}" for n in range(len(network.recipe.hidden))), "Scores"]


def _fitted(places: np.ndarray) -> np.ndarray:
    """Places in the picture, on one scale for both directions."""
    centred = places - (places.min(axis=0) + places.max(axis=0)) / 2
    return np.round(SIDE * (0.5 + 0.46 * centred / (np.abs(centred).max() or 1))).astype(int)


def _clouds(places: np.ndarray, y: np.ndarray, classes: tuple[str, ...]) -> list[dict]:
    return [
        {
            "name": classes[each],
            "colour": COLOURS[each % len(COLOURS)],
            "dots": "".join(f"M{across},{down}h0" for across, down in places[y == each].tolist()),
            "middle": np.median(places[y == each], axis=0),
        }
        for each in np.unique(y)
    ]
