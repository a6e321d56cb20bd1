"""The heaviest legal inputs in a row: the server's memory, and what another visitor notices."""

import io
import itertools
import subprocess
import sys
import tempfile
import threading
import time
import zipfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import psutil
from PIL import Image, ImageDraw

from benchmarks.report import megabytes, parser, report, seconds, warm_lab
from core.data.mnist import mnist
from core.data.sources import MNIST, Source
from core.digits.pictures import from_picture
from core.digits.reader import shipped_network
from core.recipe.presets import DIGITS
from core.runs import baselines, memory, questions
from core.runs.calls import probes
from core.runs.lab import Lab
from core.runs.own_table import Uploaded, answer_rows
from core.runs.run import Run
from core.runs.uploads import held, read_in_turn

HEAVY, OTHER = "heavy", "other"


def wide_csv(rows: int = 114_000, columns: int = 250) -> bytes:
    """One digit a cell, which puts the most cells into the largest file."""
    cells = np.full((rows, 2 * columns), ord(","), np.uint8)
    cells[:, ::2] = np.random.default_rng(0).integers(ord("0"), ord("9") + 1, (rows, columns))
    cells[:, -1] = ord("\n")
    return ",".join(f"c{n}" for n in range(columns)).encode() + b"\n" + cells.tobytes()


def classes_csv(rows: int = 20_000, columns: int = 16) -> bytes:
    rng = np.random.default_rng(0)
    labels = rng.integers(0, 100, rows)
    x = rng.normal(size=(100, columns))[labels] + rng.normal(0, 2, (rows, columns))
    lines = [",".join([*(f"c{n}" for n in range(columns)), "label"])]
    lines += [
        ",".join([*map(str, a.round(2)), f"kind {b}"]) for a, b in zip(x, labels, strict=True)
    ]
    return "\n".join(lines).encode()


def workbook(rows: int = 39_999, columns: int = 250) -> bytes:
    import openpyxl

    book, rng = openpyxl.Workbook(), np.random.default_rng(0)
    book.active.append([f"c{n}" for n in range(columns)])
    book.save(header := io.BytesIO())
    row = b"<row>" + b"<c><v>%d</v></c>" * columns + b"</row>"
    cells = b"".join(row % tuple(it.tolist()) for it in rng.integers(0, 1000, (rows, columns)))
    with (
        zipfile.ZipFile(header) as source,
        zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as out,
    ):
        for name in source.namelist():
            out.writestr(name, source.read(name).replace(b"</sheetData>", cells + b"</sheetData>"))
    return file.getvalue()


