"""How records are written in the store: JSON, NumPy arrays and Parquet. Nothing is pickled."""

import io
import json
import zlib
from typing import Any

import numpy as np

from core.recipe import Recipe
from core.runs.records import Checkpoint, History, Point, Score, Snapshot
from core.runs.run import Run, Source, Status

ARRAY_GROUPS = ("weights", "slots", "origin", "best")
PLAIN_FIELDS = ("number", "name", "classify", "created", "message", "step", "steps", "seconds")


def _score(fields: dict[str, Any] | None) -> Score | None:
    return Score(**fields) if fields else None


def write_summary(run: Run) -> str:
    return json.dumps(
        {name: getattr(run, name) for name in PLAIN_FIELDS}
        | {
            "source": run.source._asdict(),
            "recipe": run.recipe.spelled(),
            "status": run.status,
            "score": run.score and run.score._asdict(),
        }
    )


def read_summary(text: str, **identity: Any) -> Run:
    fields = json.loads(text)
    return Run(
        source=Source(**fields["source"]),
        recipe=Recipe().read(fields["recipe"])[0],
        status=Status(fields["status"]),
        score=_score(fields["score"]),
        **{name: fields[name] for name in PLAIN_FIELDS},
        **identity,
    )


def write_history(history: History) -> bytes:
    fields = vars(history) | {
        "scores": [score._asdict() for score in history.scores],
        "snapshots": [snapshot._asdict() for snapshot in history.snapshots],
    }
    return zlib.compress(json.dumps(fields).encode(), level=1)


def read_history(blob: bytes) -> History:
    fields = json.loads(zlib.decompress(blob))
    return History(
        tuple(Point(*point) for point in fields["points"]),
        tuple(Score(**score) for score in fields["scores"]),
        tuple(Snapshot(**snapshot) for snapshot in fields["snapshots"]),
        tuple(fields["input_sizes"]),
        fields["guess_error"],
    )


def write_checkpoint(checkpoint: Checkpoint) -> bytes:
    plain = {name: value for name, value in vars(checkpoint).items() if name not in ARRAY_GROUPS}
    plain["score"] = checkpoint.score and checkpoint.score._asdict()
    arrays = {
        f"{group}/{number}": array
        for group in ARRAY_GROUPS
        for number, array in enumerate(getattr(checkpoint, group))
    }
    file = io.BytesIO()
    np.savez(file, plain=json.dumps(plain), **arrays)
    return file.getvalue()


def read_checkpoint(blob: bytes) -> Checkpoint:
    with np.load(io.BytesIO(blob)) as file:
        fields = json.loads(file["plain"].item())
        for group in ARRAY_GROUPS:
            fields[group] = [file[name] for name in file if name.startswith(f"{group}/")]
    return Checkpoint(
        **fields | {"tally": tuple(fields["tally"]), "score": _score(fields["score"])}
    )
