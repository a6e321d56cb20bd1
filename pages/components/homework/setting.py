"""A trainer's Homework tab, where a teacher turns the settings on screen into a challenge."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from core.course.homework import LIMITS, LOCKABLE, LONGEST, Homework
from core.course.measures import MEASURES
from core.errors import Refusal
from pages.components.homework.links import copy_button, homework_link
from pages.components.shell import pages
from pages.components.shell.frame import session
from pages.components.shell.widgets import bound
from pages.components.trainer.state import Trainer

USUAL_GOALS = {"accuracy": 0.95, "dollars": 55_000.0}


def setting_view(trainer: Trainer) -> None:
    source, recipe, specs = trainer.source, trainer.form.checked(), Homework.specs()
    session().prepare(source, recipe)  # which refuses a start that could not be trained
    blank = Homework().on(session(), source, recipe)
    drafts = st.session_state.setdefault("homework.drafts", {})
    edits = drafts.setdefault((source.kind, source.title), {})
    draft = _suggested(trainer, blank) | edits
    # The teacher's own list overrules a suggested lock only if that was on it to be taken off.
    suggested = _suggested(trainer, blank)["locked"]
    unseen = [name for name in suggested if name not in edits.get("offered", ())]
    draft["locked"] = tuple(dict.fromkeys([*draft["locked"], *unseen]))
    draft.pop("offered", None)

    def field(name: str, shown: Any, kept: Callable[[Any], Any] = lambda it: it) -> dict[str, Any]:
        def take(value: Any) -> None:
            edits.update({name: kept(value)}, **{"offered": suggested} if name == "locked" else {})

        return {"help": specs[name].help} | bound(f"homework.{name}", shown, take)

    st.caption("Students start from the settings that the controls have now.")
    st.text_area(
        "Question",
        draft["question"],
        height=70,
        max_chars=vars(specs["question"])["longest"],
        placeholder="How few units are enough?",
        **field("question", draft["question"]),
    )
    with st.grid(6, min_column_width=125, gap="xsmall"):
        if blank.measure == "accuracy":
            percent = round(100 * draft["goal"], 6)
            options = field("goal", percent, lambda it: round(it / 100, 8))
            st.number_input("Goal: accuracy (%)", 0.0, 100.0, percent, 0.5, "%g", **options)
        else:
            label = "Goal: RMSE" + " (\\$)" * (blank.measure == "dollars")
            options = field("goal", draft["goal"]) | {"format": "%g"}
            st.number_input(label, 0.0, 1e30, draft["goal"], **options)
        for name in LIMITS:
            most = draft.get(name) or None
            options = field(name, most, lambda it: it or 0) | {"placeholder": "No limit"}
            st.number_input(f"{MEASURES[name].label} ≤", 1, 10**9, most, **options)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        names = [it for it in LOCKABLE if it in (*trainer.form.names, *source.options.specs())]
        locked = list(draft["locked"])
        options = field("locked", locked, tuple) | {"placeholder": "None"}
        st.multiselect("Locked settings", names, locked, LOCKABLE.__getitem__, **options)
        st.toggle(specs["fix"].label, draft["fix"], **field("fix", draft["fix"]))

    homework = blank.but(**draft)
    if len(homework.token) > LONGEST:
        raise Refusal("This is too much for a link. Remove some hand-set weights or added points.")
    link = homework_link(homework, source, recipe)
    st.session_state["homework.link"] = link
    with st.container(horizontal=True, vertical_alignment="center"):
        copy_button("challenge link", link)
        query = {"view": "homework"}
        st.page_link(
            pages.COMPARE.file, label="Mark answers", icon=":material/grading:", query_params=query
        )
    st.code(link, language=None)
    st.caption(
        "Keep this link: you need it for marking."
        + (
            " It holds nothing of your table, so hand out the file too, and say which target, "
            "columns and split you chose. Keep a run of yours on "
            "this table, since answers are trained on your copy."
        )
        * bool(source.table_id)
    )


def _suggested(trainer: Trainer, blank: Homework) -> dict[str, Any]:
    """What makes the data harder is locked, or a student could simply undo it."""
    data = session().dataset(trainer.source, blank.recipe)
    goal = USUAL_GOALS.get(blank.measure) or float(f"{data.guess_error / 2:.2g}")
    locked = [name for name in ("training_rows", "label_noise") if getattr(blank.recipe, name)]
    locked += ["weights"] * ("weights" in trainer.form.names)
    return {"question": "", "goal": goal, "locked": tuple(locked), "fix": False}
