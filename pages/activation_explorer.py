"""What does the activation function do, and which should I pick?"""

from pages.components.explorer.curves import curves_view
from pages.components.explorer.depth import depth_view
from pages.components.explorer.softmax import softmax_view
from pages.components.shell import frame, pages
from pages.components.shell.forms import switch

VIEWS = {
    "curves": ("Curves", curves_view),
    "softmax": ("Softmax", softmax_view),
    "depth": ("Depth", depth_view),
}


frame.open_page(pages.EXPLORER)
titles = {name: title for name, (title, _) in VIEWS.items()}
_, view = VIEWS[switch("view", "View", "From one curve to a network.", titles)]
with frame.refusals_shown():
    view()
