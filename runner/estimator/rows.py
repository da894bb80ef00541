"""From the arguments of `fit` to a table and its validation splits."""

from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import check_cv
from sklearn.utils import check_array, check_consistent_length, column_or_1d

from benchmarks import weighted
from benchmarks.datasets.frame import Roles, table_from_frame
from benchmarks.datasets.table import Split, Table
from benchmarks.errors import InputError
from benchmarks.splits import Fold, Splitter, unnatural_repeats
from benchmarks.summaries import ALL_ROWS

FEWEST_ROWS = 4


def as_frame(x: Any) -> pd.DataFrame:
    """A frame stays as it is; anything else must be numbers."""
    if hasattr(x, "to_pandas"):
        x = x.to_pandas()
    if not isinstance(x, pd.DataFrame):
        x = pd.DataFrame(check_array(x, dtype=[np.float64, np.float32], ensure_all_finite="allow-nan"), copy=False)
    if all(isinstance(name, str) for name in x.columns):
        return x
    return x.set_axis([f"x{position}" for position in range(x.shape[1])], axis=1)


def as_table(features: pd.DataFrame, y: Any, sample_weight: Any, groups: Any) -> Table:
    """The rows that have a weight."""
    target = column_or_1d(check_array(y, dtype=np.float64, ensure_2d=False, input_name="y"), warn=True)
    weights = None if sample_weight is None else _weights(sample_weight, len(target))
    check_consistent_length(features, target, groups)
    if len(target) < FEWEST_ROWS:
        raise InputError(f"Found {len(target)} sample(s); give at least {FEWEST_ROWS} rows.")
    roles, name = (
        Roles(target, group=groups if groups is None else np.asarray(groups), weight=weights),
        getattr(y, "name", None),
    )
    return table_from_frame(
        features, roles, name="X", source="memory", target_name=str(name or "y"), min_rows=FEWEST_ROWS
    )


def validation_fold(table: Table, cv: Any, seed: int, data: tuple[Any, Any, Any]) -> tuple[Table, Fold]:
    """The rows that count, and their splits: `cv` of them, or those that a splitter or a list gives for `data`."""
    given = [] if isinstance(cv, Integral) else list(check_cv(cv).split(*data))
    given = [
        tuple(np.flatnonzero(np.isin(table.rows, np.arange(len(data[0]))[side])) for side in split) for split in given
    ]
    given = [split for split in given if all(map(len, split))] or given
    ordered = bool(given) and all(train.max(initial=0) < test.min(initial=len(table)) for train, test in given)
    table, positions = _distinct(replace(table, times=table.rows) if ordered else table)
    if len(table) < FEWEST_ROWS:
        raise InputError(f"Found {len(table)} sample(s) that count; give at least {FEWEST_ROWS} distinct rows.")
    table.check(FEWEST_ROWS)
    if not given:
        return table, Splitter(table, seed).all_rows(cv)
    splits = [Split(*(np.setdiff1d(positions[side], [-1]) for side in split)) for split in given]
    usable = tuple(split for split in splits if len(split.train) and len(split.test))
    if not usable:
        raise InputError("No split of cv has weighted rows on both sides; give other splits.")
    rows = np.arange(len(table))
    return table, Fold(ALL_ROWS, rows, rows[:0], usable, ordered)


def _weights(sample_weight: Any, rows: int) -> np.ndarray:
    weights = check_array(sample_weight, dtype=np.float64, ensure_2d=False, input_name="sample_weight")
    if weights.shape != (rows,):
        raise InputError(f"sample_weight has shape {weights.shape}; give one weight for each of {rows} rows.")
    if weights.min() < 0 or not weights.any():
        raise InputError("sample_weight has a negative weight, or every weight is zero; give some above zero.")
    return weights


def _distinct(table: Table) -> tuple[Table, np.ndarray]:
    """The table in which a weight of 2 is a repeated row and 0 an absent one; and where each row went, or -1.

    Rows are ordered by their features and copies are merged, but not where order is time or repeats are natural.
    """
    kept = np.arange(len(table))
    positions, counted = np.full(len(table), -1), table.take(kept)
    keys = pd.util.hash_pandas_object(counted.features, index=False)
    if table.times is not None or (keys.duplicated().any() and unnatural_repeats(counted.features) is None):
        positions[kept] = np.arange(len(kept))
        return counted, positions
    columns = pd.DataFrame({"features": keys.to_numpy(), "target": counted.target, "group": counted.groups})
    positions[kept] = merged = columns.groupby(list(columns), dropna=False).ngroup().to_numpy()
    weights = np.bincount(merged, weighted.product(counted.weights, np.ones(len(kept))))
    first = np.unique(merged, return_index=True)[1]
    return replace(counted.take(first), weights=weights if np.ptp(weights) else None), positions
