"""Numbers with names, which a lesson can quote and a goal can ask for."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Self


class Style(NamedTuple):
    """Two ways to write a number."""

    short: Callable[[float], str]
    exact: Callable[[float], str] = "{:,.7g}".format  # for a goal, and for a result close to one


def _rounded(value: float) -> str:
    """Three digits, with thousands written out."""
    return f"{float(f'{value:.3g}'):,.0f}" if 1000 <= abs(value) < 1e12 else f"{value:.3g}"


PLAIN, WHOLE = Style(_rounded), Style("{:,.0f}".format, "{:,.10g}".format)
PERCENT = Style("{:.1%}".format, lambda value: f"{100 * value:.5g}%")
DOLLARS = Style(lambda value: f"${round(value, -2):,.0f}", "${:,.7g}".format)


@dataclass(frozen=True)
class Measure:
    label: str
    read: Callable[[Any], float | None]  # None if there is no such number, as after an overflow
    style: Style = PLAIN


class Figure(float):
    """A number that is written as its measure has it. A missing one fails every comparison."""

    measure: Measure

    def __new__(cls, value: float | None, measure: Measure) -> Self:
        figure = super().__new__(cls, math.nan if value is None else value)
        figure.measure = measure
        return figure

    def __str__(self) -> str:
        return self.measure.style.short(float(self)) if math.isfinite(self) else "not a number"


class Figures(Mapping[str, Figure]):
    """The `measures` of one `subject`, each taken when it is first asked for."""

    def __init__(self, measures: Mapping[str, Measure], subject: Any) -> None:
        self._measures, self._subject, self._taken = measures, subject, dict[str, Figure]()

    def __getitem__(self, name: str) -> Figure:
        if name not in self._taken:
            measure = self._measures[name]
            self._taken[name] = Figure(measure.read(self._subject), measure)
        return self._taken[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._measures)

    def __len__(self) -> int:
        return len(self._measures)
