"""A teacher's challenge. All of it travels in a link, so nobody needs an account."""

import base64
import hashlib
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Self
from urllib.parse import parse_qsl, urlencode

from core.course.figures import Figures
from core.course.goals import Condition, Goal
from core.course.measures import MEASURES
from core.data.sources import Source
from core.data.toys import Toy
from core.errors import Refusal
from core.recipe import FIRST_WEIGHTS, Recipe
from core.recipe.catalog import INITS
from core.recipe.settings import Choice, Flag, Number, Settings, Several, Text
from core.runs.session import Session

if TYPE_CHECKING:
    from core.data.tabular import Problem

LONGEST = 20_000  # characters of a challenge in a link
LIMITS = ("units", "layers", "parameters", "epochs", "rows")
LOCKABLE = {name: spec.label for name, spec in Recipe.specs().items() if name != "rounds"} | {
    "features": Toy.specs()["features"].label  # the data's other options are always fixed
}


def _limit(name: str) -> int:
    return Number(MEASURES[name].label, "The most allowed.", 0, 10**9, zero="none").default(0)


@dataclass(frozen=True)
class Homework(Settings):
    question: str = Text("Question", "What your students read.", 500).default("")
    measure: str = Choice(
        "Measure",
        "What the goal is of.",
        {name: MEASURES[name].label for name in ("accuracy", "dollars", "rmse")},
    ).default("accuracy")
    goal: float = Number("Goal", "The least accuracy, or the most error.", 0.0, 1e30).default(0.95)
    units: int = _limit("units")
    layers: int = _limit("layers")
    parameters: int = _limit("parameters")
    epochs: int = _limit("epochs")
    rows: int = _limit("rows")
    locked: tuple[str, ...] = Several(
        "Locked settings", "These stay as you have them now.", LOCKABLE
    ).default(())
    fix: bool = Flag("Offer Fix it", "Whether a run that goes wrong can be mended.").default(False)
    # Where students start:
    kind: str = Text("Data", "", 40).default("mnist")
    detail: str = Text("Its options", "", LONGEST).default("")
    title: str = Text("Its title", "", 200).default("")
    digest: str = Text("Its digest", "Of an uploaded table.", 16).default("")
    start: str = Text("The recipe", "", LONGEST).default("")

    def on(self, session: Session, source: Source, recipe: Recipe) -> Self:
        """This challenge, set on `source` and starting from `recipe`."""
        classify = session.dataset(source, recipe).classes
        measure = "accuracy" if classify else "dollars" if source.spec.dollars else "rmse"
        start = urlencode(recipe.spelled(unless_as_in=Recipe()))
        digest = digest_of(session.problem(source)) if source.table_id else ""
        return self.but(**source._asdict(), measure=measure, start=start, digest=digest)

    @property
    def token(self) -> str:
        spelled = urlencode(self.spelled(unless_as_in=Homework()))
        return base64.urlsafe_b64encode(spelled.encode()).decode().rstrip("=") + _check(spelled)

    @property
    def source(self) -> Source:
        return Source(self.kind, self.detail, self.title)

    @cached_property
    def recipe(self) -> Recipe:
        return Recipe.read_exactly(dict(parse_qsl(self.start)))

    @cached_property
    def fixed(self) -> list[str]:
        """The locked settings, those through which they could be changed, and the data's own."""
        names = {*self.locked, *self.source.options.specs().keys() - {"features"}}
        if "epochs" in names:
            names.add("rounds")
        if "init" in names and not INITS[self.recipe.init].takes_stddev:
            names.add("stddev")
        if "stddev" in names:
            names.add("init")
        if names & {"init", "stddev"}:
            names.add("weights")
        if "weights" in names and self.recipe.weights:  # they fit only a network of one shape
            names |= {*FIRST_WEIGHTS, "features"}
        return sorted(names)

    def broken_locks(self, source: Source, recipe: Recipe) -> list[str]:
        """The labels of the fixed settings that these do not keep."""
        return [
            spec.label
            for given, wanted in ((source.options, self.source.options), (recipe, self.recipe))
            for name, spec in wanted.specs().items()
            if name in self.fixed and getattr(given, name) != getattr(wanted, name)
        ]

    @property
    def limits(self) -> Goal:
        return Goal(at_most={name: most for name in LIMITS if (most := getattr(self, name))})

    @property
    def target(self) -> Goal:
        bound = {self.measure: self.goal}
        return Goal(at_least=bound) if self.measure == "accuracy" else Goal(at_most=bound)

    def conditions(self, figures: Figures | None) -> list[Condition]:
        return [
            it for goal in (self.target, self.limits) for it in goal.conditions(MEASURES, figures)
        ]


def _check(spelled: str) -> str:
    """Tells a token that was cut short or mistyped from a whole one. It is no signature."""
    return hashlib.sha256(spelled.encode()).hexdigest()[:4]


@lru_cache(maxsize=64)
def read_token(token: str) -> Homework:
    try:
        spelled = base64.urlsafe_b64decode(token[:-4] + "===").decode()
        if len(token) > LONGEST or token[-4:] != _check(spelled):
            raise ValueError("not whole")
        homework = Homework.read_exactly(dict(parse_qsl(spelled)))
        homework.broken_locks(homework.source, homework.recipe)  # so that both are read now
    except ValueError as error:
        raise Refusal(
            "This challenge link is damaged, perhaps cut short in copying. Ask for it again."
        ) from error
    return homework


def digest_of(table: "Problem") -> str:
    """The same for two uploads of one file that were read alike. Rows are sampled, to be quick."""
    sample = table.rows.iloc[:: len(table.rows) // 200 + 1, :: len(table.rows.columns) // 20 + 1]
    whole = repr((table.target, list(table.rows), len(table.rows), table.train_rows))
    return hashlib.sha256(f"{whole}{sample.to_csv()}".encode()).hexdigest()[:16]
