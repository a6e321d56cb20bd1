"""Handwriting, read through the drawing page's own splitting, preparation and network.

With no path it reads the shipped pen strokes. The writers that the network trained on are left
out of any strokes file. A digit counts as right only if the page would show it and nothing else.
"""

import time
from collections import Counter
from pathlib import Path

import numpy as np

from benchmarks.report import parser, report, show, warm_lab
from core.data.mnist import mnist
from core.digits.marks import Sheet, find_marks
from core.digits.pictures import from_picture
from core.digits.reader import SURE, judge, shipped_network
from core.digits.strokes import PAD, Strokes, from_strokes, parse_strokes, prepare
from core.digits.training import hands
from core.digits.training.sources import KEPT_OUT, PEN_DIGITS, Written, pen_digits, sketches
from core.errors import Refusal
from core.records import Network
from core.runs.calls import probes
from core.runs.lab import Lab

CORRECTIONS = 20
NUMBERS = 600
GAPS = {"numbers": (0.05, 0.5), "crowded_numbers": (-0.1, 0.1)}  # in digit heights
UNSEEN_SHAPES = Path(__file__).with_name("unseen_shapes.txt")


def on_the_pad(strokes: Strokes, rng: np.random.Generator, smallest: float = 0.25) -> Sheet:
    """The strokes at a random size and place."""
    points = np.concatenate(strokes)
    scale = rng.uniform(smallest, 0.9) * PAD / max(1e-6, np.ptp(points, axis=0).max())
    corner = rng.uniform(0, PAD - scale * np.ptp(points, axis=0))
    placed = [(stroke - points.min(axis=0)) * scale + corner for stroke in strokes]
    return from_strokes(parse_strokes(placed))


def read(lab: Lab, sheet: Sheet, prepared: bool = True) -> tuple[str, bool]:
    """The page's answer, and whether it is a confident one."""
    marks = find_marks(sheet, judge, prepared)
    x = np.array([mark.pixels.ravel() for mark in marks])
    chances = lab.call_quick(probes.glance, shipped_network(), x)
    signs = ["?" if mark.doubt else str(p.argmax()) for mark, p in zip(marks, chances, strict=True)]
    doubted = any(mark.doubt or mark.suspect for mark in marks)
    return "".join(signs), not doubted and chances.max(axis=1).min() >= SURE


def score(pairs: list[tuple[str, str]]) -> dict[str, float]:
    """Of labels and answers."""
    show("commonest mistakes", Counter(f"{a} as {b}" for a, b in pairs if a != b).most_common(8))
    return {
        "count": len(pairs),
        "accuracy": float(np.mean([label == answer for label, answer in pairs])),
        "refused": float(np.mean(["?" in answer for _, answer in pairs])),
    }


def pictures(lab: Lab, folder: Path, prepared: bool) -> dict[str, float]:
    """A file is named for its digits, as `42_wall.jpg`, or `none_…` if it has none."""
    pairs = []
    for file in sorted([*folder.glob("[0-9]*_*"), *folder.glob("none_*")]):
        label = file.name.partition("_")[0]
        try:
            answer = read(lab, from_picture(file.read_bytes()), prepared)[0]
        except Refusal:
            answer = "?"
        pairs.append((label, "none" if label == "none" and not answer.strip("?") else answer))
        if label != pairs[-1][1]:
            show(file.name, answer)
    if not pairs:
        raise SystemExit(f"{folder} holds no pictures named LABEL_*.")
    return score(pairs)


def numbers(lab: Lab, digits: list[Written], gaps: tuple[float, float]) -> float:
    """The share read whole, of numbers of two to four digits, each by one writer."""
    rng, right = np.random.default_rng(1), 0
    for first in rng.integers(len(digits), size=NUMBERS):
        own = [digit for digit in digits if digit.writer == digits[first].writer]
        chosen = [own[at] for at in rng.integers(len(own), size=rng.integers(2, 5))]
        row = hands.in_a_row([digit.strokes for digit in chosen], rng, gaps)
        right += read(lab, on_the_pad(row, rng, 0.6))[0] == "".join(it.label for it in chosen)
    return right / NUMBERS


