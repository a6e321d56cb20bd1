"""A lesson, read from a TOML file. docs/teaching.md describes the format."""

import random
import re
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, is_dataclass
from pathlib import Path
from typing import Any, get_args, get_origin, get_type_hints
from urllib.parse import parse_qsl

import jinja2
from jinja2.sandbox import SandboxedEnvironment

from core.course.figures import Figures
from core.course.goals import Goal
from core.errors import Refusal

FOLDER = Path(__file__).parent / "lessons"
MOST_RUNS = 3  # as many as a visitor may train at once
_KINDS = {
    str: "text in quotes",
    int: "a whole number",
    float: "a number",
    list: "a list",
    dict: "a table",
}
_TEXTS = SandboxedEnvironment(undefined=jinja2.StrictUndefined)

Link = dict[str, str]  # settings, spelled as in a page's address


@dataclass(frozen=True)
class Question:
    question: str
    right: str
    wrong: list[str]

    @property
    def choices(self) -> list[str]:
        """Shuffled, in the same way each time."""
        answers = [self.right, *self.wrong]
        return random.Random(f"{self.question}?").sample(answers, len(answers))


@dataclass(frozen=True)
class Variant:
    """One of the things that a lesson runs."""

    label: str
    settings: str = ""  # on top of the lesson's


@dataclass(frozen=True)
class Paragraph:
    """`text` may quote figures, as `{{ deep.accuracy }}`. It is true if all its `claims` are."""

    text: str
    claims: list[str] = field(default_factory=list)

    def failed_claims(self, figures: Mapping[str, Figures]) -> list[str]:
        with _mistakes("A claim"):
            return [it for it in self.claims if not _TEXTS.compile_expression(it, False)(figures)]

    def written(self, figures: Mapping[str, Figures]) -> str:
        with _mistakes("A text"):
            return _TEXTS.from_string(self.text).render(figures)


@dataclass(frozen=True)
class Challenge:
    text: str
    controls: list[str]
    hint: str
    solution: str  # on top of the challenge's settings
    settings: str = ""  # on top of the lesson's
    at_least: dict[str, float] = field(default_factory=dict)
    at_most: dict[str, float] = field(default_factory=dict)

    @property
    def goal(self) -> Goal:
        return Goal(self.at_least, self.at_most)


@dataclass(frozen=True)
class Lesson:
    name: str  # in its link
    title: str
    minutes: int
    bench: str
    pictures: list[str]
    introduction: str
    predict: Question
    runs: dict[str, Variant]
    explain: list[Paragraph]
    challenge: Challenge
    settings: str = ""
    focus: str = ""  # the run that the question is about, if it is not the first

    def link(self, *changes: str) -> Link:
        """The lesson's settings, with each of the `changes` on top."""
        return {name: text for it in (self.settings, *changes) for name, text in parse_qsl(it)}


@contextmanager
def _mistakes(where: str) -> Iterator[None]:
    """Name what a lesson's author got wrong."""
    try:
        yield
    except KeyError as error:
        raise Refusal(f"{where} lacks {error}.") from error
    except (TypeError, ValueError, AttributeError, ArithmeticError, jinja2.TemplateError) as error:
        raise Refusal(f"{where} has a mistake: {str(error).replace('.__init__()', '')}.") from error


def _check_types(value: Any, kind: Any, name: str) -> None:
    outer: Any = get_origin(kind) or kind
    if not issubclass(type(value), (int, float) if outer is float else outer):
        raise ValueError(f"{name} should be {_KINDS[outer]}")
    if is_dataclass(value):
        for field_name, field_kind in get_type_hints(kind).items():
            _check_types(getattr(value, field_name), field_kind, field_name)
    elif outer in (list, dict):
        for item in value.values() if outer is dict else value:
            _check_types(item, get_args(kind)[-1], f"each entry of {name}")


def read_lesson(path: Path) -> Lesson:
    """The file `03-curves.toml` is the lesson `curves`."""
    with _mistakes(f"The lesson {path.name}"):
        fields: dict[str, Any] = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        fields |= {
            "predict": Question(**fields["predict"]),
            "runs": {name: Variant(**run) for name, run in fields["runs"].items()},
            "explain": [Paragraph(**paragraph) for paragraph in fields["explain"]],
            "challenge": Challenge(**fields["challenge"]),
        }
        lesson = Lesson(re.sub(r"^\d\w*-(?=.)", "", path.stem), **fields)
        _check_types(lesson, Lesson, "it")
        if not 1 <= len(lesson.runs) <= MOST_RUNS:
            raise ValueError(f"it needs from 1 to {MOST_RUNS} runs")
        if lesson.focus and lesson.focus not in lesson.runs:
            raise ValueError("its focus should be the name of one of its runs")
        if not (lesson.challenge.at_least or lesson.challenge.at_most):
            raise ValueError("its challenge needs at_least or at_most")
        return lesson


def lesson_files(extra: Path | None = None) -> list[Path]:
    """In the order of their names. A file in the folder `extra` replaces one of the same name."""
    files = [*FOLDER.glob("*.toml"), *(extra.glob("*.toml") if extra else ())]
    return [path for _, path in sorted({path.name: path for path in files}.items())]
