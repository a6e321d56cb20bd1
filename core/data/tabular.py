"""From a typed table to a data set. Whatever is fitted here sees training rows only.

A stored run fits its inputs again from its stored table, so a table and recipe must always give the
same inputs in the same order, down to ties among categories.
"""

import math
from dataclasses import dataclass, field
from functools import cached_property
from statistics import NormalDist
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_datetime64_any_dtype, is_numeric_dtype
from sklearn.model_selection import train_test_split

from core.data.dataset import Dataset, split_rows
from core.data.inputs import numbers, prepare
from core.data.tables import Column, Layout
from core.data.tables.cells import counted
from core.errors import Refusal
from core.recipe import Recipe
from core.recipe.presets import table_recipe

TEST_SHARE = 0.2
SPLIT_SEED = 42
FEWEST_ROWS = 20
MAX_CLASSES = 100
MAX_CATEGORIES = 100  # of one column; rarer ones share the all-zero code
MAX_CELLS = 50_000_000  # rows times inputs
LARGEST = 1e30  # float32 ends soon after
QUANTILES = 200
PICTURES = 1000  # training rows, from which on a network reads pictures better than a line
MARGIN = 0.1  # of the training range, by which a new value may pass either end unremarked
CYCLES = [f"{unit} {wave}" for unit in ("month", "day_of_week", "hour") for wave in ("sin", "cos")]

Input = dict[str, Any]  # how to compute one input of the network: see `core.data.inputs`


@dataclass(frozen=True, eq=False)
class Problem:
    """Rows to learn from, training rows first, and the column to predict."""

    rows: pd.DataFrame
    target: str
    train_rows: int
    left_out: int = 0  # rows that had no target
    columns: tuple[Column, ...] = ()  # how they were read, for an upload
    layout: Layout = field(default_factory=Layout)  # and how its file was
    names: tuple[str, ...] = ()  # of all the file's columns

    @classmethod
    def of(
        cls, table: pd.DataFrame, target: str, features: list[str], times: pd.Series | None = None
    ) -> "Problem":
        """Split the rows that have a target: at random, or with the latest `times` for testing."""
        if not features:
            raise Refusal("Pick at least one feature.")
        if is_datetime64_any_dtype(table[target]):
            raise Refusal(f"“{target}” holds dates. Pick a number or a category as the target.")
        known = np.flatnonzero(table[target].notna())
        if len(known) < FEWEST_ROWS:
            few = counted(len(known), "row")
            raise Refusal(f"“{target}” has a value in only {few}. Training needs {FEWEST_ROWS}.")
        if times is None:
            train, test = train_test_split(known, test_size=TEST_SHARE, random_state=SPLIT_SEED)
        else:  # validation rows end the training rows, so they too are later than what is learnt
            cut = len(known) - math.ceil(TEST_SHARE * len(known))
            train, test = np.split(_in_time_order(known, times), [cut])
        order = np.r_[train, test]
        columns = {name: narrowed(table[name]).array[order] for name in features}
        columns[target] = table[target].array[order]
        rows = pd.DataFrame(columns, table.index[order], copy=False)
        problem = cls(rows, target, len(train), len(table) - len(known))
        for name in rows.select_dtypes("number"):
            if float(rows[name].abs().max()) > LARGEST:
                raise Refusal(f"“{name}” holds numbers above {LARGEST:g}, too large to train on.")
        values = problem.train[target].nunique()
        if values < 2:
            raise Refusal(
                f"“{target}” never changes in the training rows, so there is nothing to learn."
            )
        if len(problem.classes) > MAX_CLASSES:
            raise Refusal(
                f"“{target}” has {len(problem.classes):,} categories; the limit for a target is "
                f"{MAX_CLASSES}. If it holds numbers, correct how it is read."
            )
        return problem

    @property
    def features(self) -> list[str]:
        return [name for name in self.rows if name != self.target]

    @property
    def train(self) -> pd.DataFrame:
        return self.rows.iloc[: self.train_rows]

    @property
    def test(self) -> pd.DataFrame:
        return self.rows.iloc[self.train_rows :]

    @cached_property
    def classes(self) -> tuple[str, ...]:
        target = self.rows[self.target]
        return () if is_numeric_dtype(target) else tuple(sorted(target.unique()))

    @cached_property
    def default_recipe(self) -> Recipe:
        classify, first = bool(self.classes), self.train[:PICTURES][self.features]
        return table_recipe(len(self.rows), classify, classify and _are_pictures(first))

    @cached_property
    def nbytes(self) -> int:
        return int(self.rows.memory_usage(deep=True).sum())


@dataclass(frozen=True, eq=False)
class Prepared:
    inputs: list[Input]
    data: Dataset


def _are_pictures(rows: pd.DataFrame) -> bool:
    """Whether the columns are pixels: many, on one scale, and each much like its neighbour."""
    x = rows.select_dtypes("number").astype(float).dropna(axis=1)
    x = x.loc[:, x.std() > 0]
    if len(x) < PICTURES or x.shape[1] < 50:
        return False
    z, span = ((x - x.mean()) / x.std()).to_numpy(), x.max() - x.min()
    alike = np.median((z[:, 1:] * z[:, :-1]).mean(axis=0))
    return bool(alike > 0.25 and span.median() > 0.9 * span.max() and x.min().median() == 0)


