"""What the views of a trained classifier have in common."""

from collections.abc import Callable

import streamlit as st

from core.runs.insights import Sample
from pages.components.trainer.answers import BY_KEY


def remembered(entries: int, waiting: str | bool = False) -> Callable:
    """Like `answers.cached`, for functions of a sample too."""
    hashes = BY_KEY | {Sample: lambda sample: sample.key}
    return st.cache_resource(max_entries=entries, ttl=1200, show_spinner=waiting, hash_funcs=hashes)
