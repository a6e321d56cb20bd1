"""Challenge links and answer links."""

from pathlib import Path
from urllib.parse import urlencode, urljoin

import streamlit as st

from core.course.homework import Homework
from core.data.sources import Source
from core.recipe import Recipe
from pages.components.shell.browser import component
from pages.components.shell.navigation import trainer_link


def homework_link(homework: Homework, source: Source, recipe: Recipe) -> str:
    """The challenge comes last, so that a link that was cut short is known by it."""
    page, query = trainer_link(source, recipe)
    address = urljoin(st.context.url or "", Path(page.file).stem)
    return f"{address}?{urlencode(query | {'homework': homework.token})}"


def copy_button(noun: str, text: str) -> None:
    component("copy")(
        key=f"copy.{noun}", data={"label": f"Copy the {noun}", "text": text}, width="content"
    )
