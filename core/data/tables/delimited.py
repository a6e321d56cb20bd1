"""CSV and TSV files as columns of text."""

import csv
import io
import re
from collections import Counter

import chardet
import numpy as np
import pyarrow as pa
import pyarrow.csv

from .cells import counted, matches
from .limits import TableError, check_size

SEPARATORS = "\t;|,"  # on a tie the earlier wins, as commas also occur inside numbers
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "cp1252"]  # what Excel writes
HEAD_CHARACTERS = 100_000
BLOCK_BYTES = 2**23  # parsed at once; no row may be longer


def read_delimited(content: bytes) -> tuple[list[pa.Array], str, list[str]]:
    """The columns of the file, its separator, and notes on rows that did not fit."""
    found = chardet.detect(content, max_bytes=len(content), include_encodings=ENCODINGS)
    if not found["encoding"]:
        raise TableError("The file is not text. Save the table as CSV UTF-8 or as xlsx.")
    text = content.decode(found["encoding"], "replace")
    if declared := re.match(r'"?sep=([\t;|,: ])"?[\t;|,]*[\r\n]+', text, re.IGNORECASE):
        separator, text = declared[1], text[declared.end() :]
    else:
        separator = _find_separator(text)
    text = text.rstrip(f"\r\n\0\x1a {separator}") + "\n"
    quoted = '"' in text
    if quoted:  # a quote opens a cell only if no padding comes before it
        text = re.sub(rf'{re.escape(separator)} +"(?=[^"\r\n,;])', f'{separator}"', text)

    head = _head(text, separator)
    width = _find_width(head)
    if _lacks_first_name(head, width):
        text = separator + text.lstrip("\r\n")
    check_size(max(text.count("\n"), text.count("\r")), width, slack=3)
    encoded = text.encode()
    del text
    try:
        columns, too_long = _split(encoded, separator, width)
    except (pa.ArrowInvalid, csv.Error) as error:
        raise TableError('The rows cannot be told apart. Is a quote (") left open?') from error
    swallowed_rows = rf"([\r\n]([^\r\n]*\{separator}){{{min(width - 1, 20)}}}[^\r\n]*){{3}}"
    if quoted and width > 1 and any(matches(column, swallowed_rows).any() for column in columns):
        raise TableError('A quote (") is opened and not closed, so several rows run into one cell.')
    note = f"Left out {counted(too_long, 'row')} with more cells than the table has columns."
    return columns, separator, [note] if too_long else []


def _head(text: str, separator: str) -> list[list[str]]:
    """The first rows that are not blank."""
    lines = io.StringIO(text[:HEAD_CHARACTERS], newline="")
    return [row for row in csv.reader(lines, delimiter=separator) if "".join(row).strip()][:200]


def _find_separator(text: str) -> str:
    """The separator that cuts the most rows into the same number of cells."""
    if re.fullmatch(r"[^,;\t|\r\n]+([\r\n]+-?[\d.]+(,\d+)?)+\s*", text[:1000].rstrip(",-")):
        return ";"  # a single column, where any comma is part of a number

    def agreement(separator: str) -> float:
        widths = Counter(len(row) for row in _head(text, separator) if len(row) > 1)
        return max(widths.values(), default=0) * (0.8 if separator == "," else 1)

    best = max(SEPARATORS, key=agreement)
    return best if agreement(best) else ","


def _find_width(rows: list[list[str]]) -> int:
    """The usual number of cells in a row, or the header's if rows leave off their last cells."""
    widths = [len(row) for row in rows if len(row) > 1]
    if not widths:
        return 1
    usual = max(Counter(widths).items(), key=lambda item: item[0] * item[1])[0]
    return max(widths[: widths.index(usual) + 1])


def _lacks_first_name(rows: list[list[str]], width: int) -> bool:
    """Whether rows are numbered in a column that the header skips, as R writes them."""
    numbered = all(row[0] == str(number) and row[-1] for number, row in enumerate(rows[1:5], 1))
    return len(rows) > 2 and len(rows[0]) == width - 1 > 1 and numbered


def _split(text: bytes, separator: str, width: int) -> tuple[list[pa.Array], int]:
    """Cut the text into `width` columns. Short rows are padded; long ones are only counted."""
    ragged: dict[int, str] = {}

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        ragged[row.number - 1] = row.text
        return "skip"

    names = [str(index) for index in range(width)]
    table = pyarrow.csv.read_csv(
        pa.BufferReader(text),
        pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=BLOCK_BYTES),
        pyarrow.csv.ParseOptions(
            delimiter=separator,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        ),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
    )
    mended = {}
    for position, line in ragged.items():
        row = next(csv.reader([line], delimiter=separator), [])
        if not "".join(row[width:]).strip():
            mended[position] = row[:width] + [""] * (width - len(row))
    regular = np.delete(np.arange(len(table) + len(ragged)), list(ragged))
    order = np.r_[regular, list(mended)].argsort()
    parts, columns = table.columns, []
    del table  # so that each column's blocks go as soon as they are joined
    for index in range(width):
        extra = pa.array([row[index] for row in mended.values()], pa.large_string())
        column = pa.concat_arrays([*parts.pop(0).chunks, extra])
        columns.append(column.take(order) if mended else column)
    return columns, len(ragged) - len(mended)
