"""A course from one unit to MNIST. Each lesson is a file in core/course/lessons."""

import streamlit as st

from pages.components.lessons.catalogue import GLOSSARY
from pages.components.lessons.contents import contents_view, glossary_view
from pages.components.lessons.progress import offered
from pages.components.lessons.steps import Place, lesson_view
from pages.components.shell import frame, pages
from pages.components.shell.forms import Form
from pages.components.shell.text import plain

frame.open_page(pages.LESSONS)
place = Form("place", Place()).open()
name = place.value.lesson
with frame.refusals_shown():
    if lesson := offered().lessons.get(name):
        lesson_view(lesson, place)
    elif name == GLOSSARY:
        frame.forms_opened()
        glossary_view(place)
    else:
        frame.forms_opened()
        if name:
            st.warning(f"There is no lesson called “{plain(name)}”.")
        contents_view(place)