def picture(side: int = 8000) -> bytes:
    image = Image.new("RGBA", (side, side), "white")
    seven = [(side * x, side * y) for x, y in [(0.3, 0.2), (0.7, 0.2), (0.45, 0.8)]]
    ImageDraw.Draw(image).line(seven, "black", side // 25)
    image.save(file := io.BytesIO(), "PNG", compress_level=1)
    return file.getvalue()


def write_inputs(folder: str) -> None:
    Path(folder, "wide.csv").write_bytes(wide_csv())
    Path(folder, "classes.csv").write_bytes(classes_csv())
    Path(folder, "a.xlsx").write_bytes(workbook())
    Path(folder, "a.png").write_bytes(picture())


@contextmanager
def repeating(pause: float, work: Callable[[], object]) -> Iterator[None]:
    """Do something again and again in the background."""
    done = threading.Event()

    def repeat() -> None:
        work()
        while not done.wait(pause):
            work()

    with ThreadPoolExecutor(1) as pool:
        future = pool.submit(repeat)
        try:
            yield
        finally:
            done.set()
        future.result()


def upload(lab: Lab, visitor: str, content: bytes, name: str) -> Source:
    read_in_turn(visitor, content, name, lambda *file: Uploaded(*file).hold(visitor))
    return held.get(visitor, "table").offer(lab.session(visitor))


def small_requests(lab: Lab) -> dict[str, Callable[[], object]]:
    session, table, seeds = lab.session(OTHER), classes_csv(300, 4), itertools.count(1)
    digit = mnist().x_test[0].reshape(28, 28)

    def first_point() -> None:
        run = session.start(MNIST, DIGITS["Default"].but(seed=next(seeds)))
        session.wait_for_first_point(run, 120)
        session.delete([run.id])

    return {
        "upload": lambda: upload(lab, OTHER, table, "small.csv"),
        "digit": lambda: lab.call_quick(probes.read_digit, shipped_network(), digit),
        "first_point": first_point,
    }


def heavy_steps(lab: Lab, folder: Path) -> Iterator[str]:
    """What the pages do for one visitor. Yields the name of each step when it is done."""
    session = lab.session(HEAVY)

    def table(name: str) -> Source:
        return upload(lab, HEAVY, (folder / name).read_bytes(), name)

    def train(source: Source) -> Run:
        return session.wait(session.start(source, session.problem(source).default_recipe))

    def compare(run: Run) -> None:
        baselines.fit(HEAVY, session.dataset(run.source, run.recipe.but(scaling="standard")))

    source = table("wide.csv")
    yield "csv_upload"
    run = train(source)
    yield "csv_train"
    compare(run)
    yield "csv_baselines"
    if (network := session.network(run)) is None:
        raise RuntimeError(run.message)
    groups = [[n] for n in range(network.shape.features)]
    questions.test_answers(lab, network, session.dataset(source, run.recipe))
    questions.importance(lab, network, session.dataset(source, run.recipe), groups)
    yield "csv_importance"

    def answer(content: bytes, name: str) -> None:
        answered = answer_rows(lab, run, network, content)
        held.put(HEAVY, "predicted", answered, answered.nbytes)

    read_in_turn(HEAVY, (folder / "wide.csv").read_bytes(), "wide.csv", answer)
    (folder / "predictions.csv").write_bytes(held.get(HEAVY, "predicted").csv.unpack())
    yield "csv_predict"
    table("a.xlsx")
    yield "xlsx"
    read_in_turn(HEAVY, (folder / "a.png").read_bytes(), "", lambda it, _: from_picture(it))
    yield "png"
    run = train(table("classes.csv"))
    yield "classes_train"
    compare(run)
    yield "classes_baselines"


def measure(lab: Lab, folder: Path) -> dict[str, Any]:
    requests, server = small_requests(lab), psutil.Process()
    alone = {name: min(seconds(ask) for _ in range(3)) for name, ask in requests.items()}
    sizes, delays = [megabytes(server)], dict.fromkeys(requests, 0.0)
    figures: dict[str, Any] = {"idle_mb": round(sizes[0]), "alone_s": alone}

    def visit() -> None:
        for name, ask in requests.items():
            delays[name] = max(delays[name], seconds(ask) - alone[name])

    steps, steps_left = {}, heavy_steps(lab, folder)
    while True:
        sizes.clear()
        delays.update(dict.fromkeys(requests, 0.0))
        started = time.perf_counter()
        with repeating(0.1, lambda: sizes.append(megabytes(server))), repeating(1, visit):
            name = next(steps_left, "")
            took = time.perf_counter() - started
        if not name:
            break
        steps[name] = {"peak_mb": round(max(sizes)), "seconds": took}
        steps[name] |= {"delay_s": max(delays.values()), "after_mb": round(megabytes(server))}
    worst = {key: max(step[key] for step in steps.values()) for key in ("peak_mb", "delay_s")}
    return figures | steps | worst


def main() -> None:
    arguments = parser(__doc__).parse_args()
    memory.stop_hoarding()  # as the server does
    sys.setswitchinterval(0.001)
    with tempfile.TemporaryDirectory() as folder:
        # In another process, whose memory does not count.
        make = f"from benchmarks.heavy import write_inputs; write_inputs({folder!r})"
        subprocess.run([sys.executable, "-c", make], check=True)
        with warm_lab() as lab:
            report(measure(lab, Path(folder)), arguments.json)


if __name__ == "__main__":
    main()
