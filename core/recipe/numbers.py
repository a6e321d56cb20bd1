"""A setting that holds many numbers, which a visitor makes by hand on a picture."""

import zlib
from dataclasses import dataclass
from typing import Any

from core.recipe.settings import Setting

MOST_WEIGHTS = 550  # so that a link, with added points too, passes a proxy's usual limit of 8 kB


@dataclass(frozen=True)
class Numbers(Setting):
    """Up to `most` things of `each` numbers, none further than `reach` from 0. Spelled `1_-2.5`."""

    most: int
    reach: float
    each: int = 1

    @property
    def expected(self) -> str:
        things = "numbers" if self.each == 1 else f"groups of {self.each} numbers"
        return f"none, or up to {self.most} {things} from -{self.reach:g} to {self.reach:g}"

    def allows(self, value: Any) -> bool:
        return (
            isinstance(value, tuple)
            and len(value) in range(0, self.each * self.most + 1, self.each)
            and all(isinstance(it, int | float) and abs(it) <= self.reach for it in value)
        )

    def parse(self, text: str) -> tuple[float, ...]:
        return () if text in ("", "none") else tuple(map(float, text.split("_")))

    def spell(self, value: Any) -> str:
        return "_".join(str(it).removesuffix(".0") for it in value) or "none"

    def show(self, value: Any) -> str:
        """A count, and a mark that tells two sets of one size apart."""
        mark = zlib.crc32(self.spell(value).encode()) % 16**4
        return f"{len(value) // self.each} (set {mark:04X})" if value else "none"
