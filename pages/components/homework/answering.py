"""A challenge as a student meets it: its locks on the controls, and its goal above the run."""

from typing import Any

import streamlit as st

from core.course.goals import Condition
from core.course.homework import Homework, digest_of, read_token
from core.course.measures import run_figures
from core.data.sources import Source
from core.errors import Refusal
from core.runs.run import Run, Status
from pages.components.homework.links import copy_button, homework_link
from pages.components.shell import navigation
from pages.components.shell.address import address
from pages.components.shell.forms import Form
from pages.components.shell.frame import lab, session
from pages.components.shell.goals import goal_list
from pages.components.shell.text import plain


def homework_of(source: Source) -> Homework | None:
    """The challenge in the address. One that cannot be used is named, and taken out."""
    subject = navigation.subject_form(source.kind)
    if not (token := subject.value.homework):
        return None
    try:
        if (homework := read_token(token)).kind != source.kind:
            raise Refusal("This challenge is set on other data.")
    except Refusal as refusal:
        subject.change(homework="")
        address().complaints.append(str(refusal))
        return None
    return homework


def lock(homework: Homework, *forms: Form[Any] | None) -> None:
    """Disable the fixed settings' widgets, and put back what was changed in any other way."""
    undone = []
    for form, wanted in zip(forms, (homework.recipe, homework.source.options), strict=True):
        if form:
            form.locked = {name for name in homework.fixed if name in form.names}
            wrong = [it for it in form.locked if getattr(form.value, it) != getattr(wanted, it)]
            if wrong:
                form.set(form.value.but(**{name: getattr(wanted, name) for name in wrong}))
                undone += [wanted.specs()[name].label for name in wrong]
    if undone:
        st.session_state["homework.undone"] = sorted(undone)
        st.rerun()
    if labels := st.session_state.pop("homework.undone", None):
        st.toast(f"Locked in this homework: {', '.join(labels)}.", icon=":material/lock:")


def _conditions(homework: Homework, run: Run | None) -> list[Condition]:
    if run is None:
        return homework.conditions(None)
    conditions = homework.conditions(run_figures(lab(), run))
    if broken := homework.broken_locks(run.source, run.recipe):
        conditions.append(Condition("Locked settings are kept", ", ".join(broken)))
    if _on_another_table(homework, run.source):
        conditions.append(Condition("Trained on the homework's table", "another was used"))
    return conditions


def _on_another_table(homework: Homework, source: Source) -> bool:
    return bool(source.table_id) and digest_of(session().problem(source)) != homework.digest


def homework_panel(homework: Homework, source: Source, run: Run | None) -> None:
    ended = run if run and run.status in (Status.FINISHED, Status.EXPLODED) else None
    conditions, subject = _conditions(homework, ended), navigation.subject_form(source.kind)
    with st.container(border=True, key="homework"):
        words, goal = st.columns(2, vertical_alignment="center")
        with words, st.container(gap="xsmall"):
            st.markdown(f":material/assignment: **Homework.** {plain(homework.question)}")
            if _on_another_table(homework, source):
                st.warning(
                    f"It is set on {plain(homework.title)}. Upload that file, and choose the "
                    "same target, columns and test rows as your teacher."
                )
            with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
                with st.popover("Answer link", size="small", disabled=not ended):
                    if ended:
                        link = homework_link(homework, ended.source, ended.recipe)
                        st.markdown("Send this to your teacher, whose app will train it again.")
                        copy_button("answer link", link)
                        st.code(link, language=None, wrap_lines=True, width=480)
                st.button(
                    "Leave the homework",
                    type="tertiary",
                    size="small",
                    on_click=subject.change,
                    kwargs={"homework": ""},
                )
        with goal:
            met = all(condition.met for condition in conditions)
            name = plain(ended.name) if ended else ""
            verdict = f"{name} {'meets' if met else 'does not meet'} the goal"
            goal_list(conditions, verdict if ended else "The goal")
