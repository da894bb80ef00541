"""A file's records before any typing."""

from dataclasses import dataclass, field

import pandas as pd

from benchmarks.datasets.files.options import ReadOptions


@dataclass
class Records:
    """The rows under their header, as the file spells both; the options it was read with; and what to tell the user."""

    frame: pd.DataFrame
    options: ReadOptions
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
