"""Marking: every answer is trained again, and judged against the teacher's own challenge."""

import hashlib
import json
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from core.course.answers import Answer, read_answers, read_challenge
from core.course.homework import Homework
from core.course.measures import MEASURES, run_figures
from core.data.plan import MAX_OPERATIONS, MAX_STEPS, Plan
from core.errors import Refusal
from core.runs.lab import Lab
from core.runs.run import Run, Status

BUDGET = 10  # all answers together may cost as much as this many of the largest runs
MARK = "marking"  # under which a visitor's latest is kept
MET, NOT_MET, BAD, WAITING = "Met", "Not met", "Bad line", "Waiting"


class Marked(NamedTuple):
    line: int
    name: str
    verdict: str
    result: float | None  # in the challenge's measure
    why: str


@dataclass(frozen=True)
class Marking:
    """A visitor has one at a time. Its runs are cells, like a sweep's, and share one fair share."""

    lab: Lab
    visitor: str
    challenge: str  # the link
    text: str

    @classmethod
    def latest(cls, lab: Lab, visitor: str) -> "Marking | None":
        kept = lab.session(visitor).marks().get(MARK)
        return cls(lab, visitor, *json.loads(kept)) if kept else None

    @property
    def id(self) -> str:
        return hashlib.sha256(f"{MARK} {self.visitor}".encode()).hexdigest()[:32]

    @property
    def homework(self) -> Homework:
        return read_challenge(self.challenge)[1]

    def start(self) -> None:
        """Answers that the last marking has trained are not trained again."""
        session, homework = self.lab.session(self.visitor), self.homework
        session.dataset(homework.source, homework.recipe)  # an upload may be gone
        if not (screened := _screened(self)):
            raise Refusal("Paste the answers first: a name and a link on each line.")
        work = {it.work: None for it, fault in screened if it.work and not fault}
        plans = [Plan.of(recipe, session.dataset(source, recipe)) for source, recipe in work]
        cost = sum(max(it.operations / MAX_OPERATIONS, it.steps / MAX_STEPS) for it in plans)
        if cost > BUDGET:
            raise Refusal(
                f"These answers cost {cost / BUDGET:.1f} times what this shared server marks at "
                "once. Paste them in parts."
            )
        session.start_cells(self.id, list(work))
        session.mark(MARK, json.dumps([self.challenge, self.text]))

    def table(self) -> list[Marked]:
        runs = {(it.source, it.recipe): it for it in self.lab.session(self.visitor).runs(self.id)}
        rows: list[Marked] = []
        first_with: dict[object, Answer] = {}
        for answer, fault in _screened(self):
            verdict, result, why = BAD, None, ""
            if answer.work:
                verdict, result, why = (
                    (NOT_MET, None, fault) if fault else self._judged(runs.get(answer.work))
                )
                if (first := first_with.setdefault(answer.work, answer)) is not answer:
                    why = f"{why} Same settings as line {first.line}."
            rows.append(
                Marked(answer.line, answer.name, verdict, result, f"{why} {answer.note}".strip())
            )
        return rows

    def _judged(self, run: Run | None) -> tuple[str, float | None, str]:
        if run and run.exploded:
            return NOT_MET, None, "The weights overflowed."
        if not run or run.status is not Status.FINISHED:
            return WAITING, None, run.message if run else ""
        figures, homework = run_figures(self.lab, run), self.homework
        (goal,) = homework.target.conditions(MEASURES, figures)
        why = "" if goal.met else f"{goal.wanted}, but it is {goal.found}."
        return MET if goal.met else NOT_MET, float(figures[homework.measure]), why

    def _fault(self, answer: Answer) -> str:
        """What keeps an answer from counting, whatever it would score."""
        if not answer.work:
            return ""
        if broken := self.homework.broken_locks(*answer.work):
            return f"It changes what is locked: {', '.join(broken)}."
        (source, recipe), session = answer.work, self.lab.session(self.visitor)
        if source.table_id:  # trouble with the teacher's upload is no fault of a student's
            session.dataset(source, recipe)
        try:
            Plan.of(recipe, session.dataset(source, recipe)).check()
        except Refusal as refusal:
            return str(refusal)
        figures = run_figures(self.lab, Run(self.visitor, source, recipe, classify=False))
        over = [it for it in self.homework.limits.conditions(MEASURES, figures) if not it.met]
        return " ".join(f"{it.wanted}, but it has {it.found}." for it in over)


@lru_cache(maxsize=8)
def _screened(marking: Marking) -> list[tuple[Answer, str]]:
    answers = read_answers(marking.text, marking.challenge)
    return [(answer, marking._fault(answer)) for answer in answers]
