"""The table inside a zip or gzip file."""

import gzip
import io
import re
import zlib
from zipfile import BadZipFile, ZipFile

from .limits import MAX_BYTES, MAX_UNPACKED_BYTES, TableError, check_unpacked

SUFFIXES = ["csv", "tsv", "data", "dat", "arff", "xlsx", "xls", "ods", "parquet", "test", "txt"]
WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
DAMAGED = "The file is damaged, or protected by a password."
NO_TABLE = re.compile(r"(?i)(^|/)(\.|__MACOSX|readme|licen[cs]e)")


def unpack(content: bytes, member: str | None) -> tuple[bytes, str | None, list[str]]:
    """The file itself, or else the `member` or the largest table in it, and all there are."""
    names: list[str] = []
    try:
        if content.startswith(b"\x1f\x8b"):
            content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(MAX_BYTES + 1)
        elif content.startswith(b"PK\x03\x04"):
            archive = ZipFile(io.BytesIO(content))
            sizes = {part.filename: part.file_size for part in archive.infolist()}
            if WORKBOOK_PARTS & sizes.keys():
                check_unpacked(sum(sizes.values()), MAX_UNPACKED_BYTES)
                return content, None, []
            names = [name for name in sizes if name.lower().rpartition(".")[2] in SUFFIXES]
            names = [name for name in names if not NO_TABLE.search(name)]
            names.sort(key=lambda name: (name.lower().endswith(".txt"), -sizes[name]))
            if not names:
                raise TableError(f"The zip holds no table: no file ends in {', '.join(SUFFIXES)}.")
            member = member if member in names else names[0]
            content = archive.open(member).read(MAX_BYTES + 1)
    except (BadZipFile, EOFError, OSError, RuntimeError, UnicodeError, zlib.error) as error:
        raise TableError(DAMAGED) from error
    check_unpacked(len(content), MAX_BYTES)
    return content, member if names else None, names
