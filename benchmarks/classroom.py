"""A class on one server on loopback, beside the costliest run allowed. Then a soak."""

import asyncio
import random
import threading
import time
from collections.abc import Awaitable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from urllib.parse import urlencode

import numpy as np
import psutil

from benchmarks.client import Client, visitor
from benchmarks.harness import Server, fresh_server
from benchmarks.report import megabytes, parser, report, seconds, show
from core.data.mnist import mnist
from core.data.plan import MAX_OPERATIONS, Plan
from core.recipe.presets import DIGITS
from core.side_process import processor_seconds

ARRIVAL_SECONDS = 3
BROWSED = [
    ("", ""),
    ("activation_explorer", ""),
    ("activation_explorer", "view=depth&depth=30"),
    ("gradient_descent", "view=backprop"),
    ("gradient_descent", ""),
    ("compare_runs", ""),
]
SOAKERS = 3


@dataclass
class Log:
    first_points: list[float] = field(default_factory=list)
    finishes: list[float] = field(default_factory=list)
    draws: list[float] = field(default_factory=list)
    lifts: list[float] = field(default_factory=list)
    megabytes: list[float] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    refused: int = 0


def costliest() -> str:
    """The largest network, with the largest batch, for as many epochs as the limit allows."""
    recipe = DIGITS["Default"].but(hidden=(1024,) * 8, optimizer="sgd", batch_size=1024, epochs=1)
    epochs = int(MAX_OPERATIONS / Plan.of(recipe, mnist()).operations)
    return urlencode(recipe.but(epochs=epochs).link(DIGITS["Default"]))


async def draw(client: Client, rng: random.Random, log: Log) -> None:
    """Four digits, each a second of pen movement, with a pause to look at the answer."""
    await client.open("draw_digit")
    async with client.pen() as move_pen:
        for digit in range(4):
            stroke = [[80.0, 60.0]]
            for move in range(1, 11):
                x, y = stroke[-1]
                stroke.append([x + rng.uniform(-5, 12), y + rng.uniform(0, 18)])
                log.draws.append(await timed(move_pen([stroke], 10 * digit + move)))
                await asyncio.sleep(0.1 - log.draws[-1])
            log.lifts.append(await timed(client.lift_pen([stroke], 10 * digit + move)))
            await asyncio.sleep(rng.uniform(1, 3))


async def timed(work: Awaitable[None]) -> float:
    started = time.perf_counter()
    await work
    return time.perf_counter() - started


async def browse(client: Client, rng: random.Random, log: Log) -> None:
    for page in rng.sample(BROWSED, 4):
        await client.open(*page)
        await asyncio.sleep(rng.uniform(2, 4))


async def pupil(port: int, number: int, seed: int, log: Log) -> None:
    """Everyone trains at once. Then, in turns, a third watch, a third draw and a third browse.

    They draw and browse in a second tab, so that the first sees when the run finishes.
    """
    rng, page = random.Random(number), "housing_regressor" if number % 4 == 3 else "mnist_trainer"
    await asyncio.sleep(rng.uniform(0, ARRIVAL_SECONDS))
    async with visitor(port) as client, asyncio.TaskGroup() as tasks:
        await client.open(page, f"seed={seed}" if seed else "")
        await asyncio.sleep(1)
        clicked = time.perf_counter()
        await client.click("Train")
        if client.errors and client.progress == "Ready":
            log.refused += 1
            return
        await client.watch(client.has_curve)
        if not client.has_curve():
            log.errors.append(f"No curve appeared: {client.progress}")
        log.first_points.append(time.perf_counter() - clicked)
        watching = tasks.create_task(finish(client, log))
        watching.add_done_callback(lambda _: log.finishes.append(time.perf_counter() - clicked))
        async with visitor(port, client.visitor) as second:
            for turn in range(number, number + 3):
                if turn % 3:
                    await (draw if turn % 3 == 1 else browse)(second, rng, log)
                else:
                    await asyncio.wait([watching], timeout=12)
            log.errors += second.errors


async def finish(client: Client, log: Log) -> None:
    await client.watch(lambda: False, seconds=600)
    log.errors += client.errors
    client.errors.clear()
    if not client.progress.startswith("Finished"):
        log.errors.append(f"A run ended with: {client.progress}")


async def lesson(port: int, seeds: list[int], log: Log) -> None:
    async with visitor(port) as hog:
        await hog.open("mnist_trainer", costliest())
        await hog.click("Train")
        await hog.watch(hog.has_curve)
        pupils = asyncio.gather(
            *(pupil(port, n, seed, log) for n, seed in enumerate(seeds)), return_exceptions=True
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
        """Reading the PSS takes a fifth of a core, so the resident size says when it may peak."""
        most = 0
        while not stop.wait(0.25):
            with suppress(psutil.Error):
                if (resident := sum(it.memory_info().rss for it in server.processes())) > most:
                    most = resident
                    log.megabytes.append(megabytes(server.process))

    with fresh_server() as server:
        asyncio.run(soak(server.port, range(1), log))  # a first run loads what tables need
        server.wait_until_quiet()
        threading.Thread(target=watch, daemon=True).start()
        yield server
        stop.set()
        log.errors += server.log.read_text().split("Traceback")[1:]


def soak_growth(runs: int, log: Log) -> float:
    with watched_server(log) as server:
        show("megabytes when warm", before := megabytes(server.process))
        start = len(log.megabytes)
        asyncio.run(soak(server.port, range(1, 1 + runs), log))
        server.wait_until_quiet()
        show("most growth at any time in the soak", max([before, *log.megabytes[start:]]) - before)
        return megabytes(server.process) - before


def percentile(values: list[float], share: float, factor: float = 1) -> float | None:
    return factor * float(np.percentile(values, share)) if values else None


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--visitors", type=int, default=30)
    arguments.add_argument("--different-seeds", action="store_true", help="so no work is shared")
    arguments.add_argument("--soak", type=int, default=300, help="runs of differing shapes")
    options = arguments.parse_args()
    seeds = [n + 1 if options.different_seeds else 0 for n in range(options.visitors)]
    log = Log()
    with watched_server(log) as server:
        before = processor_seconds(server.process)
        took = seconds(lambda: asyncio.run(lesson(server.port, seeds, log)))
        show("seconds until all had left", took)
        show("processor seconds of the server itself", processor_seconds(server.process) - before)
        show("median milliseconds for a prediction", percentile(log.draws, 50, 1000))
    growth = soak_growth(options.soak, log) if options.soak else None
    for error in log.errors[:5]:
        print(error)
    figures = {
        "visitors": options.visitors,
        "errors": len(log.errors),
        "refused": log.refused,
        "peak_mb": max(log.megabytes),
        "soak_growth_mb": growth,
        "draw_p95_ms": percentile(log.draws, 95, 1000),
        "pen_lift_p95_ms": percentile(log.lifts, 95, 1000),
        "first_point_p95_s": percentile(log.first_points, 95),
        "finish_p95_s": percentile(log.finishes, 95),
        "finish_max_s": percentile(log.finishes, 100),
    }
    report(figures, options.json)


if __name__ == "__main__":
    main()
