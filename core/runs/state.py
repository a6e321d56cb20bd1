"""The life of a run. Only this module changes a run's status and progress."""

import copy
import threading
from enum import Enum, auto

from core.records import Checkpoint, History
from core.runs.run import Run, Status


class Event(Enum):
    PAUSE = auto()
    STOP = auto()
    STEP = auto()
    RESUME = auto()
    EXTEND = auto()  # "Train further" adds a round
    FINISH = auto()
    EXPLODE = auto()
    ROLL_BACK = auto()  # training further exploded
    FAIL = auto()
    DELETE = auto()


# A slice that was under way still lands after a pause or a stop, and may be the run's last.
UNDER_WAY = {Status.TRAINING, Status.PAUSED, Status.STOPPED}

# event: (the statuses in which it counts, the status that it leads to)
TRANSITIONS: dict[Event, tuple[set[Status], Status]] = {
    Event.PAUSE: ({Status.TRAINING}, Status.PAUSED),
    Event.STOP: ({Status.TRAINING, Status.PAUSED}, Status.STOPPED),
    Event.STEP: ({Status.PAUSED}, Status.PAUSED),
    Event.RESUME: ({Status.PAUSED, Status.STOPPED, Status.FAILED}, Status.TRAINING),
    Event.EXTEND: ({Status.FINISHED}, Status.TRAINING),
    Event.FINISH: (UNDER_WAY, Status.FINISHED),
    Event.EXPLODE: (UNDER_WAY, Status.EXPLODED),
    Event.ROLL_BACK: (UNDER_WAY, Status.STOPPED),
    Event.FAIL: (UNDER_WAY, Status.FAILED),
    Event.DELETE: (set(Status), Status.DELETED),
}

_lock = threading.RLock()


def allows(run: Run, event: Event) -> bool:
    return run.status in TRANSITIONS[event][0]


def apply(run: Run, event: Event, message: str = "") -> bool:
    """Follow the table. An event that does not count, such as a stale click, gives False."""
    with _lock:
        if allowed := allows(run, event):
            at_rest = run.status in (Status.FINISHED, Status.STOPPED)
            run.status, run.message = TRANSITIONS[event][1], message
            if at_rest and run.status is Status.TRAINING and run.step and not run.sweep:
                run.fallback = run.fallback or run.checkpoint
            if event is Event.EXTEND:
                _set_rounds(run, run.recipe.rounds + 1)
        return allowed


def snapshot(run: Run) -> Run:
    """A copy whose status, figures and checkpoint all belong to one moment."""
    with _lock:
        return copy.copy(run)


def record(run: Run, checkpoint: Checkpoint, measured: History, reused: bool) -> None:
    """Take in the result of a slice."""
    with _lock:
        run.reused |= reused
        if checkpoint.exploded and run.fallback:
            _roll_back(run, run.fallback, checkpoint.step)
            return
        _set_progress(run, checkpoint, run.history + measured)
        if checkpoint.exploded or run.step == run.steps:
            apply(run, Event.EXPLODE if checkpoint.exploded else Event.FINISH)
            run.fallback = None
            if run.sweep:  # a cell keeps its curves; its weights can be had by training it again
                run.checkpoint = None


def recover(run: Run, reached: int) -> None:
    """Pause a stored run if it claims to be training: its server died, at `reached` or later."""
    lost = f"at least {reached - run.step:,}" if reached > run.step else "any"
    apply(
        run,
        Event.PAUSE,
        f"The server went down without warning. This run is back at its last save, step "
        f"{run.step:,}: {lost} later steps were lost.",
    )


def _roll_back(run: Run, good: Checkpoint, exploded_at: int) -> None:
    message = (
        f"Training further exploded at step {exploded_at:,}, so the run went back to step "
        f"{good.step:,}. To go further, train again with a lower learning rate."
    )
    rounds, within = divmod(good.step, run.steps // run.recipe.rounds)
    run.step, run.fallback = good.step, None
    _set_progress(run, good, run.history.until(run.epoch))
    apply(run, Event.ROLL_BACK, message)
    if not within:
        _set_rounds(run, rounds)
        apply(run, Event.FINISH, message)


def _set_rounds(run: Run, rounds: int) -> None:
    run.recipe, run.steps = run.recipe.but(rounds=rounds), run.steps // run.recipe.rounds * rounds


def _set_progress(run: Run, checkpoint: Checkpoint, history: History) -> None:
    run.checkpoint, run.history = checkpoint, history
    run.step, run.seconds, run.score = checkpoint.step, checkpoint.seconds, checkpoint.score
