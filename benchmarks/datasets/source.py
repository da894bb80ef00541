"""What every dataset source has in common."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, ConfigDict

lazy from benchmarks.datasets.openml.client import OpenMLClient
lazy from benchmarks.datasets.table import Table


@dataclass(frozen=True)
class LoadContext:
    """What a source may need from the run."""

    openml: OpenMLClient
    folder: Path
    """Relative paths start here."""
    folds: int
    seed: int
    max_rows: int | None = None
    source_folds: bool = True
    """Whether a source's own folds are used however many they are, and not only if they number `folds`."""

    def uses_source_folds(self, rows: int, count: int | None) -> bool:
        """Whether the run may use the `count` folds of a table this long. None is a count that is not yet known."""
        return (self.max_rows is None or rows <= self.max_rows) and (self.source_folds or count in (None, self.folds))


class Source(BaseModel, ABC):
    """One entry under `datasets:` in a suite. Its first own field is the YAML key that selects the source.

    Source modules import their heavy libraries inside `load`, so that listing suites stays quick.
    """

    model_config = ConfigDict(extra="forbid", frozen=True)

    name: str | None = None

    @property
    @abstractmethod
    def default_name(self) -> str:
        """The dataset's name when the entry gives none; known without loading it."""

    @property
    def label(self) -> str:
        """The name in flags, MLflow and the report."""
        return self.name or self.default_name

    def expand(self, context: LoadContext) -> list[Source]:
        """The single datasets that this entry stands for. May raise DatasetUnavailable."""
        return [self]

    @abstractmethod
    def load(self, context: LoadContext) -> Table:
        """The table, named `label`. Raises DatasetUnavailable or InputError."""
