import numpy as np
import pytest

from core.digits.marks import find_marks, spelled
from core.digits.reader import judge, shipped_network
from core.runs.calls import probes


@pytest.fixture
def read(lab):
    """What the page would answer for a sheet."""

    def answer(sheet, prepare=True):
        marks = find_marks(sheet, judge, prepare)
        x = np.array([mark.pixels.ravel() for mark in marks])
        digits = lab.call_quick(probes.glance, shipped_network(), x).argmax(axis=1)
        signs = ["?" if mark.doubt else str(d) for mark, d in zip(marks, digits, strict=True)]
        return " / ".join(spelled(marks, signs))

    return answer
