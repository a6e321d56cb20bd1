"""Finding the ink of one digit in a photo, a scan or a painted picture."""

import io
import warnings
from collections.abc import Callable, Iterator

import numpy as np
from PIL import Image, ImageOps
from scipy import ndimage

from core.digits import ink
from core.digits.strokes import Drawing
from core.errors import Refusal

MAX_BYTES = 30 * 2**20
MAX_PIXELS = 64_000_000
LOOK = 480  # the longer side at which a picture is searched
STRIP_PIXELS = 2_000_000  # converted at once, so that a large picture is never copied whole
EIGHT_WAYS = np.ones((3, 3))
BLANK = "This picture looks blank: there is no ink that stands out from the paper."

Flatten = Callable[[Image.Image], Image.Image]


def from_picture(content: bytes) -> tuple[Drawing, Drawing]:
    """The digit prepared as MNIST's were, and the whole picture's ink merely shrunk."""
    image = _open(content)
    on_paper = _flattener(image)
    whole, light_ink = _find_ink(_reduced(image, on_paper))
    found = _digit_only(whole)
    # A small digit on a large canvas deserves a second look, at the picture's full resolution.
    rows, columns = np.nonzero(found)
    size = max(np.ptp(rows), np.ptp(columns)) + 1
    if (scale := image.width / whole.shape[1]) > 1 and size < LOOK / 4:
        left, top = np.maximum(0, np.array([columns.min(), rows.min()]) - size // 2 - 2) * scale
        right, bottom = (np.array([columns.max(), rows.max()]) + size // 2 + 3) * scale
        box = (left, top, min(right, image.width), min(bottom, image.height))
        found = _digit_only(_find_ink(_reduced(image.crop(box), on_paper), light_ink)[0])
    pixels = ink.prepare(found)
    speck = max(ink.crop(found).shape) < 6
    doubt = "That is only a dot." if speck else ink.doubt(pixels)
    shrunk = ink.shrink(whole)
    return Drawing(pixels, doubt), Drawing(shrunk, doubt)


def _open(content: bytes) -> Image.Image:
    """The picture, upright."""
    too_large = f"The limit is {MAX_BYTES >> 20} MB and {MAX_PIXELS // 10**6} megapixels."
    if len(content) > MAX_BYTES:
        raise Refusal(f"This picture is too large. {too_large}")
    try:
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            image: Image.Image = Image.open(io.BytesIO(content), formats=["PNG", "JPEG", "WEBP"])
        if image.width * image.height > MAX_PIXELS:
            raise Image.DecompressionBombError
        image.draft("RGB", (3 * LOOK, 3 * LOOK))
        ImageOps.exif_transpose(image, in_place=True)
    except Image.DecompressionBombError as error:
        raise Refusal(f"This picture is too large. {too_large}") from error
    except (OSError, ValueError, SyntaxError) as error:
        raise Refusal("This file is broken, or is not a PNG, JPEG or WebP picture.") from error
    return image


def _strips(image: Image.Image, multiple: int = 1) -> Iterator[Image.Image]:
    """From the top down, in 8 bits. Each but the last has a `multiple` of rows."""
    rows = multiple * max(1, STRIP_PIXELS // image.width // multiple)
    for top in range(0, image.height, rows):
        strip = image.crop((0, top, image.width, min(top + rows, image.height)))
        yield strip.point(lambda value: value / 257) if image.mode == "I;16" else strip


def _flattener(image: Image.Image) -> Flatten:
    """What turns a part of this picture into RGB, with anything transparent as paper."""
    if not image.has_transparency_data:
        return lambda part: part.convert("RGB")

    def alpha(part: Image.Image) -> Image.Image:
        return part.convert("RGBA").getchannel("A")

    opaque = sum(sum(alpha(strip).histogram()[128:]) for strip in _strips(image))
    if opaque < 0.5 * image.width * image.height:  # what little is opaque is the ink
        return lambda part: ImageOps.invert(alpha(part)).convert("RGB")
    return lambda part: Image.alpha_composite(
        Image.new("RGBA", part.size, "white"), part.convert("RGBA")
    ).convert("RGB")


def _reduced(image: Image.Image, flatten: Flatten) -> np.ndarray:
    """[rows, columns, RGB], with no side longer than `LOOK`."""
    factor = -(-max(image.size) // LOOK)
    return np.concatenate([flatten(strip).reduce(factor) for strip in _strips(image, factor)])


def _find_ink(small: np.ndarray, light_ink: bool | None = None) -> tuple[np.ndarray, bool]:
    """How much each pixel differs from the paper around it, with the pen's own strength as 1."""
    colours = small.astype(np.float32) / 255
    side = max(colours.shape[:2])
    if light_ink is None:
        light_ink = _is_light_on_dark(colours.mean(axis=2))
    # Red pens are darkest in green, and blue pens in red, where blue rulings are pale anyway.
    grey = 1 - colours.max(axis=2) if light_ink else colours.min(axis=2)
    if side > 200:
        grey = ndimage.gaussian_filter(grey, 0.6)
    # Closing paints over whatever is narrower than its window: pen strokes, but not shadows.
    window = max(9, side // (3 if side < 200 else 5)) | 1
    paper = ndimage.grey_closing(np.pad(grey, window, mode="edge"), window)
    paper = paper[window:-window, window:-window]
    darkness = (paper - grey) / np.maximum(paper, 0.25)
    darkness[paper < 0.3 * np.percentile(paper, 75)] = 0  # not paper, but the desk under it
    darkness = _without_rulings(darkness) if side > 60 else darkness

    level = np.median(darkness)
    noise = 1.5 * np.median(np.abs(darkness - level))
    strongest = np.sort(darkness, axis=None)[-max(3, side // 40) :].mean() - level
    if strongest < max(0.03 if noise < 0.002 else 0.08, 6 * noise):
        raise Refusal(BLANK)
    strength = np.median(darkness[darkness - level > strongest / 2]) - level
    floor = level + min(2 * noise, strength / 4)
    return np.clip((darkness - floor) / (level + strength - floor), 0, 1), light_ink


def _is_light_on_dark(grey: np.ndarray) -> bool:
    """Ink is the minority that lies furthest from its surroundings."""
    step = max(1, max(grey.shape) // 40)
    coarse = ndimage.median_filter(grey[::step, ::step], 21 if step > 1 else 41, mode="reflect")
    rim = np.median(np.concatenate([grey[0], grey[-1], grey[:, 0], grey[:, -1]]))
    around = ink.resize(coarse, grey.shape[1], grey.shape[0]) if step > 2 else rim
    if step > 2:  # the edge of a shadow or a sheet lies as much above as below: leave it out
        window = 2 * (max(grey.shape) // 16) + 1
        darker = np.minimum(around, ndimage.grey_closing(grey, window)) - grey
        lighter = grey - np.maximum(around, ndimage.grey_opening(grey, window))
        return bool((lighter.clip(0) ** 3).sum() > (darker.clip(0) ** 3).sum())
    return bool(((grey - around) ** 3).sum() > 0)


def _without_rulings(darkness: np.ndarray) -> np.ndarray:
    """Take away the lines of ruled or squared paper: straight, and crossing the whole picture."""
    original = darkness
    for turned in (False, True):
        view = original.T if turned else original
        height, width = view.shape
        best, lines = 0.0, np.zeros_like(view)
        for slope in np.linspace(-0.2, 0.2, 81):
            # Follow parallel lines of this slope. Along a ruling, even the median is dark.
            drop = np.round(slope * (np.arange(width) - width / 2)).astype(int)
            reach = np.abs(drop).max()
            rows = np.arange(-reach, height + reach)[:, None] + drop[::4]
            inside = (rows >= 0) & (rows < height)
            along = np.sort(
                np.where(inside, view[rows.clip(0, height - 1), np.arange(width)[::4]], 9)
            )
            count = inside.sum(axis=1)
            level = np.where(count > width / 16, along[np.arange(len(rows)), count * 2 // 5], 0)
            if (score := np.square(level).sum()) > best:
                widened = ndimage.maximum_filter1d(level, 3)
                best, lines = score, widened[np.arange(height)[:, None] - drop + reach]
        # Only paper has several such lines; a single one is the digit's own bar or stem.
        profile = lines[:, width // 2] - np.median(view)
        if ndimage.label(profile > max(0.02, profile.max() / 4))[1] >= 4:
            lines = lines.T if turned else lines
            darkness = np.where(original < 1.6 * lines + 0.02, np.median(view), darkness)
    return darkness


def _digit_only(found: np.ndarray) -> np.ndarray:
    """Keep the largest piece of ink and what lies close to it. Drop specks and edges."""
    pieces, count = ndimage.label(found > 0.25, EIGHT_WAYS)
    numbers = np.arange(1, count + 1)
    mass = ndimage.sum_labels(found**3, pieces, numbers)
    boxes = np.array([(r.start, c.start, r.stop, c.stop) for r, c in ndimage.find_objects(pieces)])
    starts, stops = boxes[:, :2], boxes[:, 2:]
    merit = mass
    if max(found.shape) > 60:  # a digit may fill a thumbnail from edge to edge
        rim = np.concatenate([pieces[0], pieces[-1], pieces[:, 0], pieces[:, -1]])
        contact = np.bincount(rim, minlength=count + 1)[1:] / max(found.shape)
        merit = mass * np.select([contact > 0.25, contact > 0], [0.001, 0.1], 1)

    kept = numbers == merit.argmax() + 1
    for _ in range(6):
        low, high = starts[kept].min(axis=0), stops[kept].max(axis=0)
        gaps = np.maximum(starts - high, low - stops).max(axis=1)
        size = (high - low).max()
        kept |= (gaps < 0.3 * size) & (merit > 0.04 * merit.max())
        kept |= (gaps < 0.05 * size) & (merit > 0.005 * merit.max())
    return found * ndimage.binary_dilation(np.isin(pieces, numbers[kept]), EIGHT_WAYS)
