"""A Table from a data frame whose column types can be trusted."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from pandas.api.types import is_bool_dtype, is_numeric_dtype

from benchmarks.datasets.table import Split, Table
from benchmarks.errors import InputError, unknown_name

_ISO_DATE = r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:?\d\d)?)?"


def table_from_frame(
    frame: pd.DataFrame,
    *,
    name: str,
    source: str,
    target: str,
    drop: Sequence[str] = (),
    categorical: Sequence[str] = (),
    folds: Sequence[Split] = (),
) -> Table:
    """A checked Table of the rows that have a target. `folds` hold positions in `frame`."""
    for column in (target, *drop, *categorical):
        if column not in frame.columns:
            raise unknown_name(f"{name} column", column, frame.columns)
    if not is_numeric_dtype(frame[target]):
        raise InputError(f"The target {target!r} of {name} is not numeric; name a numeric column.")

    values = frame[target].to_numpy(dtype=np.float64, na_value=np.nan)
    known = ~np.isnan(values)
    rows = np.flatnonzero(known)
    kept = frame.drop(columns=[target, *drop]).iloc[rows].reset_index(drop=True)
    features = {c: _categories(kept[c]) if c in categorical else _feature(kept[c]) for c in kept.columns}
    position = np.cumsum(known) - 1
    left_out = len(frame) - len(rows)
    return Table(
        name=name,
        source=source,
        features=pd.DataFrame(features),
        target=values[rows],
        target_name=target,
        rows=rows,
        source_folds=tuple(
            Split(position[fold.train[known[fold.train]]], position[fold.test[known[fold.test]]]) for fold in folds
        ),
        notes=(f"Left out {left_out:,} of {len(frame):,} rows: {target!r} is missing.",) if left_out else (),
    ).check()


def _feature(column: pd.Series) -> pd.Series:
    if is_numeric_dtype(column) and not is_bool_dtype(column):
        return column.astype(np.float64)
    if not isinstance(column.dtype, pd.CategoricalDtype):
        text = column.dropna().astype(str)
        if len(text) and text.str.fullmatch(_ISO_DATE).all():
            dates = pd.to_datetime(column, format="ISO8601", utc=True, errors="coerce")
            if dates.count() == len(text):
                return dates.dt.tz_localize(None).dt.as_unit("us")
    return _categories(column)


def _categories(column: pd.Series) -> pd.Series:
    """Text labels, with a whole number spelt alike whether or not its column has gaps.

    >>> _categories(pd.Series([2.0, None, 2.5])).tolist()
    ['2', nan, '2.5']
    """
    coded = column.astype("category").cat.remove_unused_categories().cat.as_unordered()
    labels = [str(int(c) if isinstance(c, float) and c.is_integer() else c) for c in coded.cat.categories]
    return coded.cat.rename_categories(labels)
