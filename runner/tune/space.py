"""The search space, and the portfolio of starting points within it."""

import math

from benchmarks.objectives import Objective
from benchmarks.objectives.base import Range
from benchmarks.records import Params

_ONE_HOT, _PARTITION = 512, 4

# Chosen greedily from 48 random points, for the least regret over eleven real tables.
# The last value places each shape parameter in its range; None keeps the objective's default.
_KEYS = ("max_depth", "min_child_weight", "subsample", "colsample_bynode", "reg_lambda", "max_cat_to_onehot")
_PORTFOLIO = (
    ((4, 1.3, 0.9, 0.5, 3.0, _ONE_HOT), None),
    ((8, 15.0, 0.65, 0.7, 8.0, _PARTITION), 0.8),
    ((3, 4.0, 0.75, 0.55, 0.1, _PARTITION), 0.2),
    ((9, 8.0, 0.6, 1.0, 0.3, _PARTITION), 0.55),
    ((5, 1.0, 0.85, 0.8, 1.0, _PARTITION), 1.0),
    ((6, 3.5, 0.55, 0.35, 0.7, _PARTITION), 0.35),
)


def base_learning_rate(max_rounds: int) -> float:
    """A rate at which most tables converge within `max_rounds`."""
    return round(min(0.3, 1.7 / math.sqrt(max_rounds)), 4)


def search_space(objective: Objective, max_rounds: int) -> dict[str, Range]:
    """The same tree parameters for every objective, and its own shape parameters."""
    rate = base_learning_rate(max_rounds)
    return {
        "learning_rate": Range(rate / 2, rate * 2.5, log=True),
        "max_depth": Range(2, 10, integer=True),
        "min_child_weight": Range(0.5, 50, log=True),
        "subsample": Range(0.5, 1),
        "colsample_bynode": Range(0.3, 1),
        "reg_lambda": Range(0.01, 30, log=True),
        "max_cat_to_onehot": Range(1, _ONE_HOT, log=True, integer=True),
        **objective.shape_ranges,
    }


def portfolio(objective: Objective, max_rounds: int, trials: int) -> list[Params]:
    """The first trials. At least a quarter of the budget, rounded down, is left to TPE."""
    return [
        {
            "learning_rate": base_learning_rate(max_rounds),
            **dict(zip(_KEYS, values, strict=True)),
            **{
                name: getattr(objective, name) if place is None else _within(limits, place)
                for name, limits in objective.shape_ranges.items()
            },
        }
        for values, place in _PORTFOLIO[: trials - trials // 4]
    ]


def _within(limits: Range, place: float) -> float:
    if limits.log:
        return round(limits.low * (limits.high / limits.low) ** place, 3)
    return round(limits.low + (limits.high - limits.low) * place, 3)
