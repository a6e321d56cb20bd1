"""The lessons on offer, each checked against its bench."""

from collections.abc import Collection
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from core.course.figures import Figures
from core.course.lesson import Lesson, lesson_files, read_lesson
from core.errors import Refusal
from pages.components.lessons.benches import BENCHES

GLOSSARY = "glossary"  # its name in a link


class Course(NamedTuple):
    lessons: dict[str, Lesson]
    mistakes: list[str]  # one for each file that was left out

    def after(self, lesson: Lesson) -> Lesson | None:
        lessons = [*self.lessons.values(), None]
        return lessons[lessons.index(lesson) + 1]

    def number(self, lesson: Lesson) -> int:
        return list(self.lessons).index(lesson.name) + 1


@cache
def course(extra: Path | None = None) -> Course:
    found = Course({}, [])
    for path in lesson_files(extra):
        try:
            lesson = read_lesson(path)
            check(lesson)
            if lesson.name in (*found.lessons, GLOSSARY):
                raise Refusal(f"The name {lesson.name} is taken.")
            found.lessons[lesson.name] = lesson
        except Refusal as refusal:
            found.mistakes.append(f"{path.name} was left out. {refusal}")
    return found


def check(lesson: Lesson) -> None:
    """Refuse a lesson that names what its bench does not have."""
    _among("bench", [lesson.bench], BENCHES)
    bench, challenge = BENCHES[lesson.bench], lesson.challenge
    _among("picture", lesson.pictures or ["none"], bench.pictures)
    _among("control", challenge.controls, bench.names)
    _among("measure", [*challenge.at_least, *challenge.at_most], bench.measures)
    for variant in lesson.runs.values():
        bench.chosen(lesson.link(variant.settings))
    bench.chosen(lesson.link(challenge.settings, challenge.solution))
    ones = {name: replace(it, read=lambda _: 1) for name, it in bench.measures.items()}
    figures = dict.fromkeys(lesson.runs, Figures(ones, None))
    for paragraph in lesson.explain:
        paragraph.written(figures)
        paragraph.failed_claims(figures)


def _among(what: str, names: list[str], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            raise Refusal(f"The {what} “{name}” is not one of: {', '.join(known)}.")
