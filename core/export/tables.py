"""How a table was read, as plain data and source, so that a download can read it alike."""

import inspect
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pandas as pd
import pyarrow as pa

from core.data import inputs as encoding
from core.data.tables import Column, cells, dates, numbers
from core.data.tables.arff import ARFF, arff_to_csv
from core.data.tables.delimited import single_spaced
from core.data.tables.layout import QUOTES
from core.data.tables.sheet import unique_names
from core.data.tables.table import UNREADABLE
from core.data.tables.units import SYNONYMS
from core.data.tabular import Input, Problem, familiar_range
from core.data.workbook import cell_text
from core.export.inputs import array_module

COPIED: list[Any] = [cell_text, arff_to_csv, single_spaced, unique_names]
RULES = {
    "padding": cells.PADDING,
    "missing": cells.MISSING,
    "arff": ARFF,
    "numbers": {
        numbers.POINT: numbers.GRAMMAR.format(mark=r"\.", group=","),
        numbers.COMMA: numbers.GRAMMAR.format(mark=",", group=r"\."),
    },
    "date_parts": dates.PARTS,
    "date_formats": dates.FORMATS,
    "short_year": dates.SHORT_YEAR,
    "serial": dates.SERIAL,
}


def table_module(problem: Problem, inputs: list[Input]) -> str:
    """`prepare_inputs.py` for a table. A column that was not uploaded holds plain numbers."""
    by_name, used = {column.name: column for column in problem.columns}, defaultdict(list)
    for spec in inputs:
        used[spec["column"]].append(spec.get("category", ""))
    described = {
        name: _describe(
            by_name.get(name, Column(name, "number", numbers.POINT)),
            categories,
            problem.train[name],
        )
        for name, categories in used.items()
    }
    layout = problem.layout
    layout = replace(layout, encoding=layout.encoding or "utf-8", separator=layout.separator or ",")
    file = {name: getattr(layout, name) for name in ("member", "sheet", "encoding", "separator")}
    file["quote"] = QUOTES[layout.quotes]
    file |= {"skip": layout.stacked or 0, "names": problem.names if layout.header == 0 else None}
    return array_module(
        "",
        problem.classes,
        file=file | {"target": problem.target},
        columns=described,
        kinds={column["kind"] for column in described.values()},
        rules=RULES,
        inputs=inputs,
        readers=[inspect.getsource(function) for function in COPIED],
        numbers=inspect.getsource(encoding.numbers),
        encode=inspect.getsource(encoding.prepare).replace("def prepare", "def encode"),
    )


def _describe(column: Column, categories: list[str], seen: pd.Series) -> dict[str, Any]:
    details: dict[str, Any] = {"style": column.style}
    if column.kind == "category":
        details = {
            "categories": categories,
            "rare": _look_alikes(column.categories, categories),
            "merged": column.merged,
            "codes": _codes(column.categories, categories),
        }
    elif column.kind == "date":  # pandas puts the month first, and reads forms that we do not
        details["text only"] = column.style == dates.DAY_FIRST or UNREADABLE in column.note
        details["last year"] = column.last_year
    else:
        details["shapes"] = ["#", *_unit_shapes(column.unit)]
        details["range"] = familiar_range(seen)
        details["codes"] = numbers.codes_in(column.markers).tolist()
        if column.style == numbers.COMMA:
            details["largest"] = column.largest
    return {"kind": column.kind, "markers": list(column.markers), **details}


def _look_alikes(every: Sequence[str], used: list[str]) -> list[str]:
    """The categories without an input that differ from one with an input by leading zeros."""
    bare = {name.lstrip("0") for name in used}
    return [name for name in every if name.lstrip("0") in bare and name not in used]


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
