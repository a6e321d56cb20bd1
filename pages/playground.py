"""Build a small network, and watch it learn a shape."""

from pages.components.explorer.fit import fit_view
from pages.components.shell import frame, pages

frame.open_page(pages.PLAYGROUND)
with frame.refusals_shown():
    fit_view()
