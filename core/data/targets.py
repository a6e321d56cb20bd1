"""First guesses at the task: which column to predict, as what, and which rows to test on."""

import re
from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from core.data.tables import Column

Values = Callable[[str], pd.Series]  # a column's, by its name

FEW = 30  # different whole numbers, which may then stand for classes
OUTCOMES = [  # how a target's name ends, the surest first
    r"target|labels?|outcome|response|survived|churn(ed)?|exited|attrition|diagnosis|fraud"
    r"|satisfaction|passed|approved|death event|default payment.*",
    r"class|species|variety|prices?( \w+)?|value|quality|mpg|medv|charges|rent|salary|sales|rings"
    r"|strength|tip|cnt|digit|result",
]
CLASSES = (
    r"class(es)?|labels?|target|type|category|digit|species|variety|cluster|group|outcome|code"
)
AMOUNTS = (
    r"quality|rating|score|stars|grade|count|cnt|number|num|age|years?|days|price|amount|rings"
    r"|children|\w*rooms|calls|visits|goals|quantity"
)
CLOCKS = r"year|time|timestamp|date|period|t"  # numbers that can put rows in order


def _words(name: str) -> str:
    """The same for SalePrice, sale_price and Sale price ($)."""
    name = re.sub(r"(?<=[a-z])(?=[A-Z])|\(.*\)", " ", name)
    return " ".join(re.findall(r"[^\W_]+", name.lower()))


def possible_targets(columns: Sequence[Column]) -> list[str]:
    return [column.name for column in columns if column.kind in ("number", "category")]


def likely_target(columns: Sequence[Column], values: Values) -> str:
    """A column named like an outcome, or else one at an end. Empty if none is possible."""
    if not (possible := possible_targets(columns)):
        return ""
    first, last = possible[0], possible[-1]
    words = {name: _words(name) for name in possible}
    surest = OUTCOMES[0] + "|^y" * ("x" not in words.values())
    for ending in (surest, OUTCOMES[1]):
        if named := [name for name in possible if re.search(rf"\b({ending})$", words[name])]:
            return named[-1]
    if last.startswith("Column "):
        return _likely_end(columns, first, possible[-2:], values)
    # Where several columns hold categories, they are taken for features unless the last says yes.
    numbers = [column.name for column in columns if column.kind == "number"]
    plain = values(last).nunique() == 2 or len(numbers) >= len(possible) - 1
    return last if plain else (numbers or possible)[-1]


def _likely_end(columns: Sequence[Column], first: str, last: list[str], values: Values) -> str:
    """Without names, the target comes first if the last column looks like something else."""
    if columns[-1].kind == "identifier" and not columns[-1].missing and first == columns[0].name:
        return first  # the last place is taken by the rows' names
    if _is_whole(start := values(first)) and start.nunique() > 0.9 * len(start):  # their numbers
        first = next((it.name for it in columns[1:2] if it.kind == "category"), first)
    labels, neighbour, ends = (
        set(values(it).dropna().unique()) for it in (first, last[0], last[-1])
    )
    alike = len(ends & neighbour) > 0.8 * len(ends | neighbour) or len(ends) == 1
    is_label = 1 < len(labels) <= FEW and labels != ends and _are_labels(labels)
    return first if is_label and (alike or len(ends) > FEW) else last[-1]


def _are_labels(values: set) -> bool:
    return all(isinstance(it, str) or (it % 1 == 0 and abs(it) <= FEW) for it in values)


def _is_whole(values: pd.Series) -> bool:
    return values.dtype == float and not (values.dropna() % 1).any()


def may_be_classes(values: pd.Series) -> bool:
    """Whether a column holds a few whole numbers, which could be amounts or name classes."""
    return _is_whole(values) and 1 < values.nunique() <= FEW


def likely_classes(name: str, values: pd.Series) -> bool:
    """Which of the two such a column more likely is."""
    levels, words = values.nunique(), _words(name)
    if levels == 2 or re.search(rf"\b({CLASSES})$", words):
        return True
    if re.search(rf"\b({AMOUNTS})\b", words):
        return False
    numbered = values.min() in (0, 1) and values.max() <= 10
    return bool(numbered and (levels == 3 or words == "y" or name.startswith("Column ")))


def clocks(columns: Sequence[Column], values: Values) -> dict[str, bool]:
    """The columns that tell the time, and for each whether the rows run in its order."""
    found = {}
    for column in columns:
        named = column.kind == "number" and re.fullmatch(CLOCKS, _words(column.name))
        if named or column.kind == "date":
            times = values(column.name).dropna().to_numpy()
            later, earlier = np.sum(times[1:] > times[:-1]), np.sum(times[1:] < times[:-1])
            found[column.name] = bool(max(later, earlier) >= max(4, 0.9 * (later + earlier)))
    return found
