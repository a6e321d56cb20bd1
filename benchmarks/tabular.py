"""Test errors on California housing, or on a table read with the page's own reader and defaults."""

import statistics
import time
from dataclasses import replace
from pathlib import Path
from typing import Any

import psutil

from benchmarks.report import VISITOR, megabytes, parser, report, show, warm_lab
from core.data import sources
from core.data.sources import Source
from core.data.tables import read_sheet, understand
from core.data.tabular import Problem
from core.errors import Refusal
from core.recipe import Recipe
from core.recipe.presets import HOUSING, table_recipe
from core.runs.session import Session

SEEDS = (0, 1, 2)


def trained_rmse(session: Session, name: str, source: Source, recipe: Recipe) -> float:
    started = time.perf_counter()
    done = session.wait(session.start(source, recipe))
    if done.score is None:
        raise Refusal(f"The run ended as {done.status}. {done.message}")
    show(name, f"{done.score.test_metric:.4g} in {time.perf_counter() - started:.1f} s")
    return done.score.test_metric


def california(session: Session) -> dict[str, float]:
    figures = {
        f"{name.lower()}_rmse": statistics.fmean(
            trained_rmse(
                session, f"{name}, seed {seed}", sources.HOUSING, HOUSING[name].but(seed=seed)
            )
            for seed in SEEDS
        )
        for name in ("Default", "Best")
    }
    data = session.dataset(sources.HOUSING, Recipe())
    boosted = (data.baselines(seed)["Gradient boosting"]["RMSE"] for seed in SEEDS)
    return figures | {"boosting_rmse": statistics.fmean(boosted)}


def own_table(session: Session, path: Path, target: str) -> dict[str, Any]:
    started = time.perf_counter()
    table = understand(read_sheet(path.read_bytes(), path.name))
    show("seconds to read", time.perf_counter() - started)
    columns = {column.name: column for column in table.columns if column.kind != "identifier"}
    target = next(
        (name for name in columns if name.casefold() == target.strip().casefold()), target
    )
    if target not in columns or columns[target].kind != "number":
        raise Refusal(
            f"“{target}” is not a column of numbers. The columns are {', '.join(table.frame)}."
        )
    for column in columns.values():
        if column.question:
            raise Refusal(column.question)
    features = [name for name in columns if name != target]
    problem = Problem.of(table.frame, target, features)
    source = session.offer_table(
        path.name, "", lambda: replace(problem, columns=tuple(columns.values()))
    )
    recipe = table_recipe(len(problem.rows))
    rmse = trained_rmse(session, "default recipe", source, recipe)
    show("megabytes, with the workers", megabytes(psutil.Process()))
    return {
        "rows": len(problem.rows),
        "target_mean": float(problem.rows[target].mean()),
        "numeric_columns": [name for name in features if columns[name].kind == "number"],
        "rmse": rmse,
        "linear_rmse": session.dataset(source, recipe).baselines()["Linear regression"]["RMSE"],
    }


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("file", type=Path, nargs="?")
    arguments.add_argument("--target", default="", help="the column of FILE to predict")
    options = arguments.parse_args()
    try:
        with warm_lab() as lab:
            session = lab.session(VISITOR)
            figures = (
                own_table(session, options.file, options.target)
                if options.file
                else california(session)
            )
    except Refusal as refusal:
        raise SystemExit(str(refusal)) from None
    report(figures, options.json)


if __name__ == "__main__":
    main()
