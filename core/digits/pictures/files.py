"""Opening a picture, and making it small without ever copying it whole."""

import io
import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress

import numpy as np
import pillow_heif
from PIL import ExifTags, Image, ImageOps

from core.errors import Refusal

MAX_BYTES = 30 * 2**20
MAX_PIXELS = 64_000_000
# Bytes for each pixel at a decoder's peak, where that is over the 4 of the picture itself.
PEAKS = {"WEBP": 16, "HEIF": 16, "AVIF": 16, "JPEG": 8, "MPO": 8, "TIFF": 8}
LOOK = 720  # the longer side at which a picture is searched
STRIP_PIXELS = 2_000_000  # converted at once
ENDINGS = {
    "PNG": ["png"],
    "JPEG": ["jpg", "jpeg", "jfif"],
    "WEBP": ["webp"],
    "HEIF": ["heic", "heif"],
    "AVIF": ["avif"],
    "GIF": ["gif"],
    "BMP": ["bmp"],
    "TIFF": ["tif", "tiff"],
}
FORMATS = list(ENDINGS)
TURNS = dict(enumerate(map(Image.Transpose, (0, 3, 1, 5, 4, 6, 2)), start=2))  # by EXIF's number

pillow_heif.register_heif_opener(thumbnails=False)


def reduced(content: bytes, box: np.ndarray | None = None) -> np.ndarray:
    """The picture, or a `box` of it in shares of its sides: upright [rows, columns, RGB]."""
    image, turn = _open(content)
    part = (0, 0, *image.size) if box is None else _as_stored(box, turn, image.size)
    flatten, factor = _flattener(image), -(-max(part[2] - part[0], part[3] - part[1]) // LOOK)
    small = np.concatenate([flatten(it).reduce(factor) for it in _strips(image, part, factor)])
    return small if turn is None else np.asarray(Image.fromarray(small).transpose(turn))


def decoding_bytes(image: Image.Image) -> int:
    """The most memory that loading an opened picture takes."""
    return PEAKS.get(image.format or "", 4) * image.width * image.height


def _as_stored(box: np.ndarray, turn: Image.Transpose | None, size: tuple[int, int]) -> tuple:
    """Where a box of the upright picture lies in the picture before its turn."""
    corners = Image.fromarray(np.arange(4, dtype=np.uint8).reshape(2, 2))
    (origin, along), (below, _) = np.asarray(corners if turn is None else corners.transpose(turn))
    start, across, down = (np.array([it % 2, it // 2], int) for it in (origin, along, below))
    ends = start + box.reshape(2, 2) @ np.array([across - start, down - start])
    return tuple((np.sort(ends, axis=0) * size).round().astype(int).ravel().tolist())


def _open(content: bytes) -> tuple[Image.Image, Image.Transpose | None]:
    """The picture, and the turn that sets it upright."""
    too_large = f"The limit is {MAX_BYTES >> 20} MB and {MAX_PIXELS // 10**6} megapixels."
    if len(content) > MAX_BYTES:
        raise Refusal(f"This picture is too large. {too_large}")
    with warnings.catch_warnings(action="ignore"):  # of sizes, and of damaged notes
        try:
            image = Image.open(io.BytesIO(content), formats=FORMATS)
            if image.width * image.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            image.draft("RGB", (2 * LOOK, 2 * LOOK))
            image.load()
        except Image.DecompressionBombError as error:
            raise Refusal(f"This picture is too large. {too_large}") from error
        except Exception as error:  # damaged bytes can make a decoder raise anything at all
            raise Refusal(
                "This file is broken, or is not a PNG, JPEG, WebP, HEIC, AVIF, GIF, BMP or TIFF "
                "picture."
            ) from error
        with suppress(Exception):  # a damaged note does not spoil the picture
            return image, TURNS[image.getexif()[ExifTags.Base.Orientation]]
    return image, None


def _strips(image: Image.Image, box: tuple[int, ...], multiple: int = 1) -> Iterator[Image.Image]:
    """From the top down. Each but the last has a `multiple` of rows."""
    left, top, right, bottom = box
    rows = multiple * max(1, STRIP_PIXELS // (right - left) // multiple)
    for start in range(top, bottom, rows):
        yield image.crop((left, start, right, min(start + rows, bottom)))


def _flattener(image: Image.Image) -> Callable[[Image.Image], Image.Image]:
    """What turns a part of this picture into 8-bit RGB, with anything transparent as paper."""
    if image.mode[0] in "IF":  # 16 or 32 bits of grey, which converting would clip
        whole = (0, 0, *image.size)
        white = (
            max(float(np.nan_to_num(np.asarray(strip)).max()) for strip in _strips(image, whole))
            or 1
        )
        return lambda part: Image.fromarray(
            (np.nan_to_num(np.asarray(part)) / white * 255).clip(0, 255).astype(np.uint8)
        ).convert("RGB")
    if not image.has_transparency_data:
        return lambda part: part.convert("RGB")

    # What shows is either a card with writing on it, most of the picture, or the ink itself.
    size = min(image.width, LOOK), min(image.height, LOOK)
    sample = np.asarray(image.resize(size, Image.Resampling.NEAREST).convert("RGBA"))
    shows = sample[..., 3] > sample[..., 3].max() / 2
    colours, width, height = sample[shows, :3], shows.any(axis=0).sum(), shows.any(axis=1).sum()
    is_solid = shows.sum() > 0.7 * width * height and width > height / 3  # and not a bold 1
    is_card = is_solid and np.ptp(colours, axis=0).max() > 20
    if not is_card and shows.mean() < 0.5:
        return lambda part: ImageOps.invert(part.convert("RGBA").getchannel("A")).convert("RGB")
    paper = tuple(np.median(colours, axis=0).astype(int)) if is_card else "white"
    return lambda part: Image.alpha_composite(
        Image.new("RGBA", part.size, paper), part.convert("RGBA")
    ).convert("RGB")
