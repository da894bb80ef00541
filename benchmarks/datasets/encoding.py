"""From typed columns to the float32 matrix that XGBoost reads."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

MAX_CATEGORIES = 400
DATE_PARTS = ("days", "month", "day", "weekday", "day_of_year", "hour")

_FLOAT32_LIMIT = 3e38
_LARGE_OFFSET = 1e4


@dataclass(frozen=True)
class Column:
    """How one column is encoded."""

    name: str
    categories: tuple[str, ...] | None = None
    """The labels that get a code. Any other label counts as missing."""
    date_parts: tuple[str, ...] | None = None
    offset: float = 0.0
    """Taken off a number far from zero, whose differences float32 would lose."""

    @classmethod
    def fit(cls, name: str, values: pd.Series) -> Self:
        """The encoding that these training values call for."""
        if isinstance(values.dtype, pd.CategoricalDtype):
            counts = values.value_counts().rename(index=str).sort_index()
            common = counts[counts > 1].sort_values(ascending=False, kind="stable").index[:MAX_CATEGORIES]
            return cls(name, categories=tuple(sorted(common)))
        if pd.api.types.is_datetime64_any_dtype(values):
            varying = tuple(part for part in DATE_PARTS[1:] if _date_part(values, part).nunique() > 1)
            return cls(name, date_parts=("days", *varying), offset=_offset(_date_part(values, "days")))
        return cls(name, offset=_offset(values))

    @property
    def width(self) -> int:
        """How many matrix columns it fills."""
        return len(self.date_parts) if self.date_parts else 1

    def encode(self, values: pd.Series) -> list[np.ndarray]:
        """Its matrix columns."""
        if self.categories is not None:
            codes = pd.Index(self.categories, dtype=str).get_indexer(values.cat.categories.astype(str))
            return [np.append(np.where(codes < 0, np.nan, codes), np.nan)[values.cat.codes]]
        first, *rest = [_date_part(values, part) for part in self.date_parts] if self.date_parts else [values]
        numbers = first.to_numpy(dtype=np.float64, na_value=np.nan) - self.offset
        return [numbers.clip(-_FLOAT32_LIMIT, _FLOAT32_LIMIT), *(part.to_numpy(np.float64) for part in rest)]


@dataclass(frozen=True)
class Encoder:
    """The encoding of every column, learnt from training rows alone."""

    columns: tuple[Column, ...]

    @classmethod
    def fit(cls, features: pd.DataFrame, rows: np.ndarray) -> Self:
        """Learn from the rows at these positions."""
        return cls(tuple(Column.fit(str(name), values.iloc[rows]) for name, values in features.items()))

    @property
    def feature_types(self) -> list[str]:
        """XGBoost's type of each matrix column."""
        return ["c" if column.categories else "q" for column in self.columns for _ in range(column.width)]

    def constraints(self, monotone: dict[str, int]) -> tuple[int, ...]:
        """The monotone constraint on each matrix column."""
        return tuple(monotone.get(column.name, 0) for column in self.columns for _ in range(column.width))

    def encode(self, features: pd.DataFrame, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        """The matrix for the rows at these positions."""
        matrix = np.empty((len(features.index[rows]), len(self.feature_types)), dtype=np.float32, order="F")
        parts = (part for column in self.columns for part in column.encode(features[column.name].iloc[rows]))
        for position, part in enumerate(parts):
            matrix[:, position] = part
        return np.ascontiguousarray(matrix)


def _date_part(dates: pd.Series, part: str) -> pd.Series:
    if part == "days":
        return (dates - pd.Timestamp("2020-01-01")) / pd.Timedelta(days=1)
    if part == "hour":
        return dates.dt.hour + dates.dt.minute / 60
    return getattr(dates.dt, part)


def _offset(values: pd.Series) -> float:
    low, high = values.min(), values.max()
    if pd.isna(low):
        return 0.0
    return float(low) if abs(float(low)) > _LARGE_OFFSET * (float(high) - float(low)) else 0.0
