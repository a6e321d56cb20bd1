"""A run under examination, with the judgements that the rules share."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Protocol

import numpy as np

from core.data.dataset import Par
from core.diagnosis.reference import Reference
from core.diagnosis.repairs import Fix, allowed, changes, name_of, repair, restart
from core.recipe import Recipe
from core.recipe.catalog import ACTIVATIONS
from core.records import History, Score


class Observed(Protocol):
    """What the diagnosis reads of a run."""

    recipe: Recipe
    history: History
    score: Score | None
    step: int
    steps: int

    @property
    def exploded(self) -> bool: ...


@dataclass(frozen=True)
class Finding:
    title: str
    sentence: str
    evidence: str
    chart: str  # the statistic that shows it: the loss, or a field of `Snapshot`
    fix: Fix  # empty if no recipe would help
    notice: bool = False  # the training went well but met a limit, so this is no warning


class Case:
    def __init__(self, run: Observed, reference: Reference) -> None:
        self.run, self.recipe, self.history = run, run.recipe, run.history
        self.reference, self.classify = reference, bool(reference.data.classes)
        self.error = reference.data.task.error
        self.first, self.last = self.history.snapshots[0], self.history.snapshots[-1]
        self.losses = np.array([point.loss for point in self.history.points])
        self.saturates = ACTIVATIONS[self.recipe.activation].saturates
        self.finished = run.step == run.steps

        # Early stopping may have kept an old score, but it is the training that is judged.
        self.test_error = self.train_error = self.history.guess_error
        if score := max([run.score, *self.history.scores], key=lambda s: s.epoch if s else -1):
            self.test_error = self.train_error = self.error(score.test_metric)
            if score.train_metric is not None:
                self.train_error = self.error(score.train_metric)

        self.travelled = max(np.divide(self.last.moved, np.maximum(self.first.weight, 0.05)))
        # Dropout inflates the training loss, but not a snapshot's.
        start = self.first.loss / (1 - self.recipe.dropout) ** len(self.recipe.hidden)
        peak = self.losses.max(initial=0) / max(start, 1e-12)
        self.overshot = peak > (1.4 if self.travelled > 3 else 10)

    @cached_property
    def repairs(self) -> Fix:
        """The settings that are amiss, with their new values."""
        return changes(self.recipe, repair(self.recipe, self.reference))

    @cached_property
    def struggling(self) -> bool:
        """Whether the run does badly, has had its chance, and another recipe could do better."""
        reference, recipe, guess = self.reference, self.recipe, self.history.guess_error
        if not self.finished and self.run.step < 2 * reference.plan(reference.default).steps:
            return False
        suspect = repair(recipe, replace(reference, par=Par())) != recipe
        if reference.par.error is None:  # there may be nothing to learn, so the score proves little
            par, could_improve = (0 if self.classify else 0.4 * guess), suspect
        else:
            par, could_improve = (
                reference.par.error,
                recipe.but(rounds=1) != restart(recipe, reference),
            )
        limit, halfway = reference.limit(par), (par + guess) / 2
        if not self.finished:
            limit = max(limit, halfway)
        elif not suspect:  # the par may be too hopeful
            limit = max(limit, min(halfway, 2.5 * par))
        return could_improve and self.test_error > limit and self.train_error > par

    def fix(self, remedy: Fix) -> Fix:
        """One change of recipe that applies `remedy` and mends all else that is wrong."""
        fixed = repair(self.recipe, self.reference).but(**remedy)
        if fixed == self.recipe or not allowed(fixed, self.reference):
            fixed = restart(self.recipe, self.reference)
        return changes(self.recipe, fixed)

    def finding(
        self,
        title: str,
        sentence: str,
        evidence: str,
        chart: str,
        blame: set[str],
        **remedy: object,
    ) -> Finding:
        """`blame` is the settings that `sentence` accounts for. Other repairs are named."""
        fix = self.fix(remedy)
        if others := [name_of(name) for name in self.repairs if name not in blame]:
            evidence += f" The fix also changes what else is amiss: {', '.join(others)}."
        return Finding(title, sentence, evidence, chart, fix)
