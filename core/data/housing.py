"""California housing: 20,640 districts of the 1990 census. Credit is in files/README.md."""

from functools import cache

import pandas as pd

from core.data.dataset import FILES
from core.data.tabular import Problem

TARGET = "MedHouseVal"  # in $100,000s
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
