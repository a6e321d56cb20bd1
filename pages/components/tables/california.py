"""The map of California, and the price of a district of the visitor's own making."""

import numpy as np
import pandas as pd
import streamlit as st

from core.data.housing import FEATURES, TARGET, housing, unfamiliar
from core.data.inputs import prepare
from core.runs.calls import probes
from pages.components import charts
from pages.components.charts import axis
from pages.components.charts.palette import NEGATIVE, NEUTRAL, POSITIVE, RAMP
from pages.components.shell import text
from pages.components.shell.forms import Form
from pages.components.shell.frame import lab, refusals_shown, session
from pages.components.tables.district import District
from pages.components.trainer.answers import Trained

# Longitudes and latitudes of a rough outline, clockwise from the north-west corner.
OUTLINE = np.array([
    (-124.2, 42.0), (-120.0, 42.0), (-120.0, 39.0), (-114.6, 35.0), (-114.1, 34.3), (-114.7, 33.4),
    (-114.5, 32.8), (-117.1, 32.5), (-117.4, 33.2), (-118.4, 33.7), (-118.6, 34.0), (-119.6, 34.4),
    (-120.6, 34.5), (-120.7, 35.2), (-121.9, 36.3), (-121.9, 36.9), (-122.4, 37.2), (-122.6, 37.9),
    (-123.0, 38.0), (-123.7, 38.9), (-123.8, 39.7), (-124.4, 40.4), (-124.1, 41.3), (-124.2, 42.0),
])  # fmt: skip
CITIES = {
    "San Francisco": (-122.6, 37.7),
    "Los Angeles": (-118.7, 33.8),
    "San Diego": (-117.4, 32.7),
}


def map_view(form: Form[District], trained: Trained) -> None:
    left, right = st.columns([6, 5], gap="medium")
    with left:
        _map(trained, form)
    with right:
        st.fragment(_what_if)(trained, form)


def _map(trained: Trained, form: Form[District]) -> None:
    districts, run, data = housing().test, trained.run, trained.data
    price = 100 * districts[TARGET].to_numpy()
    prediction = 100 * data.in_units(trained.test_answers())
    layers = {"Price": price, "Prediction": prediction, "Error": prediction - price}
    shown = st.segmented_control(
        "Colour by",
        layers,
        default="Price",
        required=True,
        key="map.layer",
        help="The actual price, the network's answer, or its miss.",
    )
    low, high, colours = (
        (-100, 100, [NEGATIVE, "#BBB", POSITIVE]) if shown == "Error" else (0, 500, RAMP)
    )

    def pick(row: int) -> None:
        st.session_state.picked = districts.iloc[row]
        form.set(District.like(districts.iloc[row]))

    legend: charts.Spec = {
        "tickvals": [low, high],
        "ticktext": [text.in_units(run.source, v / 100) for v in (low, high)],
    }
    legend |= {"x": 0.7, "y": 0.85, "len": 0.3, "thickness": 12, "outlinewidth": 0}
    scale: charts.Spec = {
        "colorscale": [[n / (len(colours) - 1), c] for n, c in enumerate(colours)]
    }
    scale |= {"cmin": low, "cmax": high, "colorbar": legend}
    values = charts.numbers(layers[shown].round())
    longitudes, latitudes = zip(*CITIES.values(), strict=True)
    charts.chart(
        "map",
        f"Map of California's test districts, coloured by {shown.lower()}",
        axis("Longitude (°)", range=[-126.5, -114], showgrid=False, constrain="domain"),
        axis(
            "Latitude (°)",
            range=[32, 42.2],
            showgrid=False,
            scaleanchor="x",
            scaleratio=1.25,
            constrain="domain",
        ),
        charts.dots(districts.Longitude, districts.Latitude, values, 5, **scale)
        | {"hovertemplate": shown + ": %{marker.color} thousand dollars"},
        charts.line(OUTLINE[:, 0], OUTLINE[:, 1], NEUTRAL, width=1, hoverinfo="skip"),
        charts.line(longitudes, latitudes, NEUTRAL, mode="text", text=list(CITIES))
        | {"textposition": "middle left", "textfont": {"size": 10}, "hoverinfo": "skip"},
        height=440,
        on_pick=pick,
    )
    st.caption("Each dot is a test district. Click one to load it into the sliders.")


def _what_if(trained: Trained, form: Form[District]) -> None:
    run, network = trained.run, trained.network
    district, picked = form.value, st.session_state.get("picked")
    inputs = session().prepared(run.source, run.recipe).inputs
    with refusals_shown(), st.container(horizontal=True):
        answer = lab().call_quick(
            probes.predict, network, prepare(pd.DataFrame([vars(district)]), inputs)
        )
        st.metric("Predicted price", text.in_units(run.source, trained.data.in_units(answer)[0]))
        if picked is not None and District.like(picked) == district:
            st.metric("Actual price", text.in_units(run.source, picked[TARGET]))
    with st.grid(2, min_column_width=150, gap=("xxsmall", "medium")):
        form.widgets(*FEATURES)
    if reasons := unfamiliar(vars(district)):
        listed = "".join(f"\n- {text.plain(reason)}" for reason in reasons)
        st.warning(f"This is outside what the network has seen, so the price is a guess.{listed}")
