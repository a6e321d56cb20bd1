"""Uploaded files are read in turns, and what is kept of them shares a bounded amount of memory."""

import gzip
import io
import warnings
import zipfile
from collections.abc import Callable
from contextlib import suppress

from PIL import Image

from core.digits.pictures.files import FORMATS, decoding_bytes
from core.runs import turns
from core.runs.budgets import SMALL_WORK_BYTES, UPLOADS_BYTES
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
            parts = zipfile.ZipFile(io.BytesIO(content)).infolist()
            return sum((4 if it.filename.endswith(".xml") else 12) * it.file_size for it in parts)
        if content.startswith(b"\x1f\x8b"):  # its stated size is only that of its last part
            return working_bytes(gzip.open(io.BytesIO(content)).read(SMALL_WORK_BYTES // 10))
        if content.startswith(b"PAR1"):
            from pyarrow.parquet import read_metadata

            about = read_metadata(io.BytesIO(content))
            return 12 * len(content) + 60 * about.num_rows * about.num_columns
        if attributes := content[:500_000].lower().count(b"@attribute"):  # ARFF rows may be sparse
            return 12 * len(content) + 30 * attributes * content.count(b"\n")
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            image = Image.open(io.BytesIO(content), formats=FORMATS)
        return decoding_bytes(image)
    return 12 * len(content)
