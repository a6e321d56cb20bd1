"""A lesson's settings together with the visitor's own run of them."""

from dataclasses import dataclass
from functools import cached_property

from core.course.figures import Figures
from core.runs.run import Run
from core.runs.state import Event, allows
from pages.components.lessons.benches import Bench, Chosen
from pages.components.shell.frame import lab, session


@dataclass
class Trial:
    label: str
    bench: Bench
    chosen: Chosen
    hidden: bool = False  # its result, as before a guess

    @cached_property
    def run(self) -> Run | None:
        """The latest with these very settings, wherever it was started."""
        if self.hidden or not self.bench.kind:
            return None
        job = self.bench.job(self.chosen)
        alike = (run for run in session().runs() if (run.source, run.recipe) == job)
        return next((session().run(run.id) for run in alike), None)

    @cached_property
    def figures(self) -> Figures | None:
        return self.bench.figures(lab(), self.chosen, self.run)

    @property
    def busy(self) -> bool:
        return bool(self.run and session().progress(self.run))

    def prepare(self) -> None:
        if self.bench.kind and not self.run:
            session().prepare(*self.bench.job(self.chosen))

    def start(self, name: str) -> None:
        """Train it, unless that is done or under way."""
        if self.run and allows(self.run, Event.RESUME):
            session().resume(self.run)
        elif self.bench.kind and not self.run:
            session().label(session().start(*self.bench.job(self.chosen)).id, name)
