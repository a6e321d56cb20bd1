"""Arrays as small pictures that a page can show. Workers paint too, to spare the server."""

import base64
import io

import numpy as np
from PIL import Image, ImageColor

BLUE, ORANGE = "#1F87CF", "#E68A00"
_SIGNS = np.array([ImageColor.getcolor(sign, "RGBA") for sign in (ORANGE, BLUE)], np.uint8)


def picture(pixels: np.ndarray, compression: int = 1) -> str:
    """Bytes [rows, columns], or with grey and opacity or RGBA for each, as an image's source."""
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "PNG", compress_level=compression)
    return "data:image/png;base64," + base64.b64encode(file.getvalue()).decode()


def signed_picture(values: np.ndarray, full: float | None = None) -> str:
    """Positive in blue and negative in orange, fading to the page's own colour at zero."""
    if not np.isfinite(values).all():
        values = np.nan_to_num(values)
    strength = np.abs(values) / (full or np.abs(values).max() or 1)
    pixels = _SIGNS.take(values > 0, axis=0)
    pixels[..., 3] = 255 * np.minimum(strength, 1)
    return picture(pixels)
