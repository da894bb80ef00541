"""Numbers in text: separators, signs, money and units."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from benchmarks.datasets.files.cells import MISSING, Cells, extract, is_filled, matches, normalise, to_floats
from benchmarks.datasets.files.conventions import Readings
from benchmarks.datasets.files.raw import TEXT

CURRENCY = r"[A-Z]{0,2}\p{Sc}|Rs\.?|kr\.?|USD|EUR|GBP|INR|CHF|JPY|CNY|CAD|AUD|BRL|SEK|NOK|DKK|PLN"
AMOUNT = (
    rf"^(?P<before>[-+(]?) ?(?P<currency>{CURRENCY})? ?(?P<sign>[-+(]?)"
    r"(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?\.?)(?P<exponent>[eE][-+]?\d+)?"
    r" ?(?P<unit>[\pL%°\p{Sc}](?:[\pL°/. \x{2044}]{0,18}[\pL.][23]?)?)?(?P<after>[-)]?)$"
)
WHOLE = r"\d*|[1-9]\d{0,2}(?:(?: |'|G)\d{3})+|[1-9]\d?(?:G\d\d)+G\d{3}"
SPELLINGS = {".": rf"^(?:{WHOLE.replace('G', ',')})(?:\.\d*)?$", ",": rf"^(?:{WHOLE.replace('G', '[.]')})(?:,\d+)?$"}
TWO_WAYS = r"^[-+]?[1-9]\d{0,2}\.\d{3}$"
WORDS = {"true": 1.0, "false": 0.0, "inf": np.inf, "infinity": np.inf, "-inf": -np.inf, "-infinity": -np.inf}
MAGNITUDES = {"k": 1e3, "thousand": 1e3, "lakh": 1e5, "lac": 1e5, "mn": 1e6, "million": 1e6}
MAGNITUDES |= {"cr": 1e7, "crore": 1e7, "bn": 1e9, "billion": 1e9}
MONEY_MAGNITUDES = {"k": 1e3, "m": 1e6, "b": 1e9}


@dataclass(frozen=True, eq=False)
class Amounts:
    """Each distinct text as a number under either decimal mark, and its unit ("" for none)."""

    readings: Readings
    units: np.ndarray

    def usual_unit(self, cells: Cells) -> str:
        """The commonest unit. Among mostly bare numbers only a currency or a percent sign counts as one."""
        counts = pd.Series(cells.counts).groupby(np.where(self.readings.readable, self.units, "?")).sum()
        units = counts.drop(["", "?"], errors="ignore")
        if units.empty:
            return ""
        unit = str(units.idxmax())
        return unit if units.max() >= counts.get("", 0) or unit == "%" or is_currency(unit) else ""

    def in_unit(self, unit: str) -> Readings:
        """Without the values in any other unit."""
        return self.readings.only((self.units == "") | (self.units == unit))


def is_currency(unit: str) -> bool:
    return bool(matches(pa.array([unit]), f"(?i)^(?:{CURRENCY})$")[0])


def read_amounts(text: pa.Array) -> Amounts:
    """
    >>> amounts = read_amounts(pa.array(["4,25,000", "(1.234,5 €)", "1.234 kms"]))
    >>> amounts.readings.values["."].tolist(), amounts.readings.values[","].tolist(), amounts.units.tolist()
    ([425000.0, nan, 1.234], [nan, -1234.5, 1234.0], ['', '€', 'km'])
    """
    text = pc.replace_substring_regex(normalise(text, "NFKC"), "[\u2212\u2013]", "-")
    parts = extract(pc.replace_substring(text, "\u2019", "'"), AMOUNT)
    signs = pc.binary_join_element_wise(parts["before"], parts["sign"], parts["after"], _nothing(text))
    valid = is_filled(parts["digits"]) & matches(signs, r"^(?:[-+]|\(\))?$")
    labelled = pc.binary_join_element_wise(parts["currency"], parts["unit"], pa.scalar("|", text.type))
    codes, labels = pd.factorize(labelled.to_pandas())
    units = [_unit(*label.split("|")) for label in labels]
    factor = np.array([scale for _, scale in units])[codes] * np.where(matches(signs, "[-(]"), -1, 1)
    words = pc.index_in(pc.utf8_lower(text), pa.array(list(WORDS), text.type)).fill_null(-1)
    named = np.array([*WORDS.values(), np.nan])[np.asarray(words)]
    values = {}
    for mark, spelling in SPELLINGS.items():
        fits = valid & matches(parts["digits"], spelling)
        digits = pc.replace_substring(pc.replace_substring_regex(parts["digits"], rf"[^\d{mark}]", ""), ",", ".")
        plain = pc.binary_join_element_wise(digits, parts["exponent"], _nothing(text))
        values[mark] = np.where(fits, to_floats(pc.if_else(fits, plain, _nothing(text))) * factor, named)
    values[","][is_filled(parts["exponent"]) & ~np.isnan(values["."]) & matches(parts["digits"], r"\.")] = np.nan
    return Amounts(Readings(values), np.array([unit for unit, _ in units], object)[codes])


def _nothing(text: pa.Array) -> pa.Scalar:
    return pa.scalar("", text.type)


def _unit(currency: str, suffix: str) -> tuple[str, float]:
    """One spelling of the unit, and the factor that a word such as "million" stands for."""
    word = re.sub(r"(?<=\w\w)s$", "", suffix.lower().rstrip("."))
    currency = currency.lower().rstrip(".")
    scales = MAGNITUDES | MONEY_MAGNITUDES if currency else MAGNITUDES
    if word in scales and (currency or suffix != "K"):
        return currency, scales[word]
    return f"{currency} {word}".strip(), 1.0


def plain_numbers(column: pd.Series) -> tuple[np.ndarray, bool] | None:
    """The quick way for text that is all plain numbers: the values, and whether they show a decimal point.

    None if any text needs a closer look, or if the only points are like the one in 1.234.
    """
    text = pa.chunked_array(pa.array(column.astype(TEXT), pa.large_string()))
    if _cast(text[:100]) is None or (values := _cast(text)) is None:
        return None
    for part in (text[:100], text):
        pointed = part.filter(pc.match_substring(part, "."))
        if not matches(pc.ascii_trim_whitespace(pointed), TWO_WAYS).all():
            return values, True
    return None if len(pointed) else (values, False)


def _cast(text: pa.ChunkedArray) -> np.ndarray | None:
    try:
        return np.array(pc.cast(text, pa.float64()), float)
    except pa.ArrowInvalid:
        text = pc.ascii_trim_whitespace(text)
        missing = pc.is_in(pc.ascii_lower(text), pa.array(MISSING, text.type))
    try:
        return np.array(pc.cast(pc.if_else(missing, None, text), pa.float64()), float)
    except pa.ArrowInvalid:
        return None
