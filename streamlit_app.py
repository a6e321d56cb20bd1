"""The server, and its home page: what this is, where to go, and experiments to try."""

import streamlit as st
from starlette.middleware import Middleware

from core.runs.experiments import EXPERIMENTS
from pages.components.draw import wire
from pages.components.playground import route
from pages.components.shell import frame, server
from pages.components.shell.address import Query
from pages.components.shell.navigation import trainer_link
from pages.components.shell.pages import HOME, MNIST, PAGES, Page
from pages.components.shell.text import plain


@st.cache_resource(show_spinner=False)
def experiment_links() -> dict[str, tuple[Page, Query]]:
    return {name: trainer_link(each.source, each.recipe) for name, each in EXPERIMENTS.items()}


def home() -> None:
    frame.open_page(HOME)
    with st.grid(5, min_column_width=190):
        for page in sorted(PAGES[1:], key=lambda page: page is not MNIST):
            with st.container(border=True, height="stretch", gap="xxsmall"):
                frame.page_link(page, f"**{page.title}**")
                st.markdown(page.blurb)

    st.header("Experiments", anchor=False)
    st.markdown(
        "Each opens a page with the settings made. Guess the answer first, then press Train."
    )
    with st.grid(4, min_column_width=270):
        for name, (page, query) in experiment_links().items():
            experiment = EXPERIMENTS[name]
            with st.container(border=True, height="stretch", gap="xxsmall"):
                st.page_link(
                    page.file,
                    label=f"**{experiment.question}**",
                    icon=":material/science:",
                    query_params=query | {"experiment": name},
                )
                st.markdown(plain(experiment.look_for))

    st.caption(
        "Data: MNIST by Yann LeCun, Corinna Cortes and Christopher Burges (CC BY-SA 3.0); "
        "California housing by R. Kelley Pace and Ronald Barry. Your runs belong to this browser, "
        "and nobody else sees them."
    )


if __name__ == "__main__":  # run as a page
    home()
else:  # imported once, by `streamlit run`
    app = st.App(
        __file__,
        lifespan=server.lifespan,
        routes=[wire.route(), route.route()],
        middleware=[Middleware(server.serve_plotly)],
    )
