"""Dates, times of day and durations as people write them. pandas does the calendar."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np
import pandas as pd

MOMENT = "datetime64[us]"

_CLOCK = (
    r"(\d{1,3})[:.]([0-5]\d)(?:[:.]([0-5]\d(?:\.\d+)?))? ?([ap]m)?"
    r" ?(?:z|utc|gmt)?(?:([-+])(\d\d):?(\d\d)?)?"
)
_MONTH = (
    r"jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|(?:sep|sept|septem|octo?|nov|novem|dec|decem)(?:ber)?"
)
_FIELD = rf"(?:\d{{1,4}}(?:st|nd|rd|th)?|{_MONTH})"
_DATE = re.compile(
    r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
    rf"({_FIELD}(?:[-/. ]|\. ){_FIELD}(?:(?:[-/. ]|[,.] )\d{{1,4}})?)\.?(?:(?:t|,? +)({_CLOCK}))?"
)
_NOT_A_DATE = re.compile(r"\d+[. ]\d+|\d{4}\D\d|(?!\d\d\.\d\d\.)\d\d?[. ]\d+[. ]\d\d")  # 2024.05, 2024-5, 1.2.10
_ONE_WAY = ("%Y %m %d", "%d %b %Y", "%b %d %Y", "%d %b %y", "%b %d %y", "%Y %b %d", "%Y %m", "%m %Y", "%b %Y", "%Y %b")
_BY_ORDER = {"dmy": ("%d %m %Y", "%d %m %y"), "mdy": ("%m %d %Y", "%m %d %y")}

_SPAN = re.compile(r"(\d+(?:\.\d+)?) ?(d(?:ays?)?|h(?:(?:ou)?rs?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?)(?![a-z]),? ?")
_DURATION = re.compile(rf"(?:{_SPAN.pattern})+(?:\d\d?:\d\d:\d\d(?:\.\d+)?)?")
_PANDAS_UNITS = {"d": "days", "h": "h", "m": "min", "s": "s"}

# The least and most that a count can be, the seconds in one step, and the count on 1 January 1970.
_EXCEL_DAYS, _UNIX_SECONDS, _UNIX_MILLISECONDS = (25e3, 55e3, 86_400, 25_569), (6e8, 3e9, 1, 0), (6e11, 3e12, 1e-3, 0)


def read_dates(texts: Sequence[str]) -> dict[str, np.ndarray]:
    """Each text as a moment, day first ("dmy") and month first ("mdy"). One with an offset is moved to UTC.

    >>> read_dates(["Feb 3, 2024 1:30 PM", "02/03/24"])["dmy"].astype("M8[m]").astype(str).tolist()
    ['2024-02-03T13:30', '2024-03-02T00:00']
    """
    days, hours = np.full(len(texts), "", object), np.zeros(len(texts))
    for position, text in enumerate(texts):
        if found := _DATE.fullmatch(_plain(text)):
            days[position] = found[1]
            hours[position] = _hours(*found.groups("")[2:], most=24) if found[2] else 0
    codes, distinct = pd.factorize(days)
    fields = np.array([_fields(day) for day in distinct], object)
    one_way = _first_fit(fields, _ONE_WAY, np.full(len(fields), None, MOMENT))
    clock = np.round(hours * 3.6e9).astype("m8[us]")
    return {order: _first_fit(fields, formats, one_way.copy())[codes] + clock for order, formats in _BY_ORDER.items()}


def read_hours(texts: Sequence[str]) -> np.ndarray:
    """Each time of day or duration as a number of hours.

    >>> read_hours(["18.30.00", "12:15 AM", "2h 30m", "1 day, 2:00:00", "18.30"]).tolist()
    [18.5, 0.25, 2.5, 26.0, nan]
    """
    hours, durations = np.full(len(texts), np.nan), {}
    for position, text in enumerate(map(_plain, texts)):
        if (clock := re.fullmatch(_CLOCK, text)) and re.search(r":|\.\d\d\.|m$", text):
            hours[position] = _hours(*clock.groups("")[:4])
        elif _DURATION.fullmatch(text):
            durations[position] = _SPAN.sub(lambda span: f"{span[1]} {_PANDAS_UNITS[span[2][0]]} ", text)
    if durations:
        hours[list(durations)] = pd.to_timedelta(list(durations.values()), errors="coerce").total_seconds() / 3600
    return hours


def dates_from_numbers(values: np.ndarray) -> np.ndarray:
    """Numbers such as 20240131, Excel's day numbers and Unix times as moments; NaT for any other.

    >>> dates_from_numbers(np.array([20240201, 45323, 1706745600, 17])).astype("M8[D]").astype(str).tolist()
    ['2024-02-01', '2024-02-01', '2024-02-01', 'NaT']
    """
    moments = np.full(len(values), None, MOMENT)
    if (digits := (values > 19e6) & (values < 21e6) & (values == np.floor(values))).any():
        moments[digits] = pd.to_datetime(values[digits].astype("int64").astype(str), format="%Y%m%d", errors="coerce")
    for least, most, seconds, origin in (_EXCEL_DAYS, _UNIX_SECONDS, _UNIX_MILLISECONDS):
        counted = (values > least) & (values < most)
        moments[counted] = np.round((values[counted] - origin) * seconds * 1e3).astype("M8[ms]")
    return moments


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).lower()


def _fields(day: str) -> str:
    """ "13th February, 2024" as "13 feb 2024"."""
    return "" if _NOT_A_DATE.fullmatch(day) else " ".join(re.findall(rf"\d+|(?={_MONTH})[a-z]{{3}}", day))


def _first_fit(fields: np.ndarray, formats: Sequence[str], moments: np.ndarray) -> np.ndarray:
    """Fills the gaps in `moments` by the first format that fits."""
    for form in formats:
        if (unread := np.isnat(moments) & (fields != "")).any():
            moments[unread] = pd.to_datetime(fields[unread], format=form, errors="coerce").to_numpy(MOMENT)
    return moments


def _hours(hour: str, minute: str, second: str, half: str, *zone: str, most: float = np.inf) -> float:
    whole = int(hour) % 12 + 12 * (half == "pm") if half else int(hour)
    hours = whole + int(minute) / 60 + float(second or 0) / 3600
    offset = int(zone[0] + "1") * (int(zone[1]) + int(zone[2] or 0) / 60) if any(zone) else 0
    return hours - offset if hours <= most else np.nan
