"""`prepare_inputs.py`: source with a function `prepare`, from raw data to a model's inputs."""

import pprint
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jinja2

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


def _constant(name: str, value: object) -> str:
    """An assignment of a literal, in which a visitor's text can only be text."""
    start = f"{name} = "
    literal = pprint.pformat(value, width=100 - len(start), compact=True, sort_dicts=False)
    return start + literal.replace("\n", "\n" + " " * len(start))
