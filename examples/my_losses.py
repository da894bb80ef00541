"""A hand-written objective and metric, for examples/custom.yaml."""

import numpy as np


def my_squared_error(y_true: np.ndarray, y_pred: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The gradient and Hessian of (y_pred - y_true)^2 / 2. It scores exactly as the built-in one does."""
    return y_pred - y_true, np.ones_like(y_true)


def worst_tenth(y_true: np.ndarray, y_pred: np.ndarray) -> float:
    """The mean size of the largest tenth of the errors."""
    errors = np.sort(np.abs(y_true - y_pred))
    return float(errors[-max(1, len(errors) // 10) :].mean())
