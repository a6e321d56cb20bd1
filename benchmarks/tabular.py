"""Test errors on California housing, or on a table read with the page's own reader and defaults."""

import argparse
import statistics
import time
from pathlib import Path
from typing import Any

import psutil
from threadpoolctl import threadpool_limits

from benchmarks.report import VISITOR, megabytes, parser, report, show, warm_lab
from core.data import sources
from core.data.sources import Source
from core.diagnosis import Reference, diagnose
from core.errors import Refusal
from core.recipe import Recipe
from core.recipe.presets import HOUSING
from core.runs import questions
from core.runs.lab import Lab
from core.runs.own_table import Uploaded
from core.runs.run import Run
from core.runs.session import Session
from core.tasks import BOOSTING, LINEAR, LOGISTIC

SEEDS = (0, 1, 2)


def trained(session: Session, name: str, source: Source, recipe: Recipe) -> Run:
    started = time.perf_counter()
    run = session.wait(session.start(source, recipe))
    show(name, f"{metric(run):.4g} in {time.perf_counter() - started:.1f} s")
    return run


def metric(run: Run) -> float:
    if run.score is None:
        raise Refusal(f"The run ended as {run.status}. {run.message}")
    return run.score.test_metric


def california(session: Session) -> dict[str, float]:
    figures = {
        f"{name.lower()}_rmse": statistics.fmean(
            metric(
                trained(
                    session, f"{name}, seed {seed}", sources.HOUSING, HOUSING[name].but(seed=seed)
                )
            )
            for seed in SEEDS
        )
        for name in ("Default", "Best")
    }
    data = session.dataset(sources.HOUSING, Recipe())
    boosted = (data.baselines(seed)["Gradient boosting"]["RMSE"] for seed in SEEDS)
    return figures | {"boosting_rmse": statistics.fmean(boosted)}


def own_table(lab: Lab, path: Path, options: argparse.Namespace) -> dict[str, Any]:
    """With the page's own choices, unless `options` make others."""
    session, started = lab.session(VISITOR), time.perf_counter()
    upload = Uploaded(path.read_bytes(), path.name)
    show("seconds to read", time.perf_counter() - started)
    if options.target:
        alike = {name.casefold(): name for name in upload.targets}
        alike |= {name: name for name in upload.targets}
        upload.wanted_target = alike.get(options.target) or alike.get(
            options.target.strip().casefold(), ""
        )
        if not upload.wanted_target:
            raise Refusal(
                f"“{options.target}” is not among the targets: {', '.join(upload.targets)}."
            )
    if options.task:
        upload.as_classes[upload.target] = options.task == "classes"
    if options.shuffle:
        upload.wanted_clock = ""
    if options.missing:
        upload.answer_suspicion(VISITOR, options.missing, missing=True)
    for column in filter(upload.uses, upload.columns):
        if column.question:
            raise Refusal(f"In “{column.name}”: {column.question}")
        if column.suspect:
            show(f"in {column.name}", f"{column.suspect} may mean missing; see --missing")

    source = upload.offer(session)
    problem = session.problem(source)
    recipe = problem.default_recipe
    run, data = trained(session, "default recipe", source, recipe), session.dataset(source, recipe)
    show("megabytes, with the workers", megabytes(psutil.Process()))
    finding = diagnose(run, Reference.of(source, data))
    with threadpool_limits(1, "openmp"):  # as on the page: threads stall on a busy machine
        others = data.baselines()
    features = [column for column in problem.columns if column.name != problem.target]
    figures = {
        "rows": len(problem.rows),
        "target": problem.target,
        "task": "classification" if problem.classes else "regression",
        "test_rows": f"latest by {upload.clock}" if upload.clock else "random",
        "numeric_columns": [column.name for column in features if column.kind == "number"],
        "finding": finding.title if finding else "",
    }
    if not problem.classes:
        return figures | {
            "target_mean": float(problem.rows[problem.target].mean()),
            "rmse": metric(run),
            "linear_rmse": others[LINEAR]["RMSE"],
            "boosting_rmse": others[BOOSTING]["RMSE"],
        }
    if (network := session.network(run)) is None:
        raise Refusal(f"The run ended as {run.status}. {run.message}")
    ours = data.report(questions.test_answers(lab, network, data))
    methods = {"": ours, "logistic_": others[LOGISTIC], "boosting_": others[BOOSTING]}
    return (
        figures
        | {"classes": len(problem.classes)}
        | {
            prefix + name.replace(" ", "_"): figure
            for prefix, scores in methods.items()
            for name, figure in scores.items()
        }
    )


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("file", type=Path, nargs="?")
    arguments.add_argument("--target", default="", help="the column of FILE to predict")
    arguments.add_argument("--task", choices=["classes", "number"], help="for a few whole numbers")
    arguments.add_argument("--shuffle", action="store_true", help="even rows in time order")
    arguments.add_argument("--missing", metavar="CODE", help="a suspect number that means missing")
    options = arguments.parse_args()
    try:
        with warm_lab() as lab:
            if options.file:
                figures = own_table(lab, options.file, options)
            else:
                figures = california(lab.session(VISITOR))
    except Refusal as refusal:
        raise SystemExit(str(refusal)) from None
    report(figures, options.json)


if __name__ == "__main__":
    main()
