"""Losses that are quadratic near the fit and grow more slowly far from it.

Their true Hessian vanishes or turns negative in the tails, where Newton's step explodes. They use the
reweighted-least-squares Hessian instead: gradient = w * r, Hessian = w.

The threshold is `delta` x the spread of the current residuals, as in Friedman's M-regression. It starts at
the size of the signal and ends at the size of the noise, so a nearly noiseless table is still learnt quickly.
"""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from benchmarks import weighted
from benchmarks.objectives.base import Objective, Range
from benchmarks.weighted import Weights

_CONSTANT_STEPS = 25


@dataclass(frozen=True)
class Reweighted(Objective):
    """A loss given by the weight that it leaves to a residual."""

    delta: float = 1.0
    shape_ranges: ClassVar[Mapping[str, Range]] = {"delta": Range(0.15, 10, log=True)}

    @abstractmethod
    def influence(self, size: np.ndarray) -> np.ndarray:
        """w, for residuals in units of the threshold."""

    def derivatives(self, y: np.ndarray, raw: np.ndarray, weights: Weights) -> tuple[np.ndarray, np.ndarray]:
        residuals = raw - y
        influence = self.influence(residuals / (self.delta * weighted.spread(residuals, weights)))
        return influence * residuals, influence

    def best_constant(self, y: np.ndarray, weights: Weights) -> float:
        constant = weighted.quantile(y, 0.5, weights)
        for _ in range(_CONSTANT_STEPS):
            gradient, hessian = self.derivatives(y, np.full(len(y), constant), weights)
            constant -= weighted.mean(gradient, weights) / weighted.mean(hessian, weights)
        return constant


@dataclass(frozen=True)
class PseudoHuber(Reweighted):
    """d^2 * (sqrt(1 + (r / d)^2) - 1)."""

    def influence(self, size: np.ndarray) -> np.ndarray:
        return 1 / np.sqrt(1 + size * size)


@dataclass(frozen=True)
class Huber(Reweighted):
    """r^2 / 2 up to |r| = d, then d * (|r| - d / 2)."""

    delta: float = 1.345

    def influence(self, size: np.ndarray) -> np.ndarray:
        return 1 / np.maximum(np.abs(size), 1)


@dataclass(frozen=True)
class StudentT(Reweighted):
    """d^2 / 2 * log(1 + (r / d)^2), where d^2 is the degrees of freedom x the squared scale."""

    delta: float = 2.5
    shape_ranges: ClassVar[Mapping[str, Range]] = {"delta": Range(1, 30, log=True)}

    def influence(self, size: np.ndarray) -> np.ndarray:
        return 1 / (1 + size * size)


@dataclass(frozen=True)
class StockPseudoHuber(Objective):
    """XGBoost's `reg:pseudohubererror` at slope 1 on the raw target: what a reader would try first."""

    reference: ClassVar[bool] = True

    def native_params(self, constrained: bool) -> Mapping[str, Any]:
        return {"objective": "reg:pseudohubererror", "huber_slope": 1.0}

    def derivatives(self, y: np.ndarray, raw: np.ndarray, weights: Weights) -> tuple[np.ndarray, np.ndarray]:
        raise NotImplementedError("XGBoost computes these itself: train with `native_params`.")

    def best_constant(self, y: np.ndarray, weights: Weights) -> float:
        return 0.0

    def unit(self, y: np.ndarray, start: float, weights: Weights) -> float:
        return 1.0
