"""The data sets on offer. To add one, add an entry to `DATASETS`."""

import threading
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, NamedTuple
from urllib.parse import parse_qsl, urlencode

from core.data.dataset import Dataset, Par
from core.data.mnist import mnist
from core.data.toys import Toy, toy_data, toy_name, toy_par, toy_preparation
from core.errors import Refusal
from core.recipe import Recipe, presets
from core.recipe.settings import Settings

if TYPE_CHECKING:  # imported on first use: pandas takes half a second, which digits need not wait
    from core.data.tabular import Problem

# The first three choose the page that trains on a data set. Pictures are square, grey and labelled.
Trait = Literal["pictures", "table", "plane", "classes", "digits"]

PICTURE_PREPARATION = '''def prepare(images):
    """Pictures from 0 to 255, of the size and style of those that the model was trained on."""
    return np.reshape(images, (len(images), -1)).astype("float32") / 255'''

# By kind: threads that start together would otherwise each load a copy.
_loading: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)


class Source(NamedTuple):
    """Names a run's data."""

    kind: str  # a key of `DATASETS`
    detail: str = ""  # its options as a query string, or the id of a visitor's table
    title: str = ""

    @property
    def spec(self) -> "DataSpec":
        if self.kind not in DATASETS:
            raise Refusal(f"There is no data set called “{self.kind}”.")
        return DATASETS[self.kind]

    @property
    def options(self) -> Any:
        texts = {} if self.table_id else dict(parse_qsl(self.detail))
        return self.spec.options.read_exactly(texts)

    @property
    def table_id(self) -> str:
        return "" if self.spec.load else self.detail

    def load(self) -> "Dataset | Problem | None":
        with _loading[self.kind]:
            return self.spec.load(self.options) if self.spec.load else None


@dataclass(frozen=True)
class DataSpec:
    """All that sets one data set apart. Its functions are given its `options`."""

    title: str
    traits: set[Trait]  # they decide which settings apply
    load: Callable[[Any], "Dataset | Problem"] | None  # None for what visitors upload
    presets: Mapping[str, Recipe] | Callable[[int, bool], Recipe]  # or a default to suit the data
    options: type[Settings] = Settings  # what a visitor may choose about the data
    optional: tuple[str, ...] = ()  # those that a run names only if set, as stored runs lack them
    name: Callable[[Any], str] = lambda _: ""  # of the data that they choose, if not the title
    par: Callable[[Any], Par] = lambda _: Par()
    preparation: Callable[[Any], str] = lambda _: PICTURE_PREPARATION  # exported, unless a table
    noun: str = "class"
    dollars: float = 0  # in one unit of the target, if that is money
    note: str = ""  # on the target's values
    pace: float = 0.0  # the fewest seconds that a round may take, so that people can watch

    def presets_for(self, rows: int = 1000, classify: bool = False) -> Mapping[str, Recipe]:
        return {"Default": self.presets(rows, classify)} if callable(self.presets) else self.presets


def _housing(_: Settings) -> "Problem":
    from core.data.housing import housing

    return housing()


DATASETS = {
    "mnist": DataSpec(
        "MNIST",
        {"pictures", "digits", "classes"},
        lambda _: mnist(),
        presets.DIGITS,
        par=lambda _: Par(0.02),
        noun="digit",
    ),
    "housing": DataSpec(
        "California housing",
        {"table"},
        _housing,
        presets.HOUSING,
        par=lambda _: Par(0.48),
        dollars=100_000,
        note="The census capped prices at $500,001, hence the wall of dots on the right.",
    ),
    "table": DataSpec("Your own table", {"table", "classes"}, None, presets.table_recipe),
    "toy": DataSpec(
        "Playground patterns",
        {"plane", "classes"},
        toy_data,
        presets.TOYS,
        options=Toy,
        optional=("data_seed", "added", "drawn"),
        name=toy_name,
        par=toy_par,
        preparation=toy_preparation,
        pace=2.5,
    ),
}


def titles(trait: Trait) -> dict[str, str]:
    """Of the data sets that have a trait, by kind."""
    return {kind: spec.title for kind, spec in DATASETS.items() if trait in spec.traits}


def source_of(kind: str, options: Settings | None = None) -> Source:
    spec = DATASETS[kind]
    options = options or spec.options()
    unset = {name for name in spec.optional if not getattr(options, name)}
    texts = {name: text for name, text in options.spelled().items() if name not in unset}
    return Source(kind, urlencode(texts), spec.name(options) or spec.title)


def toy_source(toy: Toy) -> Source:
    return source_of("toy", toy)


MNIST, HOUSING = source_of("mnist"), source_of("housing")
