"""The objectives that a user's table is searched on, unless she names others."""

import numpy as np

from benchmarks.metrics import Mean
from benchmarks.objectives import LINEAR, NETWORK, Objective, get_objective
from runner.plan.question import Advice

_SKEWED = 0.7


def shortlist(advice: Advice, y: np.ndarray) -> tuple[Objective, ...]:
    """The two baselines, and the centres that suit these training targets. The slowest come first."""
    metric, names = advice.metric, ["squared_error"]
    centred = y - y.mean()
    skewed = y.min() >= 0 and np.mean(centred**3) > _SKEWED * np.mean(centred**2) ** 1.5
    if isinstance(metric.rewards, Mean) and metric.matched != "squared_error":
        names.append(f"{metric.matched}{LINEAR}")
    else:
        names.append(f"poisson{LINEAR}" if skewed else f"squared_error{LINEAR}")
    names.append(f"squared_error{NETWORK}")
    return tuple(dict.fromkeys([advice.own_objective, *map(get_objective, names)]))
