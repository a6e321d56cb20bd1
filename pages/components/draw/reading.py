"""A network's answer to what is on the pad, and its reasons."""

import math
from typing import NamedTuple

import numpy as np
import streamlit as st

from core.digits.marks import Mark, spelled
from core.digits.reader import SURE
from core.records import Reading
from core.runs.calls import probes
from pages.components.charts.palette import picture, signed_picture
from pages.components.draw.pad import Content
from pages.components.draw.readers import Reader
from pages.components.shell import text
from pages.components.shell.browser import component, markup
from pages.components.shell.frame import lab

UNITS_PER_ROW = 80  # or more, where the widest layer would need over eight rows
LONGEST_ANSWER = 10  # characters that fit beside the verdict
BLANK = np.zeros((28, 28), np.uint8)


class Answer(NamedTuple):
    signs: list[str]  # a digit or "?" for each mark
    verdict: dict  # these two are a figure's data
    reasons: dict


def answer(label: str, reader: Reader, content: Content) -> Answer:
    """This needs no script run."""
    network, marks, mark = reader.network(), content.marks, content.mark
    if network and mark:
        reading = lab().call_quick(probes.read_digit, network, mark.pixels)
        chances = reading.probabilities[None]
        if len(marks) > 1:
            x = np.array([mark.pixels.ravel() for mark in marks])
            chances = lab().call_quick(probes.glance, network, x)
        doubts = [
            mark.doubt if mark.doubt and not _is_familiar(reader, mark) else "" for mark in marks
        ]
        signs = ["?" if it else str(p.argmax()) for it, p in zip(doubts, chances, strict=True)]
        whole = " / ".join(spelled(marks, signs))
        odd = next((it.suspect for it in marks if it.suspect and not _is_familiar(reader, it)), "")
        unsure, words = _verdict(doubts, chances.max(axis=1), odd)
    else:
        units = [np.zeros(width) for width in network.recipe.hidden] if network else []
        reading = Reading(-1, np.zeros(10), units, np.zeros(BLANK.shape))
        signs, whole, unsure = [text.DASH] * len(marks), text.DASH, False
        words = "Draw on the pad." if network else reader.why_silent()

    long = len(whole) > LONGEST_ANSWER
    per_row = max([UNITS_PER_ROW, *(math.ceil(len(outputs) / 8) for outputs in reading.units)])
    reasons = markup(
        "reading.html",
        serial=content.serial,
        lines=whole.split(" / ") if long else [],
        digit=reading.digit if signs and signs[content.picked].isdigit() else -1,
        nearest=reading.digit,
        percents=[round(100 * float(p)) for p in reading.probabilities],
        seen=picture(mark.pixels if mark else BLANK),
        evidence=signed_picture(reading.evidence, 0.7 * np.abs(reading.evidence).max()),
        layers=[(_lit(outputs, per_row), len(outputs)) for outputs in reading.units],
    )
    verdict = {
        "key": f"{label}.verdict",
        "serial": content.serial,
        "markup": markup("verdict.html", name=reader.name, unsure=unsure, verdict=words),
        "metric": f"{whole[: LONGEST_ANSWER - 1].rstrip(' /')}…" if long else whole,
    }
    return Answer(signs, verdict, {"key": label, "serial": content.serial, "markup": reasons})


def _is_familiar(reader: Reader, mark: Mark) -> bool:
    return bool(reader.copy and not mark.is_tiny and reader.copy.has_seen(mark.pixels))


def _verdict(doubts: list[str], chances: np.ndarray, odd: str) -> tuple[bool, str]:
    """Whether the answer is unsure, and what to say of it."""
    count, refused = len(doubts), sum(map(bool, doubts))
    if refused and count == 1:
        return True, doubts[0]
    if refused:
        return (
            True,
            f"{refused} of {count} marks {'is not a digit' if refused == 1 else 'are not digits'}.",
        )
    if odd:
        return True, odd
    if chances.min() < SURE:
        return True, "This is only its best guess."
    sure = f"{chances.min():.0%} sure"
    return False, sure if count == 1 else f"{count} digits; the weakest is {sure}"


def _lit(outputs: np.ndarray, per_row: int) -> str:
    """A layer's units as a picture, one pixel each."""
    padded = np.pad(outputs, (0, -len(outputs) % per_row))
    return signed_picture(padded.reshape(-1, per_row), 0.6 * np.abs(outputs).max())


def show_verdict(label: str, found: Answer) -> None:
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.metric(label, found.verdict["metric"], width="content")
        component("figure")(key=found.verdict["key"], data=found.verdict)


def show_reasons(found: Answer) -> None:
    component("figure")(key=found.reasons["key"], data=found.reasons)
