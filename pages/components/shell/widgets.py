"""Widgets that show a value which is kept elsewhere.

A value set through the session reaches the browser in one message, and a widget that misses it
falls to its minimum (streamlit/streamlit#4247). So the value is sent as the widget's default, in
every run. When anything but the widget itself changes it, a new widget takes the old one's place.
Nothing is ever pushed into a widget, so no drag in progress is undone.
"""

import secrets
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeVar

import streamlit as st

from core.course.glossary import terms_in
from core.recipe.settings import Choice, Flag, Number, Setting, Several
from pages.components.shell.address import address

T = TypeVar("T")


@dataclass
class _Shown:
    key: str
    scale: object
    value: Any
    first: Any


def bound(name: str, value: Any, take: Callable[[Any], None], scale: object = None) -> dict:
    """The `key` and `on_change` of a widget whose default is `value`.

    `take` gets the visitor's changes. `scale` is whatever else gives the widget's place a meaning.
    """
    shown: Any = st.session_state.get(f"shown.{name}")

    def moved() -> bool:
        now = st.session_state.get(shown.key, shown.value)
        if _same(now, shown.value):
            return False
        take(now)
        shown.value = now
        return True

    if shown and moved():  # its callback was cut short by another run
        st.rerun()
    if shown is None or shown.scale != scale or not _same(shown.value, value):
        key = f"{name}.{secrets.token_hex(4)}"
        shown = st.session_state[f"shown.{name}"] = _Shown(key, scale, value, value)
    return {"key": shown.key, "on_change": moved}


def _same(one: Any, other: Any) -> bool:
    return set(one) == set(other) if isinstance(one, list) else one == other


def select(
    label: str,
    name: str,
    choices: Collection[T],
    value: T | None,
    take: Callable[[Any], None],
    **options: Any,
) -> None:
    index = None if value is None else list(choices).index(value)
    st.selectbox(label, list(choices), index, **bound(name, value, take), **options)


@cache
def _help(label: str, words: str) -> str:
    """A control's help, then the glossary's entry for the term in its label."""
    return "\n\n".join(
        filter(None, [words, *(term.entry for term in terms_in(label)[:1] if words)])
    )


def setting_widget(
    name: str,
    spec: Setting,
    value: Any,
    take: Callable[[Any], None],
    buttons: bool = False,
    within: tuple[float, float] | None = None,
    marks: dict[float, str] | None = None,
    **options: Any,
) -> None:
    """The widget that suits a setting. For one that is typed, `value` is its text.

    A choice can be a row of `buttons`. A slider can be kept `within` part of its range, or have
    extra stops with names, its `marks`.
    """
    value = list(value) if isinstance(spec, Several) else value
    options |= {"help": _help(spec.label, spec.help)} | bound(name, value, take, (within, marks))
    if isinstance(spec, Choice) and buttons:
        options |= {"default": value, "required": True, "wrap": True}
        st.segmented_control(spec.label, spec.options, format_func=spec.show, **options)
    elif isinstance(spec, Choice):
        index = list(spec.options).index(value)
        st.selectbox(spec.label, spec.options, index, spec.show, **options)
    elif isinstance(spec, Several):
        options |= {"default": value, "selection_mode": "multi", "wrap": True}
        st.pills(spec.label, spec.options, format_func=spec.options.__getitem__, **options)
    elif isinstance(spec, Flag):
        st.toggle(spec.label, value, **options)
    elif isinstance(spec, Number) and spec.stops:
        first = st.session_state[f"shown.{name}"].first  # a link's value may lie between stops
        labels = {stop: spec.show(stop) for stop in (*spec.stops, first)}
        labels |= {stop: f"{spec.show(stop)} ({mark})" for stop, mark in (marks or {}).items()}
        st.select_slider(spec.label, sorted(labels), value, labels.__getitem__, **options)
    elif isinstance(spec, Number):
        low, high = within or (spec.low, spec.high)
        st.slider(spec.label, low, high, type(high)(value), spec.step, **options)
    else:
        st.text_input(spec.label, value, **options)


def go_button(label: str, key: str, disabled: bool = False) -> bool:
    """Whether the page's main button was pressed.

    A callback would act on the settings of the run before, and `st.button`'s own answer is lost
    if this run is cut short. So the press is noted first, and answered here.
    """
    st.button(
        label,
        key=key,
        type="primary",
        width="stretch",
        disabled=disabled,
        on_click=lambda: address().pressed.add(key),
    )
    pressed = address().pressed
    answer = key in pressed and not disabled
    pressed.discard(key)
    return answer
