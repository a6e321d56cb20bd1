"""What a worker does at every move of the pen, in one call."""

import numpy as np

from core.nn import probes
from core.reasons import Reasons
from core.records import Network


def read(network: Network, marks: np.ndarray, picked: int) -> tuple[np.ndarray, Reasons]:
    """For marks [marks, 28, 28]: each one's probabilities, and the reasons for the picked one."""
    reading = probes.read_digit(network, marks[picked])
    chances = reading.probabilities[None]
    if len(marks) > 1:
        chances = probes.glance(network, marks.reshape(len(marks), -1))
    return chances, Reasons.of(marks[picked], reading)
