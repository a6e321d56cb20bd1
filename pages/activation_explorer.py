"""What does the activation function do, and which should I pick?"""

from dataclasses import dataclass

from core.settings import Choice, Settings, setting
from pages.components import frame
from pages.components.explorer.backprop import backprop_view
from pages.components.explorer.curves import curves_view
from pages.components.explorer.depth import depth_view
from pages.components.explorer.fit import fit_view
from pages.components.explorer.softmax import softmax_view
from pages.components.forms import Form

VIEWS = {
    "curves": ("Curves", curves_view),
    "softmax": ("Softmax", softmax_view),
    "depth": ("Depth", depth_view),
    "backprop": ("Backpropagation", backprop_view),
    "fit": ("What it can fit", fit_view),
}


@dataclass(frozen=True)
class Open(Settings):
    view: str = setting(
        "curves",
        Choice(
            "View", "From one curve to a network.", {name: view[0] for name, view in VIEWS.items()}
        ),
    )


frame.open_page(
    frame.EXPLORER,
    "Activation explorer",
    "What does the activation function do, and which should you pick?",
)
choice = Form("explorer", Open()).open()
choice.widget("view", buttons=True, label_visibility="collapsed")
with frame.refusals_shown():
    VIEWS[choice.value.view][1]()
