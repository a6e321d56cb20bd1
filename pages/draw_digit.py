"""Draw a digit or a number, and have it read while the pen moves."""

from dataclasses import dataclass

import streamlit as st

from core.recipe.settings import Flag, Settings, Text
from pages.components.draw import corrections, reading
from pages.components.draw.pad import boxes, drawn, on_the_pad, pad, picture_uploader
from pages.components.draw.readers import SHIPPED, readers
from pages.components.shell import frame, pages
from pages.components.shell.address import address
from pages.components.shell.forms import Form
from pages.components.shell.frame import lab, refusals_shown, session
from pages.components.shell.live import live
from pages.components.shell.text import plain
from pages.components.shell.widgets import select

NOBODY = "none"


@dataclass(frozen=True)
class Options(Settings):
    prepare: bool = Flag(
        "Prepare as MNIST was",
        "Fit each digit into 20×20 pixels, centre it and even out the pen, as was done to the "
        "digits that the network learnt from. Turn it off and draw small to see why.",
    ).default(True)
    network: str = Text("Network", "The one that answers.", 13).default(SHIPPED)
    beside: str = Text("Compare with", "A second one.", 13).default(NOBODY)


def choose(network: str) -> None:
    options.change(network=network)


def absence(choice: str) -> str:
    if any(run.id.startswith(choice) and run.exploded for run in session().runs()):
        return "The chosen run's weights overflowed, so it is left out."
    if name := st.session_state.get("reader_names", {}).get(choice):
        return f"“{plain(name)}” has been deleted, so it is left out."
    return "This link names a network that has been deleted or is not yours, so that is left out."


frame.open_page(pages.DRAW)
frame.style("draw")
options = Form("draw", Options()).open()
if address().given is not None:
    st.session_state.pop("picture", None)
frame.forms_opened()

corrections.corrections().redraw = False
offered, chosen = readers(session()), options.value
names = {choice: reader.name for choice, reader in offered.items()}
st.session_state.setdefault("reader_names", {}).update(names)
first = chosen.network if chosen.network in offered else SHIPPED
asked = {"Prediction": offered[first]}
if chosen.beside in offered:
    asked["Second opinion"] = offered[chosen.beside]
with st.container():
    for message in {absence(it) for it in {chosen.network, chosen.beside} - {NOBODY, *offered}}:
        st.info(message)

left, right = st.columns([4, 8], gap="medium")
with right:
    explanation = st.container()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        select(
            "Network",
            "draw.network",
            names,
            first,
            choose,
            format_func=names.__getitem__,
            help="The one that comes with the app, a copy that you corrected, or any of your "
            "MNIST runs, even one still training. The shipped one always decides what is a digit.",
        )
        select(
            "Compare with",
            "draw.beside",
            [NOBODY, *names],
            chosen.beside if chosen.beside in offered else NOBODY,
            lambda choice: options.change(beside=choice),
            format_func=lambda choice: names.get(choice, "No other"),
            help="A second network, to answer beside the first.",
        )
        options.widget("prepare")
    picture_uploader()


def answer_moving_pen(sent: dict) -> list[dict]:
    """This is called between script runs, so nothing that it calls may use Streamlit."""
    content = drawn(sent, chosen.prepare)
    answers = [reading.answer(label, reader, content) for label, reader in asked.items()]
    figures = [figure for answer in answers for figure in (answer.verdict, answer.reasons)]
    return [boxes(content, answers[0].signs), *figures]


def answer() -> None:
    content = on_the_pad(chosen.prepare)
    corrections.note_click(content)
    answers = {}
    with left.container(gap="xsmall"):
        with st.container(gap=None, key="answers"), refusals_shown():
            for label, reader in asked.items():
                answers[label] = reading.answer(label, reader, content)
                reading.show_verdict(label, answers[label])
        signs = answers["Prediction"].signs if answers else ["?"] * len(content.marks)
        pad(content, signs, answer_moving_pen)
    with explanation:
        progress = corrections.buttons(content)
        for column, (label, found) in zip(st.columns(len(asked)), answers.items(), strict=False):
            with column:
                if len(asked) > 1:
                    st.caption(plain(asked[label].name))
                reading.show_reasons(found)
    if content.marks and st.session_state.get("ready_to_tune") != first:
        st.session_state.ready_to_tune = first
        if network := offered[first].network():
            lab().prepare_tuning(network)
    with progress:
        corrections.learn(offered[first], choose)


live(lambda: any(reader.is_training() for reader in asked.values()), 0.7, answer)
originals = {reader.run: choice for choice, reader in offered.items() if not reader.copy}
corrections.show_copy(offered[first], originals.get(offered[first].run), choose)
