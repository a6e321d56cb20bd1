"""The playground's frames, made by workers and remembered.

Training is a pure function, so no run records itself: its replay is the same recipe trained again,
a reel at a time, and one replay serves everyone who asks for it.
"""

import gzip
import json
import threading
from typing import Any, NamedTuple

from core.data.frames import count_reels, is_slow_to_draw, reel_steps
from core.data.plan import Plan
from core.data.toys import Toy, toy_data
from core.errors import Refusal
from core.recipe import Recipe
from core.records import Checkpoint
from core.runs.budgets import MB
from core.runs.cache import VisitorCache
from core.runs.calls import plane
from core.runs.lab import Lab

STILL_BYTES = 100_000  # about; most are smaller

_reels, _stills = VisitorCache(30 * MB), VisitorCache(10 * MB)
_filming = [threading.Lock() for _ in range(64)]  # a film takes the one that its hash picks


class Reel(NamedTuple):
    zipped: bytes  # JSON: its `frames`, and the step `until` which the film is now whole
    end: Checkpoint | None


def checked_plan(toy: Toy, recipe: Recipe) -> Plan:
    plan = Plan.of(recipe, toy_data(toy))
    plan.check()
    return plan


def still(
    lab: Lab, toy: Toy, recipe: Recipe, checkpoint: Checkpoint | None = None
) -> dict[str, Any] | None:
    """The frame of the weights that a run answers with, or else of the recipe's first weights."""
    key = (toy, recipe, checkpoint and checkpoint.id)
    if (found := _stills.get("", key)) is None:
        plan = checked_plan(toy, recipe)
        call = lab.call_slow if is_slow_to_draw(plan) else lab.call_quick
        if checkpoint:
            step = checkpoint.step
            if checkpoint.best and checkpoint.score:  # kept by early stopping
                step = round(checkpoint.score.epoch * plan.epoch_steps)
            frame = call(plane.frame, toy, recipe, checkpoint.result, step)
        else:
            frame = call(plane.first_frame, toy, recipe)
        _stills.put("", key, found := frame and frame.plain(), STILL_BYTES)
    return found


def remembered_reel(toy: Toy, recipe: Recipe, number: int) -> Reel | None:
    """A further round changes none of the earlier ones, so rounds are no part of the key."""
    return _reels.get("", (toy, recipe.but(rounds=1), number))


def work_towards(lab: Lab, toy: Toy, recipe: Recipe, number: int) -> Reel | None:
    """Make one reel at most. Each starts where the one before ends, so it may be an earlier one.

    Returns reel `number` if that is there now.
    """
    plan, film = checked_plan(toy, recipe), (toy, recipe.but(rounds=1))
    if number not in range(count_reels(plan)):
        raise Refusal(f"This run has {count_reels(plan)} reels to replay, and no reel {number}.")
    with _filming[hash(film) % len(_filming)]:
        found = ((n, _reels.get("", (*film, n))) for n in range(number, -1, -1))
        latest, last = next(((n, it) for n, it in found if it), (-1, Reel(b"", None)))
        if latest < number:
            steps = reel_steps(plan, latest := latest + 1)
            end, frames = lab.call_compiled(plan, plane.replay, toy, recipe, last.end, steps)
            until = max(steps, default=last.end.step if last.end else 0)
            text = json.dumps({"frames": [frame.plain() for frame in frames], "until": until})
            last = Reel(gzip.compress(text.encode(), compresslevel=4), end)
            _reels.put("", (*film, latest), last, len(last.zipped) + plan.checkpoint_bytes)
    return last if latest == number else None


def reel(lab: Lab, toy: Toy, recipe: Recipe, number: int) -> bytes:
    """Gzipped JSON, however many reels that takes. Not for what a visitor may ask."""
    while not (made := work_towards(lab, toy, recipe, number)):
        pass
    return made.zipped
