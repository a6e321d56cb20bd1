"""Break recipes as a learner would, and count how often the diagnosis and its fix are right.

An error is the test error rate or RMSE. A run that explodes has the error of guessing. A run is
compared with the default recipe on the same data and seed, and for a toy on x₁ and x₂.

far worse       1.5 times the default's error or more, and above it by a tenth of guessing's
healthy         within 15% of the default's error, or above it by under 3% of guessing's
clearly better  not far worse, and at least half of the way back to the default's error
false alarm     a finding of any kind, at any moment of a healthy run
"""

import random
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from benchmarks.report import parser, report
from core.data.dataset import Dataset
from core.data.housing import housing
from core.data.mnist import mnist
from core.data.plan import Plan
from core.data.sources import source_of, toy_source
from core.data.tabular import Problem, prepare_problem
from core.data.toys import Toy, toy_data
from core.diagnosis import Finding, Reference, describe_fix, diagnose
from core.nn import use_threads
from core.nn.engine import advance
from core.recipe import Recipe
from core.recipe.catalog import INITS
from core.recipe.presets import DIGITS, HOUSING, TOYS, table_recipe
from core.records import History, Score

Change = dict[str, Any]


class Table(NamedTuple):
    """A made-up table, in which two of eight columns decide `signal` of the target's variance."""

    rows: int
    signal: float
    classify: bool
    seed: int

    def problem(self) -> Problem:
        rng = np.random.default_rng([self.seed, self.rows])
        frame = pd.DataFrame(rng.normal(size=(self.rows, 8)), columns=list("abcdefgh"))
        pattern = (frame.a + frame.a * frame.b) / np.sqrt(2)
        y = self.signal**0.5 * pattern + (1 - self.signal) ** 0.5 * rng.normal(size=self.rows)
        frame["y"] = np.where(y > 0, "yes", "no") if self.classify else y
        return Problem.of(frame, "y", list("abcdefgh"))


Subject = str | Toy | Table  # what is learnt: "digits", "housing", a toy or a table


class Case(NamedTuple):
    subject: Subject
    recipe: Recipe

    def __str__(self) -> str:
        """The data, the nearest preset, and what was changed in each."""
        subject, recipe = self
        presets = presets_for(subject)
        start = min(presets, key=lambda name: len(recipe.spelled(presets[name])))
        changed = recipe.spelled(presets[start].but(seed=recipe.seed))
        name = str(subject)
        if isinstance(subject, Toy):
            name, changed = subject.pattern, subject.spelled(Toy(subject.pattern)) | changed
        return " ".join([f"{name}, {start}", *map("=".join, changed.items())])


@dataclass
class Trained:
    """What the diagnosis reads of a run."""

    recipe: Recipe
    history: History
    score: Score | None
    step: int
    steps: int
    classify: bool
    exploded: bool

    @property
    def error(self) -> float:
        if self.exploded or self.score is None:
            return self.history.guess_error
        return 1 - self.score.test_metric if self.classify else self.score.test_metric

    def moments(self) -> Iterator["Trained"]:
        """The run as it stood at each score and snapshot, and at its end."""
        history = self.history
        for epoch in sorted({entry.epoch for entry in history.scores + history.snapshots}):
            past = history.until(epoch)
            newest_first = past.scores[::-1]
            score = min(newest_first, key=lambda score: score.validation_loss or 0, default=None)
            step = round(self.steps * epoch / self.recipe.total_epochs)
            if step < self.step:
                yield replace(self, history=past, score=score, step=step, exploded=False)
        yield self


def presets_for(subject: Subject) -> dict[str, Recipe]:
    if isinstance(subject, Table):
        return {"Default": table_recipe(subject.rows, subject.classify)}
    return TOYS if isinstance(subject, Toy) else DIGITS if subject == "digits" else HOUSING


def default_for(subject: Subject) -> Recipe:
    return presets_for(subject)["Default"]


