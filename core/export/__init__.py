"""Files to take home. None of them needs this app."""

import csv
import io
import zipfile
from functools import cache
from modulefinder import ModuleFinder
from pathlib import Path
from typing import Any

import numpy as np

from core.data.dataset import Dataset
from core.export.inputs import TEMPLATES
from core.recipe import Recipe
from core.records import History, Network, Score

ROOT = Path(__file__).parents[2]
LOOP = "core/nn/loop.py"


def _npz(**arrays: Any) -> bytes:
    file = io.BytesIO()
    np.savez(file, **arrays)
    return file.getvalue()


def weights_file(network: Network, names: list[str]) -> bytes:
    """`names` are those that `probes.parameter_names` gives."""
    pairs = zip(names, network.weights, strict=True)
    return _npz(**{name.replace("/", "_"): array for name, array in pairs})


def history_csv(history: History, timed: bool = True) -> str:
    writer = csv.DictWriter(file := io.StringIO(), Score._fields)
    writer.writeheader()
    writer.writerows(it._asdict() | ({} if timed else {"seconds": None}) for it in history.scores)
    return file.getvalue()


def training_script(recipe: Recipe, data: Dataset) -> dict[str, str]:
    """The two files of the kit to read first, by name: the recipe, and the loop that it runs."""
    script = TEMPLATES.get_template("train.py.jinja").render(recipe=vars(recipe), data=data)
    return {"train.py": script, LOOP: (ROOT / LOOP).read_text(encoding="utf-8")}


@cache
def _training_sources() -> list[Path]:
    """The app's own files that `train.py` imports, directly or not. None is run to find them."""
    finder = ModuleFinder([str(ROOT)])
    for name in ("core.nn.loop", "core.nn.saving"):
        finder.import_hook(name)
    files = (vars(module)["__file__"] for module in finder.modules.values())
    return sorted(Path(file) for file in files if file)  # built-in modules have none


def training_kit(recipe: Recipe, data: Dataset) -> bytes:
    """A zip of the script, the source that it runs and the arrays that it reads."""
    file = io.BytesIO()
    arrays = _npz(
        x_train=data.x_train, y_train=data.y_train, x_test=data.x_test, y_test=data.y_test
    )
    with zipfile.ZipFile(
        file, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False
    ) as kit:
        kit.writestr("train.py", training_script(recipe, data)["train.py"])
        kit.writestr("data.npz", arrays)
        for path in _training_sources():
            kit.write(path, path.relative_to(ROOT))
    return file.getvalue()
