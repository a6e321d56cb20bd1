"""What went wrong in a run, read from its recorded statistics, and what to try instead.

The settings play no part in finding a fault. They are consulted only to name things and to
work out the fix.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from core.recipe import Recipe
from core.recipe.catalog import ACTIVATIONS, OPTIMIZERS
from core.runs.run import Run, Status

LOUD = 10.0  # the size of a signal that a well-started network never has


@dataclass(frozen=True)
class Finding:
    title: str
    sentence: str
    evidence: str
    chart: str  # the statistic that shows it: the loss, or a field of `Snapshot`
    fix: dict[str, Any]  # changes to the recipe


class _Case:
    """A run's statistics, with the judgements that several rules share."""

    def __init__(self, run: Run) -> None:
        self.run, self.recipe, self.history = run, run.recipe, run.history
        self.first, self.last = self.history.snapshots[0], self.history.snapshots[-1]
        self.losses = np.array([point.loss for point in self.history.points])
        self.exploded = run.status is Status.EXPLODED
        self.saturates = ACTIVATIONS[self.recipe.activation].saturates
        self.usual_rate = OPTIMIZERS[self.recipe.optimizer].usual_rate
        self.good_init = "glorot" if self.saturates else "he"

        # The error left, as a share of what ignoring the inputs would give.
        # Early stopping may have kept an old score, but it is the training that is judged.
        self.error_left = 1.0
        if score := max([run.score, *self.history.scores], key=lambda s: s.epoch if s else -1):
            metrics = [m for m in (score.train_metric, score.test_metric) if m is not None]
            self.error_left = min(map(self.error, metrics)) / max(self.history.guess_error, 1e-12)
        had_its_chance = (
            run.step == run.steps
            or (run.step >= max(300, 0.15 * run.steps) and run.epoch >= 1)
            or (run.step >= 3000 and run.epoch >= 5)
        )
        self.struggling = had_its_chance and self.error_left > (0.08 if run.classify else 0.55)
        travelled = max(np.divide(self.last.moved, np.maximum(self.first.weight, 0.05)))
        peak = self.losses.max(initial=0) / max(self.first.loss, 1e-12)
        self.overshot = peak > (1.4 if travelled > 3 else 10)

    def error(self, metric: float) -> float:
        return 1 - metric if self.run.classify else metric

    def calmer_rate(self) -> float:
        return max(1e-5, min(float(f"{self.recipe.learning_rate / 10:.2g}"), self.usual_rate))


def _unscaled(case: _Case) -> Finding | None:
    sizes = [size for size in case.history.input_sizes if size > 0]
    if not sizes or max(sizes) < 4 * LOUD:
        return None
    return Finding(
        "Unscaled inputs",
        "Some features are so large that they drown the others and make every step erratic.",
        f"The features' typical sizes run from {min(sizes):,.3g} to {max(sizes):,.0f}; a network "
        "learns best when all are near 1.",
        "loss",
        {"scaling": "standard"},
    )


def _exploding(case: _Case) -> Finding | None:
    loud = max(case.first.activation) > LOUD
    if not (case.exploded or (loud and case.struggling)):
        return None
    evidence = f"The loss started at {case.first.loss:.3g}"
    if case.exploded:
        evidence += f" and overflowed after step {case.run.step:,}, so training was stopped"
    if loud:
        return Finding(
            "Exploding gradients",
            "The first weights are too large, so each layer multiplies signal and gradient.",
            f"{evidence}. Before any training, signals already reached a size of "
            f"{max(case.first.activation):.3g}, where about 1 is healthy.",
            "loss",
            {
                "init": case.good_init,
                "learning_rate": min(case.recipe.learning_rate, case.usual_rate),
            },
        )
    return Finding(
        "Exploding gradients",
        "The learning rate is too high: each step overshot and made the next gradient larger.",
        f"{evidence}.",
        "loss",
        {"learning_rate": case.calmer_rate()},
    )


def _identical(case: _Case) -> Finding | None:
    same = [variety < 1e-4 for variety in case.last.variety]
    if not any(same) or min(case.first.variety) > 1e-4 or not case.run.step:
        return None
    return Finding(
        "Identical units",
        "The units of a layer started equal, so they get equal gradients and never grow apart.",
        f"After {case.run.step:,} steps, all units of hidden layer {same.index(True) + 1} still "
        "compute the same value.",
        "variety",
        {"init": case.good_init},
    )


def _dead(case: _Case) -> Finding | None:
    if case.saturates or not case.struggling or max(case.last.stuck, default=0) < 0.8:
        return None
    layer = int(np.argmax(case.last.stuck))
    fix: dict[str, Any] = {"activation": "leaky_relu", "slope": 0.1}
    cause = "Most units are"
    if case.overshot or case.losses.max() > 1.4 * case.first.loss:
        cause = "The learning rate is too high: huge steps have left most units"
        fix["learning_rate"] = case.calmer_rate()
    elif max(case.last.weight[:-1]) < 0.1 * min(case.first.weight[:-1]):
        cause = "The penalties have shrunk the weights to nothing, leaving most units"
        fix = {"l1": 0.0, "weight_decay": 0.0}
    return Finding(
        "Dead units",
        f"{cause} stuck where the activation is flat, so no gradient can bring them back.",
        f"{case.last.stuck[layer]:.0%} of hidden layer {layer + 1} responds to none of the sampled "
        f"rows; at the start it was {case.first.stuck[layer]:.0%}.",
        "stuck",
        fix,
    )


