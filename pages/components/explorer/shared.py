"""What the explorer's views have in common."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from core.recipe import Recipe
from core.runs.calls import P, R
from pages.components.shell.forms import Form, S
from pages.components.shell.frame import forms_opened, lab


def like_recipe(name: str, default: Any) -> Any:
    """A setting with the same range and help as the recipe's."""
    return Recipe.specs()[name].default(default)


def compute(function: Callable[P, R], /, *args: P.args, **kwargs: P.kwargs) -> R:
    """Call a function of `core.runs.calls`, unless its answer is remembered."""
    return _remembered(function, args, kwargs)


@st.cache_data(max_entries=200, show_spinner="Waking TensorFlow…")
def _remembered(function: Any, args: tuple, kwargs: dict) -> Any:
    return lab().call_quick(function, *args, **kwargs)


def open_view(name: str, default: S) -> tuple[Form[S], Any, Any]:
    """A view's form, then the places for its controls and its picture."""
    form = Form(name, default).open()
    forms_opened()
    left, right = st.columns([1, 3], gap="medium")
    return form, left.container(border=True, gap="xsmall"), right
