"""What is written around a number: its sign, currency, unit or multiplier."""

import re
from collections import Counter

import numpy as np

CURRENCY = (
    r"[A-Z]{0,2}[$€£¥₹₩₽₺₪฿₫₱₦]|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|BRL|SEK|NOK|DKK|PLN|Rs\.?|kr\.?"
)
MULTIPLIERS = {"k": 1e3, "thousand": 1e3, "lakh": 1e5, "m": 1e6, "mn": 1e6, "million": 1e6}
MULTIPLIERS |= {"cr": 1e7, "crore": 1e7, "b": 1e9, "bn": 1e9, "billion": 1e9}
MULTIPLIER = r" ?(?:k|M|(?i:thousand|lakh|mn|million|cr|crore|bn|billion))|K|B"  # 300 K is kelvin
UNIT = r"[%‰°\"']|(?!st$|nd$|rd$|th$)°? ?[^\W\d_][^\s\d#]{0,11}[23]?(?: ft\.?| m)?"
SURROUNDINGS = re.compile(
    rf"(?P<minus>-)?\+? ?(?P<currency>{CURRENCY})? ?(?P<late_minus>-)?#(?P<last_minus>-)?"
    rf"(?:(?P<multiplier>{MULTIPLIER})(?= ?(?:{CURRENCY})|$))? ?(?P<unit>{CURRENCY}|{UNIT})?"
)
MEASURES: list[dict[str, float]] = [
    {"mg": 1e-3, "g": 1, "kg": 1e3, "t": 1e6, "oz": 28.349523125, "lb": 453.59237},
    {"mm": 1e-3, "cm": 1e-2, "m": 1, "km": 1e3, "in": 0.0254, "ft": 0.3048, "mi": 1609.344},
    {"ml": 1e-3, "cl": 1e-2, "l": 1},
    {"ms": 1e-3, "s": 1, "sec": 1, "min": 60, "h": 3600, "hr": 3600, "hour": 3600, "day": 86400},
    {"month": 1, "year": 12},
]
MAX_SHAPES = 1000  # a column with more kinds of text around its digits is not one of numbers
SYNONYMS = {"USD": "$", "US$": "$", "EUR": "€", "GBP": "£", "INR": "₹"}


def scale_shapes(shapes: list[str], counts: np.ndarray, unit: str) -> tuple[np.ndarray, str, str]:
    """The factor that brings each shape of cell to one unit (NaN if none), that unit, and a note.

    A shape is a cell with # for its digits. Without a `unit`, the commonest is used.
    """
    common = np.argsort(-counts, kind="stable")[:MAX_SHAPES]
    thousands = any(shapes[i].endswith(("#k", "#K")) for i in common)
    found = {i: s for i in common if (s := _read_surroundings(shapes[i], thousands))}
    tally = Counter({shapes[i]: counts[i] for i in found})
    labelling = tally["#B"] < tally["#"] or tally["#A"] or tally["#C"]  # 14B beside 12, or 14A
    if labelling and not (thousands or tally["#M"]):
        found = {i: s for i, s in found.items() if shapes[i] != "#B"}
    units: Counter[str] = Counter()
    for i, (_, written) in found.items():
        units[written] += counts[i]
    bare = units.pop("", 0)
    commonest = max(units, key=units.__getitem__, default="")
    # An odd "1.5 kg" among bare numbers does not say that they are kilograms too.
    if not unit and (units.total() >= bare or re.fullmatch(f"{CURRENCY}|%", commonest)):
        unit = commonest
    converted = [other for other in units if abs(_conversion(other, unit) - 1) > 0]
    factors = np.full(len(shapes), np.nan)
    for i, (factor, written) in found.items():
        if written or not converted:  # among g and kg, a bare 5 is neither
            factors[i] = factor * _conversion(written or unit, unit)

    notes = [f"The unit “{unit}” is taken off."] if unit else []
    if converted:
        notes.append(f"Values in {', '.join(converted)} are converted to {unit}.")
    if any(abs(factor) != 1 for factor, _ in found.values()):
        notes.append("Endings like k and M are multiplied out.")
    return factors, unit, " ".join(notes)


def _read_surroundings(shape: str, beside_thousands: bool) -> tuple[float, str] | None:
    """The signed multiplier and the unit of a shape such as "($#k)". None if it is no number's."""
    bracketed = shape.count("(") == 1 and shape.endswith(")")
    found = SURROUNDINGS.fullmatch(shape[:-1].replace("(", "").strip() if bracketed else shape)
    if not found:
        return None
    negative = bracketed or found["minus"] or found["late_minus"] or found["last_minus"]
    multiplier, unit = (found["multiplier"] or "").strip().lower(), found["unit"] or ""
    scaled = found["currency"] or beside_thousands
    if scaled and unit.lower() in MULTIPLIERS:  # neither $5m nor 5m beside 300k is in metres
        multiplier, unit = unit.lower(), ""
    unit = (found["currency"] or "") + unit
    factor = MULTIPLIERS.get(multiplier, 1.0)
    return -factor if negative else factor, SYNONYMS.get(unit, unit)


def _conversion(unit: str, target: str) -> float:
    """How many of `target` make one `unit`, or NaN if they measure different things."""
    unit, target = _singular(unit), _singular(target)
    ratios = (it[unit] / it[target] for it in MEASURES if unit in it and target in it)
    return 1.0 if unit == target else next(ratios, np.nan)


def _singular(unit: str) -> str:
    unit = re.sub(r"^M(?=W|V|Pa|Hz|J)", "mega", unit)  # MW is not mW
    return re.sub(r"[. ]|(?<=\w\w)s\.?$", "", unit.lower())
