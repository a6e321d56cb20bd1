"""One colour-blind-safe palette (after Okabe and Ito)."""

import numpy as np
from PIL import ImageColor

from core.paint import BLUE, ORANGE
from core.runs.run import Run

POSITIVE, NEGATIVE = BLUE, ORANGE
TRAIN, TEST, VALIDATION = "#009E73", "#CC5FA0", "#A89B00"
NEUTRAL = "#8A8F98"
SERIES = [BLUE, ORANGE, "#009E73", "#CC5FA0", "#D55E00", "#8E6BD8", "#A89B00", "#8A8F98"]
RAMP = ["#7B4FB0", "#4A6FC0", "#2A9D9A", "#5DBB63", "#D9C21E"]  # low to high, on light or dark


def run_colour(run: Run) -> str:
    return SERIES[(run.number - 1) % len(SERIES)]


def ramp_colour(index: int, count: int) -> str:
    """The colour of one of several things that come in an order, such as layers."""
    stops = np.array([ImageColor.getrgb(colour) for colour in RAMP])
    place = index / max(1, count - 1) * (len(RAMP) - 1)
    return "#" + "".join(f"{round(np.interp(place, range(len(RAMP)), c)):02x}" for c in stops.T)


def washes(colours: dict[float, str]) -> list[tuple[float, str]]:
    """A scale through `colours` for text to stand on. Their white lets the page show through."""
    shades = sorted(colours)
    inks = 1 - np.array([ImageColor.getrgb(colours[shade]) for shade in shades]) / 255
    scale = []
    for shade in np.union1d(shades, np.linspace(shades[0], shades[-1], 25)):
        ink = np.array([np.interp(shade, shades, channel) for channel in inks.T])
        red, green, blue = np.round(255 * (1 - ink / (ink.max() or 1))).astype(int)
        place = float((shade - shades[0]) / (shades[-1] - shades[0]))
        scale.append((place, f"rgba({red}, {green}, {blue}, {0.8 * ink.max():.3f})"))
    return scale
