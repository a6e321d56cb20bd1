"""What each kind of `Source` means. Nothing else in this package looks at a source's kind."""

import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeVar
from urllib.parse import parse_qsl, urlencode

from core.data.dataset import Dataset
from core.data.mnist import mnist
from core.data.toys import PATTERNS, Toy, toy_data
from core.errors import Refusal
from core.runs.run import Source
from core.settings import Settings

if TYPE_CHECKING:  # imported on first use: pandas takes half a second, which digits need not wait
    from core.data.tabular import Problem

S = TypeVar("S", bound=Settings)
_loading = threading.Lock()


@dataclass(frozen=True)
class Kind:
    load: Callable[[Source], "Dataset | Problem"] | None  # None for a visitor's own table
    check: Callable[[Source], object] = lambda source: None  # refuses a detail that makes no sense
    pace: float = 0.0  # the fewest seconds that a round may take, so that people can watch


def read_exactly(kind: type[S], texts: Mapping[str, str]) -> S:
    """Settings as they were spelled, or a refusal. One that is left out has its default."""
    specs = kind.specs()
    if unknown := texts.keys() - specs.keys():
        raise Refusal(f"There is no setting called “{min(unknown)}”.")
    return kind(**{name: specs[name].parse(text) for name, text in texts.items()})


def toy_source(toy: Toy) -> Source:
    return Source("toy", urlencode(toy.spelled()), PATTERNS[toy.pattern].label)


def toy_of(source: Source) -> Toy:
    return read_exactly(Toy, dict(parse_qsl(source.detail)))


def table_source(id: str, title: str) -> Source:
    return Source("table", id, title)


def _mnist(_: Source) -> Dataset:
    with _loading:  # or threads that start together would each load a copy
        return mnist()


def _housing(_: Source) -> "Problem":
    from core.data.housing import housing

    return housing()


def _toy(source: Source) -> Dataset:
    if not (toy := toy_of(source)).features:
        raise Refusal("Pick at least one input feature.")
    return toy_data(toy)


KINDS = {
    "mnist": Kind(_mnist),
    "housing": Kind(_housing),
    "toy": Kind(_toy, check=toy_of, pace=2.5),
    "table": Kind(None),
}


def kind_of(source: Source) -> Kind:
    if source.kind not in KINDS:
        raise Refusal(f"There is no data set called “{source.kind}”.")
    return KINDS[source.kind]


def table_id(source: Source) -> str:
    """The id of the visitor's table that a source names. Built-in data has none."""
    return "" if kind_of(source).load else source.detail
