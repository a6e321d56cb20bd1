"""Excel workbooks as columns of text."""

import io
import re
import zipfile
import zlib

import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from .cells import counted
from .limits import MAX_UNPACKED_BYTES, MAX_XLSX_CELLS, TableError, check_size

FILLED_CELL = re.compile(rb"""r(?<=\sr)\s*=\s*["']([A-Za-z]{1,9})(\d{1,12})["'](?![^<>]{0,99}/>)""")
DAMAGE = (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, KeyError, OSError, RuntimeError)


def read_workbook(content: bytes) -> tuple[list[pa.Array], list[str]]:
    """The columns of the visible sheet with the most cells, and a note naming it."""
    try:
        _check_archive(zipfile.ZipFile(io.BytesIO(content)))
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        names = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in names)
        sheet = max(sheets, key=lambda sheet: sheet.height * sheet.width)
        check_size(sheet.height, sheet.width, MAX_XLSX_CELLS, slack=2)
        rows = sheet.to_python()
    except TableError:
        raise
    except (*DAMAGE, ValueError) as error:
        raise TableError("The file is damaged, or is not an xlsx workbook.") from error
    columns = [pa.array(map(_text, cells), pa.large_string()) for cells in zip(*rows, strict=True)]
    note = f"Read the largest sheet, “{sheet.name}”, and not {counted(len(names) - 1, 'other')}."
    return columns, [note] if len(names) > 1 else []


def _check_archive(archive: zipfile.ZipFile) -> None:
    """Refuse a small file that would fill memory: a sheet is loaded as one full rectangle."""
    archive.getinfo("xl/workbook.xml")
    if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
        raise TableError(
            f"The workbook unpacks to over {MAX_UNPACKED_BYTES >> 20} MB. Save the sheet as CSV."
        )
    for part in archive.infolist():
        height, letters, unfinished = 0, {b"A"}, b""
        with archive.open(part) as xml:
            while chunk := xml.read(2**20):
                tags, _, unfinished = (unfinished[-1000:] + chunk).rpartition(b"<")
                cells = FILLED_CELL.findall(tags)
                letters |= {column for column, _ in cells}
                height = max([height, *map(int, {row for _, row in cells})])
                check_size(height, max(map(_column_number, letters)), MAX_XLSX_CELLS, slack=2)


def _column_number(letters: bytes) -> int:
    """A is 1, Z is 26, AA is 27."""
    return sum((letter - 64) * 26**place for place, letter in enumerate(letters.upper()[::-1]))


def _text(value: object) -> str:
    """A typed cell as text that has only one reading."""
    if not isinstance(value, float):
        return str(value)
    text = repr(value).removesuffix(".0")
    return text + "0" if text[-4:-3] == "." else text  # 1.234 could be taken for 1234