def _in_time_order(rows: np.ndarray, times: pd.Series) -> np.ndarray:
    """A row without a time goes with its neighbour, and ties follow the direction of the file."""
    when = times.ffill().bfill().to_numpy()
    rows = rows[::-1] if when[0] > when[-1] else rows
    return rows[np.argsort(when[rows], kind="stable")]


def familiar_range(seen: pd.Series) -> tuple[Any, Any]:
    """The values that are like those `seen` in training. None is negative unless some were."""
    if is_datetime64_any_dtype(seen):
        margin = (seen.max() - seen.min()) * MARGIN
        return seen.min() - margin, seen.max() + margin
    low, high = float(seen.min()), float(seen.max())
    margin = MARGIN * (high - low)
    return max(low - margin, 0.0 if low >= 0 else -math.inf), high + margin


def narrowed(cells: pd.Series) -> pd.Series:
    """Numbers in fewer bytes, if that changes none. The largest tables hold only short ones."""
    if cells.dtype == np.float64:
        values = cells.to_numpy()
        for dtype in (np.int8, np.float32):
            with np.errstate(invalid="ignore", over="ignore"):
                narrow = values.astype(dtype)
            if narrow.astype(np.float64).tobytes() == values.tobytes():
                return pd.Series(narrow, cells.index, name=cells.name)
    return cells


def prepare_problem(problem: Problem, recipe: Recipe) -> Prepared:
    split = split_rows(len(problem.rows), problem.train_rows, recipe.held_out)
    fitting = problem.rows.iloc[: split.train.stop]
    inputs = [spec for name in problem.features for spec in _fit_column(fitting[name], recipe)]
    if not inputs:
        raise Refusal("The chosen features are empty, or have no value that comes up twice.")
    if (cells := len(inputs) * len(problem.rows)) > MAX_CELLS:
        raise Refusal(
            f"With one input for each category, this table has {cells:,} numbers; the limit is "
            f"{MAX_CELLS:,}. Leave out a feature with many categories."
        )
    target, offset, scale = problem.rows[problem.target], 0.0, 1.0
    if problem.classes:
        y = pd.Index(problem.classes).get_indexer(target)
    else:
        offset, scale = _centre_and_spread(fitting[problem.target].to_numpy(), recipe.scaling)
        y = (target.to_numpy() - offset) / scale
    x = prepare(problem.rows, inputs)
    data = Dataset(x, y.astype(np.float32), problem.train_rows, problem.classes, scale, offset)
    return Prepared(inputs, data)


def _fit_column(cells: pd.Series, recipe: Recipe) -> list[Input]:
    if is_datetime64_any_dtype(cells):
        parts = [
            "days",
            *(part for part in CYCLES if pd.Series(numbers(cells, part)).nunique() > 1),
        ]
    elif is_numeric_dtype(cells):
        parts = ["value"]
    else:
        counts = cells.value_counts()
        common = counts[counts > 1].index[:MAX_CATEGORIES]
        return [{"column": cells.name, "category": value} for value in sorted(common)]
    if cells.isna().all():
        return []
    if cells.isna().sum() >= 10:  # that a cell is empty can itself be telling
        parts.append("missing")
    return [
        {"column": cells.name, "part": part, **_fit_scale(numbers(cells, part), recipe, part)}
        for part in parts
    ]


def _fit_scale(values: np.ndarray, recipe: Recipe, part: str) -> Input:
    fill = float(np.nanmedian(values))
    values = np.where(np.isfinite(values), values, fill)
    if recipe.scaling not in ("quantile", "bins"):
        centre, spread = _centre_and_spread(values, recipe.scaling)
        if part in CYCLES and spread < 1e-9:  # February's sine is April's, but for rounding
            ends = np.array([values.min(), values.max()])  # so other months must stay within these
            levels = (ends - centre) / spread
            return {"fill": fill, "knots": ends.tolist(), "levels": levels.tolist()}
        return {"fill": fill, "centre": centre, "spread": spread}
    shares = np.linspace(0, 1, (recipe.bins if recipe.binned else QUANTILES) + 1)
    knots, which = np.unique(np.quantile(values, shares), return_inverse=True)
    if recipe.binned:  # one ramp between each two knots, however many rows share a value
        levels = (np.arange(len(knots)) / recipe.bins).tolist()
    else:  # the rank, bent into a bell curve
        ranks = np.bincount(which, shares) / np.bincount(which)
        levels = [NormalDist().inv_cdf(rank) for rank in ranks.clip(0.001, 0.999)]
    return {"fill": fill, "knots": knots.tolist(), "levels": levels}


def _centre_and_spread(values: np.ndarray, scaling: str) -> tuple[float, float]:
    """As scikit-learn's scalers, except for nearly constant values, which they leave unscaled."""
    if scaling == "none":
        return 0.0, 1.0
    if np.ptp(values) == 0:
        return float(values[0]), 1.0
    if scaling == "min_max":
        return float(values.min()), float(np.ptp(values))
    return float(values.mean()), float(values.std())


def input_name(spec: Input) -> str:
    detail = spec.get("category", spec.get("part"))
    return spec["column"] if spec.get("part") == "value" else f"{spec['column']}: {detail}"
