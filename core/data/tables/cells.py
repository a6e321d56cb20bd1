"""Small operations on a column of text cells, held as an Arrow array."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

MISSING = [
    *["", "?", "??", "-", "--", "---", "–", "—", ".", "..", "...", "\\n"],
    *["na", "n/a", "n.a.", "<na>", "nan", "nat", "null", "(null)", "(blank)"],
    *["#n/a", "#nv", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"],
]
NO_NUMBER = ["none", "nil", "missing", "unknown", "inf", "-inf", "+inf", "infinity", "-infinity"]
PADDING = " \t\r\n\0\u00a0\u2009\u200b\u202f\u3000\ufeff"


def matches(cells: pa.Array, pattern: str) -> np.ndarray:
    """Which cells contain the regular expression. Missing cells never do."""
    return np.asarray(pc.match_substring_regex(cells, pattern).fill_null(False))


def is_among(cells: pa.Array, words: Sequence[str]) -> np.ndarray:
    """Which cells are one of the lower-case `words`, whatever their own case."""
    return np.asarray(pc.is_in(pc.ascii_lower(cells), pa.array(words, cells.type)))


def markers_in(cells: pa.Array) -> tuple[str, ...]:
    """The cells that usually mark a missing value, such as NA and ?, as they are spelled here."""
    return tuple(sorted(pc.unique(cells.filter(is_among(cells, MISSING[1:]))).to_pylist()))


def without(cells: pa.Array, markers: Sequence[str] = ()) -> pa.Array:
    """The cells, with null for the empty ones and the `markers`."""
    return pc.if_else(pc.is_in(cells, pa.array(["", *markers], cells.type)), None, cells)


def spread(cells: pa.Array, size: int = 1000) -> pa.Array:
    """Up to `size` cells that have a value, drawn from the whole column."""
    cells = cells.drop_null()
    if len(cells) <= size:
        return cells
    return cells.take(np.random.default_rng(0).choice(len(cells), size, replace=False))


def first(cells: pa.Array, where: np.ndarray) -> str:
    """The first of the chosen cells, short enough to quote in a message."""
    return cells[int(where.argmax())].as_py()[:40]


def counted(number: int, noun: str) -> str:
    """'1 row', '1,200 rows'."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
