"""The drawing pad, and the other two ways of getting ink onto it: a test digit and a picture."""

import base64
import io
import secrets
from dataclasses import dataclass, field, replace

import numpy as np
import streamlit as st
from PIL import Image

from core.data.mnist import SIDE, mnist
from core.digits import strokes
from core.digits.marks import Mark, find_marks
from core.digits.pictures import files, from_picture
from core.digits.reader import judge
from core.errors import Refusal
from core.paint import picture
from pages.components.shell import uploads, wire
from pages.components.shell.browser import component

GEOMETRY = {"side": strokes.PAD, "pen": strokes.PAD_PEN, "mostPoints": strokes.MAX_POINTS}


@dataclass(frozen=True)
class Content:
    """What is on the pad."""

    serial: int  # counts the changes on the pad, so that an answer can say which one it is for
    marks: list[Mark] = field(default_factory=list)
    picked: int = -1  # the mark that is explained and corrected: the last, unless one was picked
    by_pen: bool = False
    backdrop: str = ""  # the source of a picture
    upload: str = ""  # tells one uploaded file from the next
    refusal: str = ""

    @property
    def mark(self) -> Mark | None:
        return self.marks[self.picked] if self.marks else None


def _sent(key: str = "pad") -> dict:
    drawing = st.session_state.get(key, {}).get("drawing")
    return drawing if wire.is_drawing(drawing) else {"serial": 0}


def _keep_upload(prepared: Content, unprepared: Content) -> None:
    """Any later drawing replaces it."""
    serial, id = _sent()["serial"], secrets.token_hex(4)
    both = [replace(content, serial=serial, upload=id) for content in (unprepared, prepared)]
    st.session_state.picture = both


def _take_picture(content: bytes, name: str) -> None:
    small = files.reduced(content)
    Image.fromarray(small).save(file := io.BytesIO(), "WEBP", method=1)
    photo = f"data:image/webp;base64,{base64.b64encode(file.getvalue()).decode()}"
    try:
        sheet = from_picture(content, small)
    except Refusal as refusal:
        _refuse_picture(f"{name}: {refusal}", photo)
    else:
        found = (find_marks(sheet, judge, prepare) for prepare in (True, False))
        _keep_upload(*(Content(0, marks, backdrop=photo) for marks in found))


def _refuse_picture(message: str, photo: str = "") -> None:
    _keep_upload(refused := Content(0, backdrop=photo, refusal=message), refused)


def picture_uploader() -> None:
    types = [ending for endings in files.ENDINGS.values() for ending in endings]
    label, megabytes = "Or upload a photo, scan or painting of digits", files.MAX_BYTES >> 20
    uploads.take_file(label, "picture", types, megabytes, _take_picture, _refuse_picture)


def drawn(sent: dict, prepare: bool) -> Content:
    """This needs no script run."""
    lines = strokes.parse_strokes(sent.get("strokes", []))
    marks = find_marks(strokes.from_strokes(lines), judge, prepare) if lines else []
    return Content(sent["serial"], marks, by_pen=bool(marks))


def on_the_pad(prepare: bool) -> Content:
    """The latest of what was drawn, asked for or uploaded."""
    sent, upload = _sent(), st.session_state.get("picture")
    if upload and upload[prepare].serial == sent["serial"]:
        content = upload[prepare]
    elif isinstance(sent.get("sample"), int):
        digits = mnist().x_test
        pixels = digits[sent["sample"] % len(digits)].reshape(SIDE, SIDE)
        content = Content(sent["serial"], [Mark(pixels)], backdrop=picture(pixels))
    else:
        try:
            content = drawn(sent, prepare)
        except Refusal as refusal:
            content = Content(sent["serial"], refusal=str(refusal))
    match st.session_state.get("pad", {}).get("picked"):
        case [content.serial, content.upload, int(index)] if 0 <= index < len(content.marks):
            return replace(content, picked=index)
    return content


def boxes(content: Content, signs: list[str]) -> dict:
    """What the pad frames and labels. A lone drawn digit needs neither."""
    framed = len(content.marks) > 1 or content.upload
    marks = zip(content.marks, signs, strict=True) if framed else ()
    return {
        "key": "pad",
        "serial": content.serial,
        "boxes": [{"box": mark.box, "sign": sign, "line": mark.line} for mark, sign in marks],
        "picked": content.picked % max(1, len(content.marks)),
    }


def pad(content: Content, signs: list[str], answerer: wire.Answerer) -> None:
    """Show the pad, with the sign that each of its marks was read as."""
    data = GEOMETRY | {
        "wire": wire.offer(answerer),
        "answered": content.serial,
        "upload": content.upload,
        "backdrop": content.backdrop,
        "refusal": content.refusal,
        "found": boxes(content, signs),
    }
    component("pad")(
        key="pad", data=data, on_drawing_change=lambda: None, on_picked_change=lambda: None
    )


def sketch(key: str) -> np.ndarray | None:
    """Show a bare pad. Returns all its ink as one prepared digit of 28x28, if it has any."""
    sent = _sent(key)
    data = GEOMETRY | {"answered": sent["serial"], "bare": True}
    component("pad")(key=key, data=data, on_drawing_change=lambda: None)
    lines = strokes.parse_strokes(sent.get("strokes", []))
    return strokes.prepare(lines) if lines else None
