"""The picture: a network on its data, with the loss and a replay. Any page can show one.

Workers compute every frame, and the browser only draws them: see `web/playground/`.
"""

import time
from collections.abc import Callable, Collection
from functools import cache, lru_cache
from typing import Any, Literal, get_args

import numpy as np
import streamlit as st

from core.data.dataset import Split
from core.data.frames import COARSE, FINE, MOST_UNITS, count_reels, is_slow_to_draw, lattice, packed
from core.data.plan import Plan
from core.data.toys import EDGE, FEATURES, HIGHEST, KNOTS, MOST_ADDED, PATTERNS, Toy, toy_data
from core.recipe import Recipe
from core.recipe.numbers import MOST_WEIGHTS
from core.runs import films, state
from core.runs.run import Run, Status
from pages.components.charts import palette
from pages.components.playground.route import film_address
from pages.components.shell.browser import WEB, script
from pages.components.shell.frame import lab, session

Control = Literal["diagram", "views", "loss", "replay", "layers", "features", "weights", "points"]
EDITS = {  # the controls that change settings, with those
    "layers": {"hidden"},
    "features": {"features"},
    "weights": {"weights"},
    "points": {"added", "drawn", "pattern"},
}
CONTROLS: tuple[Control, ...] = get_args(Control)
SCRIPTS = ("film", "paint", "plots", "diagram", "editor", "hand", "words", "stage")
HELD_SECONDS = 3.0
COLOURS = {
    "positive": palette.POSITIVE,
    "negative": palette.NEGATIVE,
    "train": palette.TRAIN,
    "test": palette.TEST,
}
LIMITS = {
    "layers": vars(Recipe.specs()["hidden"])["most_layers"],
    "units": vars(Recipe.specs()["hidden"])["most_units"],
    "weight": vars(Recipe.specs()["weights"])["reach"],
    "weights": MOST_WEIGHTS,
    "drawn": MOST_UNITS,
    "added": MOST_ADDED,
    "edge": EDGE,
    "height": HIGHEST,
}


def picture(
    toy: Toy,
    recipe: Recipe,
    run: Run | None = None,
    *,
    controls: Collection[Control] = CONTROLS,
    on_edit: Callable[[dict[str, str]], None] | None = None,
    play: bool = False,
    showings: int = 1,
    view: Literal["network", "inside"] = "network",
    height: int | None = None,
    key: str = "picture",
) -> None:
    """Show `recipe` on `toy`: untrained, or as far as `run` has trained it.

    `play` begins at step 0; with no run it shows the whole training, and nothing is stored. That
    is repeated for so many `showings`, unless the visitor touches the picture.
    `on_edit` gets what the visitor changes through the `controls`, as settings spelled for a link.
    With no `height`, the picture fills the rest of the window.
    """
    plan = films.checked_plan(toy, recipe)
    run = run and state.snapshot(run)
    checkpoint = run.checkpoint if run else None
    training = bool(run and run.status is Status.TRAINING and session().progress(run))
    overflowed = bool(run and run.exploded)
    if overflowed or (training and count_reels(plan)):  # the replay has the frames
        checkpoint = None
    replayed = play and not run and count_reels(plan)  # then the page waits for no worker

    def edited() -> None:
        edit = st.session_state[key].get("edit")
        if on_edit and isinstance(edit, dict) and isinstance(edit.get("settings"), dict):
            st.session_state[f"{key}.taken"] = edit.get("serial")
            on_edit({name: str(text) for name, text in edit["settings"].items()})

    offered = [it for it in controls if on_edit or it not in EDITS]
    data = _scene(toy, recipe, tuple(toy.possible) if "features" in offered else toy.fed) | {
        "controls": offered,
        "showings": showings,
        "view": view,
        "height": height,
        "taken": st.session_state.get(f"{key}.taken"),
        "run": run.id if run else "",
        "reach": run.step if run else plan.steps * bool(replayed),
        "halted": bool(run and run.status in (Status.PAUSED, Status.STOPPED)),
        "training": training,
        "plays": training or play,
        "overflowed": overflowed,
        "scores": _scores(run, plan) if run and not count_reels(plan) else [],
    }
    # While it trains, a network that is slow to draw keeps its frame for a few seconds.
    held = st.session_state.pop(f"{key}.held", None)
    slow = training and is_slow_to_draw(plan)
    if not (slow and held and held["of"] == data["run"] and time.monotonic() < held["until"]):
        still = None if replayed else films.still(lab(), toy, recipe, checkpoint)
        frame = {"still": still, "kept": bool(checkpoint and checkpoint.best)}
        held = {"of": data["run"], "until": time.monotonic() + HELD_SECONDS, "frame": frame}
    if slow:
        st.session_state[f"{key}.held"] = held
    _component()(key=key, data=data | held["frame"], on_edit_change=edited)


def _scores(run: Run, plan: Plan) -> list[dict[str, Any]]:
    """The loss curve of a run that is not replayed, in the shape of frames."""
    scores = [score for score in run.history.scores if score.train_loss is not None]
    return [
        {
            "step": score.epoch * plan.epoch_steps,
            "train": {"loss": score.train_loss},
            "test": {"loss": score.test_loss},
        }
        for score in scores[::-1][:: len(scores) // 200 + 1][::-1]
    ]


@cache
def _component() -> Any:
    def read(name: str) -> str:
        return (WEB / "playground" / name).read_text(encoding="utf-8")

    js = script(*(f"playground/{name}" for name in SCRIPTS))
    html, css = read("stage.html"), read("stage.css")
    return st.components.v2.component("playground", html=html, css=css, js=js)


@lru_cache(maxsize=64)
def _scene(toy: Toy, recipe: Recipe, features: tuple[str, ...]) -> dict[str, Any]:
    """All that stays the same from step to step. `features` are those that get a tile."""
    pattern, plan = PATTERNS[toy.pattern], Plan.of(recipe, toy_data(toy))
    places, y = toy.points()[0], plan.taught(toy_data(toy)).y.astype(float)
    heights = 2 * y - 1 if pattern.classes else y
    if toy.function:
        places = np.stack([places[:, 0], y], axis=1)
    squared = recipe.loss == "squared_error" or not pattern.classes
    return {
        "film": film_address(toy, recipe.but(rounds=1)),
        "address": film_address(toy, recipe),
        "reels": count_reels(plan),
        "steps": plan.steps,
        "epochSteps": plan.epoch_steps,
        "hidden": recipe.hidden,
        "handSet": bool(recipe.weights),
        "loss": "Squared error" if squared else "Cross-entropy",
        "pattern": toy.pattern,
        "classes": bool(pattern.classes),
        "exact": pattern.exact,
        "span": pattern.span,
        "points": np.round([*places.T, heights], 3).tolist(),
        "rows": {
            part: [rows.start, rows.stop]
            for part, rows in zip(Split._fields, plan.split, strict=True)
        },
        "added": toy.added,
        "features": [{"name": name, "label": FEATURES[name].label} for name in features],
        "fed": toy.fed,
        "inputs": packed(toy.but(features=features).inputs(lattice(toy, COARSE)).T),
        "curve": _curve(toy, y),
        "colours": COLOURS,
        "limits": LIMITS,
    }


def _curve(toy: Toy, y: np.ndarray) -> dict[str, Any] | None:
    if not toy.function:
        return None
    return {
        "truth": toy.function(lattice(toy, FINE)[:, 0]).round(3).tolist(),
        "knots": toy.function(np.linspace(-EDGE, EDGE, KNOTS)).round(2).tolist(),
        "reach": max(HIGHEST, float(np.abs(y).max())) + 0.2,
    }
