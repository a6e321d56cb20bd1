"""Text files as columns of text."""

import csv
import io
import re
from collections import Counter
from functools import partial

import chardet
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
from clevercsv.consistency import ConsistencyDetector
from clevercsv.dialect import SimpleDialect

from .arff import ARFF, arff_to_csv
from .cells import counted, matches
from .layout import PREVIEW_ROWS, QUOTES, Grid
from .limits import MAX_BYTES, TableError, check_size, check_unpacked

ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252", "cp1251"]
ENCODINGS += ["gb18030", "cp932", "cp949", "big5"]
# chardet knows prose, not tables: a quarter of Western ones fail unless numbers pass for words.
AS_PROSE = bytes.maketrans(b"0123456789.,;\t|\r\n", b"tttttttttttssss  ")
detect = partial(
    chardet.detect, max_bytes=MAX_BYTES, include_encodings=ENCODINGS, compat_names=False
)
OPEN_QUOTE = "Is a quote opened and not closed? Then set Quotes to None."
BLOCK_BYTES = 2**23  # parsed at once; no row may be longer


def read_text(content: bytes, grid: Grid) -> None:
    encoding = grid.layout.encoding or detect(content.translate(AS_PROSE))["encoding"]
    grid.settle(format="text", encoding="utf-8" if encoding == "ascii" else encoding)
    text = content.decode(encoding or "ascii", "replace")
    grid.preview = [[line[:300]] for line in _lines(text[:500_000].rstrip())[:PREVIEW_ROWS]]
    if not encoding:
        raise TableError("The file is not text. Save the table as CSV UTF-8 or as xlsx.")
    check_size(lines := max(text.count("\n"), text.count("\r")), 1, slack=3)
    if re.match(ARFF, text):
        grid.settle(format="ARFF", separator=",", header=1, stacked=0, every_row=True)
        try:
            text, grid.nominal = arff_to_csv(text, MAX_BYTES)
        except (ValueError, IndexError) as error:
            raise TableError("The ARFF file has no @data, or a damaged line.") from error
        check_unpacked(len(text), MAX_BYTES)
        lines = text.count("\n")
    elif declared := re.match(r'"?sep=([\t;|,: ])"?[\t;|,]*(?=[\r\n])', text, re.IGNORECASE):
        text = text[declared.end() :]
        grid.settle(separator=grid.layout.separator or declared[1])
    try:
        grid.settle(separator=(separator := grid.layout.separator or _guess_separator(text)))
        _cut(text, separator, lines, grid)
    except (pa.ArrowInvalid, csv.Error, pd.errors.EmptyDataError) as error:
        raise TableError(f"The rows cannot be told apart. {OPEN_QUOTE}") from error


def single_spaced(text: str, fixed: bool) -> str:
    """Columns aligned with spaces, with one space between each two cells and a comment as one."""
    if fixed:
        lines = io.StringIO(re.sub(r"(?m)^#.*", "", text), newline=None)
        how = {"header": None, "dtype": str, "na_filter": False, "skip_blank_lines": False}
        cells = pd.read_fwf(lines, infer_nrows=10**7, **how)
        return cells.to_csv(sep=" ", header=False, index=False)
    cell = re.compile(r'"(?:[^"]|"")*"(?!\S)|\S+')
    rows = [
        '"' + line.strip().replace('"', "") + '"'
        if line[0] == "#"
        else " ".join(cell.findall(line))
        for line in io.StringIO(text, newline=None)
    ]
    top = next((number for number, row in enumerate(rows) if not row.startswith('"#')), 0)
    if top and len(names := rows[top - 1][2:-1].split()) == len(cell.findall(rows[top])):
        rows[top - 1] = " ".join(names)  # as NumPy writes them
    return "\n".join(rows)


def _lines(text: str) -> list[str]:
    return re.split(r"\r\n?|\n", text[:500_000], maxsplit=400)[:400]


