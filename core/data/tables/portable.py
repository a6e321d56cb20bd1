"""How a table was read, as plain data, so that a download can read it alike without this app."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import pandas as pd
import pyarrow as pa

from . import cells, dates, numbers
from .columns import Column
from .table import UNREADABLE
from .units import SYNONYMS

RULES = {
    "padding": cells.PADDING,
    "missing": cells.MISSING,
    "numbers": {
        numbers.POINT: numbers.GRAMMAR.format(mark=r"\.", group=","),
        numbers.COMMA: numbers.GRAMMAR.format(mark=",", group=r"\."),
    },
    "date_parts": dates.PARTS,
    "date_formats": dates.FORMATS,
}


def describe(columns: Sequence[Column], inputs: list[dict[str, Any]]) -> dict[str, dict[str, Any]]:
    """What it takes to read each column that `inputs` use. The default is plain numbers."""
    by_name = {column.name: column for column in columns}
    used = defaultdict(list)
    for spec in inputs:
        used[spec["column"]].append(spec.get("category", ""))
    return {
        name: _describe(by_name.get(name, Column(name, "number", numbers.POINT)), categories)
        for name, categories in used.items()
    }


def _describe(column: Column, categories: list[str]) -> dict[str, Any]:
    details: dict[str, Any] = {"style": column.style}
    if column.kind == "category":
        details = {"categories": categories, "codes": _codes(column.categories, categories)}
    elif column.kind == "date":  # pandas puts the month first, and reads forms that we do not
        details["text only"] = column.style == dates.DAY_FIRST or UNREADABLE in column.note
    else:
        details["shapes"] = ["#", *_unit_shapes(column.unit)]
        if column.style == numbers.COMMA:
            details["largest"] = column.largest
    return {"kind": column.kind, **details}


def _codes(every: Sequence[str], used: list[str]) -> dict[float, str | None]:
    """The number that pandas makes of each used category. None if another gives the same."""
    text = pd.Series(every, every, "str").str.lower().replace({"true": "1", "false": "0"})
    values = pd.to_numeric(text.str.replace(r",(\d\d?)$", r".\1", regex=True), errors="coerce")
    values = values.astype(float)[values.abs() < float("inf")]
    shared = values.duplicated(keep=False)
    return {float(values[name]): None if shared[name] else name for name in used if name in values}


def _unit_shapes(unit: str) -> list[str]:
    """The ways to write a number, #, with this unit, that leave its value as it is."""
    names = [unit, *(name for name, same in SYNONYMS.items() if same == unit)] if unit else []
    shapes = [form.format(name) for name in names for form in ("{}#", "{} #", "#{}", "# {}")]
    ones = pa.array([shape.replace("#", "1") for shape in shapes], pa.large_string())
    values = numbers.read_numbers(ones, unit).readings[numbers.POINT]
    return [shape for shape, value in zip(shapes, values, strict=True) if value == 1]
