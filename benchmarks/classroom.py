"""A class of 30 on one server on loopback, beside the costliest run allowed. Then a long soak."""

import asyncio
import random
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from urllib.parse import urlencode

import numpy as np

from benchmarks.client import Client, visitor
from benchmarks.harness import Server, fresh_server
from benchmarks.report import megabytes, parser, report, seconds, show
from core.data.mnist import mnist
from core.data.plan import MAX_OPERATIONS, Plan
from core.recipe.presets import DIGITS

VISITORS = 30
ARRIVAL_SECONDS = 3
BROWSED = [
    ("", ""),
    ("activation_explorer", ""),
    ("activation_explorer", "view=depth&depth=30"),
    ("activation_explorer", "view=backprop"),
    ("compare_runs", ""),
]
SOAKERS = 3


@dataclass
class Log:
    first_points: list[float] = field(default_factory=list)
    draws: list[float] = field(default_factory=list)
    megabytes: list[float] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)


def costliest() -> str:
    """The largest network, with the largest batch, for as many epochs as the limit allows."""
    recipe = DIGITS["Default"].but(hidden=(1024,) * 8, optimizer="sgd", batch_size=1024, epochs=1)
    epochs = int(MAX_OPERATIONS / Plan.of(recipe, mnist()).operations)
    return urlencode(recipe.but(epochs=epochs).link(DIGITS["Default"]))


async def draw(client: Client, rng: random.Random, log: Log) -> None:
    """Four digits, each a second of pen movement, with a pause to look at the answer."""
    await client.open("draw_digit")
    for digit in range(4):
        stroke = [[80.0, 60.0]]
        for move in range(1, 11):
            stroke += [[stroke[-1][0] + rng.uniform(-5, 12), stroke[-1][1] + rng.uniform(0, 18)]]
            started = time.perf_counter()
            await client.draw([stroke], 10 * digit + move)
            log.draws.append(time.perf_counter() - started)
            await asyncio.sleep(max(0.0, 0.1 - log.draws[-1]))
        await asyncio.sleep(rng.uniform(1, 3))


async def browse(client: Client, rng: random.Random, log: Log) -> None:
    for page in rng.sample(BROWSED, 4):
        await client.open(*page)
        await asyncio.sleep(rng.uniform(2, 4))


async def pupil(port: int, number: int, log: Log) -> None:
    """Everyone trains at once. Then, in turns, a third watch, a third draw and a third browse."""
    rng, page = random.Random(number), "housing_regressor" if number % 4 == 3 else "mnist_trainer"
    await asyncio.sleep(rng.uniform(0, ARRIVAL_SECONDS))
    async with visitor(port) as client:
        await client.open(page)
        await asyncio.sleep(1)
        clicked = time.perf_counter()
        await client.click("Train")
        await client.watch(client.has_curve)
        if not client.has_curve():
            log.errors.append(f"No curve appeared: {client.progress}")
        log.first_points.append(time.perf_counter() - clicked)
        for turn in range(number, number + 3):
            if turn % 3:
                await (draw if turn % 3 == 1 else browse)(client, rng, log)
            else:
                await client.open(page)
                await client.watch(lambda: False, seconds=12)
        await client.open(page)
        await finish(client, log)


async def finish(client: Client, log: Log) -> None:
    await client.watch(lambda: False, seconds=600)
    log.errors += client.errors
    client.errors.clear()
    if not client.progress.startswith("Finished"):
        log.errors.append(f"A run ended with: {client.progress}")


async def lesson(port: int, log: Log) -> None:
    async with visitor(port) as hog:
        await hog.open("mnist_trainer", costliest())
        await hog.click("Train")
        await hog.watch(hog.has_curve)
        pupils = asyncio.gather(
            *(pupil(port, n, log) for n in range(VISITORS)), return_exceptions=True
        )
        await hog.watch(pupils.done, seconds=900)
        log.errors += [repr(result) for result in await pupils if result] + hog.errors
        await hog.click("Stop")
        await hog.watch(lambda: False)


async def soak(port: int, shapes: range, log: Log) -> None:
    async def train(numbers: range) -> None:
        for number in numbers:
            query = f"hidden={8 + number % 100}-{4 + number // 100}&epochs=1&scaling=standard"
            async with visitor(port) as client:
                await client.open("housing_regressor", query)
                await client.click("Train")
                await finish(client, log)

    await asyncio.gather(*(train(shapes[start::SOAKERS]) for start in range(SOAKERS)))


@contextmanager
def watched_server(log: Log) -> Iterator[Server]:
    """A new server with warm workers, whose memory and tracebacks go into the log."""
    stop = threading.Event()

    def watch() -> None:
        while not stop.wait(0.5):
            log.megabytes.append(megabytes(server.process))

    with fresh_server() as server:
        asyncio.run(soak(server.port, range(1), log))  # the first request starts the workers
        server.wait_until_quiet()
        threading.Thread(target=watch, daemon=True).start()
        yield server
        stop.set()
        log.errors += server.log.read_text().split("Traceback")[1:]


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--soak", type=int, default=300, help="runs of differing shapes")
    options = arguments.parse_args()
    log = Log()
    with watched_server(log) as server:
        show(
            "seconds until all had finished", seconds(lambda: asyncio.run(lesson(server.port, log)))
        )
        show("median milliseconds for a prediction", 1000 * float(np.median(log.draws)))
    with watched_server(log) as server:
        show("megabytes when warm", before := megabytes(server.process))
        start = len(log.megabytes)
        asyncio.run(soak(server.port, range(1, 1 + options.soak), log))
        server.wait_until_quiet()
        growth = megabytes(server.process) - before
        show("most growth at any time in the soak", max(log.megabytes[start:]) - before)
    for error in log.errors[:5]:
        print(error)
    figures = {
        "visitors": VISITORS,
        "errors": len(log.errors),
        "peak_mb": max(log.megabytes),
        "soak_growth_mb": growth,
        "draw_p95_ms": 1000 * float(np.percentile(log.draws, 95)),
        "first_point_p95_s": float(np.percentile(log.first_points, 95)),
    }
    report(figures, options.json)


if __name__ == "__main__":
    main()
