"""A lesson's text, and the glossary's entries for the terms in it."""

import streamlit as st

from core.course.glossary import Term, terms_in


def prose(text: str) -> None:
    """Markdown, in which a dollar sign is money and not the start of a formula."""
    st.markdown(text.replace("$", r"\$"))


def entries(found: list[Term]) -> None:
    st.markdown("\n\n".join(term.entry for term in found))


def terms(*texts: str) -> None:
    if found := terms_in(" ".join(texts)):
        with st.popover("Terms", icon=":material/menu_book:"), st.container(width=420):
            entries(found)
