"""A network's answer to what is on the pad, and its reasons."""

from typing import NamedTuple

import numpy as np
import streamlit as st

from core.digits.marks import Mark, spelled
from core.digits.reader import SURE
from core.reasons import Reasons
from core.runs.calls import pen
from pages.components.draw.pad import Content
from pages.components.draw.readers import Reader
from pages.components.shell import text
from pages.components.shell.browser import component, markup
from pages.components.shell.frame import lab

LONGEST_ANSWER = 10  # characters that fit beside the verdict


class Answer(NamedTuple):
    signs: list[str]  # a digit or "?" for each mark
    verdict: dict  # these two are a figure's data
    reasons: dict


def answer(label: str, reader: Reader, content: Content) -> Answer:
    """This needs no script run."""
    network, marks, mark = reader.network(), content.marks, content.mark
    if network and mark:
        pixels = np.array([mark.pixels for mark in marks])
        chances, why = lab().call_quick(pen.read, network, pixels, content.picked)
        doubts = [
            mark.doubt if mark.doubt and not _is_familiar(reader, mark) else "" for mark in marks
        ]
        signs = ["?" if it else str(p.argmax()) for it, p in zip(doubts, chances, strict=True)]
        whole = " / ".join(spelled(marks, signs))
        odd = next((it.suspect for it in marks if it.suspect and not _is_familiar(reader, it)), "")
        unsure, words = _verdict(doubts, chances.max(axis=1), odd)
    else:
        why = Reasons.blank(network.recipe.hidden if network else ())
        signs, whole, unsure = [text.DASH] * len(marks), text.DASH, False
        words = "Draw on the pad." if network else reader.why_silent()

    long = len(whole) > LONGEST_ANSWER
    reasons = markup(
        "reading.html",
        serial=content.serial,
        lines=whole.split(" / ") if long else [],
        digit=why.digit if signs and signs[content.picked].isdigit() else -1,
        why=why,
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


def show_verdict(label: str, found: Answer) -> None:
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.metric(label, found.verdict["metric"], width="content")
        component("figure")(key=found.verdict["key"], data=found.verdict)


def show_reasons(found: Answer) -> None:
    component("figure")(key=found.reasons["key"], data=found.reasons)
