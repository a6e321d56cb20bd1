"""How well a run on a table did: errors, baselines, residuals and what it relies on."""

import numpy as np
import streamlit as st

from core.data.dataset import Dataset
from core.data.sources import Source
from core.recipe import Recipe
from core.records import Network
from core.runs import baselines, questions
from core.runs.run import Run
from core.tasks import BALANCED, RECALL, rare_class
from pages.components import charts
from pages.components.charts import axis
from pages.components.charts.palette import NEUTRAL, TEST
from pages.components.shell import text
from pages.components.shell.frame import lab, session
from pages.components.shell.visitor import visitor
from pages.components.trainer.answers import Trained, cached
from pages.components.trainer.classes import classes_view
from pages.components.trainer.curves import curves_view

MOST_DOTS = 4200
MOST_BARS = 15


def _shown(run: Run, figures: dict[str, float]) -> dict[str, str]:
    return {
        name: f"{value:z.3f}" if name == "R²" else text.metric(run, value)
        for name, value in figures.items()
    }


def error_metrics(run: Run) -> dict[str, str]:
    trained = Trained.of(run)
    figures = _shown(run, trained.data.report(trained.test_answers())) if trained else {}
    names = {"MAE": "MAE", "R²": "R²"}
    if run.classify:
        rare = rare_class(session().dataset(run.source, run.recipe).y_test)
        names = {} if rare is None else {BALANCED: "Balanced accuracy"}
    return {label: figures.get(name, text.DASH) for name, label in names.items()}


def overview(run: Run | None) -> None:
    curves_view(run)
    if not (trained := Trained.of(run)):
        return
    run = trained.run
    st.subheader("Beside other methods", anchor=False)
    network = trained.data.report(trained.test_answers())
    with st.spinner("Fitting them…"):
        others = _baselines(run.source, run.recipe.held_out, run.recipe)
    methods = {"This network": network} | {name: it.figures for name, it in others.items()}
    labels = {name: f"Test {name}" for name in network if name != BALANCED}
    notes = [
        f"All scores are for the same {len(trained.data.y_test):,} test rows. Gradient boosting is "
        "scikit-learn's, with its default settings.",
        *(it.note for it in others.values()),
    ]
    if run.classify and (rare := rare_class(trained.data.y_test)) is not None:
        name = text.plain(f"“{trained.data.classes[rare]}”")
        labels |= {RECALL: f"Recall of {name}", BALANCED: "Balanced accuracy"}
        notes.append(rare_class_note(name, trained.data.y_test, rare, network[RECALL]))
    if run.recipe.training_rows or run.recipe.label_noise:
        notes.append("Unlike this network, they learn from all training rows, with true labels.")
    rows = [
        {"Method": method}
        | {
            label: text.plain(_shown(run, figures).get(name, text.DASH))
            for name, label in labels.items()
        }
        for method, figures in methods.items()
    ]
    st.table(rows, hide_index=True)
    st.caption(" ".join(notes))


def rare_class_note(name: str, y: np.ndarray, rare: int, recall: float) -> str:
    rows = int(np.sum(y == rare))
    found = round(recall * rows)
    return (
        f"{name} has only {rows:,} of the test rows, and this network finds {found:,}. "
        "That share is its recall: accuracy can be high without finding any. Balanced accuracy is "
        f"the mean recall of all classes, so always giving one answer scores {1 / len(set(y)):.1%}."
    )


@st.cache_resource(max_entries=1000, ttl=3600, show_spinner=False)
def _baselines(source: Source, held_out: float, _recipe: Recipe) -> dict[str, baselines.Baseline]:
    """Of a recipe, only the rows that it holds out of the scaling matter here."""
    return baselines.fit(visitor(), session().dataset(source, _recipe.but(scaling="standard")))


@cached
def _rises(network: Network, data: Dataset, groups: list[list[int]]) -> list[float]:
    return questions.importance(lab(), network, data, groups)


def results_view(trained: Trained) -> None:
    (classes_view if trained.run.classify else _residuals)(trained)
    _importance(trained)


def _residuals(trained: Trained) -> None:
    run, data = trained.run, trained.data
    unit, factor = text.unit(run.source)
    actual = factor * data.in_units(data.y_test)
    predicted = factor * data.in_units(trained.test_answers())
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


def _importance(trained: Trained) -> None:
    run = trained.run
    groups: dict[str, list[int]] = {}
    for number, spec in enumerate(session().prepared(run.source, run.recipe).inputs):
        groups.setdefault(spec["column"], []).append(number)
    st.subheader("What it relies on", anchor=False)
    with st.spinner("Shuffling each feature in turn…"):
        rises = np.array(_rises(trained.network, trained.data, [*groups.values()]))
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
