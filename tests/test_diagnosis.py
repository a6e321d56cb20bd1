from dataclasses import replace

import pytest

from core.data import sources
from core.data.sources import MNIST
from core.diagnosis import diagnose
from core.recipe import Recipe
from core.recipe.presets import DIGITS, HOUSING, table_recipe
from core.runs.experiments import EXPERIMENTS
from core.runs.run import Status

QUICK, TUTORIAL = DIGITS["Default"].but(epochs=1), DIGITS["Tutorial"].but(epochs=2)
FAULTS = {
    "large weights": ("Exploding gradients", MNIST, TUTORIAL.but(stddev=1.0)),
    "large weights under Adam": ("Exploding gradients", MNIST, QUICK.varied(stddev=1.0)),
    "large steps": ("Exploding gradients", MNIST, TUTORIAL.but(learning_rate=5.0)),
    "tiny weights": ("Vanishing gradients", MNIST, TUTORIAL.but(stddev=0.001)),
    "deep sigmoids": ("Vanishing gradients", MNIST, EXPERIMENTS["sigmoids"].recipe.but(epochs=1)),
    "dead": ("Dead units", MNIST, QUICK.but(learning_rate=0.3)),
    "zeros": ("Identical units", MNIST, QUICK.but(init="zeros")),
    "leaping": (
        "Learning rate too high",
        MNIST,
        QUICK.but(activation="tanh", learning_rate=0.1, schedule="constant"),
    ),
    "crawling": ("Learning too slowly", MNIST, TUTORIAL.but(epochs=6)),
    "leaping from a line": (
        "Learning rate too high",
        sources.HOUSING,
        table_recipe(20_640).but(activation="tanh", learning_rate=3.0, epochs=5),
    ),
    "memorising": ("Overfitting", EXPERIMENTS["overfit"].source, EXPERIMENTS["overfit"].recipe),
    "raw": ("Unscaled inputs", sources.HOUSING, HOUSING["Tutorial: by hand, raw"]),
}


@pytest.mark.parametrize("name", FAULTS)
def test_a_failing_run_is_diagnosed_and_its_fix_helps(train, name):
    title, source, recipe = FAULTS[name]
    run = train(source, recipe)
    finding = diagnose(run)
    assert finding.title == title
    innocent = Recipe(epochs=recipe.epochs, activation=recipe.activation)
    assert diagnose(replace(run, recipe=innocent)).title == title

    fixed = train(source, recipe.but(**finding.fix))
    assert fixed.status is Status.FINISHED
    assert getattr(diagnose(fixed), "title", None) != title
    if title == "Overfitting":
        assert fixed.score.test_loss < 0.7 * run.score.test_loss
    elif not run.classify:
        assert fixed.score.test_metric < run.score.test_metric - 0.05
    else:
        assert fixed.score.test_metric > (run.score.test_metric if run.score else 0.1) + 0.05


@pytest.mark.parametrize(
    ("source", "recipe"),
    [
        (MNIST, QUICK.varied(stddev=0.05, epochs=2, seed=3)),
        (MNIST, QUICK.but(hidden=())),
        (MNIST, QUICK.but(learning_rate=0.001, schedule="constant", epochs=4)),
        (sources.HOUSING, HOUSING["Tutorial: concise"]),
        (sources.HOUSING, HOUSING["Default"].but(seed=1)),
    ],
)
def test_a_healthy_run_gets_no_warning_at_any_epoch(train, source, recipe):
    run = train(source, recipe)
    for score in run.history.scores:
        so_far = {
            name: tuple(item for item in getattr(run.history, name) if item.epoch <= score.epoch)
            for name in ("points", "scores", "snapshots")
        }
        step = round(run.steps * score.epoch / recipe.epochs)
        assert (
            diagnose(replace(run, step=step, score=score, history=replace(run.history, **so_far)))
            is None
        )
