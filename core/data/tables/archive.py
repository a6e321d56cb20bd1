"""The table inside a zip or gzip file."""

import gzip
import io
import re
import zlib
from zipfile import BadZipFile, ZipFile

from .layout import Grid
from .limits import MAX_BYTES, MAX_UNPACKED_BYTES, TableError, check_unpacked

SUFFIXES = ["csv", "tsv", "data", "dat", "arff", "xlsx", "xls", "ods", "parquet", "test", "txt"]
WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
DAMAGED = "The file is damaged, or protected by a password."
TABLE = re.compile(  # UCI's tables often have no ending
    rf"(?i)(?!(.*/)?(\.|__MACOSX|readme|licen[cs]e|index$))"
    rf"(.*\.({'|'.join(SUFFIXES)})(\.gz)?|(.*/)?[^./]+)"
)


def unpack(content: bytes, grid: Grid) -> bytes:
    """The file itself, or else the chosen or the largest table in it."""
    try:
        if content.startswith(b"\x1f\x8b"):
            content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(MAX_BYTES + 1)
        elif content.startswith(b"PK\x03\x04"):
            archive = ZipFile(io.BytesIO(content))
            sizes = {part.filename: part.file_size for part in archive.infolist()}
            if WORKBOOK_PARTS & sizes.keys():
                check_unpacked(sum(sizes.values()), MAX_UNPACKED_BYTES)
                return content
            grid.members = names = sorted(
                filter(TABLE.fullmatch, sizes),
                key=lambda it: ("." not in it[-9:], it.lower().endswith(".txt"), -sizes[it]),
            )
            if not names:
                raise TableError(f"The zip holds no table: no file ends in {', '.join(SUFFIXES)}.")
            name = next((it for it in names if it == grid.layout.member), names[0])
            grid.settle(member=name)
            content = archive.open(name).read(MAX_BYTES + 1)
    except (BadZipFile, EOFError, OSError, RuntimeError, UnicodeError, zlib.error) as error:
        raise TableError(DAMAGED) from error
    check_unpacked(len(content), MAX_BYTES)
    return content
