"""Files to take home. None of them needs this app."""

import csv
import io
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from core.catalog import INITS, OPTIMIZERS
from core.data.dataset import Dataset
from core.export.inputs import input_module as input_module
from core.export.templates import TEMPLATES
from core.plan import WARM_UP, Plan
from core.runs.lab import Lab
from core.runs.records import History, Network, Score
from core.runs.run import Run


def _data(lab: Lab, run: Run) -> Dataset:
    return lab.shelf.dataset(run.visitor, run.source, run.recipe)


def _npz(**arrays: Any) -> bytes:
    file = io.BytesIO()
    np.savez(file, **arrays)
    return file.getvalue()


def keras_file(lab: Lab, run: Run, network: Network) -> bytes:
    data = _data(lab, run)
    return lab.work("core.nn.saving:keras_file", network, data.target_scale, data.target_offset)


def weights_file(lab: Lab, network: Network) -> bytes:
    names = [name.replace("/", "_") for name in lab.ask("probes:parameter_names", network)]
    return _npz(**dict(zip(names, network.weights, strict=True)))


def history_csv(history: History) -> str:
    file = io.StringIO()
    csv.writer(file).writerows([Score._fields, *history.scores])
    return file.getvalue()


def training_script(run: Run, data: Dataset) -> str:
    recipe = run.recipe
    return TEMPLATES.get_template("train.py.jinja").render(
        r=recipe,
        data=data,
        shape=data.shape,
        held_out=len(Plan.of(recipe, data).split.validation),
        init=INITS[recipe.init],
        optimizer=OPTIMIZERS[recipe.optimizer],
        warm_up=WARM_UP,
    )


def training_kit(lab: Lab, run: Run) -> bytes:
    """A zip of the script and the arrays that it reads, so that it runs anywhere, offline."""
    data, file = _data(lab, run), io.BytesIO()
    train = slice(data.train_rows)
    arrays = _npz(
        x_train=data.x[train], y_train=data.y[train], x_test=data.x_test, y_test=data.y_test
    )
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as kit:
        kit.writestr("train.py", training_script(run, data))
        kit.writestr("data.npz", arrays)
        if run.recipe.augmentation:
            for name in ("augment.py", "dice.py"):
                source = (Path(__file__).parents[1] / "nn" / name).read_text(encoding="utf-8")
                kit.writestr(name, source.replace("from core.nn.dice", "from dice"))
    return file.getvalue()
