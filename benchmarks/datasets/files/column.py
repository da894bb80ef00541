"""How one column is typed, and what typing it gave."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from pydantic import BaseModel, ConfigDict

Kind = Literal["number", "hours", "datetime", "category"]


class Column(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    name: str
    kind: Kind
    convention: Literal[".", ",", "dmy", "mdy"] | None = None
    """The decimal mark or the date order of the training text."""
    unit: str = ""
    tolerant: bool = False
    """Training read stray text as missing, so prediction does too."""


@dataclass(frozen=True, eq=False)
class Parsed:
    column: Column
    values: np.ndarray | pd.Categorical
    warnings: tuple[str, ...] = ()

    def describe(self) -> str:
        if isinstance(self.values, pd.Categorical):
            return f"{len(self.values.categories):,} categories"
        kinds = {"number": "a number", "hours": "a time, in hours", "datetime": "a date"}
        conventions = {",": " with a decimal comma", "dmy": ", day first", "mdy": ", month first"}
        unit = f" in {self.column.unit}" if self.column.unit else ""
        return kinds[self.column.kind] + unit + conventions.get(self.column.convention or "", "")
