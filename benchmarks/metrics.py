"""The metrics, by name. Every score is a loss: lower is better."""

import inspect
from abc import ABC, abstractmethod
from dataclasses import dataclass, field

import numpy as np

from benchmarks import weighted
from benchmarks.domains import Domain
from benchmarks.errors import InputError, unknown_name
from benchmarks.levels import parse_level
from benchmarks.user_code import UserFunction
from benchmarks.weighted import Weights


@dataclass(frozen=True, eq=False)
class Actuals:
    """The rows that predictions are scored on, and the floor that their training rows set."""

    y: np.ndarray
    weights: Weights
    floor: float

    def take(self, positions: np.ndarray) -> "Actuals":
        """Some of the rows."""
        return Actuals(self.y[positions], weighted.take(self.weights, positions), self.floor)


def prediction_floor(y_train: np.ndarray) -> float:
    """The least prediction under a metric that needs positive ones.

    It is 1% of the mean positive target, or the first percentile of positive targets if that is lower.
    """
    positive = y_train[y_train > 0]
    return min(0.01 * float(positive.mean()), weighted.quantile(positive, 0.01)) if len(positive) else 1e-12


@dataclass(frozen=True)
class Metric(ABC):
    """A score of predictions. It declares the feature of the target's distribution that it rewards."""

    name: str
    rewards: str
    matched: str | None
    """The objective that trains on this very metric."""
    domain: Domain = field(default=Domain.REAL, kw_only=True)
    floored: bool = field(default=False, kw_only=True)

    @abstractmethod
    def _score(self, y: np.ndarray, prediction: np.ndarray, weights: Weights) -> float: ...

    @property
    def fingerprint(self) -> str:
        """All of the definition that can change a result."""
        return self.name

    def usable(self, prediction: np.ndarray, floor: float) -> np.ndarray:
        """The prediction as this metric scores it."""
        return np.maximum(prediction, floor) if self.floored else prediction

    def score(self, actuals: Actuals, prediction: np.ndarray) -> float:
        """The loss of `prediction`."""
        return self._score(actuals.y, self.usable(prediction, actuals.floor), actuals.weights)

    def best_shift(self, actuals: Actuals, prediction: np.ndarray) -> float | None:
        """The constant to add for the least loss, where a formula gives it."""
        return None

    def best_factor(self, actuals: Actuals, prediction: np.ndarray) -> float | None:
        """The constant to multiply positive predictions by for the least loss, where a formula gives it."""
        return None


@dataclass(frozen=True)
class RootMeanSquaredError(Metric):
    """sqrt(mean((y - prediction)^2)).

    >>> get_metric("rmse").score(Actuals(np.array([0, 0, 1, 1]), None, 0), np.array([-1, 1, 1, 2]))
    0.866...
    """

    def _score(self, y: np.ndarray, prediction: np.ndarray, weights: Weights) -> float:
        return weighted.mean(np.square(y - prediction), weights) ** 0.5

    def best_shift(self, actuals: Actuals, prediction: np.ndarray) -> float:
        return weighted.mean(actuals.y - prediction, actuals.weights)

    def best_factor(self, actuals: Actuals, prediction: np.ndarray) -> float:
        return weighted.mean(actuals.y / prediction, weighted.product(actuals.weights, prediction**2))


@dataclass(frozen=True)
class RootMeanSquaredLogError(Metric):
    """sqrt(mean((log(1 + y) - log(1 + prediction))^2))."""

    def _score(self, y: np.ndarray, prediction: np.ndarray, weights: Weights) -> float:
        return weighted.mean(np.square(np.log((1 + y) / (1 + prediction))), weights) ** 0.5


@dataclass(frozen=True)
class LinearCost(Metric):
    """mean(under * shortfall + over * excess), each row divided by |y| if `relative`.

    >>> get_metric("pinball:0.9").score(Actuals(np.array([0, 0, 1, 1]), None, 0), np.array([-1, 1, 1, 2]))
    0.27...
    """

    under: float = 1.0
    over: float = 1.0
    relative: bool = False

    @property
    def level(self) -> float:
        """The quantile that has the least cost."""
        return self.under / (self.under + self.over)

    @property
    def fingerprint(self) -> str:
        return f"{self.name}@{self.under!r}/{self.over!r}"

    def _score(self, y: np.ndarray, prediction: np.ndarray, weights: Weights) -> float:
        shortfall = (y - prediction) / np.abs(y) if self.relative else y - prediction
        return weighted.mean(np.maximum(self.under * shortfall, -self.over * shortfall), weights)

    def best_shift(self, actuals: Actuals, prediction: np.ndarray) -> float:
        return weighted.quantile(actuals.y - prediction, self.level, self._weights(actuals))

    def best_factor(self, actuals: Actuals, prediction: np.ndarray) -> float:
        weights = weighted.product(self._weights(actuals), prediction)
        return weighted.quantile(actuals.y / prediction, self.level, weights)

    def _weights(self, actuals: Actuals) -> Weights:
        return weighted.product(actuals.weights, 1 / np.abs(actuals.y)) if self.relative else actuals.weights


