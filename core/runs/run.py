"""A run: a recipe applied to some data, and how far it has come."""

import secrets
import time
from dataclasses import dataclass, field
from enum import StrEnum

from core.data.sources import Source
from core.recipe import Recipe
from core.records import Checkpoint, History, Score


class Status(StrEnum):
    """`core.runs.state` has the transitions."""

    TRAINING = "training"
    PAUSED = "paused"
    STOPPED = "stopped"
    FINISHED = "finished"
    EXPLODED = "exploded"
    FAILED = "failed"
    DELETED = "deleted"


def new_id() -> str:
    return secrets.token_hex(16)


@dataclass(eq=False)
class Run:
    visitor: str
    source: Source
    recipe: Recipe
    classify: bool
    number: int = 0  # counts a visitor's runs
    name: str = ""
    id: str = field(default_factory=new_id)
    created: float = field(default_factory=time.time)
    sweep: str = ""  # the id of the sweep that this run is a cell of
    pinned: bool = False
    status: Status = Status.TRAINING
    message: str = ""  # why it paused, failed or was rolled back
    step: int = 0
    steps: int = 0
    seconds: float = 0.0  # of training
    reused: bool = False  # some of those seconds were an identical run's
    score: Score | None = None
    # Lists of runs leave these three out:
    history: History = field(default_factory=History)
    checkpoint: Checkpoint | None = None
    fallback: Checkpoint | None = None  # where it stood before it was trained further
    # Equal for runs that this server began by the same computation. It is not stored.
    lineage: str = field(default_factory=new_id)
    unsaved: str = ""  # why the store could not take it

    @property
    def chart_group(self) -> tuple[str, str, bool]:
        """Runs that agree in this can share a chart, even if their features differ."""
        return self.source.kind, self.source.title, self.classify

    @property
    def exploded(self) -> bool:
        return self.status is Status.EXPLODED

    @property
    def epoch(self) -> float:
        return self.recipe.total_epochs * self.step / max(1, self.steps)
