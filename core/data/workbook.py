"""What a side process does with a workbook. It imports little, as a sheet can take 700 MB."""

from itertools import islice

from python_calamine import CalamineWorkbook, SheetVisibleEnum

BLOCK_CELLS = 250_000  # as Python's objects, which take several times the room


def sheet_names(book: CalamineWorkbook | str) -> list[str]:
    """The visible sheets of a workbook, or of the one at that path."""
    book = CalamineWorkbook.from_path(book) if isinstance(book, str) else book
    return [it.name for it in book.sheets_metadata if it.visible == SheetVisibleEnum.Visible]


def sheet_text(
    path: str, wanted: str | None, most_cells: int, most_bytes: int
) -> tuple[list[str], str, list[bytearray]]:
    """The visible sheets, the `wanted` or largest one, and its columns with NUL after each cell."""
    names = sheet_names(book := CalamineWorkbook.from_path(path))
    chosen = [name for name in names if name == wanted] or names
    sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in chosen)
    sheet = max(sheets, key=lambda sheet: sheet.height * sheet.width)
    columns = [bytearray() for _ in range(sheet.width)]
    rows = islice(sheet.iter_rows(), sheet.start[0], None) if sheet.start else []
    while block := list(islice(rows, BLOCK_CELLS // max(1, sheet.width))):
        for column, cells in zip(columns, zip(*block, strict=True), strict=True):
            column += ("\0".join(map(cell_text, cells)) + "\0").encode()
        if sheet.height * sheet.width > most_cells or sum(map(len, columns)) > most_bytes:
            raise MemoryError
    return names, sheet.name, columns


def cell_text(value: object) -> str:
    """A workbook's typed cell as text that has only one reading."""
    if not isinstance(value, float):
        return str(value).replace("\0", "")
    text = str(int(value)) if value.is_integer() else repr(value)
    return text + "0" if text[-4:-3] == "." else text  # 1.234 could be taken for 1234
