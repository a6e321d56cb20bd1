"""A goal's conditions, each with how the result stands against it."""

import streamlit as st

from core.course.goals import Condition
from pages.components.shell.text import plain


def goal_list(conditions: list[Condition], heading: str) -> None:
    lines = [f"**{heading}**", *map(_line, conditions)]
    met = all(condition.met for condition in conditions)
    (st.success if met else st.info)("  \n".join(lines))


def _line(condition: Condition) -> str:
    wanted, found = plain(condition.wanted), plain(condition.found)
    if not found:
        return f":material/radio_button_unchecked: {wanted}"
    icon, word = ("check_circle", "Met") if condition.met else ("cancel", "Not met")
    return f":material/{icon}: {wanted}. {word}: **{found}**"