def _rate_too_high(case: _Case) -> Finding | None:
    if not case.struggling:
        return None
    if case.overshot:
        evidence = (
            f"The loss started at {case.first.loss:.3g} and jumped to {case.losses.max():.3g}."
        )
    elif len(case.losses) >= 12 and case.recipe.rounds == 1:
        *earlier, latest = (part.mean() for part in np.array_split(case.losses, 4))
        if latest < 1.2 * min(earlier):
            return None
        evidence = f"The training loss had reached {min(earlier):.3g}, then rose to {latest:.3g}."
    else:
        return None
    return Finding(
        "Learning rate too high",
        "The steps are so large that they leap over the valley instead of going down into it.",
        evidence,
        "loss",
        {"learning_rate": case.calmer_rate()},
    )


def _vanishing(case: _Case) -> Finding | None:
    first_layer, last_layer = case.last.gradient[0], case.last.gradient[-1]
    saturated = max(case.first.stuck, default=0) if case.saturates else 0
    faint = first_layer < 1e-4 * last_layer or (first_layer < 1e-5 and case.error_left > 0.7)
    if not case.struggling or not (saturated > 0.7 or (faint and case.last.moved[0] < 1e-3)):
        return None
    fix: dict[str, Any] = {"init": case.good_init}
    if saturated > 0.7:
        cause = f"Large first weights put {saturated:.0%} of a layer on its activation's flat ends"
    elif case.first.activation[-1] < 0.02:
        cause = "The first weights are so small that signals fade in every layer"
    else:
        cause = "Each layer shrinks the gradient on its way back"
        fix = {"activation": "relu", "init": "he"}
    return Finding(
        "Vanishing gradients",
        f"{cause}, so the early layers learn next to nothing.",
        f"The first layer's gradient has size {first_layer:.1e} and the last layer's "
        f"{last_layer:.1e}. The first layer's weights have moved by {case.last.moved[0]:.1e}.",
        "gradient",
        fix,
    )


def _too_slow(case: _Case) -> Finding | None:
    moved = case.last.moved[0] / max(case.first.weight[0], 1e-12)
    falling = len(case.losses) < 4 or case.losses[-len(case.losses) // 4 :].mean() < case.first.loss
    if not case.struggling or moved > 0.1 or not falling:
        return None
    fix: dict[str, Any] = {"epochs": min(1000, 3 * case.recipe.epochs)}
    if case.recipe.learning_rate < case.usual_rate / 2:
        fix = {"learning_rate": case.usual_rate}
    elif case.recipe.optimizer != "adam":
        fix = {"optimizer": "adam", "learning_rate": OPTIMIZERS["adam"].usual_rate}
    return Finding(
        "Learning too slowly",
        "The network is heading the right way, but in steps too small to get there.",
        f"After {case.run.step:,} steps the first layer's weights have changed by only "
        f"{moved:.1%} of their size.",
        "moved",
        fix,
    )


def _overfitting(case: _Case) -> Finding | None:
    scores, kept = [score for score in case.history.scores if score.epoch], case.run.score
    if len(scores) < 5 or kept is None or kept.train_metric is None:
        return None
    rows = "test" if kept.validation_loss is None else "validation"
    losses = [getattr(score, f"{rows}_loss") for score in scores]
    best = int(np.argmin(losses))
    now = min(getattr(kept, f"{rows}_loss"), np.median(losses[-3:]))
    error, train_error = case.error(getattr(kept, f"{rows}_metric")), case.error(kept.train_metric)
    if (
        now < (1.05 if error > 1.7 * train_error and not case.run.classify else 1.2) * losses[best]
        or (kept.train_loss or 0) > 0.8 * (scores[best].train_loss or 0)
        or error
        < max(1.3 * train_error, (0.015 if case.run.classify else 0.15) * case.history.guess_error)
        or (case.run.classify and now - losses[best] < 0.02)
    ):
        return None
    return Finding(
        "Overfitting",
        "The network is learning its training rows by heart, and getting worse on new ones.",
        f"Since epoch {scores[best].epoch:.0f} the {rows} loss has risen from {losses[best]:.3g} "
        f"to {now:.3g}, while the training loss fell to {kept.train_loss:.3g}.",
        "loss",
        {"early_stopping": True, "dropout": min(0.8, round(case.recipe.dropout + 0.2, 2))},
    )


# Causes come before the symptoms that they also produce.
RULES: list[Callable[[_Case], Finding | None]] = [
    _unscaled,
    _exploding,
    _identical,
    _dead,
    _rate_too_high,
    _vanishing,
    _overfitting,
    _too_slow,
]


def diagnose(run: Run) -> Finding | None:
    """The most fundamental fault that the run shows, or None if it is healthy so far."""
    if not run.history.snapshots or not (run.step or run.status is Status.EXPLODED):
        return None
    case = _Case(run)
    return next(filter(None, (rule(case) for rule in RULES)), None)


def describe_fix(recipe: Recipe, fix: dict[str, Any]) -> str:
    specs = Recipe.specs()
    changed = {name: value for name, value in fix.items() if getattr(recipe, name) != value}
    return ", ".join(f"{specs[n].label.lower()} {specs[n].show(v)}" for n, v in changed.items())
