"""Dates and times of day in text."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from benchmarks.datasets.files.cells import extract, is_filled, matches, normalise, to_floats
from benchmarks.datasets.files.conventions import Readings

MOMENT = "datetime64[us]"
MONTHS = "january february march april may june july august september october november december"
MONTH_NUMBERS = {name[:end]: number for number, name in enumerate(MONTHS.split(), 1) for end in (3, 4, None)}
WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
CLOCK = (
    r"(?P<hour>\d{1,3})[:.](?P<minute>[0-5]\d)(?:[:.](?P<second>[0-5]\d(?:\.\d+)?))? ?(?P<half>[ap]m)?"
    r" ?(?:z|utc|gmt)?(?:(?P<zone_sign>[-+])(?P<zone_hour>\d\d):?(?P<zone_minute>\d\d)?)?"
)
FIELD = r"\d{1,4}|[a-z]{3,9}"
ORDINAL = r"(?:st|nd|rd|th)?"
DATE = (
    rf"^{WEEKDAY}(?P<first>{FIELD}){ORDINAL}(?P<gap>[-/. ]|\. )(?P<middle>{FIELD}){ORDINAL}"
    rf"(?:(?:[-/. ]|[,.] )(?P<last>\d{{1,4}})\.?(?:(?:t|,? +){CLOCK})?)?$"
)


def read_dates(text: pa.Array) -> Readings:
    """Each text as a moment, day first and month first. One with an offset is moved to UTC.

    >>> read_dates(pa.array(["Feb 3, 2024 1:30 PM", "02/03/24"])).choose("dmy").astype("M8[m]").astype(str)
    array(['2024-02-03T13:30', '2024-03-02T00:00'], dtype='<U35')
    """
    text = pc.utf8_lower(normalise(text, "NFKC"))
    text = pc.replace_substring_regex(text, r"^((?:19|20)\d\d)(\d\d)(\d\d)(?:\.0)?$", r"\1-\2-\3")
    parts = extract(text, DATE)
    first, middle, last = (_field(parts[name]) for name in ("first", "middle", "last"))
    year_first = matches(parts["first"], r"^\d{4}$")
    month_first, month_second = matches(parts["first"], "^[a-z]"), matches(parts["middle"], "^[a-z]")
    whole_month = ~is_filled(parts["last"])
    dotted = matches(parts["gap"], r"^[. ]$") & ~month_first & ~month_second
    year_second = whole_month & matches(parts["middle"], r"^\d{4}$")
    year = np.select([year_first, year_second], [first, middle], last)
    short_year = ~year_first & matches(parts["last"], r"^\d\d$")
    year = np.where(short_year, year + np.where(year < 69, 2000, 1900), year)
    # 2024.05, 1.2.10 and 10 11 12 are a number, a version and a list.
    year[dotted & (whole_month | (short_year & ~matches(text, r"^\d\d\.\d\d\.")))] = np.nan
    year[(month_first & month_second) | (year_first & whole_month & matches(parts["middle"], r"^\d$"))] = np.nan
    hours = np.where(is_filled(parts["hour"]), _hours(parts), 0)
    offset = np.nan_to_num(to_floats(parts["zone_hour"])) + np.nan_to_num(to_floats(parts["zone_minute"])) / 60
    hours = np.where(hours <= 24, hours, np.nan) - np.where(matches(parts["zone_sign"], "-"), -offset, offset)
    values = {}
    for order in ("dmy", "mdy"):
        day_first = month_second | (~month_first & (order == "dmy"))
        month = np.select([year_first, year_second, day_first], [middle, first, middle], first)
        day = np.select([whole_month, year_first, day_first], [1, last, first], middle)
        values[order] = _moments(year, month, day, hours)
    return Readings(values)


def read_clocks(text: pa.Array) -> np.ndarray:
    """Each time of day as a number of hours.

    >>> read_clocks(pa.array(["18.30.00", "12:15 AM", "18.30"])).tolist()
    [18.5, 0.25, nan]
    """
    text = pc.utf8_lower(normalise(text, "NFKC"))
    return np.where(matches(text, r":|\.\d\d\.|m$"), _hours(extract(text, f"^{CLOCK}$")), np.nan)


def dates_from_numbers(values: np.ndarray, counted: bool) -> np.ndarray | None:
    """Numbers such as 20240131 as moments; with `counted`, also Excel's days and Unix time."""
    if np.isnan(values).all():
        return np.full(len(values), None, MOMENT)
    low, high = np.nanmin(values), np.nanmax(values)
    if low > 19e6 and high < 21e6:
        moments = _moments(values // 10_000, values // 100 % 100, values % 100, np.zeros(len(values)))
        return moments if (np.isnat(moments) == np.isnan(values)).all() and not np.nansum(values % 1) else None
    for least, most, unit, origin in ((25e3, 55e3, 86_400, 25_569), (6e8, 3e9, 1, 0), (6e11, 3e12, 1e-3, 0)):
        if counted and least < low and high < most:
            return pd.to_datetime(np.round((values - origin) * unit * 1e3), unit="ms").to_numpy(MOMENT)
    return None


def _field(text: pa.Array) -> np.ndarray:
    names = pc.index_in(text, pa.array(list(MONTH_NUMBERS), text.type)).fill_null(-1)
    months = np.array([*MONTH_NUMBERS.values(), np.nan])[np.asarray(names)]
    return np.fmin(months, to_floats(pc.utf8_trim(text, "abcdefghijklmnopqrstuvwxyz")))


def _hours(parts: dict[str, pa.Array]) -> np.ndarray:
    hour = to_floats(parts["hour"])
    hour = np.where(is_filled(parts["half"]), hour % 12 + 12 * matches(parts["half"], "pm"), hour)
    return hour + to_floats(parts["minute"]) / 60 + np.nan_to_num(to_floats(parts["second"])) / 3600


def _moments(year: np.ndarray, month: np.ndarray, day: np.ndarray, hours: np.ndarray) -> np.ndarray:
    valid = (year >= 1000) & (month >= 1) & (month <= 12) & (day >= 1) & ~np.isnan(hours)
    months = np.where(valid, (year - 1970) * 12 + month - 1, 0).astype("int64").astype("M8[M]")
    days = months + np.where(valid, day - 1, 0).astype("int64").astype("m8[D]")
    moments = days + np.where(valid, np.round(hours * 3.6e9), 0).astype("int64").astype("m8[us]")
    return np.where(valid & (days.astype("M8[M]") == months), moments, np.datetime64("NaT", "us"))
