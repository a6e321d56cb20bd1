"""`prepare_inputs.py`: source with a function `prepare`, from raw data to a model's inputs."""

import inspect
import pprint
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import jinja2

if TYPE_CHECKING:  # these load pandas, which digits need not wait for
    from core.data.tables import Column
    from core.data.tabular import Input

TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parent),
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
    undefined=jinja2.StrictUndefined,
)


def array_module(prepare: str, classes: Sequence[str], **values: Any) -> str:
    """`prepare` is the source of that function, which may use NumPy."""
    template = TEMPLATES.get_template("prepare_inputs.py.jinja")
    return template.render(values, prepare=prepare, classes=list(classes), constant=_constant)


def table_module(columns: Sequence["Column"], inputs: list["Input"], classes: Sequence[str]) -> str:
    """`columns` say how an upload was read. Any that they leave out holds plain numbers."""
    from core.data.inputs import numbers, prepare
    from core.data.tables import portable

    described = portable.describe(columns, inputs)
    return array_module(
        "",
        classes,
        columns=described,
        kinds={column["kind"] for column in described.values()},
        rules=portable.RULES,
        inputs=inputs,
        numbers=inspect.getsource(numbers),
        encode=inspect.getsource(prepare).replace("def prepare", "def encode"),
    )


def _constant(name: str, value: object) -> str:
    """An assignment of a literal, in which a visitor's text can only be text."""
    start = f"{name} = "
    literal = pprint.pformat(value, width=100 - len(start), compact=True, sort_dicts=False)
    return start + literal.replace("\n", "\n" + " " * len(start))