def false_digits(lab: Lab, shapes: list[Written], copies: int) -> float:
    """The share of letters and shapes that get a confident answer."""
    rng = np.random.default_rng(2)
    fooled = Counter(
        shape.label
        for shape in shapes * copies
        if read(lab, on_the_pad(hands.rewritten(shape.strokes, rng, 0.7), rng))[1]
    )
    show("shapes read as digits", fooled.most_common(6))
    return fooled.total() / (len(shapes) * copies)


def answers(lab: Lab, network: Network, x: np.ndarray) -> np.ndarray:
    return lab.call_quick(probes.predict, network, x).argmax(axis=1)


def tune_for_each_writer(lab: Lab, digits: list[Written]) -> None:
    """A writer corrects the misreadings in half of their digits, and is tested on the rest."""
    x = np.array([prepare(digit.strokes).ravel() for digit in digits])
    y, writers = np.array([int(it.label) for it in digits]), np.array([it.writer for it in digits])
    wrong = answers(lab, shipped_network(), x) != y
    before, after, losses, times = 0, 0, [], []
    for writer in np.unique(writers):
        seen, unseen = np.array_split(np.flatnonzero(writers == writer), 2)
        if len(taught := seen[wrong[seen]][:CORRECTIONS]):
            started = time.perf_counter()
            tuned = lab.fine_tune(shipped_network(), list(x[taught]), y[taught].tolist())
            times.append(time.perf_counter() - started)
            before += wrong[unseen].sum()
            after += (answers(lab, tuned.network, x[unseen]) != y[unseen]).sum()
            losses.append(100 * (tuned.mnist[0] - tuned.mnist[1]))
    show(f"errors on the unseen digits of {len(times)} writers", f"{before} before, {after} after")
    if times:
        show("points lost on MNIST, at worst", max(losses))
        show("seconds to tune, median", float(np.median(times)))


def strokes(lab: Lab, path: Path, prepared: bool, tune: bool) -> dict[str, float]:
    trained_on = {digit.writer for digit in pen_digits()} - KEPT_OUT
    if not (digits := [digit for digit in pen_digits(path) if digit.writer not in trained_on]):
        raise SystemExit(f"{path} holds no strokes by writers that were kept out of training.")
    show("writers kept out of training", len({digit.writer for digit in digits}))
    rng = np.random.default_rng(0)
    texts, sure = zip(
        *(read(lab, on_the_pad(it.strokes, rng), prepared) for it in digits), strict=True
    )
    figures = score([(it.label, text) for it, text in zip(digits, texts, strict=True)])
    figures["unsure"] = 1 - float(np.mean(sure))
    figures |= {name: numbers(lab, digits, gaps) for name, gaps in GAPS.items()}
    shapes = [shape for shape in sketches() if not shape.label.isdigit()]
    figures["false_digits_trained_kinds"] = false_digits(lab, shapes, 3)
    figures["false_digits_unseen_kinds"] = false_digits(lab, sketches(UNSEEN_SHAPES), 15)
    right = answers(lab, shipped_network(), mnist().x_test) == mnist().y_test
    if tune:
        tune_for_each_writer(lab, digits)
    return figures | {"mnist": float(right.mean())}


def main() -> None:
    arguments = parser(__doc__)
    about = "a strokes file, or a folder of LABEL_* pictures"
    arguments.add_argument("path", type=Path, nargs="?", default=PEN_DIGITS, help=about)
    arguments.add_argument("--unprepared", action="store_true", help="only shrink to 28x28")
    arguments.add_argument("--tune", action="store_true", help="also fine-tune for each writer")
    options = arguments.parse_args()
    with warm_lab() as lab:
        if options.path.is_dir():
            figures = pictures(lab, options.path, not options.unprepared)
        else:
            figures = strokes(lab, options.path, not options.unprepared, options.tune)
    report(figures, options.json)


if __name__ == "__main__":
    main()
