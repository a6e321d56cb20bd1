"""From ink to 28x28, the way that MNIST's digits were prepared.

Ink is an array of floats, 0 for paper and 1 for pen. MNIST fitted each digit into 20x20 pixels,
keeping its proportions, then centred it by mass. Its strokes are about 2.5 pixels wide, so ours
are redrawn at that width whatever pen made them.
"""

import numpy as np
from PIL import Image
from scipy import ndimage

SIDE = 28
BOX = 20
ZOOM = 4  # work on a finer grid, and average down at the end
PEN = 2.5  # in pixels of the result
WIDEST_PEN = 3.2


def resize(ink: np.ndarray, width: int, height: int) -> np.ndarray:
    image = Image.fromarray(ink.astype(np.float32))
    return np.asarray(image.resize((max(1, width), max(1, height)), Image.Resampling.BILINEAR))


def crop(ink: np.ndarray) -> np.ndarray:
    rows, columns = np.nonzero(ink > 0.3 * ink.max())
    return ink[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]


def pen_width(mask: np.ndarray) -> float:
    """A stroke's area is its width times half its outline."""
    padded = np.pad(mask, 1).astype(np.float32)
    outline = np.hypot(*np.gradient(ndimage.gaussian_filter(padded, 0.7))).sum()
    return float(2 * mask.sum() / outline)


def prepare(ink: np.ndarray) -> np.ndarray:
    """Redraw a digit with MNIST's pen, fit it into the box and centre it. Returns bytes."""
    ink = crop(ink)
    scale = BOX * ZOOM / max(ink.shape)
    # Thin lines would fade on the way down, so they are widened first.
    if (reach := int(0.75 / scale)) > 0:
        ink = ndimage.maximum_filter(np.pad(ink, reach), 2 * reach + 1)
        scale = BOX * ZOOM / max(ink.shape)
    fine = resize(ink, round(ink.shape[1] * scale), round(ink.shape[0] * scale))
    mask = np.pad(fine > min(0.4, 0.6 * fine.max()), BOX)

    width = pen_width(mask)
    change = (np.clip(width, PEN * ZOOM, WIDEST_PEN * ZOOM) - width) / 2
    depth = ndimage.distance_transform_edt(mask) - ndimage.distance_transform_edt(~mask)
    return fit(np.clip(depth + change + 0.5, 0, 1))


def fit(ink: np.ndarray) -> np.ndarray:
    """Scale into the 20x20 box and centre by mass."""
    ink = crop(ink)
    scale = BOX * ZOOM / max(ink.shape)
    fine = resize(ink, round(ink.shape[1] * scale), round(ink.shape[0] * scale))
    middle = (SIDE / 2 + 0.5) * ZOOM - 0.5  # MNIST's centres of mass average (14, 14)
    top, left = (
        int(np.clip(round(middle - centre), 0, SIDE * ZOOM - length))
        for centre, length in zip(ndimage.center_of_mass(fine), fine.shape, strict=True)
    )
    page = np.zeros((SIDE * ZOOM, SIDE * ZOOM), np.float32)
    page[top : top + fine.shape[0], left : left + fine.shape[1]] = fine
    small = page.reshape(SIDE, ZOOM, SIDE, ZOOM).mean(axis=(1, 3))
    return np.round(255 * small / small.max()).astype(np.uint8)


def shrink(ink: np.ndarray) -> np.ndarray:
    """No preparation: the whole picture squeezed into 28x28."""
    return np.round(255 * resize(ink, SIDE, SIDE).clip(0, 1)).astype(np.uint8)


def doubt(digit: np.ndarray, refused: bool) -> str:
    """Why a prepared picture is not a digit: by its shape, or since the judge `refused` it."""
    mask = digit > 127
    rows, columns = mask.any(axis=1).sum(), mask.any(axis=0).sum()
    if rows < 0.4 * columns:
        return "That is too flat to be a digit."
    starts = ((np.diff(mask.astype(int), axis=axis) > 0).sum(axis=axis) for axis in (0, 1))
    if refused and (max((count >= 4).sum() for count in starts) >= 8 or mask.sum() > 260):
        return "That looks like a scribble."
    if columns > 14 and ndimage.distance_transform_edt(mask).max() > 5.5:
        return "That looks like a blot."
    return "That does not look like a digit." if refused else ""
