"""From a recipe that failed to the nearest one that should work.

Each repair leaves its settings alone unless they are far from what works on this data, and sees
the recipe as the repairs before it have left it.
"""

import math
from typing import Any

from core.data.plan import layer_sizes
from core.diagnosis.reference import Reference
from core.errors import Refusal
from core.recipe import Recipe
from core.recipe.catalog import ACTIVATIONS, INITS, OPTIMIZERS

Fix = dict[str, Any]  # changes to a recipe


def _as_in(default: Recipe, **broken: bool) -> Fix:
    return {name: getattr(default, name) for name, is_broken in broken.items() if is_broken}


def _activation(recipe: Recipe, reference: Reference) -> Fix:
    if not recipe.hidden or recipe.activation not in ("linear", "sigmoid"):
        return {}
    return _as_in(reference.default, activation=True, init=len(recipe.hidden) > 4)


def _layers(recipe: Recipe, reference: Reference) -> Fix:
    """A few units will often do, but not for features that min-max scaling has squeezed."""
    squeezed = recipe.scaling == "min_max"
    fewest = 32 if reference.par.no_slack or squeezed else 8
    small = sum(recipe.hidden) < fewest or min(recipe.hidden) < 8
    deep = len(recipe.hidden) > 4 and ACTIVATIONS[recipe.activation].saturates
    fix = _as_in(reference.default, hidden=small or deep, bins=recipe.binned and recipe.bins < 8)
    return fix | {"scaling": "standard"} if small and squeezed else fix


def _init(recipe: Recipe, reference: Reference) -> Fix:
    """A layer with n inputs multiplies the size of a signal by about `stddev * sqrt(n)`."""
    widths = layer_sizes(recipe, reference.data.shape)[:-1]
    gain = math.prod(recipe.stddev * math.sqrt(inputs) for inputs in widths)
    sound = (0.5 if reference.par.no_slack else 0.05) < gain < 10
    if recipe.init != "zeros" and (sound or not INITS[recipe.init].takes_stddev):
        return {}
    if recipe.activation == reference.default.activation:
        return _as_in(reference.default, init=True)
    return {"init": "glorot" if ACTIVATIONS[recipe.activation].saturates else "he"}


def _steps(recipe: Recipe, reference: Reference) -> Fix:
    default, enough = reference.default, 1 if reference.par.no_slack else 0.5
    huge = recipe.batch_size > default.batch_size / enough and reference.length(recipe) < enough
    fix = _as_in(default, batch_size=huge or recipe.batch_size < default.batch_size / 16)
    short = reference.length(recipe.but(**fix)) < enough and recipe.epochs < default.epochs
    return fix | _as_in(default, epochs=short)


def _rate(recipe: Recipe, reference: Reference) -> Fix:
    """A low rate is made up for by more steps, and twice over by not decaying as defaults do."""
    default, usual = reference.default, OPTIMIZERS[recipe.optimizer].usual_rate
    boldness = default.learning_rate / OPTIMIZERS[default.optimizer].usual_rate
    pace = recipe.learning_rate / (usual * boldness)  # 1 for the default
    same = recipe.optimizer == default.optimizer
    length = reference.length(recipe) * (2 if recipe.schedule == "constant" else 1) if same else 1
    if pace < 4 and pace * max(1, length) > (0.9 if reference.par.no_slack else 0.4):
        return {}
    if same or boldness > 2:  # on such data, another optimiser's usual rate is no guide
        return _as_in(default, optimizer=True, learning_rate=True)
    return {"learning_rate": usual}


def _restraints(recipe: Recipe, reference: Reference) -> Fix:
    default, slack = reference.default, not reference.par.no_slack
    decay = max(default.weight_decay, slack * 0.001 / recipe.learning_rate)
    return _as_in(
        default,
        l1=recipe.l1 > slack * max(1e-4, 3 * default.l1),
        weight_decay=recipe.weight_decay > decay,
        dropout=recipe.dropout > slack * 0.3,
    )


def repair(recipe: Recipe, reference: Reference) -> Recipe:
    for step in (_activation, _layers, _init, _steps, _rate, _restraints):
        recipe = recipe.but(**step(recipe, reference))
    return recipe


def restart(recipe: Recipe, reference: Reference) -> Recipe:
    """The last resort: the default, with whatever of `recipe` can do no harm."""
    harmless = ["seed", "stddev", "slope", "smoothing", "validation", "early_stopping"]
    harmless += ["precision", "training_rows", "label_noise"]
    return reference.default.but(**{name: getattr(recipe, name) for name in harmless})


def allowed(recipe: Recipe, reference: Reference) -> bool:
    try:
        reference.plan(recipe).check()
    except Refusal:
        return False
    return True


def changes(recipe: Recipe, fixed: Recipe) -> Fix:
    return {name: getattr(fixed, name) for name in fixed.spelled(unless_as_in=recipe)}


def describe_fix(recipe: Recipe, fix: Fix) -> str:
    specs, changed = Recipe.specs(), changes(recipe, recipe.but(**fix))
    return ", ".join(f"{name_of(name)} {specs[name].show(new)}" for name, new in changed.items())


def name_of(setting: str) -> str:
    """A setting's label, for use within a sentence."""
    label = Recipe.specs()[setting].label
    return label.lower() if label[1].islower() else label
