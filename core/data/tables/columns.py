"""The record of how one column was understood, and of what the visitor said about it."""

from dataclasses import dataclass

from .dates import DAY_FIRST, MONTH_FIRST
from .numbers import COMMA, POINT

READINGS = {
    f"Number ({POINT})": ("number", POINT),
    f"Number ({COMMA})": ("number", COMMA),
    "Category": ("category", ""),
    "Date": ("date", ""),  # like 2024-01-31, which settles nothing about 01/02/2024
    f"Date ({DAY_FIRST})": ("date", DAY_FIRST),
    f"Date ({MONTH_FIRST})": ("date", MONTH_FIRST),
    "Identifier": ("identifier", ""),
}


@dataclass(frozen=True)
class Correction:
    """What is None is guessed. The fields are as in `Column`."""

    reading: str | None = None
    markers: tuple[str, ...] | None = None
    merged: bool | None = None
    last_year: int | None = None


@dataclass(frozen=True)
class Column:
    """What to tell the visitor about a column, and all it takes to read new rows alike."""

    name: str
    kind: str  # "number", "category", "date" or "identifier"
    style: str = ""
    note: str = ""
    missing: int = 0
    question: str = ""  # set only while the visitor has to choose the style
    unit: str = ""
    smallest: float = 0.0  # of the numbers' magnitudes
    largest: float = 0.0
    categories: tuple[str, ...] = ()
    markers: tuple[str, ...] = ()  # cells that count as missing
    suspect: str = ""  # a number such as -999 that may be a marker, until the visitor has said
    merged: bool = True  # whether spellings of a category are
    last_year: int = 2068  # the latest that two digits can mean

    def __post_init__(self) -> None:
        for name in ("categories", "markers"):  # JSON gives lists
            object.__setattr__(self, name, tuple(getattr(self, name)))

    @property
    def may_be_dates(self) -> bool:
        """Whether its numbers are all like a spreadsheet's for the days of 1990 to 2039."""
        return not self.unit and 32_874 <= self.smallest < self.largest < 51_136

    @property
    def reading(self) -> str:
        """This column's label in READINGS."""
        return next(label for label, how in READINGS.items() if how == (self.kind, self.style))