@dataclass(frozen=True)
class PoissonDeviance(Metric):
    """mean(2 * (y * log(y / prediction) - y + prediction))."""

    def _score(self, y: np.ndarray, prediction: np.ndarray, weights: Weights) -> float:
        return 2 * weighted.mean(y * np.log(np.maximum(y / prediction, 1e-300)) - y + prediction, weights)

    def best_factor(self, actuals: Actuals, prediction: np.ndarray) -> float:
        return weighted.mean(actuals.y, actuals.weights) / weighted.mean(prediction, actuals.weights)


@dataclass(frozen=True)
class GammaDeviance(Metric):
    """mean(2 * (y / prediction - log(y / prediction) - 1))."""

    def _score(self, y: np.ndarray, prediction: np.ndarray, weights: Weights) -> float:
        ratio = y / prediction
        return 2 * weighted.mean(ratio - np.log(ratio) - 1, weights)

    def best_factor(self, actuals: Actuals, prediction: np.ndarray) -> float:
        return weighted.mean(actuals.y / prediction, actuals.weights)


@dataclass(frozen=True)
class CustomMetric(Metric):
    """A user's `(y_true, y_pred) -> float`. With weights it is also given `sample_weight`."""

    function: UserFunction

    @property
    def fingerprint(self) -> str:
        return f"{self.name}@{self.function.fingerprint}"

    @property
    def takes_weights(self) -> bool:
        """Whether the function has a `sample_weight` parameter."""
        return "sample_weight" in inspect.signature(self.function.call).parameters

    def _score(self, y: np.ndarray, prediction: np.ndarray, weights: Weights) -> float:
        extra = {} if weights is None else {"sample_weight": weights}
        try:
            score = float(self.function.call(y.copy(), prediction.copy(), **extra))
        except Exception as error:
            raise InputError(f"The metric {self.name} failed ({error!r}); it must return one number.") from error
        if not 0 <= score < np.inf:
            raise InputError(f"The metric {self.name} returned {score}; return a finite loss of zero or more.")
        return score


_POSITIVE, _NON_NEGATIVE = Domain.POSITIVE, Domain.NON_NEGATIVE
METRICS: dict[str, Metric] = {
    metric.name: metric
    for metric in (
        RootMeanSquaredError("rmse", "the mean", "squared_error"),
        LinearCost("mae", "the median", "absolute_error"),
        LinearCost("mape", "a low median", "relative_absolute_error", relative=True, domain=Domain.NON_ZERO),
        RootMeanSquaredLogError("rmsle", "the log mean", "log1p_squared_error", domain=_NON_NEGATIVE, floored=True),
        PoissonDeviance("poisson_deviance", "the mean", "poisson", domain=_NON_NEGATIVE, floored=True),
        GammaDeviance("gamma_deviance", "the mean", "gamma", domain=_POSITIVE, floored=True),
    )
}
METRIC_NAMES = (*METRICS, "pinball:0.9", "cost")


def asymmetric_cost(name: str, under: float, over: float) -> LinearCost:
    """The metric that charges `under` per unit too low and `over` per unit too high."""
    level = f"{under / (under + over):.6f}".rstrip("0")
    return LinearCost(name, f"the {level} quantile", f"quantile:{level}", under=under, over=over)


def get_metric(name: str, under_cost: float | None = None, over_cost: float | None = None) -> Metric:
    """The metric of that name. `pinball:` takes any level; `cost` needs both costs."""
    if (level := parse_level(name, "pinball")) is not None:
        return asymmetric_cost(f"pinball:{level:g}", level, 1 - level)
    if name == "cost":
        if under_cost is None or over_cost is None or not (0 < under_cost < np.inf and 0 < over_cost < np.inf):
            raise InputError(
                "The cost metric needs both --under-cost and --over-cost (under_cost and over_cost in YAML "
                "and Python), each above zero."
            )
        return asymmetric_cost(name, under_cost, over_cost)
    if name not in METRICS:
        raise unknown_name("metric", name, METRIC_NAMES)
    return METRICS[name]
