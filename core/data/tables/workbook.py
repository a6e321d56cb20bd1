"""Excel workbooks as columns of text.

A sheet is loaded as one full rectangle, so a tiny file with one far-off cell can ask for any amount
of memory. It is therefore read in a process of its own, which on Linux is given only so much.
"""

import io
import zipfile
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager
from itertools import islice

import loky
import psutil
import pyarrow as pa
from loky.backend.context import LokyContext
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from .cells import counted
from .limits import MAX_UNPACKED_BYTES, MAX_XLSX_CELLS, TableError, check_size

LOADING_BYTES = 130 * MAX_XLSX_CELLS
LOADING_SECONDS = 120
BLOCK_CELLS = 250_000
DAMAGE = (CalamineError, zipfile.BadZipFile, KeyError, OSError, RuntimeError, ValueError)
DAMAGED = "The file is damaged, or is not an xlsx workbook."
TOO_LARGE = (
    f"A sheet is too large: the limit is {MAX_XLSX_CELLS:,} cells, counting empty ones. "
    "Is there a stray value far from the table?"
)


def read_workbook(content: bytes) -> tuple[list[pa.Array], list[str]]:
    """The columns of the visible sheet with the most cells, and a note naming it."""
    reader = loky.ProcessPoolExecutor(max_workers=1, context=LokyContext())
    try:
        _check_archive(zipfile.ZipFile(io.BytesIO(content)))
        return reader.submit(_read, content).result(LOADING_SECONDS)
    except TableError:
        raise
    except (BrokenExecutor, MemoryError, TimeoutError) as error:
        raise TableError(TOO_LARGE) from error
    except DAMAGE as error:
        raise TableError(TOO_LARGE if "limit exceeded" in str(error) else DAMAGED) from error
    finally:
        reader.shutdown(kill_workers=True)


def _check_archive(archive: zipfile.ZipFile) -> None:
    archive.getinfo("xl/workbook.xml")
    if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
        raise TableError(
            f"The workbook unpacks to over {MAX_UNPACKED_BYTES >> 20} MB. Save the sheet as CSV."
        )


def _read(content: bytes) -> tuple[list[pa.Array], list[str]]:
    with _memory_limit(LOADING_BYTES):
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        names = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in names)
        sheet = max(sheets, key=lambda sheet: sheet.height * sheet.width)
    check_size(sheet.height, sheet.width, MAX_XLSX_CELLS, slack=2)
    columns = _columns(sheet)
    note = f"Read the largest sheet, “{sheet.name}”, and not {counted(len(names) - 1, 'other')}."
    return columns, [note] if len(names) > 1 else []


def _columns(sheet: CalamineSheet) -> list[pa.Array]:
    """A block of rows at a time, as Python's objects take several times the room."""
    if sheet.start is None:
        return []
    rows = islice(sheet.iter_rows(), sheet.start[0], None)
    parts: list[list[pa.Array]] = [[] for _ in range(sheet.width)]
    while block := list(islice(rows, BLOCK_CELLS // sheet.width)):
        for part, cells in zip(parts, zip(*block, strict=True), strict=True):
            part.append(pa.array(map(_text, cells), pa.large_string()))
    return [pa.concat_arrays(parts.pop(0)) for _ in range(sheet.width)]


@contextmanager
def _memory_limit(more: int) -> Iterator[None]:
    """Let this process grow by only so many bytes."""
    if not psutil.LINUX:
        yield
        return
    process = psutil.Process()
    usual = process.rlimit(psutil.RLIMIT_DATA)
    process.rlimit(psutil.RLIMIT_DATA, (process.memory_info().data + more, usual[1]))
    yield
    process.rlimit(psutil.RLIMIT_DATA, usual)


def _text(value: object) -> str:
    """A typed cell as text that has only one reading."""
    if not isinstance(value, float):
        return str(value)
    text = repr(value).removesuffix(".0")
    return text + "0" if text[-4:-3] == "." else text  # 1.234 could be taken for 1234
