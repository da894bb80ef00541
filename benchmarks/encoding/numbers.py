"""The features of a numeric or date column."""

import numpy as np
import pandas as pd

from lossbench_predictor.encoding import NumberFeature, column_part

_FEW_BLANKS = 0.05
"""Below this share, most branches of a tree never meet a blank, and would send one anywhere."""
_SAMPLE_ROWS = 20_000
_LARGE_OFFSET = 1e3
_CYCLES = {"month": 366, "day_of_year": 366, "day": 62, "weekday": 0, "hour": 0}
"""The days that training rows must span for a part to tell more than the date itself does."""


def number_features(column: pd.Series, monotone: bool) -> list[NumberFeature]:
    """Learnt from training values. The first is the value itself, or the date as a count of days."""
    name, is_date = str(column.name), column.dtype.kind == "M"
    values = column_part(column, "days" if is_date else "value")
    blanks = np.isnan(values).mean()
    if blanks == 1:
        return [NumberFeature(name, "blank")]
    filled = bool(blanks < _FEW_BLANKS)
    features = [_feature(name, "days" if is_date else "value", values, filled)]
    if is_date and not monotone:  # a month or a weekday falls as the date rises
        span = np.nanmax(values) - np.nanmin(values)
        parts = {part: column_part(column, part) for part, days in _CYCLES.items() if span >= days}
        features += [_feature(name, part, each, filled) for part, each in parts.items() if np.nanstd(each) > 0]
    return [*features, NumberFeature(name, "blank")] if filled and blanks else features


def _feature(name: str, part: str, values: np.ndarray, filled: bool) -> NumberFeature:
    present = values[~np.isnan(values)]
    ordered = np.sort(present[:: -(-len(present) // _SAMPLE_ROWS)])
    median = float(ordered[len(ordered) // 2])
    knots = np.unique(ordered[np.linspace(0, len(ordered) - 1, 513).astype(int)])
    offset = median if abs(median) > _LARGE_OFFSET * np.median(np.abs(knots - median)) else 0.0
    with np.errstate(over="ignore"):
        lost = len(np.unique((knots - offset).astype(np.float32))) < 0.9 * len(knots)
    return NumberFeature(name, part, offset, median if filled else None, tuple(knots.tolist()) if lost else ())
