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
    model.fit(x, y, SWEEP.base.batch_size, verbose=0, validation_split=VALIDATION)  # to warm up
    cells = [(it, peers.keras_parts(it, x, y)[0].get_weights()) for it in SWEEP.all_recipes()]

    def sweep() -> None:
        for recipe, weights in cells:
            model.set_weights(weights)
            optimizer.learning_rate = recipe.learning_rate
            stop = keras.callbacks.TerminateOnNaN()  # as the playground's cells do
            model.fit(x, y, recipe.batch_size, recipe.epochs, 0, [stop], VALIDATION)

    return sweep


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--turns", type=int, default=1)
    options = arguments.parse_args()
    with warm_lab() as lab:
        show("the first sweep, which also compiles", seconds(partial(playground, lab)))
        entrants: list[Callable[[], None]] = [partial(playground, lab), tuned_fit()]
        turns = [list(map(seconds, entrants)) for _ in range(options.turns)]
    ours, theirs = map(statistics.median, zip(*turns, strict=True))
    show("times as fast", theirs / ours)
    report({"playground": ours, "keras_fit": theirs}, options.json)


if __name__ == "__main__":
    main()
