"""The record of how one column was understood."""

from dataclasses import dataclass

from .dates import DAY_FIRST, MONTH_FIRST
from .numbers import COMMA, POINT

READINGS = {
    f"Number ({POINT})": ("number", POINT),
    f"Number ({COMMA})": ("number", COMMA),
    "Category": ("category", ""),
    f"Date ({DAY_FIRST})": ("date", DAY_FIRST),
    f"Date ({MONTH_FIRST})": ("date", MONTH_FIRST),
    "Identifier": ("identifier", ""),
}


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

    def __post_init__(self) -> None:
        object.__setattr__(self, "categories", tuple(self.categories))  # JSON gives a list

    @property
    def reading(self) -> str:
        """This column's label in READINGS."""
        return next(label for label, how in READINGS.items() if how == (self.kind, self.style))
