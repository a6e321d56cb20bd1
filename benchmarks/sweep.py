"""Seconds for the default 5x5 sweep of one MNIST epoch each, and for a loop of `fit` calls."""

import statistics
from functools import partial

import keras

from benchmarks import peers
from benchmarks.report import VISITOR, parser, report, seconds, show, warm_lab
from core.data.mnist import mnist
from core.runs.lab import Lab
from core.runs.run import Status
from core.runs.sweeps import SWEEPS, VALIDATION

SWEEP = SWEEPS["Vanish, learn or explode"]


def playground(lab: Lab) -> None:
    session = lab.session(VISITOR)
    cells = session.runs(session.start_sweep(SWEEP))
    exploded = sum(session.wait(run).status is Status.EXPLODED for run in cells)
    show("cells that exploded, and so stopped early", exploded)


def keras_fit() -> None:
    x, y = peers.arrays(mnist())
    for cell in SWEEP.cells():
        (recipe,) = SWEEP.recipes(cell)
        model, optimizer = peers.keras_parts(recipe, x, y)
        model.compile(
            optimizer, keras.losses.CategoricalCrossentropy(from_logits=True), metrics=["accuracy"]
        )
        model.fit(x, y, recipe.batch_size, recipe.epochs, verbose=0, validation_split=VALIDATION)


def main() -> None:
    options = parser(__doc__).parse_args()
    with warm_lab() as lab:
        ours = [seconds(partial(playground, lab)) for _ in range(2)]
        theirs = seconds(keras_fit)
        ours.append(seconds(partial(playground, lab)))
    show("the first sweep, which also compiles", ours[0])
    show("times as fast", theirs / statistics.median(ours))
    report({"playground": statistics.median(ours), "keras_fit": theirs}, options.json)


if __name__ == "__main__":
    main()
