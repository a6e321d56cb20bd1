"""`prepare_inputs.py`: source with a function `prepare`, from raw data to a model's inputs."""

import inspect
import pprint
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from core.data.toys import FEATURES
from core.export.templates import TEMPLATES
from core.runs.lab import Lab
from core.runs.run import Run
from core.runs.shelf import toy_of

if TYPE_CHECKING:  # these load pandas, which digits need not wait for
    from core.data.tables import Column
    from core.data.tabular import Input


def input_module(lab: Lab, run: Run) -> str:
    classes = lab.shelf.dataset(run.visitor, run.source, run.recipe).classes
    if run.source.kind == "mnist":
        return digits_module(classes)
    if run.source.kind == "toy":
        return toy_module([FEATURES[name].formula for name in toy_of(run.source).features], classes)
    columns = lab.shelf.table(run.visitor, run.source).columns if run.source.kind == "table" else ()
    inputs = lab.shelf.prepared(run.visitor, run.source, run.recipe).inputs
    return table_module(columns, inputs, classes)


def digits_module(classes: Sequence[str]) -> str:
    return _render("digits", classes)


def toy_module(formulas: Sequence[str], classes: Sequence[str]) -> str:
    """`formulas` are NumPy expressions in x1 and x2, one for each input."""
    return _render("toy", classes, formulas=formulas)


def table_module(columns: Sequence["Column"], inputs: list["Input"], classes: Sequence[str]) -> str:
    """`columns` say how an upload was read. Any that they leave out holds plain numbers."""
    from core.data.inputs import numbers, prepare
    from core.data.tables import portable

    described = portable.describe(columns, inputs)
    return _render(
        "table",
        classes,
        columns=described,
        kinds={column["kind"] for column in described.values()},
        rules=portable.RULES,
        inputs=inputs,
        numbers=inspect.getsource(numbers),
        encode=inspect.getsource(prepare).replace("def prepare", "def encode"),
    )


def _render(data: str, classes: Sequence[str], **values: Any) -> str:
    template = TEMPLATES.get_template("prepare_inputs.py.jinja")
    return template.render(values, data=data, classes=list(classes), constant=_constant)


def _constant(name: str, value: object) -> str:
    """An assignment of a literal, in which a visitor's text can only be text."""
    start = f"{name} = "
    literal = pprint.pformat(value, width=100 - len(start), compact=True, sort_dicts=False)
    return start + literal.replace("\n", "\n" + " " * len(start))
