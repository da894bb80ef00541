"""The engine as a scikit-learn estimator."""

from runner.estimator.regressor import LossSearchRegressor

__all__ = ["LossSearchRegressor"]
