"""Plan, tune, execute, track and export; the command line; the scikit-learn estimator."""

from typing import TYPE_CHECKING, Any

import benchmarks  # noqa: F401  (turns MLflow's telemetry off)

if TYPE_CHECKING:
    from runner.estimator import LossSearchRegressor

__all__ = ["LossSearchRegressor"]


def __getattr__(name: str) -> Any:
    """Import the estimator on first use, so that `--help` does not wait for scikit-learn."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from runner.estimator import LossSearchRegressor

    return LossSearchRegressor
