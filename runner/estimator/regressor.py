"""`LossSearchRegressor`."""

import math
import time
import warnings
from collections.abc import Callable, Sequence
from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.exceptions import FitFailedWarning
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from benchmarks.datasets.table import Table
from benchmarks.errors import InputError, unknown_name
from benchmarks.metrics import CustomMetric, Metric, get_metric
from benchmarks.objectives import get_objective
from benchmarks.user_code import UserFunction
from configs.load import checked, load_settings
from configs.models import Budget
from runner.estimator import fitting
from runner.estimator.rows import as_frame, as_table, validation_fold
from runner.execute.pools import core_count
from runner.plan.comparison import Comparison, applicable
from runner.plan.effort import affordable_rounds
from runner.plan.question import ADVICE_STRATEGIES, Advice, Question, usual_objectives

_TRIALS_AGAINST_THE_CLOCK = 1_000


class LossSearchRegressor(RegressorMixin, BaseEstimator):
    """XGBoost, trained on whichever objective scores best on your business metric.

    Parameters
    ----------
    business_metric : a metric's name, or a function `(y_true, y_pred) -> loss`.
    strategy : "blend" for a mix of objectives fitted on validation rows, or "selected" for the best one.
    trials : candidates per objective. By default the quick preset's, or as many as `time_limit` allows.
    time_limit : seconds that `fit` should take. The result then depends on the machine's speed.
    cv : the number of validation splits (1 is a hold-out), a scikit-learn splitter, or (train, test) positions.
    objectives : names to compare. By default the matched one and those that the residuals suggest.
    under_cost, over_cost : money per unit too low and too high, for the metric "cost".
    max_rounds : the most boosting rounds. By default the quick preset's, or what suits `time_limit`.
    n_jobs : cores to use; all by default.
    random_state : seeds splits, trials and trees.
    tracking_uri : an MLflow store to log the fit and its model to. Without it nothing is written.

    Attributes
    ----------
    results_ : a frame with a row per candidate, best first; `weight` is its share in the prediction.
    diagnosis_ : what the pilot's residuals look like, or None if there were too few rows to tell.
    objective_ : the objective with the largest share.

    Examples
    --------
    >>> x = np.random.default_rng(0).random((200, 2))
    >>> model = LossSearchRegressor("mae", trials=1).fit(x, 10 * x[:, 0])
    >>> model.predict([[0.5, 0.5]]).round()
    array([5.])
    """

    def __init__(
        self,
        business_metric: str | Callable[..., float] = "rmse",
        *,
        strategy: str = "blend",
        trials: int | None = None,
        time_limit: float | None = None,
        cv: Any = None,
        objectives: Sequence[str] | None = None,
        under_cost: float | None = None,
        over_cost: float | None = None,
        max_rounds: int | None = None,
        n_jobs: int | None = None,
        random_state: Any = 0,
        tracking_uri: str | None = None,
    ) -> None:
        self.business_metric = business_metric
        self.strategy = strategy
        self.trials = trials
        self.time_limit = time_limit
        self.cv = cv
        self.objectives = objectives
        self.under_cost = under_cost
        self.over_cost = over_cost
        self.max_rounds = max_rounds
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.tracking_uri = tracking_uri

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Search and refit. Rows of one group stay on one side of every validation split."""
        start, question, cores = time.monotonic(), self._question(), core_count(self.n_jobs)
        frame = as_frame(X)
        validate_data(self, X if hasattr(X, "columns") else frame.to_numpy(), y, skip_check_array=True)
        whole, self._columns = as_table(frame, y, sample_weight, groups), frame.columns
        assert whole.schema
        budget = self._budget(whole, cores)
        cv = budget.inner_folds if self.cv is None else self.cv
        table, fold = validation_fold(whole, cv, budget.seed, (frame, y, groups))
        comparison = Comparison(table, len(whole), (fold,), "cv", *applicable(question, table), budget)

        fitted = fitting.fit(comparison, whole.schema, cores, start + (self.time_limit or math.inf))
        self.model_, self.diagnosis_, self.results_ = fitted.model, fitted.diagnosis, fitted.results
        self.objective_ = fitted.model.description.components[0].objective
        for failed in self.results_.dropna(subset="failure").itertuples():
            warnings.warn(f"{failed.objective} failed: {failed.failure}", FitFailedWarning, stacklevel=2)
        if self.tracking_uri:
            from runner.track.fits import log_fit

            log_fit(self.tracking_uri, comparison, fitted.model, fitted.results, time.monotonic() - start)
        return self

    def predict(self, X: Any) -> np.ndarray:
        """One prediction per row."""
        check_is_fitted(self)
        frame = as_frame(X)
        validate_data(self, X if hasattr(X, "columns") else frame.to_numpy(), reset=False, skip_check_array=True)
        return self.model_.predict(frame.set_axis(self._columns, axis=1))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.non_deterministic = self.time_limit is not None
        return tags

    def _metric(self) -> Metric:
        if callable(self.business_metric):
            return CustomMetric("custom", "its own", None, UserFunction(self.business_metric, "in memory"))
        if self.business_metric != "cost" and (self.under_cost or self.over_cost):
            raise InputError('under_cost and over_cost need business_metric="cost".')
        return get_metric(self.business_metric, self.under_cost, self.over_cost)

    def _question(self) -> Question:
        if self.strategy not in ADVICE_STRATEGIES:
            raise unknown_name("strategy", self.strategy, ADVICE_STRATEGIES)
        metric = self._metric()
        asked = [self.objectives] if isinstance(self.objectives, str) else self.objectives
        objectives = tuple(map(get_objective, dict.fromkeys(asked or usual_objectives([metric]))))
        return Question(objectives, (metric,), (metric,), Advice(metric, self.strategy, shortlist=not asked))

    def _budget(self, table: Table, cores: int) -> Budget:
        values = load_settings(None, own_table=table.name).budget.model_dump()
        if self.time_limit is not None:
            if not 0 < self.time_limit < math.inf:
                raise InputError(f"time_limit is {self.time_limit}; give a number of seconds above zero.")
            values["trials"] = _TRIALS_AGAINST_THE_CLOCK
            values["max_rounds"], values["inner_folds"] = affordable_rounds(table, self.time_limit * cores)
        seed = self.random_state
        given = {
            "trials": self.trials,
            "max_rounds": self.max_rounds,
            "inner_folds": self.cv if isinstance(self.cv, Integral) else None,
            "seed": seed if isinstance(seed, Integral) else check_random_state(seed).randint(2**31 - 1),
        }
        return checked(
            Budget, values | {key: each for key, each in given.items() if each is not None}, "the parameters"
        )
