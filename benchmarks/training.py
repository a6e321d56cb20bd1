"""Warm seconds an epoch, for the playground and its peers, taking turns on the same cores."""

import statistics
import time
from functools import partial
from typing import Any

from benchmarks import peers
from benchmarks.report import VISITOR, parser, report, seconds, show, warm_lab
from core.data.sources import MNIST, Source, source_of
from core.diagnosis import Reference, diagnose
from core.nn.processor import has_bfloat16
from core.recipe import Recipe
from core.recipe.presets import DIGITS, HOUSING
from core.runs.lab import Lab
from core.runs.run import Status

TUTORIAL = DIGITS["Tutorial"]
LARGE = TUTORIAL.but(hidden=(1024,) * 4, init="he", batch_size=256, precision="mixed")
CASES = {  # everyone trains for the recipe's epochs
    "mnist": (MNIST, TUTORIAL.but(epochs=3)),
    "default": (MNIST, DIGITS["Default"]),
    "large": (MNIST, LARGE.but(epochs=1)),
    "tiny": (MNIST, TUTORIAL.but(hidden=(16,), epochs=10)),
    "batch_8": (MNIST, TUTORIAL.but(batch_size=8, epochs=1)),
    "batch_1024": (MNIST, TUTORIAL.but(batch_size=1024, epochs=3)),
    "housing": (source_of("housing"), HOUSING["Tutorial: concise"].but(epochs=30)),
}
EXTREMES = ["large", "tiny", "batch_8", "batch_1024"]
USUAL_TOOLS = ("sklearn", "torch", "keras_fit_tuned")
Times = dict[str, float | None]


def playground(lab: Lab, source: Source, recipe: Recipe, epochs: int) -> None:
    """All that follows a click on Train: slices, scores, statistics, saving and diagnosis."""
    session = lab.session(VISITOR)
    done = session.wait(session.start(source, recipe.but(epochs=epochs)))
    diagnose(done, Reference.of(source, session.dataset(source, recipe)))
    if done.status is not Status.FINISHED:
        raise RuntimeError(f"The run ended as {done.status}. {done.message}")


def race(entrants: dict[str, peers.Train | None], epochs: int, turns: int) -> Times:
    times: dict[str, list[float]] = {name: [] for name in entrants}
    for turn in range(turns + 1):  # the first only warms up
        for name, train in entrants.items():
            if train:
                time.sleep(0.3)  # the last one's threads spin for a moment before they sleep
                times[name].append(seconds(partial(train, epochs if turn else 1)) / epochs)
    return {name: statistics.median(found[1:]) if found else None for name, found in times.items()}


def measure(lab: Lab, name: str, turns: int, slow: bool) -> tuple[Times, Times]:
    """A case's times, and the peers' in bfloat16 if the processor has its instructions."""
    source, recipe = CASES[name]
    x, y = peers.arrays(lab.session(VISITOR).dataset(source, recipe))
    entrants: dict[str, peers.Train | None] = {
        "playground": partial(playground, lab, source, recipe)
    }
    entrants |= {peer.__name__: peer(recipe, x, y) for peer in peers.PEERS}
    mixed = has_bfloat16() and recipe.precision == "mixed"
    for peer in peers.BFLOAT16_PEERS:
        entrants[f"mixed {peer.__name__}"] = peer(recipe, x, y, mixed=True) if mixed else None
    times = race(entrants, recipe.epochs, turns)
    if slow:
        times |= race({p.__name__: p(recipe, x, y) for p in peers.SLOW_PEERS}, recipe.epochs, 1)
    bfloat16 = {p.__name__: times.pop(f"mixed {p.__name__}") for p in peers.BFLOAT16_PEERS}
    for rival, names in {"the usual tools": USUAL_TOOLS, "JAX": ["jax"]}.items():
        if (ours := times["playground"]) and (theirs := [*filter(None, map(times.get, names))]):
            show(f"{name}: times as fast as {rival}", min(theirs) / ours)
    return times, bfloat16


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--cases", nargs="+", choices=CASES, default=list(CASES))
    arguments.add_argument("--extremes", dest="cases", action="store_const", const=EXTREMES)
    arguments.add_argument("--turns", type=int, default=3)
    arguments.add_argument(
        "--quick", action="store_true", help="without plain `fit` and the eager tape"
    )
    options = arguments.parse_args()
    figures: dict[str, Any] = {"bfloat16": {}}
    with warm_lab() as lab:
        for name in options.cases:
            slow = name in ("mnist", "housing") and not options.quick
            figures[name], figures["bfloat16"][name] = measure(lab, name, options.turns, slow)
    report(figures, options.json)


if __name__ == "__main__":
    main()