def data_for(subject: Subject, recipe: Recipe) -> Dataset:
    if isinstance(subject, Toy):
        return toy_data(subject)
    if isinstance(subject, Table):
        return prepare_problem(subject.problem(), recipe).data
    return mnist() if subject == "digits" else prepare_problem(housing(), recipe).data


@cache
def train(subject: Subject, recipe: Recipe) -> Trained:
    if not INITS[recipe.init].takes_stddev and recipe.stddev != Recipe.stddev:  # the same run
        return replace(train(subject, recipe.but(stddev=Recipe.stddev)), recipe=recipe)
    data = data_for(subject, recipe)
    plan = Plan.of(recipe, data)
    plan.check()
    end, history = advance(recipe, data)
    return Trained(
        recipe, history, end.score, end.step, plan.steps, bool(data.classes), end.exploded
    )


def each(name: str, *values: Any) -> list[Change]:
    return [{name: value} for value in values]


def breaks(subject: Subject) -> list[Change]:
    """What a learner might do to a recipe."""
    deep = (8 if isinstance(subject, Toy) else 32,) * 8
    return [
        *each("learning_rate", 1e-5, 1e-4, 0.001, 0.03, 0.1, 0.3, 1.0, 10.0),
        *each("stddev", 0.0001, 0.01, 0.3, 1.0, 3.0),
        *each("init", "zeros"),
        *each("epochs", 1, max(2, default_for(subject).epochs // 10)),
        *each("optimizer", "sgd", "rmsprop"),
        *each("activation", "linear", "sigmoid"),
        *each("hidden", (), (1,), (3,), deep),
        *each("l1", 0.002, 0.1),
        *each("weight_decay", 1.0),
        *each("dropout", 0.8),
        *each("smoothing", *[0.3] * (subject != "housing")),
        *each("batch_size", 1024),
        *(each("scaling", "none", "min_max") + each("bins", 2)) * (subject == "housing"),
    ]


def grid(seed: int) -> list[Case]:
    """The seed picks the pairs of changes and the made-up tables, and seeds every run."""
    rng = random.Random(seed)
    cases: list[Case] = []

    def add(subjects: list[Subject], start: Recipe, singles: int | None, pairs: int) -> None:
        """Each change is tried on all `subjects` in turn, since they share its compilation."""
        ones = [c for c in breaks(subjects[0]) if start.varied(**c) != start]
        twos = [a | b for a, b in combinations(ones, 2) if a.keys() != b.keys()]
        chosen = ones if singles is None else rng.sample(ones, singles)
        for change in [{}, *chosen, *rng.sample(twos, pairs)]:
            recipe = start.varied(**change).but(seed=seed)
            cases.extend(Case(subject, recipe) for subject in subjects)

    toy = TOYS["Default"]
    add(["digits"], DIGITS["Default"], None, 10)
    add(["digits"], DIGITS["Tutorial"].but(epochs=3), 8, 6)
    add(["housing"], HOUSING["Default"], None, 10)
    add(["housing"], HOUSING["Tutorial: concise"], 6, 4)
    add(["housing"], HOUSING["Tutorial: by hand, scaled"], 2, 1)
    add(["housing"], HOUSING["Tutorial: by hand, raw"], 0, 1)
    add([Toy("spiral"), Toy("circle"), Toy("xor", noise=0.4)], toy, None, 12)
    add([Toy("hills")], toy, 8, 4)
    add([Toy(name, noise=0.5) for name in ("spiral", "circle", "blobs", "hills")], toy, 0, 0)
    add([Toy("spiral", noise=0.25), Toy("plane", noise=0.3)], toy, 2, 0)
    blind = [("spiral", "x1_squared", "x2_squared"), ("xor", "x1"), ("circle", "product")]
    add([Toy(name, features=tuple(features)) for name, *features in blind], toy, 0, 0)
    for rows in (100, 1_000, 20_000):
        for classify in (False, True):
            tables = [Table(rows, signal, classify, seed) for signal in (0.0, 0.1, 0.9)]
            add([*tables], table_recipe(rows, classify), 0, 0)
    return list(dict.fromkeys(cases))


@cache
def reference_for(subject: Subject) -> Reference:
    kind = "table" if isinstance(subject, Table) else "mnist" if subject == "digits" else "housing"
    source = toy_source(subject) if isinstance(subject, Toy) else source_of(kind)
    return Reference.of(source, data_for(subject, default_for(subject)))


def finding_of(subject: Subject, run: Trained) -> Finding | None:
    return diagnose(run, reference_for(subject))


@dataclass(frozen=True)
class Outcome:
    """What became of a case, and of its fix if it was offered one."""

    case: Case
    run: Trained
    default: Trained
    finding: Finding | None
    fixed: Trained | None

    @classmethod
    def of(cls, case: Case) -> "Outcome":
        subject, recipe = case
        plain = subject.but(features=Toy.features) if isinstance(subject, Toy) else subject
        default = train(plain, default_for(subject).but(seed=recipe.seed))
        run = train(subject, recipe)
        finding = finding_of(subject, run)
        fixed = train(subject, recipe.but(**finding.fix)) if finding and finding.fix else None
        return cls(case, run, default, finding, fixed)

    def within(self, run: Trained, times: float, share: float) -> bool:
        """Whether an error is under `times` the default's, or within `share` of a guess's."""
        error = self.default.error
        return run.error < max(times * error, error + share * run.history.guess_error)

    def checks(self) -> dict[str, bool]:
        """Whether this case passes each check that applies to it."""
        subject = self.case.subject
        checks: dict[str, bool] = {}
        if not self.within(self.run, 1.5, 0.1):
            checks["with_a_finding"] = self.finding is not None
        if self.within(self.run, 1.15, 0.03):
            checks["quiet"] = not any(finding_of(subject, run) for run in self.run.moments())
        if fixed := self.fixed:
            halfway = (self.run.error + self.default.error) / 2
            checks["clearly_better"] = self.within(fixed, 1.5, 0.1) and fixed.error <= halfway
            after = finding_of(subject, fixed)
            checks["with_no_warning"] = after is None or after.notice
        return checks

    def __str__(self) -> str:
        text = f"{self.case!s:<76} {self.default.error:7.3f} {self.run.error:8.3f}"
        if self.finding:
            text += f"  {self.finding.title}"
        if self.finding and self.fixed:
            text += f": {describe_fix(self.run.recipe, self.finding.fix)} → {self.fixed.error:.3f}"
        return text


def count(outcomes: list[Outcome]) -> tuple[dict[str, Any], list[str]]:
    """The counts, and a line for each check that a case missed."""
    passes: dict[str, list[bool]] = defaultdict(list)
    misses = []
    for outcome in outcomes:
        for check, passed in outcome.checks().items():
            passes[check].append(passed)
            if not passed:
                misses.append(f"not {check.replace('_', ' ')}: {outcome}")
    sizes = [len(o.finding.fix) for o in outcomes if o.finding and o.fixed]
    return {
        "runs": len(outcomes),
        "far_worse": len(passes["with_a_finding"]),
        "with_a_finding": sum(passes["with_a_finding"]),
        "fixes_tried": len(sizes),
        "clearly_better": sum(passes["clearly_better"]),
        "with_no_warning": sum(passes["with_no_warning"]),
        "settings_per_fix": sum(sizes) / max(1, len(sizes)),
        "healthy": len(passes["quiet"]),
        "false_alarms": passes["quiet"].count(False),
    }, misses


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--seed", type=int, default=0, help="picks the pairs, seeds the runs")
    options = arguments.parse_args()
    use_threads(1)
    print(f"{'data and recipe':<76} default    error  finding: fix → its error")
    outcomes = []
    for case in grid(options.seed):
        outcomes.append(Outcome.of(case))
        print(outcomes[-1], flush=True)
    figures, misses = count(outcomes)
    print("", *misses, "", sep="\n")
    report(figures, options.json)


if __name__ == "__main__":
    main()
