"""The sliders of a Californian district of the visitor's own making."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.data.housing import FEATURES
from core.recipe.settings import Number, Settings


def _slider(name: str, default: float, low: float, high: float, step: float, help: str) -> float:
    return Number(FEATURES[name], help, low, high, step=step).default(default)


@dataclass(frozen=True)
class District(Settings):
    MedInc: float = _slider("MedInc", 3.5, 0.0, 20.0, 0.1, "Of the district's households, in 1990.")
    HouseAge: float = _slider("HouseAge", 29.0, 1.0, 80.0, 1.0, "The median age of its homes.")
    AveRooms: float = _slider("AveRooms", 5.2, 0.5, 30.0, 0.1, "All rooms, divided by households.")
    AveBedrms: float = _slider(
        "AveBedrms", 1.05, 0.3, 8.0, 0.05, "Bedrooms, divided by households."
    )
    Population: float = _slider("Population", 1170.0, 0.0, 15000.0, 10.0, "Everyone living there.")
    AveOccup: float = _slider("AveOccup", 2.8, 0.5, 15.0, 0.1, "People, divided by households.")
    Latitude: float = _slider("Latitude", 34.05, 32.0, 42.5, 0.01, "How far north it lies.")
    Longitude: float = _slider("Longitude", -118.3, -125.0, -114.0, 0.01, "How far east it lies.")

    @classmethod
    def like(cls, row: pd.Series) -> "District":
        """A real district, as far as the sliders reach."""
        ranges = {n: (s.low, s.high) for n, s in cls.specs().items() if isinstance(s, Number)}
        return cls(**{name: round(float(np.clip(row[name], *ranges[name])), 4) for name in ranges})
