"""Squared error, on the target or on its logarithm."""

from dataclasses import dataclass

import numpy as np

from benchmarks import weighted
from benchmarks.objectives.base import Link, Objective
from benchmarks.weighted import Weights


@dataclass(frozen=True)
class SquaredError(Objective):
    """(raw - link(y))^2 / 2."""

    def derivatives(self, y: np.ndarray, raw: np.ndarray, weights: Weights) -> tuple[np.ndarray, np.ndarray]:
        return raw - self.link.forward(y), np.ones(len(y))

    def best_constant(self, y: np.ndarray, weights: Weights) -> float:
        return weighted.mean(self.link.forward(y), weights)

    @property
    def needs_recentring(self) -> bool:
        return self.link is Link.LOG
