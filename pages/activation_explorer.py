"""What does the activation function do, and which should I pick?"""

import streamlit as st

from pages.components.explorer.curves import curves_view
from pages.components.explorer.depth import depth_view
from pages.components.explorer.softmax import softmax_view
from pages.components.shell import frame, pages
from pages.components.shell.address import address
from pages.components.shell.forms import switch
from pages.components.shell.navigation import go_to

VIEWS = {
    "curves": ("Curves", curves_view),
    "softmax": ("Softmax", softmax_view),
    "depth": ("Depth", depth_view),
}
# Views that older links name, with the page that has them and what its address calls them.
ELSEWHERE = {"fit": (pages.PLAYGROUND, {}), "backprop": (pages.DESCENT, {"view": "backprop"})}


frame.open_page(pages.EXPLORER)
link = dict(address().given or {})
if moved := ELSEWHERE.get(link.pop("view", "")):
    page, named = moved
    go_to(page, named | link, replace=True)
    st.stop()
titles = {name: title for name, (title, _) in VIEWS.items()}
_, view = VIEWS[switch("view", "View", "From one curve to a network.", titles)]
with frame.refusals_shown():
    view()
