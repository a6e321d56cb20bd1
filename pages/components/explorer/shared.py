"""What the explorer's views have in common."""

from typing import Any

import streamlit as st

from core.recipe import Recipe
from core.settings import setting
from pages.components.frame import lab


def like_recipe(name: str, default: Any) -> Any:
    """A setting with the same range and help as the recipe's."""
    return setting(default, Recipe.specs()[name])


@st.cache_data(max_entries=200, show_spinner="Waking TensorFlow…")
def lesson(function: str, *arguments: Any) -> Any:
    return lab().ask(f"lessons:{function}", *arguments)


def controls_and_picture() -> tuple[Any, Any]:
    left, right = st.columns([1, 3], gap="medium")
    return left.container(border=True, gap="xsmall"), right
