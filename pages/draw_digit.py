"""Draw a digit, and have it read while the pen moves."""

import math
from dataclasses import dataclass

import numpy as np
import streamlit as st

from core.digits import tuning
from core.digits.reader import Reading, shipped_network
from core.digits.strokes import Drawing
from core.runs.records import Network
from core.runs.run import Run, Status
from core.settings import Flag, Settings, Text, setting
from pages.components import frame, navigation, teaching, text
from pages.components.address import address
from pages.components.browser import figure
from pages.components.charts.palette import picture, signed_picture
from pages.components.forms import Form
from pages.components.frame import lab, refusals_shown
from pages.components.pad import drawing_number, pad, picture_uploader
from pages.components.visitor import visitor
from pages.components.widgets import select

SHIPPED, COPY, NOBODY = "shipped", "copy", "none"
UNITS_PER_ROW = 80
BLANK = np.zeros((28, 28), np.uint8)


@dataclass(frozen=True)
class Options(Settings):
    prepare: bool = setting(
        True,
        Flag(
            "Prepare as MNIST was",
            "Fit the digit into 20×20 pixels, centre it and even out the pen, as was done to the "
            "digits that the network learnt from. Turn it off and draw small to see why.",
        ),
    )
    network: str = setting(SHIPPED, Text("Network", "The one that answers.", 8))
    beside: str = setting(NOBODY, Text("Compare with", "A second one.", 8))


def run_of(choice: str | None) -> Run | None:
    return lab().library.get(visitor(), runs[choice].id) if choice in runs else None


def network_of(choice: str) -> Network | None:
    if choice == SHIPPED:
        return shipped_network()
    if choice == COPY:
        return tuned.network if (tuned := teaching.lessons().tuned) else None
    return lab().network(run) if (run := run_of(choice)) else None


def lit(outputs: np.ndarray) -> str:
    """A layer's units as a picture, one pixel each."""
    rows = math.ceil(len(outputs) / UNITS_PER_ROW)
    padded = np.pad(outputs, (0, rows * UNITS_PER_ROW - len(outputs)))
    return signed_picture(padded.reshape(rows, UNITS_PER_ROW), 0.6 * np.abs(outputs).max())


def show_reading(
    key: str, label: str, name: str, network: Network | None, drawing: Drawing | None
) -> None:
    units = [np.zeros(width) for width in network.recipe.hidden] if network else []
    reading = Reading(-1, np.zeros(10), units, np.zeros(BLANK.shape))
    answer, verdict = text.DASH, "Draw a digit on the pad." if network else "It has no weights yet."
    if drawing and network:
        reading = lab().ask("probes:read_digit", network, drawing.pixels)
        answer, verdict = str(reading.digit), f"{reading.probabilities[reading.digit]:.0%} sure"
        if drawing.doubt:
            answer, verdict = "?", f":orange-badge[Unsure] {drawing.doubt}"
        elif not reading.sure:
            verdict = ":orange-badge[Unsure] This is only its best guess."
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.metric(label, answer, width=120)
        st.markdown(f"**{text.plain(name)}**  \n{verdict}")
    figure(
        "reading.html",
        key,
        serial=drawing_number(),
        digit=reading.digit if answer.isdigit() else -1,
        percents=[round(100 * float(p)) for p in reading.probabilities],
        seen=picture(drawing.pixels if drawing else BLANK),
        evidence=signed_picture(reading.evidence, 0.7 * np.abs(reading.evidence).max()),
        layers=[(lit(outputs), len(outputs)) for outputs in reading.units],
    )


frame.open_page(
    frame.DRAW, "Draw a digit", "Write one digit, any size, anywhere. It is read as the pen moves."
)
options = Form("draw", Options()).open()
if address().given is not None:
    st.session_state.pop("picture", None)
frame.forms_opened()

runs = {
    navigation.short_id(run): run
    for run in navigation.own_runs("mnist")
    if run.status is not Status.EXPLODED
}
names = {SHIPPED: "Shipped network"}
if teaching.lessons().samples:
    names[COPY] = "Your copy"
names |= {id: run.name for id, run in runs.items()}
first = options.value.network if options.value.network in names else SHIPPED
second = options.value.beside if options.value.beside in names else None

left, right = st.columns([4, 9], gap="medium")
upload_column, first_column, second_column, switch_column = st.columns([4, 3, 3, 3], gap="medium")
with upload_column:
    picture_uploader()
with first_column:
    select(
        "Network",
        "draw.network",
        names,
        first,
        lambda choice: options.change(network=choice),
        format_func=names.__getitem__,
        help="The one that comes with the app, or any of your MNIST runs, even one still training.",
    )
with second_column:
    select(
        "Compare with",
        "draw.beside",
        [NOBODY, *names],
        second or NOBODY,
        lambda choice: options.change(beside=choice),
        format_func=lambda choice: names.get(choice, "No other"),
        help="A second network, to answer beside the first.",
    )
with switch_column:
    st.space("small")
    options.widget("prepare")


def any_training() -> bool:
    return any(run and lab().job(run) for run in map(run_of, (first, second)))


was_training = any_training()


@st.fragment(run_every=0.7 if was_training else None)
def live() -> None:
    if was_training and not any_training():
        st.rerun()
    drawing = None
    with left, refusals_shown():
        drawing = pad(options.value.prepare)
        teaching.correction_buttons(drawing)
    with right, refusals_shown():
        readers = [("Prediction", first)] + ([("Second opinion", second)] if second else [])
        columns = st.columns(2) if second else [right]
        for column, (label, choice) in zip(columns, readers, strict=True):
            with column:
                show_reading(label, label, names[choice], network_of(choice), drawing)
        pupil = network_of(SHIPPED if first == COPY else first)
        if drawing and pupil and st.session_state.get("ready_to_tune") != first:
            st.session_state.ready_to_tune = first
            tuning.get_ready(lab(), pupil)
        if teaching.lessons().due and pupil:
            with st.spinner("Teaching your copy…"):
                teaching.learn(pupil)
            if first != COPY:
                options.change(beside=COPY)
            st.rerun()


live()
teaching.show_effect()
