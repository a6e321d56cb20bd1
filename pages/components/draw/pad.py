"""The drawing pad, and the other two ways of getting a digit: a test digit and a picture."""

from dataclasses import dataclass

import numpy as np
import streamlit as st

from core.data.mnist import SIDE, mnist
from core.digits import pictures, strokes
from core.digits.strokes import Drawing
from core.errors import Refusal
from pages.components.charts.palette import picture
from pages.components.draw import wire
from pages.components.shell import uploads
from pages.components.shell.browser import component


@dataclass(frozen=True)
class Upload:
    number: int
    serial: int  # of the pad's drawing when the picture came: any later drawing replaces it
    prepared: Drawing
    unprepared: Drawing


def _sent() -> dict:
    drawing = st.session_state.get("pad", {}).get("drawing")
    return drawing if wire.is_drawing(drawing) else {"serial": 0}


def drawing_number() -> int:
    """Counts the changes on the pad, so that an answer can say which drawing it is for."""
    return _sent()["serial"]


def _take_picture(content: bytes, name: str) -> None:
    earlier = st.session_state.get("picture")
    st.session_state.picture = Upload(
        earlier.number + 1 if earlier else 1, drawing_number(), *pictures.from_picture(content)
    )


def picture_uploader() -> None:
    types = ["png", "jpg", "jpeg", "webp"]
    label = "Or upload a photo, scan or painting of one digit"
    uploads.take_file(label, "picture", types, pictures.MAX_BYTES >> 20, _take_picture)


def has_ink() -> bool:
    return bool(_sent().get("strokes"))


def drawn(sent: dict, prepared: bool) -> Drawing | None:
    lines = strokes.parse_strokes(sent.get("strokes", []))
    return strokes.from_strokes(lines, prepared) if lines else None


def pad(prepared: bool, answerer: wire.Answerer) -> Drawing | None:
    """Show the pad. Returns the latest of what was drawn, picked or uploaded."""
    sent, upload = _sent(), st.session_state.get("picture")
    drawing, backdrop, problem = None, None, None
    if upload and upload.serial == sent["serial"]:
        drawing, backdrop = upload.prepared if prepared else upload.unprepared, upload.unprepared
    elif isinstance(sent.get("sample"), int):
        digits = mnist().x_test
        drawing = backdrop = Drawing(digits[sent["sample"] % len(digits)].reshape(SIDE, SIDE))
    else:
        try:
            drawing = drawn(sent, prepared)
        except Refusal as refusal:
            problem = refusal
    data = {
        "side": strokes.PAD,
        "pen": strokes.PAD_PEN,
        "mostPoints": strokes.MAX_POINTS,
        "wire": wire.offer(answerer),
        "answered": sent["serial"],
        "upload": upload.number if upload else 0,
        "backdrop": backdrop and picture(backdrop.pixels),
    }
    component("pad")(key="pad", data=data, on_drawing_change=lambda: None)
    if problem:
        raise problem
    return drawing


def sketch(key: str) -> np.ndarray | None:
    """Show a bare pad. Returns all its ink as one prepared digit of 28x28, if it has any."""
    sent = st.session_state.get(key, {}).get("drawing")
    sent = sent if wire.is_drawing(sent) else {"serial": 0}
    data = {"side": strokes.PAD, "pen": strokes.PAD_PEN, "mostPoints": strokes.MAX_POINTS}
    data |= {"answered": sent["serial"], "bare": True}
    component("pad")(key=key, data=data, on_drawing_change=lambda: None)
    drawing = drawn(sent, prepared=True)
    return drawing.pixels if drawing else None
