"""How records are written in the store: JSON, NumPy arrays and Parquet. Nothing is pickled."""

import io
import json
import threading
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import cachetools
import numpy as np

from core.data.sources import Source
from core.errors import Refusal
from core.recipe import Recipe
from core.records import Checkpoint, History, Point, Score, Snapshot
from core.runs.budgets import WRITTEN_BYTES
from core.runs.run import Run, Status
from core.runs.sweeps import Sweep

ARRAY_GROUPS = ("weights", "slots", "origin", "best")
PLAIN_FIELDS: dict[str, Any] = {
    **dict.fromkeys(["name", "message"], str),
    **dict.fromkeys(["number", "step", "steps"], int),
    **dict.fromkeys(["created", "seconds"], float),
    "classify": bool,
}


class FormatError(Refusal):
    """A stored record is damaged, or holds what this version does not allow."""


@contextmanager
def reading(part: str) -> Iterator[None]:
    """Damaged bytes can make a decoder raise anything at all."""
    try:
        yield
    except Exception as error:
        cause = f" {error}" if isinstance(error, Refusal) else ""
        raise FormatError(f"The stored {part} could not be read.{cause}") from error


def _source(source: Source) -> Source:
    source.options  # noqa: B018 (refuses a kind or options that make no sense)
    return source


def _score(fields: dict[str, Any] | None) -> Score | None:
    return Score(**fields) if fields else None


def write_summary(run: Run) -> str:
    return json.dumps(
        {name: getattr(run, name) for name in PLAIN_FIELDS}
        | {
            "source": run.source._asdict(),
            "recipe": run.recipe.spelled(),
            "status": run.status,
            "reused": run.reused,
            "score": run.score and run.score._asdict(),
        }
    )


@reading("description")
def read_summary(text: bytes, **identity: Any) -> Run:
    fields = json.loads(text)
    return Run(
        source=_source(Source(**fields["source"])),
        recipe=Recipe.read_exactly(fields["recipe"]),
        reused=bool(fields.get("reused")),
        status=Status(fields["status"]),
        score=_score(fields["score"]),
        **{name: kind(fields[name]) for name, kind in PLAIN_FIELDS.items()},
        **identity,
    )


def rename(summary: str, name: str) -> str:
    return json.dumps(json.loads(summary) | {"name": name})


def write_sweep(sweep: Sweep) -> str:
    specs = Recipe.specs()
    axes = {name: list(map(specs[name].spell, values)) for name, values in sweep.axes.items()}
    return json.dumps([sweep.source, sweep.base.spelled(), axes, sweep.repeats])


@reading("description")
def read_sweep(text: bytes) -> Sweep:
    source, base, spelled, repeats = json.loads(text)
    axes = {
        name: tuple(getattr(Recipe.read_exactly({name: text}), name) for text in texts)
        for name, texts in spelled.items()
    }
    if not (axes and all(axes.values()) and range(repeats)):
        raise ValueError("a sweep without runs")
    return Sweep(_source(Source(*source)), Recipe.read_exactly(base), axes, repeats)


def write_history(history: History) -> bytes:
    fields = vars(history) | {
        "scores": [score._asdict() for score in history.scores],
        "snapshots": [snapshot._asdict() for snapshot in history.snapshots],
    }
    return zlib.compress(json.dumps(fields).encode(), level=1)


@reading("curves")
def read_history(blob: bytes) -> History:
    fields = json.loads(zlib.decompress(blob))
    return History(
        tuple(Point(*point) for point in fields["points"]),
        tuple(Score(**score) for score in fields["scores"]),
        tuple(Snapshot(**snapshot) for snapshot in fields["snapshots"]),
        tuple(fields["input_sizes"]),
        fields["guess_error"],
    )


@cachetools.cached(cachetools.LRUCache(WRITTEN_BYTES, len), lambda it: it.id, threading.Lock())
def write_checkpoint(checkpoint: Checkpoint) -> bytes:
    plain = {name: value for name, value in vars(checkpoint).items() if name not in ARRAY_GROUPS}
    del plain["id"]
    plain["score"] = checkpoint.score and checkpoint.score._asdict()
    arrays = {
        f"{group}/{number}": array
        for group in ARRAY_GROUPS
        for number, array in enumerate(getattr(checkpoint, group))
    }
    file = io.BytesIO()
    np.savez(file, plain=json.dumps(plain), **arrays)
    return file.getvalue()


@reading("weights")
def read_checkpoint(blob: bytes) -> Checkpoint:
    with np.load(io.BytesIO(blob)) as file:
        fields = json.loads(file["plain"].item())
        for group in ARRAY_GROUPS:
            fields[group] = [file[name] for name in file if name.startswith(f"{group}/")]
    return Checkpoint(
        **fields | {"tally": tuple(fields["tally"]), "score": _score(fields["score"])}
    )
