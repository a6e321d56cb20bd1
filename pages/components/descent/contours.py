"""A landscape's loss as a contour map."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from PIL import Image, ImageColor

from core.paint import picture
from core.runs.calls import landscape
from pages.components.charts.palette import NEUTRAL
from pages.components.shell.frame import lab

BANDS = 20
PIXELS = 720
DEEPEST_SHADE = 0.55  # the opacity of the highest band


@dataclass(frozen=True, eq=False)
class Contours:
    picture: str
    levels: np.ndarray  # [BANDS + 1]: the loss at the edges of the bands
    minima: np.ndarray  # [w1, w2, loss] of each, the lowest first


@cache
def contours(name: str) -> Contours:
    """Lines are evenly spaced in the root of the loss, so that low ground has its share."""
    losses, minima = lab().call_quick(landscape.terrain, name)
    least, most = minima[0, 2], losses.max()
    between = Image.fromarray(losses[::-1].astype(np.float32))
    corners = (0.5, 0.5, len(losses) - 0.5, len(losses) - 0.5)  # the outer points are on the edge
    fine = np.array(between.resize((PIXELS, PIXELS), Image.Resampling.BICUBIC, corners))
    height = BANDS * np.sqrt(((fine - least) / (most - least)).clip(0, 0.9999))

    nearest = height.round().clip(1, BANDS - 1)
    pixels_away = np.abs(height - nearest) / (np.hypot(*np.gradient(height)) + 1e-9)
    line = np.round(3 * (1.2 - pixels_away).clip(0, 1)) / 3  # few shades keep the file small
    shade = DEEPEST_SHADE * np.floor(height) / (BANDS - 1)
    painted = np.full((PIXELS, PIXELS, 2), ImageColor.getcolor(NEUTRAL, "LA"), np.uint8)
    painted[..., 1] = 255 * (shade + 0.65 * line * (1 - shade))
    levels = least + (most - least) * np.linspace(0, 1, BANDS + 1) ** 2
    return Contours(picture(painted, compression=7), levels, minima)
