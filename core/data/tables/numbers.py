"""Numbers as people write them, with a decimal point or a decimal comma."""

import contextlib
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .cells import matches
from .styles import in_style
from .units import scale_shapes

POINT, COMMA = "1,234.5", "1.234,5"
PARTS = (
    r"^(?P<before>[^\d.,]{0,8}|Rs\. ?|kr\. ?)"
    r"(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?[.,]?(?:[eE][-+]?\d+)?)(?P<after>\D{0,16}[23]?)$"
)
# Groups of three, or the Indian 12,34,567, then decimals and an exponent.
GRAMMAR = (
    r"^[-+]?((\d+|[1-9]\d?\d?([{group}' ]\d\d\d)+|[1-9]\d?({group}\d\d)+{group}\d\d\d)"
    r"({mark}\d*)?|{mark}\d+)([eE][-+]?\d+)?$"
)
NO_CENTS = r"(\d[.,])--?(\D|$)"  # 1071,- is 1071,00 and not a negative number
CODE = r"-9|-?9{2,}(\.9+)?|-[1-9]0{2,}|-?(7{3,}|8{3,})|-999\.25|-32768"  # for no value
NOTHING = pa.scalar("", pa.large_string())


class Numbers(NamedTuple):
    """A column read in each style, NaN where a style does not fit."""

    readings: dict[str, np.ndarray]
    unit: str = ""
    note: str = ""


def read_numbers(cells: pa.Array, unit: str = "") -> Numbers:
    """Read cells in both styles, converted to `unit` or else to their commonest unit."""
    symbols = _symbols(cells)
    if symbols <= {*".,+-eE"} and not pc.any(pc.ends_with(cells, "-")).as_py():
        return Numbers(_both_styles(cells, symbols))
    if not "".join(symbols).isascii():
        cells = pc.replace_substring_regex(pc.utf8_normalize(cells, "NFKC"), "[−–]", "-")
        cells = pc.replace_substring(cells, "’", "'")
    cells = pc.replace_substring_regex(cells, NO_CENTS, r"\100\2")
    before, digits, after = pc.extract_regex(cells, PARTS).flatten()
    shapes = pc.binary_join_element_wise(before, after, pa.scalar("#", before.type))
    shapes = shapes.fill_null("").dictionary_encode()
    codes = np.asarray(shapes.indices)
    factors, unit, note = scale_shapes(shapes.dictionary.to_pylist(), np.bincount(codes), unit)
    readings = _both_styles(digits, _symbols(digits))
    readings = {style: values * factors[codes] for style, values in readings.items()}
    return Numbers(readings, unit, note)


def codes_in(markers: Sequence[str]) -> np.ndarray:
    """The markers that are numbers, so that -200 also stands for -200,0."""
    codes = in_style(read_numbers(pa.array([*markers, "?"], pa.large_string())).readings, POINT)
    return codes[~np.isnan(codes)]


def without_codes(values: np.ndarray, markers: Sequence[str]) -> np.ndarray:
    return np.where(np.isin(values, codes_in(markers)), np.nan, values) if markers else values


def suspect_code(values: np.ndarray) -> str:
    """A value such as -200 or 9999 that is repeated far outside the rest, if there is one."""
    for end in (values.min(), values.max()):
        if re.fullmatch(CODE, code := f"{end:.12g}"):
            rest = values[values != end]
            if 1 < len(rest) < len(values) - 1 and (span := np.ptp(rest)):
                far = np.abs(rest - end).min() > span or end < 0 <= rest.min()
                if far:
                    return code
    return ""


def _symbols(cells: pa.Array) -> set[str]:
    """The bytes other than digits that occur in a column. Knowing them saves most of the work."""
    filled = cells.drop_null()
    joined = pc.binary_join(pa.ListArray.from_arrays([0, len(filled)], filled), NOTHING)
    others = joined[0].as_buffer().to_pybytes().translate(None, b"0123456789")
    return set(map(chr, np.flatnonzero(np.bincount(np.frombuffer(others, np.uint8)))))


def _both_styles(digits: pa.Array, symbols: set[str]) -> dict[str, np.ndarray]:
    point = _parse(digits, symbols, ".", ",")
    return {POINT: point, COMMA: _parse(digits, symbols, ",", ".") if symbols & {*".,"} else point}


def _parse(digits: pa.Array, symbols: set[str], mark: str, group: str) -> np.ndarray:
    """Numbers with the given decimal and group marks. NaN for anything else, or for infinity."""
    groups = symbols & {group, " ", "'"}
    if not groups:
        with contextlib.suppress(pa.ArrowInvalid):
            return _floats(digits, mark)
    valid = matches(digits, GRAMMAR.format(mark=f"\\{mark}", group=f"\\{group}"))
    digits = digits.filter(valid)
    for symbol in groups:
        digits = pc.replace_substring(digits, symbol, "")
    numbers = np.full(len(valid), np.nan)
    numbers[valid] = _floats(digits, mark)
    return numbers


def _floats(digits: pa.Array, mark: str) -> np.ndarray:
    if mark != ".":
        digits = pc.replace_substring(digits, mark, ".")
    numbers = np.asarray(digits.cast(pa.float64()))
    return np.where(np.isfinite(numbers), numbers, np.nan)
