"""Numbers as people write them, with a decimal point or a decimal comma."""

import contextlib
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .cells import matches
from .units import conversion, read_surroundings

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
MAX_SHAPES = 1000  # a column with more kinds of text around its digits is not one of numbers


@dataclass(frozen=True)
class Numbers:
    """A column read in each style, NaN where a style does not fit."""

    readings: dict[str, np.ndarray]
    unit: str = ""
    note: str = ""


def read_numbers(cells: pa.Array, unit: str = "") -> Numbers:
    """Read cells in both styles, converted to `unit` or else to their commonest unit."""
    if _is_bare(cells):
        return Numbers(_both_styles(cells))
    if not pc.all(pc.string_is_ascii(cells)).as_py():
        cells = pc.replace_substring_regex(pc.utf8_normalize(cells, "NFKC"), "[−–]", "-")
        cells = pc.replace_substring(cells, "’", "'")
    before, digits, after = pc.extract_regex(cells, PARTS).flatten()
    shapes = pc.binary_join_element_wise(before, after, pa.scalar("#", before.type))
    shapes = shapes.fill_null("").dictionary_encode()
    codes = np.asarray(shapes.indices)
    counts = np.bincount(codes, minlength=len(shapes.dictionary))
    common = np.argsort(-counts, kind="stable")[:MAX_SHAPES]
    found = {i: s for i in common if (s := read_surroundings(shapes.dictionary[i].as_py()))}

    units: Counter[str] = Counter()
    for code, shape in found.items():
        if shape.unit:
            units[shape.unit] += counts[code]
    unit = unit or max(units, key=units.__getitem__, default="")
    converted = [other for other in units if abs(conversion(other, unit) - 1) > 0]
    factors = np.full(len(counts), np.nan)
    for code, shape in found.items():
        if shape.unit or len(units) < 2 or not converted:  # among g and kg, a bare 5 is neither
            factors[code] = shape.factor * conversion(shape.unit or unit, unit)

    notes = [f"The unit “{unit}” is taken off."] if unit else []
    if converted:
        notes.append(f"Values in {', '.join(converted)} are converted to {unit}.")
    if any(abs(shape.factor) != 1 for shape in found.values()):
        notes.append("Endings like k and M are multiplied out.")
    readings = {style: values * factors[codes] for style, values in _both_styles(digits).items()}
    return Numbers(readings, unit, " ".join(notes))


def _is_bare(cells: pa.Array) -> bool:
    """Whether there are only digits, marks and leading signs: the usual, fast case."""
    rest = pc.ascii_trim(pc.ascii_ltrim(cells, "+-"), "0123456789.,")
    others = cells.filter(pc.not_equal(rest, ""))
    return bool(matches(others, r"^[-+]?[\d.,]+[eE][-+]?\d+$").all())


def _both_styles(digits: pa.Array) -> dict[str, np.ndarray]:
    return {POINT: _parse(digits, ".", ","), COMMA: _parse(digits, ",", ".")}


def _parse(digits: pa.Array, mark: str, group: str) -> np.ndarray:
    """Numbers with the given decimal and group marks. NaN for anything else, or for infinity."""
    values = None
    if mark == ".":
        with contextlib.suppress(pa.ArrowInvalid):
            digits[:100].cast(pa.float64())  # fail early: a failing cast is slow
            values = digits.cast(pa.float64())
    if values is None:
        valid = matches(digits, GRAMMAR.format(mark=f"\\{mark}", group=f"\\{group}"))
        digits = pc.if_else(valid, digits, None)
        for old, new in [(group, ""), (" ", ""), ("'", ""), (mark, ".")]:
            digits = pc.replace_substring(digits, old, new)
        values = digits.cast(pa.float64())
    numbers = values.to_numpy(zero_copy_only=False)
    return np.where(np.isfinite(numbers), numbers, np.nan)
