"""Warm seconds an epoch, for the playground and its peers, taking turns on the same cores."""

import statistics
import time
from functools import partial

from benchmarks import peers
from benchmarks.report import VISITOR, parser, report, seconds, show, warm_lab
from core.data import sources
from core.data.sources import Source
from core.diagnosis import Reference, diagnose
from core.recipe import Recipe
from core.recipe.presets import DIGITS, HOUSING
from core.runs.lab import Lab
from core.runs.run import Status

TUTORIAL = DIGITS["Tutorial"]
# Name: data, recipe, and the epochs in one of the peers' turns.
CASES = {
    "mnist": (sources.MNIST, TUTORIAL.but(epochs=5), 2),
    "housing": (sources.HOUSING, HOUSING["Tutorial: concise"], 15),
}
EXTREMES = {
    "tiny": (sources.MNIST, TUTORIAL.but(hidden=(16,), epochs=10), 2),
    "very_large": (
        sources.MNIST,
        TUTORIAL.but(hidden=(1024,) * 4, init="he", batch_size=256, epochs=1),
        1,
    ),
    "batch_8": (sources.MNIST, TUTORIAL.but(batch_size=8, epochs=1), 1),
    "batch_1024": (sources.MNIST, TUTORIAL.but(batch_size=1024, epochs=5), 2),
}


def playground(lab: Lab, source: Source, recipe: Recipe, epochs: int) -> None:
    """All that follows a click on Train: slices, scores, statistics, saving and diagnosis."""
    session = lab.session(VISITOR)
    done = session.wait(session.start(source, recipe.but(epochs=epochs)))
    diagnose(done, Reference.of(source, session.dataset(source, recipe)))
    if done.status is not Status.FINISHED:
        raise RuntimeError(f"The run ended as {done.status}. {done.message}")


def race(
    lab: Lab, source: Source, recipe: Recipe, epochs: int, turns: int
) -> dict[str, float | None]:
    x, y = peers.arrays(lab.session(VISITOR).dataset(source, recipe))
    entrants: dict[str, peers.Train | None] = {
        "playground": partial(playground, lab, source, recipe)
    }
    entrants |= {peer.__name__: peer(recipe, x, y) for peer in peers.PEERS}
    times: dict[str, list[float]] = {name: [] for name in entrants}
    for turn in range(turns + 1):  # the first only warms up
        for name, train in entrants.items():
            count = recipe.epochs if name == "playground" else 1 if name == "eager_tape" else epochs
            if train:
                time.sleep(0.3)  # the last one's threads spin for a moment before they sleep
                times[name].append(seconds(partial(train, count if turn else 1)) / count)
    return {name: statistics.median(found[1:]) if found else None for name, found in times.items()}


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument(
        "--extremes", action="store_true", help="tiny and large networks and batches"
    )
    arguments.add_argument("--turns", type=int, default=5)
    options = arguments.parse_args()
    figures = {}
    with warm_lab() as lab:
        for name, case in (EXTREMES if options.extremes else CASES).items():
            figures[name] = times = race(lab, *case, options.turns)
            ours, *others = (time for time in times.values() if time)
            show(f"{name}: times as fast as the fastest peer", min(others) / ours)
    report(figures, options.json)


if __name__ == "__main__":
    main()
