"""What a model remembers of its training columns, so that new rows are typed the same way."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from .column_type import LARGEST, ColumnType
from .errors import InputError
from .names import Header

_CONVENTIONS = {"number": {".", ","}, "datetime": {"dmy", "mdy"}}


@dataclass(frozen=True)
class Schema:
    """The feature columns in order, and the user's own markers of a missing value."""

    columns: tuple[ColumnType, ...]
    na_values: tuple[str, ...] = ()

    @property
    def names(self) -> list[str]:
        """The features' names, without stray spaces."""
        return [column.name for column in self.columns]

    @property
    def headers(self) -> list[str]:
        """The features' names as the training data spelt them."""
        return [column.header for column in self.columns]

    def apply(self, frame: pd.DataFrame) -> pd.DataFrame:
        """The typed features of raw rows, under the same index. No row's result depends on another row.

        Columns are found under either spelling, in any order and letter case. Other columns are ignored.
        """
        positions = self.positions(frame.columns.tolist())
        if positions != list(range(frame.shape[1])):
            frame = frame.take(positions, axis=1)
        if self._all_numbers and all(isinstance(each, np.dtype) and each.kind in "biuf" for each in frame.dtypes):
            numbers = frame.to_numpy(float)  # in one step, which keeps a served request quick
            if not (np.abs(numbers) > LARGEST).any():
                return pd.DataFrame(numbers, frame.index, self._index, copy=False)
        pairs = zip(self.settled, frame.items(), strict=True)
        typed = {column.name: column.read(values, self.na_values) for column, (_, values) in pairs}
        return pd.DataFrame(typed, frame.index, copy=False)

    def positions(self, given: Sequence[object]) -> list[int]:
        """Where each feature is among the given column names. Raises InputError if one is not there."""
        place = {name: position for position, name in enumerate(given)}
        for spelling in (self.headers, self.names):
            if len(place) == len(given) and all(name in place for name in spelling):
                return [place[name] for name in spelling]
        header, names = Header(given), set(self.names)
        found = {
            name: [i for i in header.matches(name) if header.names[i] == name or header.names[i] not in names]
            for name in self.names
        }
        if missing := [name for name, positions in found.items() if not positions]:
            raise InputError(
                f"The model needs columns that the data lacks: {_some(missing)}. "
                f"Add them, empty if unknown. The data has: {_some(header.names)}."
            )
        return [header.only(positions) for positions in found.values()]

    @cached_property
    def settled(self) -> tuple[ColumnType, ...]:
        """The columns. One whose training text showed no convention takes the one that the others agree on."""
        shown = {column.convention for column in self.columns}
        usual = {kind: (both & shown).pop() for kind, both in _CONVENTIONS.items() if len(both & shown) == 1}
        return tuple(replace(each, convention=each.convention or usual.get(each.kind)) for each in self.columns)

    def to_dict(self) -> dict[str, Any]:
        """The schema as JSON can hold it."""
        return asdict(self)

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> Self:
        """Reads what `to_dict` gave, or the `columns` entry of a format-1 model.json, which has no headers."""
        columns = (
            ColumnType(**{**each, "exact_labels": tuple(each["exact_labels"])})
            if "header" in each
            else ColumnType(**each, header=each["name"], format_1=True)
            for each in stored["columns"]
        )
        return cls(tuple(columns), tuple(stored.get("na_values", ())))

    @cached_property
    def _all_numbers(self) -> bool:
        return not self.na_values and all(column.kind in ("number", "hours") for column in self.columns)

    @cached_property
    def _index(self) -> pd.Index:
        return pd.Index(self.names)


def _some(names: list[str]) -> str:
    return ", ".join(map(repr, names[:30])) + (f" and {len(names) - 30} more" if len(names) > 30 else "")
