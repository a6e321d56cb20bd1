import base64
import io

import numpy as np
import pytest
from PIL import Image

from core.reasons import Reasons
from core.records import Reading
from pages.components.shell.browser import markup

INK = np.full((28, 28), 255, np.uint8)


def shown(why):
    return markup("reading.html", serial=0, lines=[], digit=why.digit, why=why)


def reasons(units=(), evidence=1.0):
    return Reasons.of(INK, Reading(1, np.full(10, 0.1), list(units), np.full(INK.shape, evidence)))


@pytest.mark.parametrize("width", [1, 16, 100, 101, 128, 1000, 1024])
def test_a_layer_whose_units_all_fire_has_no_dark_stretch(width):
    source = reasons([np.ones(width)]).layers[0][0]
    lit = np.array(Image.open(io.BytesIO(base64.b64decode(source.split(",")[1]))))[..., 3] > 0
    assert lit.sum() == width
    assert (~lit).sum() < len(lit)


def test_captions_speak_only_of_what_is_there():
    assert "Blue ink spoke for 1" in shown(reasons())
    assert "Blue ink" not in shown(reasons(evidence=0.0))
    assert "below zero" in shown(reasons([np.array([1.0, -1.0])]))
    assert "below zero" not in shown(reasons([np.array([1.0, 0.0])]))
    assert "%</small>" in shown(reasons())
    assert "%</small>" not in shown(Reasons.blank((16,)))
