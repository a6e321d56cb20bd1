"""Files to take home. None of them needs this app."""

import csv
import inspect
import io
import pprint
import zipfile
from pathlib import Path
from typing import Any

import jinja2
import numpy as np

from core.catalog import INITS, OPTIMIZERS
from core.data.dataset import Dataset
from core.data.toys import FEATURES
from core.plan import WARM_UP, Plan
from core.runs.lab import Lab
from core.runs.records import History, Network, Score
from core.runs.run import Run
from core.runs.shelf import toy_of

TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parent),
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
    undefined=jinja2.StrictUndefined,
)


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


def input_module(lab: Lab, run: Run) -> str:
    """Python source with a function `prepare`, which turns raw data into the model's inputs."""
    values: dict[str, Any] = {"kind": run.source.kind, "classes": list(_data(lab, run).classes)}
    if run.source.kind == "toy":
        values["formulas"] = [FEATURES[name].formula for name in toy_of(run.source).features]
    elif run.source.kind != "mnist":
        from core.data import inputs

        fitted = lab.shelf.prepared(run.visitor, run.source, run.recipe).inputs
        values["source"] = inspect.getsource(inputs).partition("\n\n")[2]
        values["inputs"] = pprint.pformat(fitted, width=100, compact=True, sort_dicts=False)
    return TEMPLATES.get_template("prepare_inputs.py.jinja").render(values)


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
