"""What a lesson can run: the settings of one of the pages, and what is measured there."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from operator import itemgetter
from typing import Any

import numpy as np

from core.course.figures import PERCENT, Figures, Measure
from core.course.lesson import Link
from core.course.measures import MEASURES, run_figures
from core.data.sources import DATASETS, Source, source_of
from core.errors import Refusal
from core.recipe import Recipe
from core.recipe.settings import Settings
from core.runs.calls import backprop, explorer, landscape
from core.runs.lab import Lab
from core.runs.run import Run, Status
from pages.components.descent.race import Race
from pages.components.explorer import softmax
from pages.components.explorer.backprop import START, Backprop

Chosen = tuple[Any, ...]  # a value for each of a bench's groups of settings


@dataclass(frozen=True)
class Bench:
    groups: tuple[Settings, ...]  # with their defaults
    measures: Mapping[str, Measure]
    pictures: tuple[str, ...]  # the first gives no result away
    kind: str = ""  # the data set that it trains on, with its options and a recipe as the groups
    compute: Callable[[Lab, Any], Any] | None = None  # or else what is measured, found at once

    @property
    def names(self) -> list[str]:
        traits = DATASETS[self.kind].traits if self.kind else ()
        return [name for group in self.groups for name in group.offered(traits)]

    def chosen(self, link: Link) -> Chosen:
        """A page would reset a wrong value. Here it is refused, as a mistake in the lesson."""
        followed = [group.follow(link) for group in self.groups]
        complaints = [f"There is no setting called {name}." for name in link.keys() - self.names]
        for complaint in complaints + [it for _, some in followed for it in some]:
            raise Refusal(complaint.partition(" It was reset")[0])
        return tuple(value for value, _ in followed)

    def reseeded(self, link: Link, by: int) -> Chosen:
        *others, last = self.chosen(link)
        return *others, last.but(seed=(last.seed + by) % 10_000) if self.kind else last

    def job(self, chosen: Chosen) -> tuple[Source, Recipe]:
        options, recipe = chosen
        return source_of(self.kind, options), recipe

    def figures(self, lab: Lab, chosen: Chosen, run: Run | None) -> Figures | None:
        """None until the run, if one is needed, has ended."""
        if self.compute:
            return Figures(self.measures, self.compute(lab, *chosen))
        ended = run and run.status in (Status.FINISHED, Status.EXPLODED)
        return run_figures(lab, run) if run and ended else None


def _trainer(kind: str, *pictures: str) -> Bench:
    spec = DATASETS[kind]
    groups = spec.options(), spec.presets_for()["Default"]
    return Bench(groups, MEASURES, (*pictures, "curves", "signals", "gradients", "dead"), kind)


def _softmax(lab: Lab, chosen: Any) -> dict[str, float]:
    scores = np.array([getattr(chosen, name) for name in softmax.SCORES]) + chosen.shift
    label = int(chosen.label)
    p = lab.call_quick(explorer.softmax, scores, chosen.temperature)["stable"]
    loss, _ = lab.call_quick(backprop.cross_entropy, scores / chosen.temperature, label)
    return {"probability": p[label], "loss": loss}


def _descent(lab: Lab, race: Race) -> dict[str, float | None]:
    numbers = race.learning_rate, race.batch_size, race.steps, race.seed
    paths = lab.call_quick(landscape.race, race.landscape, (race.w1, race.w2), *numbers)
    whole = [paths[name] for name in race.optimizers if len(paths[name].losses) > race.steps]
    best = min((path.losses[-1] for path in whole), default=None)
    return {"first_loss": paths["sgd"].losses[0], "loss": best}


def _backprop(lab: Lab, it: Backprop) -> dict[str, float | None]:
    example = np.array([it.x1, it.x2]), it.target
    states = lab.call_quick(
        backprop.descend, *example, START, it.activation, it.learning_rate, it.steps
    )
    gradient = states[-1]["by_hand"]
    return {
        "first_loss": states[0]["loss"],
        "loss": states[-1]["loss"] if len(states) > it.steps else None,
        "first_gradient": np.abs(gradient[:4]).max(),
        "last_gradient": np.abs(gradient[6:8]).max(),
        "disagreement": np.abs(gradient - states[-1]["by_tape"]).max(),
    }


def _fields(**labels: str) -> dict[str, Measure]:
    return {name: Measure(label, itemgetter(name)) for name, label in labels.items()}


_LOSSES = _fields(first_loss="Loss at the start", loss="Loss")
_GRADIENTS = _fields(
    first_gradient="The first layer's largest gradient",
    last_gradient="The last layer's largest gradient",
    disagreement="The largest gap between hand and tape",
)
_PROBABILITY = Measure("Probability of the true digit", itemgetter("probability"), PERCENT)

BENCHES = {
    "playground": _trainer("toy", "plane", "units"),
    "mnist": _trainer("mnist", "network", "follow", "fooled", "learnt"),
    "housing": _trainer("housing", "inputs"),
    "softmax": Bench(
        (softmax.DEFAULT,),
        {"probability": _PROBABILITY, **_fields(loss="Loss")},
        ("softmax",),
        compute=_softmax,
    ),
    "descent": Bench((Race(),), _LOSSES, ("ground", "map"), compute=_descent),
    "backprop": Bench((Backprop(),), _LOSSES | _GRADIENTS, ("backprop",), compute=_backprop),
}
