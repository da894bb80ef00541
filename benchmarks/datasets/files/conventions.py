"""Text that reads two ways: 1.234 under either decimal mark, 01/02/2024 under either date order."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np


@dataclass(frozen=True, eq=False)
class Readings:
    """The value of each distinct text under each of two conventions; NaN or NaT where it has none."""

    values: dict[str, np.ndarray]

    @cached_property
    def readable(self) -> np.ndarray:
        return ~np.isnan(self.choose(None))

    @cached_property
    def ambiguous(self) -> np.ndarray:
        first, second = self.values.values()
        return ~np.isnan(first) & ~np.isnan(second) & (first != second)

    @cached_property
    def shown(self) -> set[str]:
        """The conventions that some text can only be read by, unless outnumbered ten to one."""
        others = reversed(self.values.values())
        votes = [(self.readable & np.isnan(other)).sum() for other in others]
        return {name for name, count in zip(self.values, votes, strict=True) if 10 * count > max(votes)}

    def only(self, chosen: np.ndarray) -> "Readings":
        return Readings({name: np.where(chosen, values, np.nan) for name, values in self.values.items()})

    def choose(self, convention: str | None) -> np.ndarray:
        """The values, with `convention` deciding those that read both ways."""
        first, second = self.values.values()
        either = np.where(np.isnan(first), second, first)
        if convention is None:
            return either
        return np.where(np.isnan(self.values[convention]), either, self.values[convention])


def sole(conventions: set[str]) -> str | None:
    return next(iter(conventions)) if len(conventions) == 1 else None