def _guess_separator(text: str) -> str:
    """The one that CleverCSV finds most consistent. On a tie the earlier wins."""
    if re.fullmatch(r"[^,;\t|\r\n]+([\r\n]+-?[\d.]+(,\d+)?)+\s*", text[:1000].rstrip(",-")):
        return ";"  # a single column, where any comma is part of a number
    lines = [line[:30_000].replace("\0", "") for line in _lines(text)]
    lines = [line for line in lines if line.strip(" \t,;|") and line[:2] != "# "]
    sample = "\n".join(lines[: max(3, min(60, 10_000 // max(map(len, lines), default=1)))])
    spaced, detector = single_spaced(sample, fixed=False), ConsistencyDetector()

    def score(separator: str) -> float:
        dialect = SimpleDialect(separator, '"', "")
        cells = spaced if separator == " " else re.sub(r' +"(?=\w)', '"', sample)
        found = detector.compute_consistency_scores(cells, [dialect])[dialect].Q or 0
        return found * (0.7 if separator == " " else 1)  # spaces also occur inside cells

    best = max((it for it in "\t;|, " if it in sample + spaced), key=score, default=",")
    widths = Counter(map(len, csv.reader(spaced.split("\n"), delimiter=" ")))
    if best != " " or len(widths) == 1:
        return best
    aligned = list(csv.reader(io.StringIO(single_spaced(sample, fixed=True)), delimiter=" "))
    uses = [sum(map(bool, column)) for column in zip(*aligned, strict=False)]
    return "fixed" if len(uses) >= widths.most_common(1)[0][0] and min(uses, default=0) > 1 else " "


def _cut(text: str, separator: str, lines: int, grid: Grid) -> None:
    header, quote = grid.layout.header or 1, QUOTES[grid.layout.quotes]
    if spaced := separator in (" ", "fixed"):
        text, separator, quote = single_spaced(text, separator == "fixed"), " ", '"'
    text = text.rstrip(f"\r\n\0\x1a {separator}") + "\n"
    quoted = quote and quote in text
    if quoted and not spaced:  # a quote opens a cell only if no padding comes before it
        padded = rf"{re.escape(separator)} +{quote}(?=[^{quote}\r\n,;])"
        text = re.sub(padded, separator + quote, text)

    head = list(csv.reader(_lines(text), delimiter=separator, quotechar=quote or None))
    head = [row for row in head[header - 1 :] if "".join(row).strip() and row[0][:2] != "# "]
    widths = [len(row) for row in head if len(row) > 1] or [1]
    width = max(Counter(widths).items(), key=lambda item: item[0] * item[1] ** 2)[0]
    if not spaced:  # rows may leave off their last cells, but the header does not
        width = max(widths[: widths.index(width) + 1])
    numbered = spaced or all(row[0] == str(n) and row[-1] for n, row in enumerate(head[1:5], 1))
    if header == 1 and len(head) > 2 and len(head[0]) == width - 1 > 1 and numbered:
        text = re.sub(r"(?=[^\r\n])", separator, text, count=1)  # R gives row labels no name
    check_size(lines, width, slack=3)
    encoded = text.encode()
    del text
    grid.columns, grid.too_long = _split(encoded, separator, quote, width)
    broken = [it.filter(matches(it, r"[\r\n]")) for it in grid.columns if quoted and width > 1]
    rows = rf"([\r\n]([^\r\n]*\{separator}){{{min(width - 1, 20)}}}[^\r\n]*){{3}}"
    if grid.layout.quotes != "multiline" and any(matches(it, rows).any() for it in broken):
        raise TableError(f"Several rows seem to run into one cell. {OPEN_QUOTE}")
    if number := sum(map(len, broken)):
        grid.notes.append(f"Quotes carry {counted(number, 'cell')} over several lines.")


def _split(text: bytes, separator: str, quote: str, width: int) -> tuple[list[pa.Array], list[int]]:
    """Cut the text into `width` columns. Short rows are padded; long ones are also listed."""
    ragged: dict[int, list[str]] = {}

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        cells = csv.reader([row.text], delimiter=separator, quotechar=quote or None)
        ragged[row.number - 1] = next(cells, [])
        return "skip"

    names = [str(index) for index in range(width)]
    how = {"quote_char": quote or False, "newlines_in_values": True, "ignore_empty_lines": False}
    parts = pyarrow.csv.read_csv(
        pa.BufferReader(text),
        pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=BLOCK_BYTES),
        pyarrow.csv.ParseOptions(delimiter=separator, invalid_row_handler=set_aside, **how),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
    ).columns
    regular = np.delete(np.arange(len(parts[0]) + len(ragged)), list(ragged))
    order, columns = np.r_[regular, list(ragged)].argsort(), []
    for index in range(width):  # each column's blocks go as soon as they are joined
        extra = [row[index] if index < len(row) else "" for row in ragged.values()]
        column = pa.concat_arrays([*parts.pop(0).chunks, pa.array(extra, pa.large_string())])
        columns.append(column.take(order) if ragged else column)
    return columns, [number for number, row in ragged.items() if "".join(row[width:]).strip()]
