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
from pages.components.shell.browser import component, markup
from pages.components.shell.frame import lab

UNITS_PER_ROW = 80
BLANK = np.zeros((28, 28), np.uint8)


def lit(outputs: np.ndarray) -> str:
    """A layer's units as a picture, one pixel each."""
    rows = math.ceil(len(outputs) / UNITS_PER_ROW)
    padded = np.append(outputs, np.zeros(rows * UNITS_PER_ROW - len(outputs), outputs.dtype))
    return signed_picture(padded.reshape(rows, UNITS_PER_ROW), 0.6 * np.abs(outputs).max())


def figures(
    label: str, name: str, network: Network | None, drawing: Drawing | None, serial: int
) -> list[dict]:
    """The verdict and its reasons, for the drawing of that number. This needs no script run."""
    answer, verdict = text.DASH, "Draw a digit on the pad." if network else "It has no weights yet."
    unsure = False
    if drawing and network:
        reading = lab().call_quick(probes.read_digit, network, drawing.pixels)
        chance = reading.probabilities[reading.digit]
        answer, verdict = "?" if drawing.doubt else str(reading.digit), f"{chance:.0%} sure"
        if unsure := bool(drawing.doubt or chance < SURE):
            verdict = drawing.doubt or "This is only its best guess."
    else:
        units = [np.zeros(width) for width in network.recipe.hidden] if network else []
        reading = Reading(-1, np.zeros(10), units, np.zeros(BLANK.shape))
    words = markup("verdict.html", name=name, unsure=unsure, verdict=verdict)
    reasons = markup(
        "reading.html",
        serial=serial,
        digit=reading.digit if answer.isdigit() else -1,
        percents=[round(100 * float(p)) for p in reading.probabilities],
        seen=picture(drawing.pixels if drawing else BLANK),
        evidence=signed_picture(reading.evidence, 0.7 * np.abs(reading.evidence).max()),
        layers=[(lit(outputs), len(outputs)) for outputs in reading.units],
    )
    return [
        {"key": f"{label}.verdict", "serial": serial, "markup": words, "metric": answer},
        {"key": label, "serial": serial, "markup": reasons},
    ]


def show_reading(label: str, name: str, network: Network | None, drawing: Drawing | None) -> None:
    verdict, reasons = figures(label, name, network, drawing, drawing_number())
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.metric(label, verdict["metric"], width=120)
        component("figure")(key=verdict["key"], data=verdict)
    component("figure")(key=reasons["key"], data=reasons)
