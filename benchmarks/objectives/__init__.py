"""The objectives, by name."""

from benchmarks.domains import Domain
from benchmarks.errors import unknown_name
from benchmarks.levels import parse_level
from benchmarks.objectives.base import Link, Objective
from benchmarks.objectives.deviance import Deviance, Tweedie
from benchmarks.objectives.quantile import Quantile, RelativeAbsoluteError
from benchmarks.objectives.robust import Huber, PseudoHuber, StockPseudoHuber, StudentT
from benchmarks.objectives.squared import SquaredError

OBJECTIVES: dict[str, Objective] = {
    objective.name: objective
    for objective in (
        SquaredError("squared_error"),
        Quantile("absolute_error"),
        PseudoHuber("pseudo_huber"),
        Huber("huber"),
        StudentT("student_t"),
        Deviance("poisson", power=1, domain=Domain.NON_NEGATIVE, link=Link.LOG),
        Deviance("gamma", power=2, domain=Domain.POSITIVE, link=Link.LOG),
        Tweedie("tweedie", domain=Domain.NON_NEGATIVE, link=Link.LOG),
        SquaredError("log_squared_error", domain=Domain.POSITIVE, link=Link.LOG),
        Quantile("quantile:0.9", level=0.9),
        SquaredError("log1p_squared_error", domain=Domain.NON_NEGATIVE, link=Link.LOG1P),
        RelativeAbsoluteError("relative_absolute_error", domain=Domain.NON_ZERO),
        StockPseudoHuber("stock_pseudo_huber"),
    )
}


def get_objective(name: str) -> Objective:
    """The objective of that name. `quantile:` takes any level.

    >>> get_objective("quantile:.75").name
    'quantile:0.75'
    """
    if (level := parse_level(name, "quantile")) is not None:
        return Quantile(f"quantile:{level:g}", level=level)
    if name not in OBJECTIVES:
        raise unknown_name("objective", name, OBJECTIVES)
    return OBJECTIVES[name]
