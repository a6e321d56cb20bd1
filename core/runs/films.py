"""The playground's frames, made by workers and remembered.

Training is a pure function, so no run records itself: its replay is the same recipe trained again,
a reel at a time, and one replay serves everyone who asks for it.
"""

import gzip
import json
import threading
from typing import Any, NamedTuple

from core.data.frames import count_reels, reel_steps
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
        if checkpoint:
            step = checkpoint.step
            if checkpoint.best and checkpoint.score:  # kept by early stopping
                step = round(checkpoint.score.epoch * checked_plan(toy, recipe).epoch_steps)
            frame = lab.call_quick(plane.frame, toy, recipe, checkpoint.result, step)
        else:
            frame = lab.call_quick(plane.first_frame, toy, checked_plan(toy, recipe).recipe)
        _stills.put("", key, found := frame and frame.plain(), STILL_BYTES)
    return found


def reel(lab: Lab, toy: Toy, recipe: Recipe, number: int) -> bytes:
    """Gzipped JSON. A reel starts where the one before ends, so those are made first if need be."""
    plan = checked_plan(toy, recipe)
    if number not in range(count_reels(plan)):
        raise Refusal(f"This run has {count_reels(plan)} reels to replay, and no reel {number}.")
    film = toy, recipe.but(rounds=1)  # a further round changes none of the earlier ones
    with _filming[hash(film) % len(_filming)]:
        found = ((n, _reels.get("", (film, n))) for n in range(number, -1, -1))
        latest, last = next(((n, it) for n, it in found if it), (-1, Reel(b"", None)))
        for n in range(latest + 1, number + 1):
            steps = reel_steps(plan, n)
            end, frames = lab.call_compiled(plan, plane.replay, toy, recipe, last.end, steps)
            until = max(steps, default=last.end.step if last.end else 0)
            text = json.dumps({"frames": [frame.plain() for frame in frames], "until": until})
            last = Reel(gzip.compress(text.encode(), compresslevel=4), end)
            _reels.put("", (film, n), last, len(last.zipped) + plan.checkpoint_bytes)
    return last.zipped
