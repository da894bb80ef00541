"""One split as numbers."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from benchmarks import weighted
from benchmarks.datasets.table import Split
from benchmarks.learners.base import Layout
from benchmarks.weighted import Weights


@dataclass(frozen=True, eq=False)
class Design:
    """Encoded rows to train on, with their targets, and encoded rows to predict."""

    train: np.ndarray
    held_out: np.ndarray
    y: np.ndarray
    weights: Weights
    layout: Layout

    @classmethod
    def of(cls, matrix: np.ndarray, y: np.ndarray, weights: Weights, layout: Layout, split: Split) -> Self:
        """One split of rows that are encoded already."""
        return cls(matrix[split.train], matrix[split.test], y[split.train], weighted.take(weights, split.train), layout)

    @property
    def matrices(self) -> tuple[np.ndarray, np.ndarray]:
        """Both sides."""
        return self.train, self.held_out
