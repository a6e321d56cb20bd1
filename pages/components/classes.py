"""A classifier's results on the test set."""

import numpy as np
import streamlit as st

from core.data.dataset import Dataset
from core.data.mnist import SIDE
from core.runs.run import Run
from pages.components import charts
from pages.components.answers import data_of, network_or_notice, test_answers
from pages.components.browser import figure
from pages.components.charts import axis
from pages.components.palette import NEGATIVE, POSITIVE, picture

MISTAKES = 24


def classes_view(run: Run | None) -> None:
    if not (network := network_or_notice(run)) or run is None:
        return
    data = data_of(run)
    probabilities = test_answers(network, data)
    actual, answered = data.y_test.astype(int), probabilities.argmax(axis=1)
    counts = np.zeros((len(data.classes),) * 2, int)
    np.add.at(counts, (actual, answered), 1)
    noun = "digit" if data.shape.pixels else "class"

    left, right = st.columns(2)
    with left:
        st.subheader("Confusion matrix", anchor=False)
        _confusion_matrix(counts, data.classes)
        st.caption("Right answers lie on the diagonal. Orange marks the commonest mix-ups.")
    with right:
        st.subheader(f"Accuracy per {noun}", anchor=False)
        tested = counts.sum(axis=1) > 0
        shares = np.round(100 * counts.diagonal()[tested] / counts.sum(axis=1)[tested], 1)
        names = np.array(data.classes)[tested].tolist()
        charts.bars(names, shares, noun.title(), "Test accuracy (%)", sideways=True, labelled=True)
    if data.shape.pixels:
        _worst_mistakes(data, probabilities)


def _confusion_matrix(counts: np.ndarray, classes: tuple[str, ...]) -> None:
    worst = max(1, (counts - np.diag(counts.diagonal())).max())
    cells = [
        [
            int(column),
            int(row),
            -0.7 if row == column else float(counts[row, column] / worst),
            int(counts[row, column]),
        ]
        for row, column in zip(*np.nonzero(counts), strict=True)
    ]
    labels = {"width": 80, "overflow": "truncate", "interval": len(classes) // 20}
    turn = {"rotate": 45 if max(map(len, classes)) > 3 else 0}
    charts.chart(
        "Confusion matrix",
        axis("Answer", "category", data=list(classes), axisLabel=labels | turn),
        axis("Truth", "category", data=list(classes), inverse=True, axisLabel=labels),
        {
            "type": "heatmap",
            "data": cells,
            "label": {
                "show": len(classes) <= 12,
                "formatter": "{@[3]}",
                "fontSize": 10,
                "color": "#111",
            },
            "tooltip": {"formatter": "{@[3]} rows"},
        },
        visualMap={
            "show": False,
            "dimension": 2,
            "min": -1,
            "max": 1,
            "inRange": {"color": [POSITIVE, "#F6F1E9", NEGATIVE]},
        },
        height=320,
    )


def _worst_mistakes(data: Dataset, probabilities: np.ndarray) -> None:
    answered, confidence = probabilities.argmax(axis=1), probabilities.max(axis=1)
    wrong = np.flatnonzero(answered != data.y_test)
    pictures = [
        (
            picture(data.x_test[row].reshape(SIDE, SIDE)),
            f"{data.y_test[row]:.0f} read as {answered[row]} ({confidence[row]:.0%})",
        )
        for row in wrong[np.argsort(-confidence[wrong])][:MISTAKES]
    ]
    st.subheader("The most confident mistakes", anchor=False)
    figure("gallery.html", "mistakes", pictures=pictures, width=72, alt="Misread digit")
