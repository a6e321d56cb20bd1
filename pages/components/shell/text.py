"""Numbers and visitors' own words, as pages write them."""

import re
import string

from core.data.sources import Source
from core.runs.run import Run

DASH = "–"
_PUNCTUATION = re.compile(f"[{re.escape(string.punctuation)}]")
_MAGIC = re.compile(r"(?i)(:(?=[\w/+-])|@|www)")  # would start an emoji, an icon or a link


def plain(text: str) -> str:
    """Text that Markdown shows as it is."""
    return _PUNCTUATION.sub(r"\\\g<0>", _MAGIC.sub("\\1\u2060", " ".join(text.split())))


def number(value: float) -> str:
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e12 else f"{value:.4g}"


def in_units(source: Source, value: float) -> str:
    """A value of the target. Money is given to the nearest hundred dollars."""
    if not (dollars := source.spec.dollars):
        return number(value)
    return f"{'−' if value < 0 else ''}${number(abs(round(value * dollars, -2)))}"


def unit(source: Source) -> tuple[str, float]:
    """The name of the target's unit on an axis, and the factor that gives it."""
    return ("$", source.spec.dollars) if source.spec.dollars else ("target's units", 1)


def metric(run: Run, value: float | None) -> str:
    """A run's accuracy or RMSE."""
    if value is None:
        return DASH
    return f"{value:.1%}" if run.classify else in_units(run.source, value)


def metric_name(classify: bool) -> str:
    return "accuracy" if classify else "RMSE"


def metric_axis(run: Run) -> tuple[str, float]:
    """The title of an axis of the run's metric, and the factor that gives its unit."""
    if run.classify:
        return "Accuracy (%)", 100
    name, factor = unit(run.source)
    return f"RMSE ({name})", factor


def loss_name(run: Run) -> str:
    """What a run's loss measures. Only runs that agree in this may share an axis."""
    recipe = run.recipe
    if run.classify:
        name = "squared error" if recipe.loss == "squared_error" else "cross-entropy"
        return name + f", smoothing {recipe.smoothing:g}" * bool(recipe.smoothing)
    if "table" not in run.source.spec.traits or recipe.scaling == "none":
        return "squared error"
    return f"squared error, {'min-max' if recipe.scaling == 'min_max' else 'standardised'} target"


def duration(seconds: float) -> str:
    return f"{seconds / 60:.0f} min" if seconds > 90 else f"{seconds:.{int(seconds < 10)}f} s"
