"""Pen strokes from the drawing pad, checked and turned into pictures."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from PIL import Image, ImageDraw

from core.digits import ink
from core.errors import Refusal

PAD = 280  # strokes come in these units, whatever the pad's size on screen
PAD_PEN = 14
MAX_POINTS = 20_000
SMALLEST_DIGIT = 12
LONGEST_DIGIT = 6.5  # the length of a digit's strokes, in multiples of its size


@dataclass(frozen=True, eq=False)
class Drawing:
    """What the network is shown, and any reason to think that it is not a digit."""

    pixels: np.ndarray  # 28x28 bytes
    doubt: str = ""


def parse_strokes(raw: Any) -> list[np.ndarray]:
    """Strokes as arrays [points, 2], from the lists that a browser sent."""
    try:
        strokes = [np.array(stroke, float).reshape(len(stroke), 2) for stroke in raw if len(stroke)]
    except (TypeError, ValueError, OverflowError) as error:
        raise Refusal("The drawing did not arrive whole. Press Clear and draw again.") from error
    if sum(map(len, strokes)) > MAX_POINTS:
        raise Refusal(f"A drawing can have up to {MAX_POINTS:,} points. Press Clear to start over.")
    return [np.nan_to_num(stroke).clip(0, PAD) for stroke in strokes]


def draw(strokes: list[np.ndarray], side: int, pen: float) -> np.ndarray:
    image = Image.new("L", (side, side))
    canvas = ImageDraw.Draw(image)
    for stroke in strokes:
        canvas.line(stroke.ravel().tolist(), fill=255, width=round(pen))
        for x, y in set(map(tuple, stroke.round().tolist())):  # round joints and ends
            canvas.circle((x, y), (pen - 1) / 2, fill=255)
    return np.asarray(image, np.float32) / 255


def from_strokes(strokes: list[np.ndarray], prepared: bool = True) -> Drawing:
    """The 28x28 picture of at least one stroke."""
    points = np.concatenate(strokes)
    corner, size = points.min(axis=0), np.ptp(points, axis=0).max()
    length = sum(np.hypot(*np.diff(stroke, axis=0).T).sum() for stroke in strokes)

    pen = ink.PEN * ink.ZOOM
    scale = (ink.BOX * ink.ZOOM - pen) / max(size, 1e-6)
    fitted = ink.fit(draw([(s - corner) * scale + pen for s in strokes], ink.SIDE * ink.ZOOM, pen))
    if size < SMALLEST_DIGIT:
        doubt = "That is only a dot."
    elif length > LONGEST_DIGIT * size:
        doubt = "That looks like a scribble."
    else:
        doubt = ink.doubt(fitted)
    return Drawing(fitted if prepared else ink.shrink(draw(strokes, PAD, PAD_PEN)), doubt)
