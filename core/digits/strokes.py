"""Pen strokes from the drawing pad, checked and turned into pictures."""

from typing import Any

import numpy as np
from PIL import Image, ImageDraw

from core.digits import ink
from core.digits.marks import Sheet
from core.errors import Refusal

PAD = 280  # strokes come in these units, whatever the pad's size on screen
PAD_PEN = 14
MAX_POINTS = 20_000
SMALLEST_DIGIT = 12
MOST_DOTS = 4000  # along one stroke: only a scribble is long enough for its dots to part

Strokes = list[np.ndarray]  # [points, 2] each: x, and y downward


def parse_strokes(raw: Any) -> Strokes:
    """Strokes from the lists that a browser sent."""
    try:
        strokes = [np.array(stroke, float).reshape(len(stroke), 2) for stroke in raw if len(stroke)]
    except (TypeError, ValueError, OverflowError) as error:
        raise Refusal("The drawing did not arrive whole. Press Clear and draw again.") from error
    if sum(map(len, strokes)) > MAX_POINTS:
        raise Refusal(f"A drawing can have up to {MAX_POINTS:,} points. Press Clear to start over.")
    return [np.nan_to_num(stroke).clip(0, PAD) for stroke in strokes]


def from_strokes(strokes: Strokes) -> Sheet:
    """There must be at least one."""
    return Sheet(
        [dots(stroke, 1) for stroke in strokes],
        (PAD, PAD),
        SMALLEST_DIGIT,
        lambda group: prepare([strokes[number] for number in group]),
        lambda group: ink.shrink(_as_drawn([strokes[number] for number in group])),
    )


def dots(stroke: np.ndarray, spacing: float) -> np.ndarray:
    """Evenly spaced points along a stroke, from its start to its end."""
    along = np.append(0, np.hypot(*(stroke[1:] - stroke[:-1]).T).cumsum())
    at = np.linspace(0, along[-1], min(MOST_DOTS, 2 + int(along[-1] / spacing)))
    return np.stack([np.interp(at, along, stroke[:, 0]), np.interp(at, along, stroke[:, 1])], 1)


def prepare(strokes: Strokes, pen: float = ink.PEN) -> np.ndarray:
    """28x28 bytes: drawn with MNIST's pen, fitted into its box and centred by mass."""
    points = np.concatenate(strokes)
    corner = points.min(axis=0)
    scale = (ink.BOX - pen) / max((points - corner).max(), 1e-6)
    points = np.concatenate([dots((stroke - corner) * scale, 0.5) for stroke in strokes])
    if len(points) > 500:  # most of a scribble's dots lie on others
        points = np.unique(np.round(3 * points) @ [1, 1j]).view(float).reshape(-1, 2) / 3
    pixel = np.arange(ink.SIDE)

    def drawn(shift: np.ndarray) -> np.ndarray:
        across, down = np.square((points + shift).T[..., None] - pixel, dtype=np.float32)
        distance = np.sqrt((down[:, :, None] + across[:, None, :]).min(axis=0))
        return np.clip(pen / 2 + 0.5 - distance, 0, 1)

    trial = drawn(np.full(2, 4))
    centre = np.array([trial.sum(axis=0), trial.sum(axis=1)]) @ pixel / trial.sum() - 4
    room = ink.SIDE - 0.5 - pen / 2 - points.max(axis=0)
    return np.round(255 * drawn(np.clip(14 - centre, pen / 2 - 0.5, room))).astype(np.uint8)


def _as_drawn(strokes: Strokes) -> np.ndarray:
    """The whole pad's ink."""
    image = Image.new("L", (PAD, PAD))
    canvas = ImageDraw.Draw(image)
    for stroke in strokes:
        canvas.line(stroke.ravel().tolist(), fill=255, width=PAD_PEN)
        for x, y in set(map(tuple, stroke.round().tolist())):  # round joints and ends
            canvas.circle((x, y), (PAD_PEN - 1) / 2, fill=255)
    return np.asarray(image, np.float32) / 255
