"""What a network makes of one drawn digit, as plain arrays."""

from dataclasses import dataclass

import numpy as np

SURE = 0.7  # below this probability, an answer is shown as a guess


@dataclass(frozen=True, eq=False)
class Reading:
    digit: int
    probabilities: np.ndarray  # [10]
    units: list[np.ndarray]  # each hidden layer's outputs
    evidence: np.ndarray  # [28, 28]: ink times its gradient; positive speaks for the digit

    @property
    def sure(self) -> bool:
        return bool(self.probabilities[self.digit] >= SURE)
