"""A goal: bounds on some figures."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from core.course.figures import Figure, Figures, Measure

SLACK = 1e-6  # relative: float32 makes 0.94999999 of 171 right answers in 180


class Condition(NamedTuple):
    wanted: str  # "Test accuracy: at least 95%"
    found: str = ""  # "93.2%", once there is a result
    met: bool = False


@dataclass(frozen=True)
class Goal:
    """Its keys are names of measures."""

    at_least: Mapping[str, float] = field(default_factory=dict)
    at_most: Mapping[str, float] = field(default_factory=dict)

    def conditions(
        self, measures: Mapping[str, Measure], figures: Figures | None = None
    ) -> list[Condition]:
        return [
            _condition(Figure(bound, measures[name]), sign, figures[name] if figures else None)
            for sign, bounds in ((1, self.at_least), (-1, self.at_most))
            for name, bound in bounds.items()
        ]


def _condition(bound: Figure, sign: int, found: Figure | None) -> Condition:
    exact = bound.measure.style.exact
    wanted = f"{bound.measure.label}: at {'least' if sign > 0 else 'most'} {exact(float(bound))}"
    if found is None:
        return Condition(wanted)
    met = math.isfinite(found) and sign * (found - bound) >= -SLACK * abs(bound)
    close = abs(found - bound) <= 0.01 * abs(bound)  # rounding could put it on the wrong side
    return Condition(wanted, exact(float(found)) if close else str(found), met)
