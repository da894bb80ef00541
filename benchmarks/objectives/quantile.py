"""Piecewise linear losses: absolute error, its relative form, and pinball loss."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from benchmarks import weighted
from benchmarks.objectives.base import Objective
from benchmarks.weighted import Weights


@dataclass(frozen=True)
class Quantile(Objective):
    """level * (y - raw) below the target, (1 - level) * (raw - y) above it.

    XGBoost's own objective trains it, so that `matched` is what a user would really get. That one rewrites
    leaves after growing them, which breaks monotone constraints; under those the derivatives here take over.
    The gradient is exact. The true Hessian is zero, and the stand-in gives steps the residuals' size.
    """

    level: float = 0.5

    def native_params(self, constrained: bool) -> Mapping[str, Any]:
        if constrained:
            return {}
        if self.level == 0.5:
            return {"objective": "reg:absoluteerror", "base_score": 0.0}
        return {"objective": "reg:quantileerror", "quantile_alpha": self.level, "base_score": 0.0}

    def derivatives(self, y: np.ndarray, raw: np.ndarray, weights: Weights) -> tuple[np.ndarray, np.ndarray]:
        residuals = raw - y
        slope = np.where(residuals > 0, 1 - self.level, self.level)
        return slope * np.sign(residuals), slope / (np.abs(residuals) + 0.2 * weighted.spread(residuals, weights))

    def best_constant(self, y: np.ndarray, weights: Weights) -> float:
        return weighted.quantile(y, self.level, weights)


@dataclass(frozen=True)
class RelativeAbsoluteError(Quantile):
    """Absolute error weighted by 1 / |y|."""

    def row_weights(self, y: np.ndarray, weights: Weights) -> Weights:
        return weighted.product(weights, 1 / np.abs(y))
