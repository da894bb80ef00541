"""Moving predictions by the one constant that suits a metric best."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize_scalar

from benchmarks.metrics import Actuals, Metric
from benchmarks.objectives.base import Link

_LOG_FACTOR_LIMIT = 8.0


@dataclass(frozen=True)
class Move:
    """prediction * factor + shift."""

    factor: float = 1.0
    shift: float = 0.0

    def apply(self, prediction: np.ndarray) -> np.ndarray:
        """The moved prediction."""
        return prediction * self.factor + self.shift


def best_move(metric: Metric, link: Link, actuals: Actuals, prediction: np.ndarray) -> Move:
    """The shift, or under a log link the factor, with the least loss on `actuals`."""
    if link is Link.IDENTITY:
        if (shift := metric.best_shift(actuals, prediction)) is not None:
            return Move(shift=shift)
        sizes = np.abs(actuals.y - prediction)
        fine, limit = 0.1 * float(sizes.mean()), float(sizes.max())
        if limit == 0:
            return Move()
    else:
        if link is Link.LOG and (factor := metric.best_factor(actuals, prediction)) is not None:
            return Move(factor=factor)
        fine, limit = 0.05, _LOG_FACTOR_LIMIT

    def move(position: float) -> Move:
        # sinh searches finely near no move and still reaches the limit.
        step = fine * float(np.sinh(position))
        if link is Link.IDENTITY:
            return Move(shift=step)
        factor = float(np.exp(step))
        return Move(factor, factor - 1 if link is Link.LOG1P else 0.0)

    def loss(position: float) -> float:
        return metric.score(actuals, move(position).apply(prediction))

    reach = float(np.arcsinh(limit / fine))
    found = minimize_scalar(loss, bounds=(-reach, reach), method="bounded", options={"xatol": 0.03})
    return move(found.x) if found.fun < loss(0.0) else Move()
