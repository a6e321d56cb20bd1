"""A network's answer to a drawing, and its reasons."""

import math

import numpy as np
import streamlit as st

from core.digits.reader import SURE
from core.digits.strokes import Drawing
from core.records import Network, Reading
from core.runs.calls import probes
from pages.components.charts.palette import picture, signed_picture
from pages.components.draw.pad import drawing_number
from pages.components.shell import text
from pages.components.shell.browser import figure
from pages.components.shell.frame import lab

UNITS_PER_ROW = 80
BLANK = np.zeros((28, 28), np.uint8)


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
        reading = lab().call_quick(probes.read_digit, network, drawing.pixels)
        answer, verdict = str(reading.digit), f"{reading.probabilities[reading.digit]:.0%} sure"
        if drawing.doubt:
            answer, verdict = "?", f":orange-badge[Unsure] {drawing.doubt}"
        elif reading.probabilities[reading.digit] < SURE:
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
