"""A file's records before any typing."""

from dataclasses import dataclass, field

import pandas as pd

from benchmarks.datasets.files.names import Header

TEXT = pd.StringDtype("pyarrow")


@dataclass
class RawTable:
    """Columns by position, since names may repeat. Those of a CSV hold its text unchanged."""

    header: Header
    columns: list[pd.Series]
    separator: str | None = None
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @classmethod
    def from_frame(cls, frame: pd.DataFrame) -> "RawTable":
        return cls(Header(frame.columns), [column for _, column in frame.items()])

    def __len__(self) -> int:
        return len(self.columns[0]) if self.columns else 0
