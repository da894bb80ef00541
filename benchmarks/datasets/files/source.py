"""A user's own file as a dataset."""

from pathlib import Path
from typing import TYPE_CHECKING, Literal

from pydantic import ConfigDict, Field

from benchmarks.datasets.files.options import DateOrder, DecimalMark, ReadOptions
from benchmarks.datasets.source import LoadContext, Source

if TYPE_CHECKING:
    from benchmarks.datasets.files.schema import Schema
    from benchmarks.datasets.table import Table


class FileSource(Source):
    """A CSV, TSV, Parquet or Excel file, and the roles of its columns."""

    file: Path
    target: str
    time_column: str | None = None
    group_column: str | None = None
    weight_column: str | None = None
    exposure_column: str | None = None
    drop: tuple[str, ...] = ()
    categorical: tuple[str, ...] = ()
    na_values: tuple[str, ...] = ()
    monotone: dict[str, Literal["increasing", "decreasing"]] = Field(default_factory=dict)
    encoding: str | None = None
    separator: str | None = None
    decimal: DecimalMark | None = None
    date_order: DateOrder | None = None
    sheet: str | None = None

    model_config = ConfigDict(coerce_numbers_to_str=True)

    @property
    def default_name(self) -> str:
        return self.file.stem

    @property
    def options(self) -> ReadOptions:
        return ReadOptions(self.encoding, self.separator, self.decimal, self.date_order, self.sheet)

    def load(self, context: LoadContext) -> "Table":
        return self.read(context.folder)[0]

    def read(self, folder: Path) -> tuple["Table", "Schema"]:
        """The checked table, and the schema that types new rows the same way."""
        from benchmarks.datasets.files.loading import Loader

        return Loader(self, folder / self.file.expanduser()).load()
