"""The faults, each with the sign that shows it in a run's statistics."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from core.diagnosis.case import Case, Finding
from core.diagnosis.repairs import Fix, name_of

LOUD = 10.0  # the size of a signal that a well-started network never has
TOO_SLOW = "The steps are too small, or too few, to take the network where it has to go."

# Settings that share the blame for a fault:
RATE = {"learning_rate", "optimizer"}
PACE = RATE | {"epochs", "batch_size"}
RESTRAINTS = {"l1", "weight_decay", "dropout"}


def _calmer(case: Case) -> Fix:
    """Smaller steps, even if the rate is one that usually works."""
    if "learning_rate" in case.repairs or "init" in case.repairs:
        return {}
    return {"learning_rate": max(1e-5, float(f"{case.recipe.learning_rate / 10:.2g}"))}


def _shortfall(case: Case, par: float) -> str:
    start = "In the last epoch, the test" if case.recipe.early_stopping else "The test"
    if case.classify:
        return f"{start} accuracy is {1 - case.test_error:.0%}, where {1 - par:.0%} is within reach"
    return f"{start} error is {case.test_error / par:.1f} times what is within reach"


def _unscaled(case: Case) -> Finding | None:
    sizes = [size for size in case.history.input_sizes if size > 0]
    if not sizes or max(sizes) < 4 * LOUD:
        return None
    return case.finding(
        "Unscaled inputs",
        "Some features are so large that they drown the others and make every step erratic.",
        f"The features' typical sizes run from {min(sizes):,.3g} to {max(sizes):,.0f}; a network "
        "learns best when all are near 1.",
        "loss",
        {"scaling"},
        scaling="standard",
    )


def _exploding(case: Case) -> Finding | None:
    loud = max(case.first.activation) > LOUD
    if not (case.run.exploded or (loud and case.struggling and not case.saturates)):
        return None
    evidence = f"The loss started at {case.first.loss:.3g}"
    if case.run.exploded:
        evidence += f" and overflowed after step {case.run.step:,}, so training was stopped"
    if loud:
        return case.finding(
            "Exploding gradients",
            "The first weights are too large, so each layer multiplies signal and gradient.",
            f"{evidence}. Before any training, signals already reached a size of "
            f"{max(case.first.activation):.3g}, where about 1 is healthy.",
            "loss",
            {"init"},
        )
    return case.finding(
        "Exploding gradients",
        "The learning rate is too high: each step overshot and made the next gradient larger.",
        f"{evidence}.",
        "loss",
        RATE,
        **_calmer(case),
    )


def _stillborn(case: Case) -> Finding | None:
    """The layer after it gets only zeros, which makes its units look identical."""
    states = zip(case.first.stuck, case.last.stuck, case.first.variety, strict=True)
    dead = [first == last == 1 and variety > 1e-4 for first, last, variety in states]
    if case.saturates or not any(dead):
        return None
    return case.finding(
        "Dead from the start",
        "By chance, every unit of a narrow layer began where the activation is flat. Nothing "
        "passes it, forward or back.",
        f"Hidden layer {dead.index(True) + 1} has responded to none of the sampled rows, before "
        "training or since.",
        "stuck",
        {"hidden"},
    )


def _identical(case: Case) -> Finding | None:
    same = [variety < 1e-4 for variety in case.last.variety]
    if not any(same) or min(case.first.variety) > 1e-4:
        return None
    return case.finding(
        "Identical units",
        "The units of a layer started equal, so they get equal gradients and never grow apart.",
        f"After {case.run.step:,} steps, all units of hidden layer {same.index(True) + 1} still "
        "compute the same value.",
        "variety",
        {"init"},
    )


def _dead(case: Case) -> Finding | None:
    dead = 0 if case.saturates else max(case.last.stuck, default=0)
    if dead < 0.8 or not (case.overshot or case.travelled > 5) or not case.struggling:
        return None
    return _killed(case)


def _killed(case: Case) -> Finding:
    layer, dead = int(np.argmax(case.last.stuck)), max(case.last.stuck)
    return case.finding(
        "Dead units",
        "The learning rate is too high: huge steps have left most of a layer stuck where the "
        "activation is flat, so no gradient can bring it back.",
        f"{dead:.0%} of hidden layer {layer + 1} responds to none of the sampled rows; at the "
        f"start it was {case.first.stuck[layer]:.0%}.",
        "stuck",
        RATE,
        **_calmer(case),
    )


def _rate_too_high(case: Case) -> Finding | None:
    if not case.struggling:
        return None
    if case.overshot:
        chart = "loss"
        evidence = (
            f"The loss started at {case.first.loss:.3g} and jumped to {max(case.losses):.3g}."
        )
    elif case.travelled > 20 and max(case.last.stuck, default=0) > 0.8:
        chart = "stuck"
        evidence = f"They have thrown {max(case.last.stuck):.0%} of a layer onto its flat ends."
    elif len(case.losses) >= 12 and case.recipe.rounds == 1:
        *earlier, latest = (part.mean() for part in np.array_split(case.losses, 4))
        if latest < 1.2 * min(earlier) or case.repairs.keys() & RESTRAINTS:
            return None
        chart = "loss"
        evidence = f"The training loss had reached {min(earlier):.3g}, then rose to {latest:.3g}."
    else:
        return None
    return case.finding(
        "Learning rate too high",
        "The steps are so large that they leap over the valley instead of going down into it.",
        evidence,
        chart,
        RATE,
        **_calmer(case),
    )


def _erased(case: Case) -> Finding | None:
    left = max(case.last.weight) / max(*case.first.weight, 1e-12)
    if left > 0.1 or not case.struggling or not (case.recipe.l1 or case.recipe.weight_decay):
        return None
    return case.finding(
        "Penalty too strong",
        "The penalty on the weights outweighs the data, and has erased the network.",
        f"The largest layer's weights have shrunk from size {max(case.first.weight):.2g} to "
        f"{max(case.last.weight):.2g}.",
        "weight",
        RESTRAINTS - {"dropout"},
    )


def _vanishing(case: Case) -> Finding | None:
    first, last = case.first, case.last
    if not case.struggling or not first.stuck:
        return None
    if case.saturates and max(first.stuck) > 0.6:
        cause = "Large first weights put the units on their activation's flat ends"
        evidence = f"Before any training, {max(first.stuck):.0%} of a layer was saturated."
        chart, blame = "stuck", {"init"}
    elif first.activation[-2] < 0.01:
        cause = "The first weights are so small that signals fade in every layer"
        evidence = (
            f"Before any training, the last hidden layer's signals had size "
            f"{first.activation[-2]:.1e}, where about 1 is healthy."
        )
        chart, blame = "activation", {"init"}
    elif len(first.stuck) > 2 and last.gradient[0] < 1e-3 * last.gradient[-1]:
        cause = "Each layer shrinks the gradient on its way back"
        evidence = (
            f"The first layer's gradient has size {last.gradient[0]:.1e} and the last layer's "
            f"{last.gradient[-1]:.1e}."
        )
        chart, blame = "gradient", {"activation", "hidden", "init"}
    else:
        return None
    sentence = f"{cause}, so little of the error reaches the early layers."
    return case.finding("Vanishing gradients", sentence, evidence, chart, blame)


def _overfitting(case: Case) -> Finding | None:
    scores, kept = [score for score in case.history.scores if score.epoch], case.run.score
    if len(scores) < 5 or kept is None or kept.train_metric is None:
        return None
    rows = "test" if kept.validation_loss is None else "validation"
    losses = [getattr(score, f"{rows}_loss") for score in scores]
    best = int(np.argmin(losses))
    lately = [kept, *scores[-max(3, len(scores) // 4) :]]  # so that no spike counts
    now = min(getattr(score, f"{rows}_loss") for score in lately)
    gap = min(
        case.error(getattr(score, f"{rows}_metric")) - case.error(score.train_metric or 0)
        for score in lately
    )
    # Cross-entropy also rises when a network only grows sure of itself, so classes need more.
    rise, wide = (1.2, 0.2) if case.classify else (1.05, 0.15)
    fitting = (kept.train_loss or 0) < 0.8 * (scores[best].train_loss or 0)
    if not fitting or now < rise * losses[best] or gap < wide * case.history.guess_error:
        return None
    return case.finding(
        "Overfitting",
        "The network is learning its training rows by heart, and getting worse on new ones.",
        f"Since epoch {scores[best].epoch:.0f} the {rows} loss has risen from {losses[best]:.3g} "
        f"to {now:.3g} or more, while the training loss fell to {kept.train_loss:.3g}.",
        "loss",
        {"dropout"},
        early_stopping=True,
        dropout=max(0.2, min(0.3, case.recipe.dropout)),
    )


def _too_slow(case: Case) -> Finding | None:
    moved = case.last.moved[0] / max(case.first.weight[0], 1e-12)
    if not case.struggling or moved > 0.2 * case.run.step / case.run.steps:
        return None
    if case.fix({}).keys().isdisjoint(PACE):  # large weights need not move far
        return None
    return case.finding(
        "Learning too slowly",
        TOO_SLOW,
        f"After {case.run.step:,} steps the first layer's weights have changed by only "
        f"{moved:.1%} of their size.",
        "moved",
        PACE,
    )


def _falling_short(case: Case) -> Finding | None:
    """A poor end with no sign of trouble inside. What the fix changes names the likely cause."""
    par, recipe = case.reference.par.error, case.recipe
    if par is None or not case.finished or not case.struggling:
        return None
    fix, short = case.fix({}), f"{_shortfall(case, par)}."
    fixed = recipe.but(**fix)
    if recipe.hidden and recipe.activation == "linear":
        cause = "However many linear layers are stacked, they can do no more than one."
        return case.finding("No activation", cause, short, "loss", {"activation"})
    if any(getattr(recipe, name) > getattr(fixed, name) for name in RESTRAINTS):
        cause = "What should guard against overfitting keeps the network from learning enough."
        return case.finding("Too much regularisation", cause, short, "loss", RESTRAINTS)
    deaths = np.subtract(case.last.stuck, case.first.stuck)
    if not case.saturates and deaths.max(initial=0) > 0.5 and case.repairs.keys() & RATE:
        return _killed(case)
    if len(recipe.hidden) <= len(fixed.hidden) and sum(recipe.hidden) < sum(fixed.hidden):
        cause = (
            "With these settings, so few hidden units did not follow the data. More units are the "
            "surest cure, though more steps may do."
        )
        finding = case.finding("Network too small", cause, short, "loss", {"hidden"})
        return replace(finding, notice=True)
    if case.repairs and (
        recipe.learning_rate < fixed.learning_rate
        or case.run.steps < case.reference.plan(fixed).steps
    ):
        return case.finding("Learning too slowly", TOO_SLOW, short, "loss", PACE)
    cause = "Training ended before the network had fitted even its training rows."
    short += f" Most likely at fault: {', '.join(map(name_of, fix))}."
    return case.finding("Underfitting", cause, short, "loss", set(fix))


def _blind(case: Case) -> Finding | None:
    reference, par = case.reference, case.reference.par.with_x1_x2
    if par is None or not case.finished:
        return None
    if min(case.test_error, reference.par.error or 0) < reference.limit(par):
        return None
    return Finding(
        "The inputs are not enough",
        "These features hide part of the pattern, and no network can put it back.",
        f"{_shortfall(case, par)} with x₁ and x₂ as input features.",
        "loss",
        {},
        notice=True,
    )


# Causes come before the symptoms that they also produce.
RULES: list[Callable[[Case], Finding | None]] = [
    _unscaled,
    _exploding,
    _stillborn,
    _identical,
    _dead,
    _rate_too_high,
    _erased,
    _vanishing,
    _overfitting,
    _too_slow,
    _falling_short,
    _blind,
]
