"""The home page: a network at work, the way into the course, and the tools."""

from contextlib import suppress

import streamlit as st

from core.data.frames import ROUND_REELS
from core.data.toys import Toy
from core.errors import Refusal, logged
from core.recipe.presets import TOYS
from core.runs import films
from pages.components.lessons.progress import Progress, offered
from pages.components.playground.picture import picture
from pages.components.shell import frame
from pages.components.shell.navigation import go_to
from pages.components.shell.pages import COMPARE, HOME, LESSONS, PAGES
from pages.components.shell.text import plain

AT_WORK = TOYS["Default"].but(hidden=(8, 8), learning_rate=0.03, batch_size=16)


def warm_up() -> None:
    """Compute the replay ahead of the first visitor."""
    with logged("Warming up the home page"), suppress(Refusal):
        films.reel(frame.lab(), Toy(), AT_WORK, ROUND_REELS - 1)


def home() -> None:
    frame.open_page(HOME)
    left, right = st.columns([1, 2.2], gap="large", vertical_alignment="center")
    with left:
        st.header("Watch a network learn. Then find out how.", anchor=False)
        progress, lessons = Progress(), offered().lessons
        if st.button(
            plain(progress.invitation()),
            "once.course",
            type="primary",
            icon=":material/school:",
            wrap=True,
        ):
            lesson = progress.next_lesson()
            go_to(LESSONS, {"lesson": lesson.name} if lesson else {})
        solved = len(progress.solved())
        st.caption(
            f"You have solved {solved} of {len(lessons)} challenges."
            if solved
            else f"{len(lessons)} short lessons, from one unit to reading handwriting. No account."
        )
    with right, frame.refusals_shown():
        picture(
            Toy(),
            AT_WORK,
            play=True,
            controls=["diagram", "replay"],
            height=360,
            showings=3,
            key="home",
        )

    with st.grid(4, min_column_width=230, gap="xsmall"):
        for page in (page for page in PAGES if page.blurb):
            with st.container(border=True, height="stretch", gap=None):
                frame.page_link(page, f"**{page.title}**")
                st.markdown(page.blurb)
        with st.container(border=True, height="stretch", gap=None):
            query = {"view": "homework"}
            st.page_link(
                COMPARE.file, label="**Homework**", icon=":material/grading:", query_params=query
            )
            st.markdown("Set a challenge as a link, and have the answers marked.")
    st.caption(
        "Data: MNIST by Yann LeCun, Corinna Cortes and Christopher Burges (CC BY-SA 3.0); pen "
        "strokes by E. Alpaydin and F. Alimoglu (CC BY 4.0); California housing by R. Kelley Pace "
        "and Ronald Barry. Your runs belong to this browser, and nobody else sees them."
    )
