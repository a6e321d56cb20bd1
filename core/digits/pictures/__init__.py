"""Finding the writing in a photo, a scan or a painted picture."""

import numpy as np
from scipy import ndimage

from core.digits import ink
from core.digits.marks import MOST_PIECES, Sheet
from core.digits.pictures.files import LOOK, reduced
from core.digits.pictures.paper import EIGHT_WAYS, find_ink, ink_signs
from core.digits.pictures.pieces import parted, writing
from core.digits.splitting import Group, box_of
from core.errors import Refusal

SMALLEST_DIGIT = 5  # pixels


def from_picture(content: bytes, small: np.ndarray | None = None) -> Sheet:
    """`small` is the picture `reduced`, if the caller has that already."""
    small = reduced(content) if small is None else small
    signs, size = ink_signs(small), np.array(small.shape[1::-1])
    whole = found = find_ink(small, signs)
    pieces, corner, scale = writing(found), np.zeros(2), np.ones(2)

    # Small writing on a large canvas deserves a second look, at the picture's full resolution.
    low, high = box_of(np.argwhere(pieces)[:, ::-1]).reshape(2, 2)
    width, height = high - low + 1
    if size.max() > LOOK / 2 and max(width, height) < min(size.max() / 6, 8 * height):
        margin = max(width, height) // 2 + 3
        corner, end = (low - margin).clip(0), np.minimum(high + margin, size)
        found = find_ink(reduced(content, np.array([corner, end]) / size), signs)
        pieces, scale = writing(found), (end - corner) / found.shape[::-1]
    if pieces.max() > MOST_PIECES:
        raise Refusal(
            f"This picture has over {MOST_PIECES} separate marks. Crop it to the digits to be read."
        )

    pieces = parted(pieces)
    places = ndimage.value_indices(pieces, ignore_value=0).values()
    points = [np.stack([columns, rows], axis=1) for rows, columns in places]

    def only(group: Group) -> np.ndarray:
        left, top, right, bottom = box_of(np.concatenate([points[piece] for piece in group]))
        window = np.s_[max(0, top - 1) : bottom + 2, max(0, left - 1) : right + 2]
        mask = ndimage.binary_dilation(np.isin(pieces[window] - 1, group), EIGHT_WAYS)
        return found[window] * mask

    def shrunk(group: Group) -> np.ndarray:
        left, top, right, bottom = box_of(np.concatenate([spots[n] for n in group])).astype(int)
        window, alone = np.s_[top : bottom + 1, left : right + 1], np.zeros_like(whole)
        alone[window] = whole[window]
        return ink.shrink(alone)

    spots = [corner + (piece + 0.5) * scale for piece in points]
    dot = SMALLEST_DIGIT * scale.max()
    return Sheet(spots, (size[0], size[1]), dot, lambda it: ink.prepare(only(it)), shrunk)
