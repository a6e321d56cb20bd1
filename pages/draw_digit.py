"""Draw a digit, and have it read while the pen moves."""

from dataclasses import dataclass

import streamlit as st

from core.digits.reader import shipped_network
from core.recipe.settings import Flag, Settings, Text
from core.records import Network
from core.runs.run import Run
from pages.components.draw import corrections
from pages.components.draw.pad import drawn, has_ink, pad, picture_uploader
from pages.components.draw.reading import figures, show_reading
from pages.components.shell import frame, navigation, pages
from pages.components.shell.address import address
from pages.components.shell.forms import Form
from pages.components.shell.frame import lab, refusals_shown, session
from pages.components.shell.live import live
from pages.components.shell.widgets import select

SHIPPED, COPY, NOBODY = "shipped", "copy", "none"


@dataclass(frozen=True)
class Options(Settings):
    prepare: bool = Flag(
        "Prepare as MNIST was",
        "Fit the digit into 20×20 pixels, centre it and even out the pen, as was done to the "
        "digits that the network learnt from. Turn it off and draw small to see why.",
    ).default(True)
    network: str = Text("Network", "The one that answers.", 8).default(SHIPPED)
    beside: str = Text("Compare with", "A second one.", 8).default(NOBODY)


def run_of(choice: str | None) -> Run | None:
    return mine.run(runs[choice].id) if choice in runs else None


def network_of(choice: str) -> Network | None:
    if choice == SHIPPED:
        return shipped_network()
    if choice == COPY:
        return taught.tuned.network if taught.tuned else None
    return mine.network(run) if (run := run_of(choice)) else None


frame.open_page(pages.DRAW)
mine, taught = session(), corrections.corrections()
options = Form("draw", Options()).open()
if address().given is not None:
    st.session_state.pop("picture", None)
if not taught.samples:  # a copy lasts only as long as its tab
    for box in [box for box in ("network", "beside") if getattr(options.value, box) == COPY]:
        options.change(**{box: getattr(Options, box)})
frame.forms_opened()

runs = {
    navigation.short_id(run): run
    for run in mine.runs()
    if "digits" in run.source.spec.traits and not run.exploded
}
names = {SHIPPED: "Shipped network"}
if taught.samples:
    names[COPY] = "Your copy"
names |= {id: run.name for id, run in runs.items()}
first = options.value.network if options.value.network in names else SHIPPED
second = options.value.beside if options.value.beside in names else None
with st.container():
    if {options.value.network, options.value.beside} - {NOBODY, *names}:
        st.info("This link names a network that is gone or is not yours, so that is left out.")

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
prepare = options.value.prepare
readers = [("Prediction", first)] + ([("Second opinion", second)] if second else [])


def answer_moving_pen(sent: dict) -> list[dict]:
    """This is called between script runs, so nothing that it calls may use Streamlit."""
    drawing = drawn(sent, prepare)
    return [
        figure
        for label, choice in readers
        for figure in figures(label, names[choice], network_of(choice), drawing, sent["serial"])
    ]


def answer() -> None:
    drawing, label = None, corrections.clicked_label()
    with left, refusals_shown():
        drawing = pad(prepare, answer_moving_pen)
        corrections.correction_buttons(drawing, label, has_ink())
    with right, refusals_shown():
        columns = st.columns(2) if second else [right]
        for column, (title, choice) in zip(columns, readers, strict=True):
            with column:
                show_reading(title, names[choice], network_of(choice), drawing)
        original = network_of(SHIPPED if first == COPY else first)
        if drawing and original and st.session_state.get("ready_to_tune") != first:
            st.session_state.ready_to_tune = first
            lab().prepare_tuning(original)
        if taught.due and original:
            with st.spinner("Teaching your copy…"):
                corrections.learn(original)
            if first != COPY:
                options.change(beside=COPY)
            st.rerun()


live(
    lambda: any(run and mine.progress(run) for run in map(run_of, (first, second))),
    0.7,
    answer,
)
corrections.show_effect()
