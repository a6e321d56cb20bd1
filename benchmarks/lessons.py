"""A class takes a lesson together: seconds from Run it until each visitor's page has the result."""

import asyncio
import random
import time

from benchmarks.classroom import ARRIVAL_SECONDS, Log, percentile, watched_server
from benchmarks.client import visitor
from benchmarks.report import parser, report
from core.course.lesson import Lesson, lesson_files, read_lesson

READING_SECONDS = 10  # far less than a lesson's first text takes


async def learner(port: int, lesson: Lesson, number: int, log: Log) -> float:
    await asyncio.sleep(random.Random(number).uniform(0, ARRIVAL_SECONDS))
    due = time.perf_counter() + READING_SECONDS
    async with visitor(port) as client:
        await client.open("lessons", f"lesson={lesson.name}")
        await client.choose(0)
        await client.click("That is my guess")
        await asyncio.sleep(due - time.perf_counter())
        clicked = time.perf_counter()
        await client.click("Run it")
        await client.watch(lambda: "Explain" in client.buttons)
        log.errors += client.errors + ["No result."] * ("Explain" not in client.buttons)
        return time.perf_counter() - clicked


async def whole_class(port: int, lesson: Lesson, visitors: int, log: Log) -> list[float]:
    return await asyncio.gather(*(learner(port, lesson, n, log) for n in range(visitors)))


def main() -> None:
    lessons = {lesson.name: lesson for lesson in map(read_lesson, lesson_files())}
    arguments = parser(__doc__)
    arguments.add_argument("--visitors", type=int, default=30)
    arguments.add_argument("--only", nargs="+", choices=lessons, default=list(lessons))
    options, log = arguments.parse_args(), Log()
    figures: dict[str, object] = {}
    with watched_server(log) as server:
        for name in options.only:
            waits = asyncio.run(whole_class(server.port, lessons[name], options.visitors, log))
            figures[name] = {"median_s": percentile(waits, 50), "slowest_s": max(waits)}
    for error in log.errors[:5]:
        print(error)
    report(figures | {"errors": len(log.errors), "peak_mb": max(log.megabytes)}, options.json)


if __name__ == "__main__":
    main()
