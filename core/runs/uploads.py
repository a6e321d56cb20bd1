"""Uploaded files are read in turns, and what is kept of them shares a bounded amount of memory."""

import io
import warnings
import zipfile
from collections.abc import Callable
from contextlib import suppress

from PIL import Image

from core.runs import turns
from core.runs.budgets import UPLOADS_BYTES
from core.runs.cache import VisitorCache

KEEP_SECONDS = 3600

held = VisitorCache(UPLOADS_BYTES, KEEP_SECONDS)


def read_in_turn(
    visitor: str, content: bytes, name: str, use: Callable[[bytes, str], object]
) -> None:
    with turns.shared.turn(visitor, working_bytes(content)):
        use(content, name)


def working_bytes(content: bytes) -> int:
    """Roughly the memory that reading a file takes. One that is packed says so in its header."""
    with suppress(Exception):  # whatever is wrong with the file, its reader will say
        if content.startswith(b"PK"):
            return 4 * sum(it.file_size for it in zipfile.ZipFile(io.BytesIO(content)).infolist())
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            image = Image.open(io.BytesIO(content), formats=["PNG", "JPEG", "WEBP"])
        return 4 * image.width * image.height
    return 12 * len(content)
