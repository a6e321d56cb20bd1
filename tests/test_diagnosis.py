from dataclasses import replace

import pytest

from benchmarks.diagnosis import Outcome, Table, count, finding_of, grid, reference_for, train
from core.data.toys import Toy
from core.diagnosis import describe_fix
from core.recipe import Recipe
from core.recipe.presets import DIGITS, HOUSING, TOYS, table_recipe
from core.runs.experiments import EXPERIMENTS

QUICK, TUTORIAL = DIGITS["Default"].but(epochs=1), DIGITS["Tutorial"].but(epochs=2)
TOY, SPIRAL = TOYS["Default"], Toy("spiral")
FAULTS = {
    "large weights": ("Exploding gradients", "digits", TUTORIAL.but(stddev=1.0)),
    "large weights under Adam": ("Exploding gradients", "digits", QUICK.varied(stddev=1.0)),
    "large steps": ("Exploding gradients", "digits", TUTORIAL.but(learning_rate=5.0)),
    "tiny weights": ("Vanishing gradients", "digits", TUTORIAL.but(stddev=0.001)),
    "deep sigmoids": (
        "Vanishing gradients",
        "digits",
        EXPERIMENTS["sigmoids"].recipe.but(epochs=1),
    ),
    "dead": ("Dead units", "digits", QUICK.but(learning_rate=0.3)),
    "zeros": ("Identical units", "digits", QUICK.but(init="zeros")),
    "leaping": (
        "Learning rate too high",
        "digits",
        QUICK.but(activation="tanh", learning_rate=0.1, schedule="constant"),
    ),
    "crawling": ("Learning too slowly", "digits", TUTORIAL),
    "leaping from a line": (
        "Learning rate too high",
        "housing",
        table_recipe(20_640).but(activation="tanh", learning_rate=3.0, epochs=5),
    ),
    "memorising": (
        "Overfitting",
        Toy("circle", noise=0.5, train_share=0.1),
        EXPERIMENTS["overfit"].recipe,
    ),
    "raw": ("Unscaled inputs", "housing", HOUSING["Tutorial: by hand, raw"]),
}


@pytest.mark.parametrize("name", FAULTS)
def test_a_failing_run_is_diagnosed_and_one_fix_cures_it(name):
    title, subject, recipe = FAULTS[name]
    run = train(subject, recipe)
    finding = finding_of(subject, run)
    assert (finding.title, finding.notice) == (title, False)
    innocent = Recipe(epochs=recipe.epochs, activation=recipe.activation)
    assert finding_of(subject, replace(run, recipe=innocent)).title == title

    fixed = train(subject, recipe.but(**finding.fix))
    assert fixed.step == fixed.steps
    assert not fixed.exploded
    assert finding_of(subject, fixed) is None
    if title == "Overfitting":
        assert fixed.score.test_loss < 0.7 * run.score.test_loss
    else:
        assert fixed.error < run.error - 0.05


def test_the_tutorial_with_stddev_one_is_cured_in_one_press():
    recipe = EXPERIMENTS["explode"].recipe
    fix = finding_of("digits", train("digits", recipe)).fix
    fixed = train("digits", recipe.but(**fix))
    assert fixed.score.test_metric > 0.92
    assert finding_of("digits", fixed) is None
    assert describe_fix(recipe, fix) == "init He, learning rate 0.1"


def test_a_penalty_that_erases_the_network_is_found():
    run = train(SPIRAL, TOY.but(l1=0.1))
    finding = finding_of(SPIRAL, run)
    assert finding.title == "Penalty too strong"
    assert describe_fix(run.recipe, finding.fix) == "L1 penalty 0"
    assert train(SPIRAL, run.recipe.but(**finding.fix)).error < 0.05


@pytest.mark.parametrize(
    ("toy", "changes", "title"),
    [
        (
            Toy("hills", features=("x1", "x2", "product")),
            {"hidden": (64, 8, 8, 3, 8, 2, 8, 1), "epochs": 10},
            "Dead from the start",
        ),
        (Toy("sine"), {"hidden": (20,), "optimizer": "sgd", "learning_rate": 0.5}, "Dead units"),
    ],
)
def test_dead_layers_are_not_taken_for_identical_or_small_ones(toy, changes, title):
    recipe = TOY.but(activation="relu", **changes)
    run = train(toy, recipe)
    finding = finding_of(toy, run)
    assert finding.title == title
    assert train(toy, recipe.but(**finding.fix)).error < 0.7 * run.error


def test_a_fix_changes_and_names_all_that_is_wrong_and_nothing_else():
    recipe = TOY.varied(l1=0.1, stddev=0.15, epochs=100, learning_rate=0.03, shuffle=False)
    finding = finding_of(SPIRAL, train(SPIRAL, recipe))
    assert finding.fix == {"l1": 0.0, "init": "glorot", "epochs": 200}
    assert finding.evidence.endswith(": init, epochs.")


def test_a_fix_stays_within_the_servers_limits():
    """With the default's hidden layers, this recipe would be refused."""
    costly = DIGITS["Default"].but(hidden=(1,), epochs=1000, rounds=20)
    run = replace(train("digits", QUICK.but(init="zeros")), recipe=costly)
    fixed = costly.but(**finding_of("digits", run).fix)
    assert fixed.hidden == DIGITS["Default"].hidden
    reference_for("digits").plan(fixed).check()


@pytest.mark.parametrize(
    ("toy", "recipe", "title", "fix"),
    [
        (SPIRAL, TOY.but(hidden=(1,)), "Network too small", {"hidden": TOY.hidden}),
        (Toy("xor", features=("x1_squared", "x2_squared")), TOY, "The inputs are not enough", {}),
    ],
)
def test_a_limit_gets_a_notice_rather_than_a_warning(toy, recipe, title, fix):
    finding = finding_of(toy, train(toy, recipe))
    assert (finding.title, finding.notice, finding.fix) == (title, True, fix)


@pytest.mark.parametrize(
    ("subject", "recipe"),
    [
        ("digits", QUICK.varied(stddev=0.05, epochs=2, seed=3)),
        ("digits", QUICK.but(hidden=())),
        ("digits", QUICK.but(learning_rate=0.001, schedule="constant", epochs=4)),
        ("housing", HOUSING["Tutorial: concise"]),
        ("housing", HOUSING["Default"].but(seed=1)),
        (Toy("spiral", noise=0.5), TOY.but(learning_rate=0.03)),
        (Toy("xor", noise=0.4), TOY),
        (Toy("circle", features=("x1_squared", "x2_squared")), TOY),
        (Table(100, signal=0.1, classify=True, seed=0), table_recipe(100, classify=True)),
        (Table(20_000, signal=0.0, classify=False, seed=0), table_recipe(20_000)),
    ],
)
def test_a_healthy_run_gets_no_finding_at_any_moment(subject, recipe):
    moments = list(train(subject, recipe).moments())
    assert len(moments) > recipe.epochs
    assert [finding for run in moments if (finding := finding_of(subject, run))] == []


def test_a_slice_of_the_grid_has_no_miss():
    """The spiral's and housing's cases that need no new compilation, every other one."""
    shared = [(SPIRAL, TOY.structure()), ("housing", HOUSING["Default"].structure())]
    cases = [case for case in grid(seed=0) if (case.subject, case.recipe.structure()) in shared]
    figures, misses = count([Outcome.of(case) for case in cases[::2]])
    assert misses == []
    assert figures["far_worse"] >= 8
    assert figures["healthy"] >= 3
