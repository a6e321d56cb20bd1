"""What every benchmark's command line shares."""

import argparse
import json
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import psutil

from core.runs.config import Config
from core.runs.lab import Lab

VISITOR = "benchmark"


def parser(description: str | None) -> argparse.ArgumentParser:
    arguments = argparse.ArgumentParser(description=description)
    arguments.add_argument("--json", action="store_true", help="end with one line of JSON")
    return arguments


def show(name: str, value: Any) -> None:
    print(
        f"{name:<44} {value:.4g}" if isinstance(value, float) else f"{name:<44} {value}", flush=True
    )


def report(figures: dict[str, Any], as_json: bool) -> None:
    for name, value in figures.items():
        for part, figure in value.items() if isinstance(value, dict) else [("", value)]:
            show(f"{name} {part}", figure)
    if as_json:
        print(json.dumps(figures))


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def megabytes(parent: psutil.Process) -> float:
    """The proportional set size of a process and all its workers."""
    total = 0
    for process in [parent, *parent.children(recursive=True)]:
        with suppress(psutil.Error):
            memory = process.memory_full_info()
            total += getattr(memory, "pss", memory.uss)
    return total / 2**20


@contextmanager
def warm_lab() -> Iterator[Lab]:
    """The lab that the pages use, with warm workers and an empty store. It shares no slices."""
    with (
        tempfile.TemporaryDirectory() as home,
        closing(Lab(Config(home=Path(home), shared_mb=0))) as lab,
    ):
        lab.wait_until_warm()
        yield lab
