"""How well a run on a table did: errors, baselines, residuals and what it relies on."""

from typing import Any

import numpy as np
import streamlit as st

from core.data.baselines import regression_errors
from core.data.dataset import Dataset
from core.records import Network
from core.runs.calls import baselines, probes
from core.runs.run import Run
from pages.components import charts
from pages.components.charts import axis
from pages.components.charts.palette import NEUTRAL, TEST
from pages.components.shell import text
from pages.components.shell.frame import lab, session
from pages.components.trainer.answers import data_of, network_or_notice, remembered, test_answers
from pages.components.trainer.classes import classes_view
from pages.components.trainer.curves import curves_view

MOST_DOTS = 4200
MOST_BARS = 15


def error_metrics(run: Run) -> dict[str, str]:
    if run.classify:
        return {}
    if session().progress(run) or not (network := session().network(run)):
        return {"MAE": text.DASH, "R²": text.DASH}
    errors = regression_errors(data_of(run), test_answers(network, data_of(run)))
    return {"MAE": text.in_units(run.source, errors.mae), "R²": f"{errors.r2:.3f}"}


def overview(run: Run | None) -> None:
    curves_view(run)
    if run and not session().progress(run) and (network := session().network(run)):
        st.subheader("Beside other methods", anchor=False)
        with st.spinner("Fitting them on the same rows…"):
            _baselines_table(run, network)


def _baselines_table(run: Run, network: Network) -> None:
    data = data_of(run)
    answers = test_answers(network, data)
    others = _baselines(session().dataset(run.source, run.recipe.but(scaling="standard")))
    if run.classify:
        shares = {"This network": np.mean(answers.argmax(axis=1) == data.y_test)} | others
        rows = [{"Method": name, "Test accuracy": f"{share:.1%}"} for name, share in shares.items()]
    else:
        rows = [
            {
                "Method": name,
                "RMSE": text.plain(text.in_units(run.source, errors.rmse)),
                "MAE": text.plain(text.in_units(run.source, errors.mae)),
                "R²": f"{errors.r2:z.3f}",
            }
            for name, errors in (
                {"This network": regression_errors(data, answers)} | others
            ).items()
        ]
    st.table(rows, hide_index=True)
    st.caption(
        f"All are scored on the same {len(answers):,} test rows. Gradient boosting is "
        "scikit-learn's, with its default settings."
    )


@remembered
def _baselines(data: Dataset) -> dict[str, Any]:
    return lab().call_slow(baselines.baselines, data)


def results_view(run: Run | None) -> None:
    if not (network := network_or_notice(run)) or run is None:
        return
    if run.classify:
        classes_view(run)
    else:
        _residuals(run, network)
    _importance(run, network)


def _residuals(run: Run, network: Network) -> None:
    data, (unit, factor) = data_of(run), text.unit(run.source)
    actual = factor * data.in_units(data.y_test)
    predicted = factor * data.in_units(test_answers(network, data))
    left, right = st.columns(2)
    with left:
        st.subheader("Predicted against actual", anchor=False)
        ends = [actual.min(), actual.max()]
        charts.chart(
            "predicted",
            "Predicted against actual values of the test rows",
            axis(f"Actual ({unit})"),
            axis(f"Predicted ({unit})"),
            charts.dots(actual[:MOST_DOTS], predicted[:MOST_DOTS], TEST, 4, opacity=0.4),
            charts.line(ends, ends, NEUTRAL),
            height=300,
        )
        note = text.plain(run.source.spec.note)
        st.caption(f"A perfect network would put every dot on the line. {note}")
    with right:
        st.subheader("Residuals", anchor=False)
        charts.histogram(
            "residuals",
            predicted - actual,
            f"Predicted minus actual ({unit})",
            "Test rows",
            TEST,
            300,
        )
        st.caption("Left of zero the network guessed too low; right of it, too high.")


def _importance(run: Run, network: Network) -> None:
    groups: dict[str, list[int]] = {}
    for number, spec in enumerate(session().prepared(run.source, run.recipe).inputs):
        groups.setdefault(spec["column"], []).append(number)
    st.subheader("What it relies on", anchor=False)
    with st.spinner("Shuffling each feature in turn…"):
        rises = np.array(_rises(network, data_of(run), list(groups.values())))
    title, factor = ("error (points)", 100) if run.classify else text.metric_axis(run)
    top = np.argsort(-rises)[:MOST_BARS]
    names = list(groups)
    charts.bars(
        "importance",
        [names[i] for i in top],
        rises[top] * factor,
        "",
        f"Rise in test {title}",
        sideways=True,
    )
    st.caption("Permutation importance: how much worse it gets when one feature is shuffled.")


@remembered
def _rises(network: Network, data: Dataset, groups: list[list[int]]) -> list[float]:
    return lab().call_slow(probes.shuffled_errors, network, data, groups)
