"""A user's own file as a dataset."""

from pathlib import Path

from benchmarks.datasets.files.options import ReadOptions
from benchmarks.datasets.roles import Roles
from benchmarks.datasets.source import LoadContext, Source
lazy from benchmarks.datasets.table import Table


class FileSource(Source, Roles, ReadOptions):
    """A CSV, TSV, Parquet or Excel file: where it is, how it is written, and the roles of its columns."""

    file: Path

    @property
    def default_name(self) -> str:
        return self.file.stem

    def load(self, context: LoadContext) -> Table:
        return self.read(context.folder)

    def read(self, folder: Path) -> Table:
        """The checked table. A relative path starts at `folder`."""
        from benchmarks.datasets.files.formats import read_file
        from benchmarks.datasets.frame import table_from_frame

        file = read_file(folder / self.file.expanduser(), [self.target], self)
        file.drop_total_row()
        with file.explaining():
            return table_from_frame(file, self, name=self.label, source=f"file:{self.file.name}")
