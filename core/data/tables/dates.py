"""Dates as people write them, day first or month first."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from .cells import matches
from .styles import in_style

DAY_FIRST, MONTH_FIRST = "day first", "month first"
PARTS = (
    r"^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?(?P<day>[a-z\d][a-z\d,./ -]{4,24}?)"
    r"(?:(?:t|,? +| at )(?P<hour>[01]?\d|2[0-3]):(?P<minute>[0-5]\d)"
    r"(?::(?P<second>[0-5]\d(?:\.\d+)?))? ?(?P<half>[ap]m)? ?(?:z|utc|gmt|[-+]\d\d:?\d\d)?)?$"
)
# Each shape of date, once its parts are parted by spaces, and the format that reads it.
FORMATS = {
    r"\d{4} \d\d? \d\d?": "%Y %m %d",
    r"\d\d? \d\d? \d{4}": "{order} %Y",
    r"\d\d? [a-z]{3} \d{4}": "%d %b %Y",
    r"[a-z]{3} \d\d? \d{4}": "%b %d %Y",
    r"\d{4} [a-z]{3} \d\d?": "%Y %b %d",
    r"[a-z]{3} \d{4}": "%b %Y",
    r"(?:19|20)\d\d \d\d": "%Y %m",
    r"\d\d (?:19|20)\d\d": "%m %Y",
    r"(?:19|20)\d{6}": "%Y%m%d",
}
SHORT_YEAR = r"^(\d\d? (?:\d\d?|[a-z]{3}) )(\d\d)$"
SERIAL = r"^[1-6]\d{4}(\.\d+)?$"  # as spreadsheets count days


def guess_last_year(cells: pa.Array) -> int:
    """This year. Only dates that lead up to the present may run on for another ten."""
    now = pd.Timestamp.now().year
    years = pd.DatetimeIndex(in_style(read_dates(cells, now + 10))).year
    return now + 10 * bool(years.min() > now - 60 and years.isin(range(now - 5, now + 1)).any())


def read_dates(cells: pa.Array, last_year: int = 2068) -> dict[str, np.ndarray]:
    """A column read in each order, NaT where an order does not fit. Time zones are ignored."""
    distinct = cells.fill_null("").dictionary_encode()
    day, *clock, half = pc.extract_regex(pc.ascii_lower(distinct.dictionary), PARTS).flatten()
    hour, minute, second = (
        np.asarray(pc.utf8_lpad(part.fill_null(""), 1, "0").cast(pa.float64())) for part in clock
    )
    am, pm = (np.asarray(pc.equal(half, name).fill_null(False)) for name in ("am", "pm"))
    hour = np.where(am | pm, hour % 12 + 12 * pm, hour)
    time = np.round((hour * 3600 + minute * 60 + second) * 1e6).astype("timedelta64[us]")

    days = day.fill_null("").dictionary_encode()
    text = days.dictionary.to_pandas().str.replace(r"(\d)(?:st|nd|rd|th)\b", r"\1", regex=True)
    text = text.str.replace(r"([a-z]{3})[a-z]+", r"\1", regex=True)
    text = text.str.replace(r"[,./ -]+", " ", regex=True).str.strip()
    text = text.str.replace(
        SHORT_YEAR, lambda it: f"{it[1]}{last_year - (last_year - int(it[2])) % 100}", regex=True
    )
    serial = matches(distinct.dictionary, SERIAL)
    seconds = np.round(np.asarray(distinct.dictionary.filter(serial).cast("float64")) * 86400)
    readings = {}
    for style, order in {MONTH_FIRST: "%m %d", DAY_FIRST: "%d %m"}.items():
        dates = _parse(text, order)[np.asarray(days.indices)] + time
        dates[serial] = np.datetime64("1899-12-30") + seconds.astype("timedelta64[s]")
        readings[style] = dates[np.asarray(distinct.indices)]
    return readings


def _parse(text: pd.Series, order: str) -> np.ndarray:
    dates = np.full(len(text), "NaT", "datetime64[us]")
    for shape, layout in FORMATS.items():
        fits = text.str.fullmatch(shape).to_numpy(bool)
        if fits.any():
            dates[fits] = pd.to_datetime(
                text[fits], format=layout.format(order=order), errors="coerce"
            )
    return dates
