"""Telling ink from paper, shadows and the desk, in any colours."""

import numpy as np
from scipy import ndimage

from core.digits import ink
from core.digits.pictures.rulings import without_rulings
from core.errors import Refusal

THUMBNAIL = 60  # up to this side, a picture is all digit
SMALL = 200  # and up to this one, all paper
EIGHT_WAYS = np.ones((3, 3))
BLANK = "This picture looks blank: there is no ink that stands out from the paper."


def ink_signs(picture: np.ndarray) -> np.ndarray:
    """For red, green and blue: -1 if the ink is darker than the paper, 1 if lighter, 0 if alike."""
    if max(picture.shape) > SMALL and _is_white_sheet(picture):
        return np.full(3, -1)
    leads = np.array([_lead(channel / np.float32(255)) for channel in picture.transpose(2, 0, 1)])
    return np.where(np.abs(leads) < np.abs(leads).max() / 8, 0, np.where(leads > 0, 1, -1))


def _is_white_sheet(picture: np.ndarray) -> bool:
    """On which nothing can be lighter than the paper, though the paper is lighter than its desk."""
    rows, columns, _ = picture.shape
    middle = picture[rows // 6 : rows - rows // 6 : 4, columns // 6 : columns - columns // 6 : 4]
    dim, paper, brightest = np.percentile(middle, [15, 60, 99.9], axis=(0, 1))
    white = dim.min() > 60 and paper.min() > 100 and np.ptp(paper) < 50
    return bool(white and (brightest < paper + 45).all())


def _lead(grey: np.ndarray) -> float:
    """Ink is the minority that lies furthest from its surroundings. Positive if that is lighter."""
    step = max(1, max(grey.shape) // 40)
    if step <= 2:
        rim = np.median(np.concatenate([grey[0], grey[-1], grey[:, 0], grey[:, -1]]))
        return float(((grey - rim) ** 3).sum())
    coarse = ndimage.median_filter(grey[::step, ::step], 21, mode="reflect")
    around = ink.resize(coarse, grey.shape[1], grey.shape[0])
    # The edge of a shadow or a sheet lies as much above as below, so it is left out.
    window = 2 * (max(grey.shape) // 16) + 1
    darker = np.minimum(around, _painted_over(grey, window)) - grey
    lighter = grey - np.maximum(around, -_painted_over(-grey, window))
    # Neither counts for much unless it is sharp, which shadows are not, and away from the rim.
    central = np.outer(*(np.sin(np.linspace(0.2, np.pi - 0.2, side)) for side in grey.shape))
    weight = central * ndimage.morphological_gradient(grey, 3)
    return float((weight * (lighter.clip(0) ** 2 - darker.clip(0) ** 2)).sum())


def _painted_over(grey: np.ndarray, window: int) -> np.ndarray:
    """Without whatever is dark and narrower than the window."""
    padded = np.pad(grey, window, mode="edge")  # what is dark at the rim may go on beyond it
    rims, white = (grey[0], grey[-1], grey[:, 0], grey[:, -1]), np.median(grey[::3, ::3])
    close = max(grey.shape) <= SMALL or all(rim.min() < white - 0.25 for rim in rims)
    if close and np.median(np.hstack(rims)) > white - 0.02:
        padded = np.pad(grey, window, constant_values=white)  # but this was cut close to its ink
    return ndimage.grey_closing(padded, window)[window:-window, window:-window]


def find_ink(picture: np.ndarray, signs: np.ndarray) -> np.ndarray:
    """How much each pixel differs from the paper around it, with the pen's own strength as 1."""
    colours, side = picture.transpose(2, 0, 1) / np.float32(255), max(picture.shape[:2])
    if side > SMALL:
        colours = ndimage.gaussian_filter(colours, (0, 0.6, 0.6))
    greys = np.where(signs[:, None, None] > 0, 1 - colours, colours)  # in which ink is dark

    def against_paper(window: int) -> tuple[np.ndarray, np.ndarray]:
        paper = np.array([_painted_over(grey, max(9, window) | 1) for grey in greys])
        for _ in range(side // SMALL):  # a shadow grows back into its corners
            paper = np.maximum(greys, ndimage.minimum_filter(paper, (1, 7, 7)))
        return ((paper - greys) / np.maximum(paper, 0.25))[signs != 0].max(axis=0), paper

    darkness, paper = against_paper(side // (3 if side < SMALL else 5))
    fine, fine_paper = against_paper(side // 36)
    sheet = np.ones(darkness.shape, bool)
    if side > SMALL:
        sheet = _sheet(np.where(signs[:, None, None] > 0, 1 - paper, paper), signs)
        darkness = _without_shadows(darkness, fine, greys[signs != 0], fine_paper[signs != 0])
    level = np.median(darkness[sheet])
    noise = 1.5 * np.median(np.abs(darkness[sheet] - level))
    darkness, fine = (darkness - level) * sheet, (fine - np.median(fine[sheet])) * sheet
    if side > THUMBNAIL:
        darkness = without_rulings(darkness, fine, sheet, max(0.02, 2.5 * noise))

    strongest = np.sort(darkness, axis=None)[-max(3, side // 40) :].mean()
    if strongest < max(0.03 if noise < 0.002 else 0.08, 6 * noise):
        raise Refusal(BLANK)
    strength = np.median(darkness[darkness > strongest / 2])
    floor = min(2 * noise, strength / 4)
    return np.clip((darkness - floor) / (strength - floor), 0, 1)


def _sheet(paper: np.ndarray, signs: np.ndarray) -> np.ndarray:
    """All but the desk, which reaches the rim and is far darker or has another hue."""
    _, rows, columns = paper.shape
    middle = paper[:, rows // 3 : rows - rows // 3, columns // 3 : columns - columns // 3]
    usual = np.median(middle, axis=(1, 2), keepdims=True)
    hue, usual_hue = ((it + 0.05) / (it + 0.05).sum(axis=0) for it in (paper, usual))
    light = (paper.sum(axis=0) + 0.05) / (usual.sum() + 0.05)
    white = np.abs(usual_hue - 1 / 3).sum() < 0.15 and signs.max() <= 0
    desk = white & ((light < 0.3) | (np.abs(hue - usual_hue).sum(axis=0) > 0.12) & (light < 1))
    desk = ~ndimage.binary_fill_holes(~desk)
    sheet = ~ndimage.maximum_filter(desk, max(rows, columns) // 60)
    return sheet if sheet.any() else ~sheet


def _without_shadows(
    darkness: np.ndarray, fine: np.ndarray, greys: np.ndarray, paper: np.ndarray
) -> np.ndarray:
    """A broad patch is ink only if sharply lighter paper is all round it.

    A wide window paints over a marker's strokes, but also over a shadow's corner. Outside such
    patches, only `fine` lines count.
    """
    darkness, fine = darkness - np.median(darkness), fine - np.median(fine)
    least = max(0.3 * darkness.max(), 10 * np.median(np.abs(fine)))
    patches, count = ndimage.label(darkness - fine.clip(0) > least, EIGHT_WAYS)
    if not count:
        return fine
    numbers = np.arange(1, count + 1)
    depth = np.append(0, ndimage.mean(darkness, patches, numbers))
    ring = ndimage.maximum_filter(patches, 7) * ~ndimage.maximum_filter(patches > 0, 5)
    ring[fine > least] = 0
    rise = ((greys - ndimage.minimum_filter(greys, (1, 13, 13))) / paper.clip(0.25)).max(axis=0)
    risen = ndimage.sum_labels(rise > 0.5 * depth[ring], ring, numbers)
    sharp = risen >= 0.85 * np.bincount(ring.ravel(), minlength=count + 1)[1:]
    broad = ndimage.maximum_filter(np.append(False, sharp)[patches], 5)
    return np.where(broad, darkness, fine)
