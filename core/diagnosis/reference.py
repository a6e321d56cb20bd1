"""What can be expected of a data set: a recipe that works on it, and the error within reach."""

from dataclasses import dataclass
from typing import Self

from core.data.dataset import Dataset, Par
from core.data.plan import Plan
from core.data.sources import Source
from core.recipe import Recipe


@dataclass(frozen=True)
class Reference:
    data: Dataset
    default: Recipe
    par: Par

    @classmethod
    def of(cls, source: Source, data: Dataset) -> Self:
        default = source.spec.presets_for(len(data.y), bool(data.classes))["Default"]
        return cls(data, default, source.spec.par(source.options))

    def plan(self, recipe: Recipe) -> Plan:
        return Plan.of(recipe, self.data)

    def length(self, recipe: Recipe) -> float:
        """How many steps a recipe takes for each one of the default's."""
        return self.plan(recipe).steps / self.plan(self.default).steps

    def limit(self, par: float) -> float:
        """The error above which a finished run has clearly fallen short of `par`."""
        return max(1.4 * par, par + 0.085 * self.data.guess_error)
