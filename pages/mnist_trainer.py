"""Train a network on MNIST's handwritten digits."""

from core.data.sources import source_of, titles
from pages.components.mnist.augmentation import augmentation_view
from pages.components.mnist.follow import Followed, follow_view
from pages.components.mnist.fooling import fooling_view
from pages.components.mnist.learnt import learnt_view
from pages.components.mnist.network import network_view
from pages.components.shell import frame, pages
from pages.components.shell.forms import Form, switch
from pages.components.trainer.answers import when_trained
from pages.components.trainer.classes import classes_view
from pages.components.trainer.controls import recipe_form
from pages.components.trainer.curves import curves_view
from pages.components.trainer.inspector import INSPECTORS
from pages.components.trainer.layout import trainer

frame.open_page(pages.MNIST)
source = source_of(switch("data", "Data", "The pictures to learn from.", titles("pictures")))
form = recipe_form(source.kind)
followed = Form("followed", Followed()).open()

views = {
    "Network": network_view(source, form),
    "Curves": curves_view,
    "Follow one digit": lambda run: follow_view(source, form.value, followed, run),
    **INSPECTORS,
    "Results": when_trained(classes_view),
    "What it learnt": when_trained(learnt_view),
    "Fool it": when_trained(fooling_view),
}
if form.value.augmentation:
    views["Augmentation"] = lambda _: augmentation_view(form.value.augmentation)
trainer(source, form, views, elsewhere=("hidden",))
