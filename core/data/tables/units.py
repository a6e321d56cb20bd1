"""What is written around a number: its sign, currency, unit or multiplier."""

import re
from dataclasses import dataclass

CURRENCY = (
    r"[A-Z]{0,2}[$€£¥₹₩₽₺₪฿₫₱₦]|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|BRL|SEK|NOK|DKK|PLN|Rs\.?|kr\.?"
)
SURROUNDINGS = re.compile(
    rf"(?P<minus>-)?\+? ?(?P<currency>{CURRENCY})? ?(?P<late_minus>-)?#(?P<last_minus>-)?"
    rf"(?:(?P<multiplier> ?(?:k|M|bn|million|billion)|K|B)(?= ?(?:{CURRENCY})|$))?"
    rf" ?(?P<unit>{CURRENCY}|[%‰\"']|(?!st$|nd$|rd$|th$)°? ?[^\W\d_][^\s\d#]{{0,11}}[23]?(?: ft)?|°)?"
)
MULTIPLIERS = {"k": 1e3, "m": 1e6, "million": 1e6, "b": 1e9, "bn": 1e9, "billion": 1e9}
MEASURES = [
    {"mg": 1e-3, "g": 1, "kg": 1e3, "t": 1e6, "oz": 28.349523125, "lb": 453.59237},
    {"mm": 1e-3, "cm": 1e-2, "m": 1, "km": 1e3, "in": 0.0254, "ft": 0.3048, "mi": 1609.344},
    {"ml": 1e-3, "cl": 1e-2, "l": 1},
    {"ms": 1e-3, "s": 1, "sec": 1, "min": 60, "h": 3600, "hr": 3600, "hour": 3600, "day": 86400},
    {"month": 1, "year": 12},
]
SYNONYMS = {"USD": "$", "US$": "$", "EUR": "€", "GBP": "£", "INR": "₹"}


@dataclass(frozen=True)
class Surroundings:
    factor: float  # the sign times any multiplier
    unit: str


def read_surroundings(shape: str) -> Surroundings | None:
    """Read a cell whose digits are replaced by #, such as "($#k)". None if it is no number."""
    bracketed = shape.count("(") == 1 and shape.endswith(")")
    found = SURROUNDINGS.fullmatch(shape[:-1].replace("(", "").strip() if bracketed else shape)
    if not found:
        return None
    negative = bracketed or found["minus"] or found["late_minus"] or found["last_minus"]
    multiplier, unit = (found["multiplier"] or "").strip().lower(), found["unit"] or ""
    if found["currency"] and unit.lower() in MULTIPLIERS:  # $5m is not five metres
        multiplier, unit = unit.lower(), ""
    unit = (found["currency"] or "") + unit
    factor = MULTIPLIERS.get(multiplier, 1.0)
    return Surroundings(-factor if negative else factor, SYNONYMS.get(unit, unit))


def conversion(unit: str, target: str) -> float:
    """How many of `target` make one `unit`, or NaN if they measure different things."""
    unit, target = _singular(unit), _singular(target)
    if unit == target:
        return 1.0
    for sizes in MEASURES:
        if unit in sizes and target in sizes:
            return sizes[unit] / sizes[target]
    return float("nan")


def _singular(unit: str) -> str:
    return re.sub(r"(?<=\w\w)s$", "", unit.lower().rstrip("."))
