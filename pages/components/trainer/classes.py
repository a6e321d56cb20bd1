"""A classifier's results on the test set."""

import numpy as np
import streamlit as st

from core.data.dataset import Dataset
from core.paint import picture
from pages.components import charts
from pages.components.charts import named_axis
from pages.components.charts.palette import NEGATIVE, POSITIVE
from pages.components.shell.browser import figure
from pages.components.trainer.answers import Trained

MISTAKES = 24


def classes_view(trained: Trained) -> None:
    run, data, probabilities = trained.run, trained.data, trained.test_answers()
    actual, answered = data.y_test.astype(int), probabilities.argmax(axis=1)
    counts = np.zeros((len(data.classes),) * 2, int)
    np.add.at(counts, (actual, answered), 1)

    left, right = st.columns(2)
    with left:
        st.subheader("Confusion matrix", anchor=False)
        _confusion_matrix(counts, data.classes)
        st.caption("Right answers lie on the diagonal. Orange marks the commonest mix-ups.")
    with right:
        if data.shape.pixels:
            _worst_mistakes(data, probabilities, run.source.spec.noun)
        else:
            _recalls(counts, data.classes)


def _recalls(counts: np.ndarray, classes: tuple[str, ...]) -> None:
    tested = counts.sum(axis=1) > 0
    recalls = counts.diagonal()[tested] / counts.sum(axis=1)[tested]
    names, shares = np.array(classes)[tested].tolist(), np.round(100 * recalls, 1)
    st.subheader("Recall per class", anchor=False)
    charts.bars("recalls", names, shares, "Class", "Test recall (%)", sideways=True, labelled=True)
    st.caption(
        "Recall is the share of a class's rows that are found. Their mean, the balanced accuracy, "
        f"is {recalls.mean():.1%}."
    )


def _confusion_matrix(counts: np.ndarray, classes: tuple[str, ...]) -> None:
    right = np.eye(len(classes), dtype=bool)
    shades = np.where(right, -0.7, counts / max(1, counts[~right].max()))
    colours = {-1.0: POSITIVE, 0.0: "#F6F1E9", 1.0: NEGATIVE}
    trace = charts.cells(
        np.where(counts, shades, np.nan), np.where(counts, counts.astype(str), ""), colours
    )
    if len(classes) > 12:
        del trace["texttemplate"]
    x, y = named_axis("Answer", classes), named_axis("Truth", classes, downward=True)
    charts.chart("confusion", "Confusion matrix", x, y, trace, height=320)


def _worst_mistakes(data: Dataset, probabilities: np.ndarray, noun: str) -> None:
    answered, confidence = probabilities.argmax(axis=1), probabilities.max(axis=1)
    wrong = np.flatnonzero(answered != data.y_test)
    pictures = [
        (
            picture(data.x_test[row].reshape(data.shape.picture)),
            f"{data.classes[int(data.y_test[row])]} read as {data.classes[answered[row]]} "
            f"({confidence[row]:.0%})",
        )
        for row in wrong[np.argsort(-confidence[wrong])][:MISTAKES]
    ]
    st.subheader("The most confident mistakes", anchor=False)
    figure("gallery.html", "mistakes", pictures=pictures, width=72, alt=f"Misread {noun}")
