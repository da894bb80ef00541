"""What a model remembers of its training columns, so that new rows are typed the same way."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from pydantic import BaseModel, ConfigDict

from benchmarks.datasets.files.column import Column, Parsed
from benchmarks.datasets.files.formats import read_raw
from benchmarks.datasets.files.options import ReadOptions
from benchmarks.datasets.files.parser import Parser
from benchmarks.datasets.files.raw import TEXT, RawTable
from benchmarks.errors import InputError


class Schema(BaseModel):
    """The feature columns, in order. Exported models store it as JSON."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    columns: tuple[Column, ...]
    na_values: tuple[str, ...] = ()

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    def apply(self, frame: pd.DataFrame) -> pd.DataFrame:
        """The typed feature columns of raw rows, under the same index."""
        return _frame(_parse(self, RawTable.from_frame(frame), ReadOptions()), frame.index)


@dataclass(frozen=True, eq=False)
class PredictionInput:
    """Both frames have one row for each record of the file."""

    features: pd.DataFrame
    kept: pd.DataFrame
    """The columns asked for, as the file has them."""
    notes: tuple[str, ...]
    warnings: tuple[str, ...]


def infer_schema(frame: pd.DataFrame) -> Schema:
    """Types every column of a table in memory. Those of `category` dtype stay categories."""
    raw = RawTable.from_frame(frame)
    parser = Parser(raw, ReadOptions(), ())
    parsed = (parser.infer(name, raw.columns[raw.header.find(name)]) for name in raw.header.names)
    return Schema(columns=tuple(each.column for each in parsed))


def read_for_prediction(
    path: Path, schema: Schema, options: ReadOptions | None = None, keep: Sequence[str] = ()
) -> PredictionInput:
    """The rows of a file to predict on. The training file's conventions decide only what it leaves open."""
    options = options or ReadOptions()
    raw = read_raw(path, schema.names, options)
    if not len(raw):
        raise InputError(f"{path.name} has no data rows; give a file with a header and rows.")
    positions = [raw.header.find(name, "--keep") for name in keep]
    index = pd.RangeIndex(len(raw))
    kept = pd.DataFrame({raw.header.names[i]: _kept(raw.columns[i]).set_axis(index) for i in positions}, index=index)
    parsed = _parse(schema, raw, options)
    warnings = (*raw.warnings, *(warning for each in parsed for warning in each.warnings))
    return PredictionInput(_frame(parsed, index), kept, tuple(raw.notes), warnings)


def _parse(schema: Schema, raw: RawTable, options: ReadOptions) -> list[Parsed]:
    names = set(schema.names)
    missing = [
        name
        for name in schema.names
        if not any(raw.header.names[i] == name or raw.header.names[i] not in names for i in raw.header.matches(name))
    ]
    if missing:
        raise InputError(
            f"The model needs columns that the data lacks: {_some(missing)}. "
            f"Add them, empty if unknown. The data has: {_some(raw.header.names)}."
        )
    parser = Parser(raw, options, schema.na_values, schema.columns)
    return [parser.parse(column, raw.columns[raw.header.find(column.name)]) for column in schema.columns]


def _kept(column: pd.Series) -> pd.Series:
    return column.astype(TEXT) if isinstance(column.dtype, pd.ArrowDtype) else column


def _some(names: list[str]) -> str:
    return ", ".join(map(repr, names[:30])) + (f" and {len(names) - 30} more" if len(names) > 30 else "")


def _frame(parsed: list[Parsed], index: pd.Index) -> pd.DataFrame:
    return pd.DataFrame({each.column.name: each.values for each in parsed}, index=index, copy=False)
