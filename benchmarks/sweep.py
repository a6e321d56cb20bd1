"""Seconds for the default 5x5 sweep of one MNIST epoch each, and for tuned `fit`."""

import statistics
from collections.abc import Callable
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


def tuned_fit() -> Callable[[], None]:
    """One compiled model, whose weights and learning rate are set anew for each cell."""
    x, y = peers.arrays(mnist())
    model, optimizer = peers.keras_parts(SWEEP.base, x, y)
    loss = keras.losses.CategoricalCrossentropy(from_logits=True)
    model.compile(optimizer, loss, metrics=["accuracy"], steps_per_execution=64)

    def sweep() -> None:
        for recipe in SWEEP.all_recipes():
            model.set_weights(peers.keras_parts(recipe, x, y)[0].get_weights())
            optimizer.learning_rate = recipe.learning_rate
            model.fit(
                x, y, recipe.batch_size, recipe.epochs, verbose=0, validation_split=VALIDATION
            )

    return sweep


def main() -> None:
    options = parser(__doc__).parse_args()
    with warm_lab() as lab:
        ours = [seconds(partial(playground, lab)) for _ in range(2)]
        theirs = seconds(tuned_fit())
        ours.append(seconds(partial(playground, lab)))
    show("the first sweep, which also compiles", ours[0])
    show("times as fast", theirs / statistics.median(ours))
    report({"playground": statistics.median(ours), "keras_fit": theirs}, options.json)


if __name__ == "__main__":
    main()
