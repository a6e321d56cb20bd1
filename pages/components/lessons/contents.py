"""All the lessons, with what the visitor has done of each, and the whole glossary."""

import streamlit as st

from core.course.glossary import glossary
from pages.components.lessons.catalogue import GLOSSARY
from pages.components.lessons.progress import Progress, offered
from pages.components.lessons.steps import Place
from pages.components.lessons.words import entries
from pages.components.shell.forms import Form
from pages.components.shell.text import plain

COLUMNS = 3


def contents_view(place: Form[Place]) -> None:
    course, progress = offered(), Progress()
    solved, lessons = progress.solved(), list(course.lessons.values())
    for mistake in course.mistakes:
        st.warning(plain(mistake))
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        if lesson := progress.next_lesson():
            label = plain(progress.invitation())
            st.button(label, type="primary", on_click=place.set, args=(Place(lesson.name),))
        st.progress(
            len(solved) / len(lessons), f"{len(solved)} of {len(lessons)} challenges solved"
        )
        st.button(
            "Glossary", icon=":material/menu_book:", on_click=place.set, args=(Place(GLOSSARY),)
        )
    with st.grid(5, min_column_width=220, gap="xsmall"):
        for number, lesson in enumerate(lessons, start=1):
            with st.container(border=True, height="stretch", gap=None):
                st.button(
                    f"**{number}. {plain(lesson.title)}**",
                    type="tertiary",
                    on_click=place.set,
                    args=(Place(lesson.name),),
                )
                state = " · begun" * bool(progress.guess(lesson))
                if lesson in solved:
                    state = " · :green[:material/check_circle: solved]"
                st.caption(f"{plain(lesson.predict.question)}  \n{lesson.minutes} minutes{state}")


def glossary_view(place: Form[Place]) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader("Glossary", anchor=False)
        st.button("All lessons", size="small", on_click=place.set, args=(Place(),))
    terms = glossary()
    size = -(-len(terms) // COLUMNS)
    for n, column in enumerate(st.columns(COLUMNS, gap="medium")):
        with column:
            entries(terms[n * size :][:size])
