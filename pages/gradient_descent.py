"""Walk downhill on a loss, and see how backpropagation finds the way."""

from pages.components.descent.race import race_view
from pages.components.explorer.backprop import backprop_view
from pages.components.shell import frame, pages
from pages.components.shell.forms import switch

VIEWS = {"map": ("Optimisers", race_view), "backprop": ("Backpropagation", backprop_view)}

frame.open_page(pages.DESCENT)
titles = {name: title for name, (title, _) in VIEWS.items()}
_, view = VIEWS[switch("view", "View", "The way down, or how it is found.", titles)]
with frame.refusals_shown():
    view()
