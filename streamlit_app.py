"""The server, and its home page."""

import streamlit as st
from starlette.middleware import Middleware

from pages.components.playground import route
from pages.components.shell import server, stream, wire

if __name__ == "__main__":  # run as a page
    from pages.components.home import home

    home()
else:  # imported once, by `streamlit run`
    app = st.App(
        __file__,
        lifespan=server.lifespan,
        routes=[wire.route(), route.route()],
        middleware=[Middleware(server.serve_plotly), Middleware(stream.mended)],
    )
