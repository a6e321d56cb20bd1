"""How a corrected copy is written in the store: as NumPy arrays, one of them JSON."""

import io
import json

import numpy as np

from core.digits.tuning import Copy
from core.recipe import Recipe
from core.records import Checkpoint
from core.runs.formats import read_checkpoint, reading, write_checkpoint


def write_copy(copy: Copy) -> bytes:
    plain = vars(copy) | {"recipe": copy.recipe.spelled(), "samples": None}
    np.savez_compressed(file := io.BytesIO(), plain=json.dumps(plain), samples=copy.samples)
    return file.getvalue()


@reading("corrections")
def read_copy(blob: bytes) -> Copy:
    with np.load(io.BytesIO(blob)) as file:
        fields = json.loads(file["plain"].item()) | {"samples": file["samples"]}
    pairs = {name: tuple(fields[name]) for name in ("right", "mnist")}
    return Copy(**fields | pairs | {"recipe": Recipe.read_exactly(fields["recipe"])})


def write_weights(weights: list[np.ndarray]) -> bytes:
    return write_checkpoint(Checkpoint(weights))


def read_weights(blob: bytes) -> list[np.ndarray]:
    return read_checkpoint(blob).weights
