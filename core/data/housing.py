"""California housing: 20,640 districts of the 1990 census. Credit is in files/README.md."""

from collections.abc import Mapping
from functools import cache

import numpy as np
import pandas as pd

from core.data.dataset import FILES
from core.data.tabular import Problem

TARGET = "MedHouseVal"  # in $100,000s
FAR_DEGREES = 0.4  # about 40 km
RARE = 0.001
FEATURES = {
    "MedInc": "Median income ($10,000s)",
    "HouseAge": "House age (years)",
    "AveRooms": "Rooms per home",
    "AveBedrms": "Bedrooms per home",
    "Population": "Population",
    "AveOccup": "People per home",
    "Latitude": "Latitude (°)",
    "Longitude": "Longitude (°)",
}


@cache
def housing() -> Problem:
    return Problem.of(pd.read_csv(FILES / "california_housing.csv"), TARGET, list(FEATURES))


def unfamiliar(district: Mapping[str, float]) -> list[str]:
    """The ways in which a district is unlike those that a network learns from."""
    seen, reasons, place = housing().train, [], ["Latitude", "Longitude"]
    low, high = np.quantile(seen[list(FEATURES)].to_numpy(), [RARE, 1 - RARE], axis=0)
    for (name, label), least, most in zip(FEATURES.items(), low, high, strict=True):
        if name not in place and not least <= district[name] <= most:
            reasons.append(f"{label} is nearly always between {least:,.4g} and {most:,.5g}.")
    if district["AveBedrms"] > district["AveRooms"]:
        reasons.append("No district has more bedrooms than rooms.")
    if np.hypot(*(seen[name] - district[name] for name in place)).min() > FAR_DEGREES:
        reasons.append("No district lies near this place.")
    return reasons
