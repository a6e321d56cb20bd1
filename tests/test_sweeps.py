"""What the ready-made sweeps tell a learner to look for is there, and is drawn as it is."""

from dataclasses import replace

import numpy as np
import pytest

from core.runs.sweeps import SWEEPS
from pages.components.compare import against_value
from tests.helpers import eventually


def swept(session, name, *hidden):
    sweep = replace(SWEEPS[name], axes={"hidden": hidden})
    assert set(hidden) <= set(SWEEPS[name].axes["hidden"])
    id = session.start_sweep(sweep)
    eventually(lambda: not session.active(id), 300)
    return sweep, sweep.by_cell(session.runs(id))


def figures(results, name):
    return np.array([[getattr(run.score, name) for run in runs] for runs in results.values()])


def test_the_loss_descends_twice(session):
    _, results = swept(session, "Double descent", (3,), (8,), (64,))
    narrow, critical, wide = figures(results, "validation_loss").mean(axis=1)
    assert wide < narrow < critical - 0.2


def test_bias_gives_way_to_variance_and_the_chart_shows_the_runs_means(session, monkeypatch):
    sweep, results = swept(session, "Bias against variance", (), (4,), (64, 64))
    simple, middling, large = figures(results, "train_loss").mean(axis=1)
    assert simple > middling > large
    simple, middling, large = figures(results, "validation_loss").mean(axis=1)
    assert middling < min(simple, large)

    drawn = {}
    monkeypatch.setattr(
        against_value.charts,
        "chart",
        lambda key, alt, x, y, *lines, **_: drawn.update({key: lines}),
    )
    against_value.against_value("it", sweep, results)
    for at, part in enumerate(["train", "validation"]):
        errors = 100 * (1 - figures(results, f"{part}_metric"))
        for chart, values in [("it.metric", errors), ("it.loss", figures(results, f"{part}_loss"))]:
            line = drawn[chart][at]
            assert line["y"] == pytest.approx(values.mean(axis=1), rel=1e-3, abs=1e-4)
            assert line["error_y"]["array"] == pytest.approx(values.std(axis=1, ddof=1), abs=1e-4)
