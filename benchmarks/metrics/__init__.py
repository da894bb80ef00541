"""The metrics, by name."""

import numpy as np

from benchmarks.domains import Domain
from benchmarks.errors import InputError, unknown_name
from benchmarks.levels import parse_level, parse_power
from benchmarks.metrics.base import Actuals, Mean, Metric, QuantileAt, prediction_floor
from benchmarks.metrics.built_in import (
    LinearCost,
    RootMeanSquaredError,
    RootMeanSquaredLogError,
    TweedieDeviance,
    WeightedAbsolutePercentageError,
)
from benchmarks.metrics.custom import CustomMetric
from benchmarks.objectives.deviance import tweedie_domain

__all__ = ["Actuals", "CustomMetric", "LinearCost", "Mean", "Metric", "QuantileAt", "get_metric", "prediction_floor"]


def _deviance(name: str, matched: str, power: float) -> Metric:
    if power == 0:
        return TweedieDeviance(name, Mean(), "squared_error", power)
    return TweedieDeviance(name, Mean(), matched, power, domain=tweedie_domain(power), floored=True)


METRICS: dict[str, Metric] = {
    metric.name: metric
    for metric in (
        RootMeanSquaredError("rmse", Mean(), "squared_error"),
        LinearCost("mae", QuantileAt(0.5), "absolute_error"),
        LinearCost("mape", QuantileAt(0.5, relative=True), "relative_absolute_error", domain=Domain.NON_ZERO),
        WeightedAbsolutePercentageError("wape", QuantileAt(0.5), "absolute_error"),
        RootMeanSquaredLogError("rmsle", Mean(of_log=True), "log1p_squared_error", domain=Domain.NON_NEGATIVE),
        _deviance("poisson_deviance", "poisson", 1),
        _deviance("gamma_deviance", "gamma", 2),
    )
}
METRIC_NAMES = (*METRICS, "tweedie_deviance:1.5", "pinball:0.9", "cost")


def asymmetric_cost(name: str, under: float, over: float) -> LinearCost:
    """The metric that charges `under` per unit too low and `over` per unit too high."""
    level = under / (under + over)
    return LinearCost(name, QuantileAt(level), f"quantile:{level:.6f}".rstrip("0"), under, over)


def get_metric(name: str, under_cost: float | None = None, over_cost: float | None = None) -> Metric:
    """The metric of that name. `pinball:` takes any level, `tweedie_deviance:` any power; `cost` needs both costs.

    >>> get_metric("pinball:0.9").score(Actuals(np.array([0, 0, 1, 1]), None, 0), np.array([-1, 1, 1, 2]))
    0.27...
    """
    if (level := parse_level(name, "pinball")) is not None:
        return asymmetric_cost(f"pinball:{level:g}", level, 1 - level)
    if (power := parse_power(name, "tweedie_deviance")) is not None:
        return _deviance(f"tweedie_deviance:{power:g}", f"tweedie:{power:g}", power)
    if name == "cost":
        if under_cost is None or over_cost is None or not (0 < under_cost < np.inf and 0 < over_cost < np.inf):
            raise InputError(
                "The cost metric needs both --under-cost and --over-cost (under_cost and over_cost in YAML "
                "and Python), each above zero."
            )
        return asymmetric_cost(name, float(under_cost), float(over_cost))
    if name not in METRICS:
        raise unknown_name("metric", name, METRIC_NAMES)
    return METRICS[name]
