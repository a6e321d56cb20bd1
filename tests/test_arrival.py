from streamlit.testing.v1 import AppTest

from pages.components import frame


def interrupted_page():
    import streamlit as st

    from core.recipe import Recipe
    from pages.components import frame
    from pages.components.forms import Link

    frame.open_page(frame.MNIST, "A page", "Its first run is cut short before the link is read.")
    if not st.session_state.get("interrupted"):
        st.session_state.interrupted = True
        st.rerun()
    link = Link()
    st.text(link.form("mnist", Recipe()).value.epochs)
    link.write()


def test_a_link_is_read_even_if_the_first_run_is_cut_short(lab, monkeypatch):
    monkeypatch.setattr(frame, "lab", lambda: lab)
    monkeypatch.setattr(frame.st, "page_link", lambda *_, **__: None)  # this app has one page
    app = AppTest.from_function(interrupted_page, default_timeout=60)
    app.query_params["epochs"] = "7"
    app.run()
    assert not app.exception
    assert app.text[0].value == "7"
