"""Sweeps: one recipe, trained for every combination of the values of one or two settings."""

import statistics
from dataclasses import dataclass, field
from itertools import product
from typing import Any

from core.data import sources
from core.data.plan import MAX_OPERATIONS, MAX_STEPS, Plan
from core.data.sources import Source
from core.data.toys import Toy
from core.errors import Refusal
from core.recipe import Recipe
from core.recipe.catalog import OPTIMIZERS
from core.recipe.presets import DIGITS, HOUSING, TOYS
from core.runs.run import Run, Status

MAX_CELLS = 100  # repeats included
MAX_VALUES = 10
MAX_SWEEPS = 10  # kept for one visitor
CELL_BYTES = 50_000
VALIDATION = 0.1

Cell = tuple[Any, ...]  # a value for each swept setting


@dataclass(frozen=True)
class Sweep:
    source: Source
    base: Recipe
    axes: dict[str, tuple[Any, ...]]  # setting -> its values
    repeats: int = 1
    look_for: str = field(default="", compare=False)  # in a ready-made one

    @property
    def title(self) -> str:
        labels = " × ".join(Recipe.specs()[name].label for name in self.axes)
        return f"{labels} on {self.source.title}"

    def cells(self) -> list[Cell]:
        return list(product(*self.axes.values()))

    def recipes(self, cell: Cell) -> list[Recipe]:
        """A cell's recipe for each seed. All hold rows out, since they are ranked on those."""
        changes = dict(zip(self.axes, cell, strict=True))
        if "optimizer" in changes and "learning_rate" not in changes:  # or the race is unfair
            changes["learning_rate"] = OPTIMIZERS[changes["optimizer"]].usual_rate
        recipe = self.base.but(validation=self.base.held_out or VALIDATION).varied(**changes)
        return [recipe.but(seed=(recipe.seed + n) % 10_000) for n in range(self.repeats)]

    def varying(self) -> list[str]:
        """The swept settings, then those that they bring along, as an optimiser does its rate."""
        first, *others = (self.recipes(cell)[0] for cell in self.cells())
        differing = (name for recipe in others for name in recipe.spelled(unless_as_in=first))
        return list(dict.fromkeys([*self.axes, *differing]))

    def shared(self) -> list[str]:
        """The settings that are the same, and in use, in every run."""
        apart = {"seed", *self.varying()}.union(*(recipe.idle() for recipe in self.all_recipes()))
        return [name for name in Recipe.specs() if name not in apart]

    def check(self, classify: bool = True) -> None:
        """Refuse to sweep a setting that would make no difference."""
        specs, recipes = Recipe.specs(), self.all_recipes()
        traits = self.source.spec.traits - (set() if classify else {"classes"})
        for name in self.axes:
            if name not in Recipe.offered(traits):
                raise Refusal(f"{specs[name].label} has no effect on {self.source.title}.")
            if (needs := specs[name].needs) and all(name in recipe.idle() for recipe in recipes):
                other = specs[needs[0]]
                raise Refusal(
                    f"{specs[name].label} needs {other.label} set to {other.show(needs[1])} under "
                    "The other settings."
                )

    def all_recipes(self) -> list[Recipe]:
        recipes = [recipe for cell in self.cells() for recipe in self.recipes(cell)]
        if len(recipes) > MAX_CELLS:
            raise Refusal(f"This sweep has {len(recipes)} runs; the limit is {MAX_CELLS}.")
        return recipes

    def by_cell(self, cell_runs: list[Run]) -> dict[Cell, list[Run]]:
        by_recipe = {run.recipe: run for run in cell_runs}
        return {
            cell: [by_recipe[recipe] for recipe in self.recipes(cell) if recipe in by_recipe]
            for cell in self.cells()
        }


_plain = DIGITS["Tutorial"].but(
    epochs=1, loss="cross_entropy", shuffle=True, batch_size=128, validation=VALIDATION
)
SWEEPS = {
    "Vanish, learn or explode": Sweep(
        sources.MNIST,
        _plain,
        {"learning_rate": (0.001, 0.01, 0.1, 1.0, 10.0), "stddev": (0.001, 0.01, 0.1, 0.3, 1.0)},
    ),
    "Race the optimisers": Sweep(
        sources.MNIST, _plain.but(init="he", epochs=3), {"optimizer": tuple(OPTIMIZERS)}
    ),
    "Scale the housing features": Sweep(
        sources.HOUSING,
        HOUSING["Tutorial: concise"].but(epochs=20, validation=VALIDATION),
        {"scaling": ("none", "min_max", "standard", "quantile", "bins")},
    ),
    "Bias against variance": Sweep(
        sources.toy_source(Toy(pattern="circle", noise=0.5, train_share=0.9)),
        TOYS["Default"].but(training_rows=60, validation=0.5, epochs=150, batch_size=4, init="he"),
        {"hidden": ((), (1,), (2,), (4,), (8,), (16, 16), (64, 64))},
        repeats=3,
        look_for="On the left, networks are too simple and do badly on all rows: that is bias. On "
        "the right they learn their 60 noisy points by heart, and the validation loss climbs "
        "again: that is variance.",
    ),
    "Double descent": Sweep(
        sources.MNIST,
        Recipe(learning_rate=0.005, batch_size=256, epochs=300, validation=VALIDATION).but(
            training_rows=1000, label_noise=0.2
        ),
        {"hidden": tuple((units,) for units in (1, 2, 3, 4, 6, 8, 12, 16, 64, 256))},
        look_for="The validation loss falls, climbs while networks only just manage to learn the "
        "wrong labels too, and falls again for those that do so with room to spare.",
    ),
}


def read_values(name: str, text: str) -> tuple[Any, ...]:
    """The distinct values in a list such as `0.01, 0.1, 1`."""
    spec, values = Recipe.specs()[name], []
    for word in text.replace(",", " ").lower().split():
        if not (parsed := Recipe().parsed({name: word})):
            raise Refusal(spec.complaint(word))
        values.append(parsed[name])
    if not 1 <= len(set(values)) <= MAX_VALUES:
        raise Refusal(f"Give from 1 to {MAX_VALUES} values for {spec.label.lower()}.")
    return tuple(dict.fromkeys(values))


def check_cost(plans: list[Plan]) -> None:
    if sum(p.operations for p in plans) > MAX_OPERATIONS or sum(p.steps for p in plans) > MAX_STEPS:
        raise Refusal(
            f"A whole sweep may cost as much as one run: {MAX_OPERATIONS / 1e12:.0f} trillion "
            f"operations and {MAX_STEPS:,} steps. Try fewer values, repeats or epochs."
        )


def outcome(cell_runs: list[Run], figure: str = "validation_metric") -> tuple[float, float] | None:
    """The mean and spread of a field of the score, over the repeats that have finished."""
    finished = (run.score for run in cell_runs if run.status is Status.FINISHED and run.score)
    values = [value for score in finished if (value := getattr(score, figure)) is not None]
    if not values:
        return None
    return statistics.fmean(values), statistics.stdev(values) if len(values) > 1 else 0.0


def ranking(results: dict[Cell, list[Run]]) -> list[Cell]:
    """Finished cells, the best on validation rows first. The test rows have no say."""
    keys = {
        cell: (
            any(run.status is Status.EXPLODED for run in cell_runs),
            -result[0] if cell_runs[0].classify else result[0],
        )
        for cell, cell_runs in results.items()
        if (result := outcome(cell_runs))
    }
    return sorted(keys, key=keys.__getitem__)
