"""`prepare_inputs.py`, which feeds an exported model."""

import inspect
import pprint
from typing import Any

from core.data.toys import FEATURES
from core.export.templates import TEMPLATES
from core.runs.lab import Lab
from core.runs.run import Run
from core.runs.shelf import toy_of


def input_module(lab: Lab, run: Run) -> str:
    """Python source with a function `prepare`, which turns raw data into the model's inputs."""
    data = lab.shelf.dataset(run.visitor, run.source, run.recipe)
    values: dict[str, Any] = {"kind": run.source.kind, "classes": list(data.classes)}
    if run.source.kind == "toy":
        values["formulas"] = [FEATURES[name].formula for name in toy_of(run.source).features]
    elif run.source.kind != "mnist":
        from core.data import inputs

        fitted = lab.shelf.prepared(run.visitor, run.source, run.recipe).inputs
        values["source"] = inspect.getsource(inputs).partition("\n\n")[2]
        values["inputs"] = pprint.pformat(fitted, width=100, compact=True, sort_dicts=False)
    return TEMPLATES.get_template("prepare_inputs.py.jinja").render(values)
