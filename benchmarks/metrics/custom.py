"""A user's own metric: a loss function, or a scikit-learn scorer."""

import inspect
import math
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np

from benchmarks import weighted
from benchmarks.errors import InputError
from benchmarks.metrics.base import Actuals, Metric
from benchmarks.user_code import UserFunction
from benchmarks.weighted import Weights


@dataclass(frozen=True)
class CustomMetric(Metric):
    """`(y_true, y_pred) -> loss`, or a scorer, whose loss is how far it falls short of a perfect prediction's score.

    With weights the function is also given `sample_weight`.
    """

    function: UserFunction

    @property
    def fingerprint(self) -> str:
        return f"{self.name}@{self.function.fingerprint}"

    def check(self, y: np.ndarray, weights: Weights) -> None:
        """Refuse a function that cannot take these rows, or that rewards worse predictions of them."""
        if weights is not None and not self._is_scorer and "sample_weight" not in self._parameters:
            raise InputError(f"The rows have weights; give the metric {self.name} a `sample_weight` parameter.")
        close = 0.999 * y + 0.001 * y.mean()
        far = np.sort(close)[::-1][y.argsort().argsort()] + 0.5 * y.std()
        if self._loss(y, close, weights) > self._loss(y, far, weights):
            raise InputError(
                f"The metric {self.name} rates poor predictions above good ones, so minimising it would give the "
                "worst model. Return a loss, such as 1 - score, or pass sklearn.metrics.make_scorer(function)."
            )

    def best_shift(self, actuals: Actuals, prediction: np.ndarray) -> float | None:
        """A metric that no shift changes, such as explained variance, gets the one that leaves no bias."""
        y, weights = actuals.y, actuals.weights
        before, after = (self._loss(y, prediction + shift, weights) for shift in (0, y.std() / 7))
        return weighted.mean(y - prediction, weights) if math.isclose(before, after) else None

    def best_factor(self, actuals: Actuals, prediction: np.ndarray) -> float | None:
        shift = self.best_shift(actuals, prediction)
        return None if shift is None else 1 + shift / weighted.mean(prediction, actuals.weights)

    def _score(self, y: np.ndarray, prediction: np.ndarray, weights: Weights) -> float:
        if not 0 <= (loss := self._loss(y, prediction, weights)) < np.inf:
            raise InputError(f"The metric {self.name} returned {loss}; return a finite loss of zero or more.")
        return loss

    def _loss(self, y: np.ndarray, prediction: np.ndarray, weights: Weights) -> float:
        call, extra = self.function.call, {} if weights is None else {"sample_weight": weights}
        try:
            if not self._is_scorer:
                return float(call(y.copy(), prediction.copy(), **extra))
            # Some scorers refuse a prediction of exactly zero.
            perfect, given = (np.where(each == 0, 1e-300, each) for each in (y, prediction))
            return float(call(_echo(), perfect, y, **extra) - call(_echo(), given, y, **extra))
        except Exception as error:
            raise InputError(f"The metric {self.name} failed ({error!r}); it must return one number.") from error

    @cached_property
    def _parameters(self) -> list[str]:
        return list(inspect.signature(self.function.call).parameters)

    @property
    def _is_scorer(self) -> bool:
        return self._parameters[:1] == ["estimator"]


@cache
def _echo() -> Any:
    """A regressor that predicts its input."""
    from sklearn.base import BaseEstimator, RegressorMixin

    class Echo(RegressorMixin, BaseEstimator):
        def predict(self, X: np.ndarray) -> np.ndarray:
            return X

    return Echo()
