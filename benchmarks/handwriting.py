"""Accuracy on real handwriting, through the drawing page's own preparation and network."""

import json
import time
from collections import Counter
from pathlib import Path

import numpy as np

from benchmarks.report import parser, report, show, warm_lab
from core.digits.pictures import from_picture
from core.digits.reader import shipped_network
from core.digits.strokes import PAD, from_strokes, parse_strokes
from core.errors import Refusal
from core.records import Network
from core.runs.calls import probes
from core.runs.lab import Lab

CORRECTIONS = 20


def on_the_pad(strokes: list, rng: np.random.Generator) -> list[np.ndarray]:
    """The strokes at a random size and place."""
    lines = [np.array(stroke, float) for stroke in strokes if stroke]
    points = np.concatenate(lines)
    scale = rng.uniform(0.25, 0.9) * PAD / max(1, np.ptp(points, axis=0).max())
    corner = rng.uniform(0, PAD - scale * np.ptp(points, axis=0))
    return parse_strokes([(line - points.min(axis=0)) * scale + corner for line in lines])


def load(path: Path, prepared: bool) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Pictures, labels and writers. A refused picture gets a label that no answer matches."""
    rows = []
    if path.is_dir():
        for file in sorted(path.glob("[0-9]_*")):
            try:
                rows.append(
                    (from_picture(file.read_bytes())[not prepared].pixels, int(file.name[0]), "")
                )
            except Refusal as refusal:
                print(f"{file.name}: {refusal}")
                rows.append((np.zeros((28, 28), np.uint8), -1, ""))
    else:
        rng = np.random.default_rng(0)
        for digit in map(json.loads, filter(str.strip, path.read_text().splitlines())):
            drawing = from_strokes(on_the_pad(digit["strokes"], rng), prepared)
            rows.append((drawing.pixels, int(digit["label"]), str(digit.get("writer"))))
    if not rows:
        raise SystemExit(f"{path} holds no strokes and no pictures named LABEL_*.")
    pictures, labels, writers = map(np.array, zip(*rows, strict=True))
    return pictures.reshape(len(rows), -1), labels, writers


def answers(lab: Lab, network: Network, x: np.ndarray) -> np.ndarray:
    return lab.call_quick(probes.predict, network, x).argmax(axis=1)


def tune_for_each_writer(lab: Lab, x: np.ndarray, y: np.ndarray, writers: np.ndarray) -> None:
    """A writer corrects the misreadings in half of their digits, and is tested on the rest."""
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
    show("points lost on MNIST, at worst", max(losses))
    show("seconds to tune, median", float(np.median(times)))


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument(
        "path", type=Path, help="a strokes file, or a folder of LABEL_* pictures"
    )
    arguments.add_argument("--unprepared", action="store_true", help="only shrink to 28x28")
    arguments.add_argument("--tune", action="store_true", help="also fine-tune for each writer")
    options = arguments.parse_args()
    x, y, writers = load(options.path, not options.unprepared)
    with warm_lab() as lab:
        read = answers(lab, shipped_network(), x)
        if options.tune:
            tune_for_each_writer(lab, x, y, writers)
    mistakes = Counter(f"{a} as {b}" for a, b in zip(y, read, strict=True) if a != b)
    show("commonest mistakes", mistakes.most_common(5))
    report({"count": len(y), "accuracy": float(np.mean(read == y))}, options.json)


if __name__ == "__main__":
    main()
