import re

import numpy as np

from pages.components.charts.palette import washes


def test_a_heat_maps_pale_shades_are_dark_on_a_dark_page():
    scale = dict(washes({-1: "#0000FF", 0: "#FFFFFF", 3: "#FF8000"}))

    def seen(place, page):
        *colour, opacity = map(float, re.findall(r"[\d.]+", scale[place]))
        return opacity * np.array(colour) + (1 - opacity) * page

    assert (seen(0.25, 0).tolist(), seen(0.25, 255).tolist()) == ([0] * 3, [255] * 3)
    np.testing.assert_allclose(seen(0.125, 0), [0, 0, 102], atol=1)
    np.testing.assert_allclose(seen(1, 255), [255, 153, 51], atol=1)
