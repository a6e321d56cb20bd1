"""Walk downhill on a loss, and see how backpropagation finds the way."""

from pages.components.explorer.backprop import backprop_view
from pages.components.shell import frame, pages

frame.open_page(pages.DESCENT)
with frame.refusals_shown():
    backprop_view()
