"""`LossSearchRegressor`."""

import math
import os
import time
import warnings
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from dataclasses import asdict, replace
from numbers import Integral
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.exceptions import FitFailedWarning
from sklearn.metrics import r2_score
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data
from threadpoolctl import threadpool_limits

from benchmarks.datasets.roles import split_costs
from benchmarks.datasets.table import Table
from benchmarks.errors import InputError, StoreError
from benchmarks.metrics import CustomMetric, Metric, get_metric
from benchmarks.records import Diagnosis
from benchmarks.strategies import ADVICE, CONSTANT, heaviest
from benchmarks.user_code import UserFunction
from configs.load import load_settings
from configs.models import Settings
from lossbench_predictor.names import Header
from lossbench_predictor.profile import DriftWarning
from lossbench_predictor.series import LEVEL
from runner.advice.drivers import Explainer
from runner.estimator.diagnosis import DeferredDiagnosis
from runner.estimator.rows import as_frame, as_table, column_name, validation_fold
from runner.execute.pools import ThreadPool, core_count, share_cores
from runner.execute.scheduler import Scheduler
from runner.fit.fit import Fit, fit
from runner.fit.kinds import Trees
from runner.fit.roster import searched_members
from runner.fit.spec import build_spec
from runner.model import export
from runner.plan.effort import affordable_rounds
from runner.plan.table_plan import TablePlan
from runner.scores import failures_of

_TRIALS_AGAINST_THE_CLOCK = 1_000
_SEARCHING_SHARE = 0.8
"""Of a time limit. The rest is for the network and the spread."""


class LossSearchRegressor(RegressorMixin, BaseEstimator):
    """The model that `lossbench run --data` exports, as a scikit-learn estimator.

    Parameters
    ----------
    business_metric : a metric's name, a function `(y_true, y_pred) -> loss`, or a scikit-learn scorer.
    strategy : "blend" for a mix fitted on validation rows, "selected" for the best of its parts, "plug_in", or
        "single" for one booster.
    quantiles : levels that `predict_quantiles` gives, such as [0.1, 0.5, 0.9].
    time_column : the column that orders the rows, or "year,month". Validation is then on later rows, and a trend is
        carried on.
    series, horizon : the columns that say which rows form a series, and how many periods ahead it is predicted.
        `predict` then takes past and future rows together, with the target as one more column, blank in the future.
    exposure_column : the column of `X` that holds each row's exposure, in place of the argument of `fit` and `score`.
    monotone : a map from a column to "increasing" or "decreasing".
    trials : candidates per objective. By default the command line's, or as many as `time_limit` allows.
    time_limit : seconds that `fit` should take. The result then depends on the machine's speed.
    cv : the number of validation splits (1 is a hold-out), a scikit-learn splitter, or (train, test) positions.
    objectives : names to compare. By default the metric's own, and the smooth losses that suit the target.
    learner : "xgboost" or "lightgbm".
    under_cost, over_cost : money per unit too low and too high, for the metric "cost". Each may name a column.
    max_rounds : a cap on boosting rounds. By default there is none, or one that suits `time_limit`.
    n_jobs : cores to use; all by default.
    random_state : seeds splits, trials and trees.
    tracking_uri, experiment : an MLflow store and experiment to log the fit and its model to. By default nothing is
        written.

    Attributes
    ----------
    results_ : a frame with a row per candidate, best first; `weight` is its share in the prediction.
    diagnosis_ : what a pilot's residuals look like, or None if there were too few rows to tell.
    objective_ : the objective with the largest share.
    feature_importances_ : each input column's mean absolute share in `explain`, scaled to add up to 1. For series, the
        features of their history follow, as in `explain`.

    Examples
    --------
    >>> random = np.random.default_rng(0)
    >>> x = random.random((500, 2))
    >>> model = LossSearchRegressor("mae").fit(x, 10 * x[:, 0] + random.laplace(size=500))
    >>> model.predict([[0.5, 0.5]]).round()
    array([5.])
    """

    __metadata_request__fit: ClassVar = {"exposure": True}
    __metadata_request__score: ClassVar = {"exposure": True}

    def __init__(
        self,
        business_metric: str | Callable[..., float] = "rmse",
        *,
        strategy: str = ADVICE[0],
        quantiles: Sequence[float] | None = None,
        time_column: str | int | None = None,
        series: str | Sequence[str] | None = None,
        horizon: int | None = None,
        exposure_column: str | int | None = None,
        monotone: Mapping[Any, str | int] | None = None,
        trials: int | None = None,
        time_limit: float | None = None,
        cv: Any = None,
        objectives: Sequence[str] | None = None,
        learner: str = "xgboost",
        under_cost: float | str | None = None,
        over_cost: float | str | None = None,
        max_rounds: int | None = None,
        n_jobs: int | None = None,
        random_state: Any = 0,
        tracking_uri: str | None = None,
        experiment: str | None = None,
    ) -> None:
        self.business_metric = business_metric
        self.strategy = strategy
        self.quantiles = quantiles
        self.time_column = time_column
        self.series = series
        self.horizon = horizon
        self.exposure_column = exposure_column
        self.monotone = monotone
        self.trials = trials
        self.time_limit = time_limit
        self.cv = cv
        self.objectives = objectives
        self.learner = learner
        self.under_cost = under_cost
        self.over_cost = over_cost
        self.max_rounds = max_rounds
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.tracking_uri = tracking_uri
        self.experiment = experiment

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None, exposure: Any = None) -> Self:
        """Fit every member, and weigh them on validation rows.

        Rows of one group stay on one side of every validation split. With `exposure`, `y` is a total over it, and
        predictions are per unit of it.
        """
        start, cores, metric = time.monotonic(), core_count(self.n_jobs), self._metric()
        for name in [name for name in vars(self) if name.endswith("_") and not name.startswith("_")]:
            delattr(self, name)
        frame = as_frame(X)
        validate_data(self, X if hasattr(X, "columns") else frame.to_numpy(), skip_check_array=True)
        roles = self.time_column, self.monotone or {}, self.exposure_column
        more: dict[str, Any] = split_costs(self.under_cost, self.over_cost)[1]
        if self.horizon is not None and not (isinstance(self.horizon, Integral) and self.horizon >= 1):
            raise InputError(f"horizon is {self.horizon!r}; give a whole number of periods, 1 or more.")
        names = self.series.split(",") if isinstance(self.series, str) else _listed(self.series)
        more |= {"series_columns": [column_name(frame, each) for each in names], "horizon": self.horizon}
        whole = as_table(frame, y, sample_weight, groups, exposure, *roles, **more)
        settings = self._settings(whole, cores)
        budget, cv = settings.budget, settings.budget.inner_folds if self.cv is None else self.cv
        spec = build_spec(settings, _listed(self.objectives), (), self.strategy, _listed(self.quantiles), metric)
        table, fold, rule = validation_fold(whole, cv, budget.seed, (frame, y, groups))
        plan = TablePlan.on_folds(table, [fold], rule, replace(spec, untuned=False))
        for warning in (*plan.table.warnings, *table.guesses):
            warnings.warn(warning, UserWarning, stacklevel=2)
        fitted = _fit_in_threads(plan, cores, start + (self.time_limit or math.inf))
        failures = failures_of(fitted)
        if not (choice := fitted.choices.get(self.strategy)):
            raise RuntimeError(f"No model could be fitted. The first failure: {failures[0].reason}")
        for failed in failures:
            warnings.warn(f"{failed.objective} failed: {failed.reason}", FitFailedWarning, stacklevel=2)
        self.model_, self.results_ = fitted.model(threads=cores), _results(fitted)
        self.objective_, self._columns = heaviest(choice).objective, frame.columns
        if table.series_ids is not None:
            self._columns = frame.columns.append(
                table.features.columns.difference(self.model_.schema.names, sort=False)
            )
        self._explainer, self._diagnosis = Explainer.of(self.model_, table.features), DeferredDiagnosis(table, budget)
        if self.tracking_uri:
            from runner.track.fits import log_fit

            seconds = time.monotonic() - start
            try:
                log_fit(self.tracking_uri, plan, self.model_, self.results_, heaviest(choice), seconds, self.experiment)
            except (StoreError, InputError) as error:
                warnings.warn(f"The model is fitted, but was not logged. {error}", UserWarning, stacklevel=2)
        return self

    def predict(self, X: Any) -> np.ndarray:
        """One prediction per row."""
        rows = self._typed(X)
        return self.model_.predict_typed(rows)[:, 0]

    def predict_quantiles(self, X: Any, exposure: Any = None) -> np.ndarray:
        """A column for each of `quantiles`, in the order given. A higher level is never below a lower one.

        After a fit with exposure they are quantiles of a row's `y / exposure`, and so narrower for more exposure.
        With neither `exposure` nor `exposure_column`, they are for a row whose exposure is like the training rows'.
        """
        rows = self._typed(X)
        if exposure is not None and (column := self.model_.schema.exposure):
            rows[column.name] = np.asarray(exposure, float)
        if not (levels := self.model_.levels):
            raise InputError("This model has no quantiles; fit one with quantiles=[0.1, 0.5, 0.9].")
        columns = [1 + levels.index(round(float(level), 6)) for level in _listed(self.quantiles)]
        return self.model_.predict_typed(rows)[:, columns]

    def score(self, X: Any, y: Any, sample_weight: Any = None, exposure: Any = None) -> float:
        """R² of the predictions. After a fit with exposure, `y` holds totals and is compared with rate x exposure."""
        prediction = self.predict(X)
        if self.exposure_column is not None:
            frame = as_frame(X)
            exposure = frame[column_name(frame, self.exposure_column)]
        if exposure is None and self.model_.exposure_column:
            raise InputError(
                "This model predicts per unit of exposure, so score needs each row's. Pass exposure=..., or for "
                "GridSearchCV and cross_val_score put it in X and name it with exposure_column."
            )
        totals = prediction if exposure is None else prediction * np.asarray(exposure, float)
        return float(r2_score(y, totals, sample_weight=sample_weight))

    def explain(self, X: Any) -> pd.DataFrame:
        """Each input column's share of each prediction, and last `base_value`. A row adds up to its prediction.

        Shares are sampled Shapley values, in the target's units. A row costs 16 predictions for each column.
        """
        rows = self._typed(X)
        shares = self._by_input(self._explainer.shares(rows))
        values = np.column_stack([shares, np.full(len(rows), self._explainer.base)])
        values *= rows[[LEVEL]].to_numpy() if self.model_.schema.series else 1
        return pd.DataFrame(values, rows.index, [*self._columns, "base_value"])

    @property
    def diagnosis_(self) -> Diagnosis | None:
        """Worked out when first asked for."""
        check_is_fitted(self)
        return self._diagnosis.read()

    @property
    def feature_importances_(self) -> np.ndarray:
        """Worked out when first asked for."""
        check_is_fitted(self)
        return self._by_input(self._explainer.importances[None])[0]

    def export(self, folder: str | os.PathLike[str], overwrite: bool = False) -> None:
        """Save an MLflow model, as `--export` does. An earlier one in the folder is replaced only if `overwrite`."""
        check_is_fitted(self)
        export.check_destination(Path(folder), overwrite)
        with export.packaged(self.model_) as package:
            export.install(package, Path(folder), overwrite)

    def __dir__(self) -> list[str]:
        """Without the attributes that take work, since a notebook's display reads every one that is listed."""
        return [name for name in object.__dir__(self) if name not in ("diagnosis_", "feature_importances_")]

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "model_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        tags.non_deterministic = self.time_limit is not None
        return tags

    def _typed(self, X: Any) -> pd.DataFrame:
        check_is_fitted(self)
        frame = as_frame(X)
        if not self.model_.schema.series:
            validate_data(self, X if hasattr(X, "columns") else frame.to_numpy(), reset=False, skip_check_array=True)
            frame = frame.set_axis(self._columns, axis=1)
        rows = self.model_.with_history(self.model_.schema.apply(frame))
        for drift in self.model_.drifts(rows):
            warnings.warn(drift.sentence, DriftWarning, stacklevel=3)
        return rows

    def _by_input(self, values: np.ndarray) -> np.ndarray:
        """From the columns that the model uses to those of `X`, where the others get zero."""
        header, spread = Header(self._columns), np.zeros((len(values), len(self._columns)))
        spread[:, [header.matches(name)[0] for name in self._explainer.columns]] = values
        return spread

    def _metric(self) -> Metric:
        if callable(self.business_metric):
            return CustomMetric("custom", None, None, UserFunction(self.business_metric, "in memory"))
        if self.business_metric != "cost" and (self.under_cost or self.over_cost):
            raise InputError('under_cost and over_cost need business_metric="cost".')
        return get_metric(self.business_metric, **split_costs(self.under_cost, self.over_cost)[0])

    def _settings(self, table: Table, cores: int) -> Settings:
        seed = self.random_state
        given = {
            "trials": self.trials,
            "max_rounds": self.max_rounds,
            "inner_folds": self.cv if isinstance(self.cv, Integral) else None,
            "seed": int(seed) % 2**31 if isinstance(seed, Integral) else check_random_state(seed).randint(2**31 - 1),
            "learner": self.learner,
        }
        values = {
            key: int(each) if isinstance(each, np.integer) else each for key, each in given.items() if each is not None
        }
        if self.time_limit is not None:
            if not 0 < self.time_limit < math.inf:
                raise InputError(f"time_limit is {self.time_limit}; give a number of seconds above zero.")
            rounds, folds = affordable_rounds(table, self.time_limit * cores)
            values = {"trials": _TRIALS_AGAINST_THE_CLOCK, "max_rounds": rounds, "inner_folds": folds} | values
        return load_settings(None, flags=values, own_table=table.name)


def _fit_in_threads(plan: TablePlan, cores: int, deadline: float) -> Fit:
    """The searches of trees share the time before `deadline` equally."""
    table, (fold,) = plan.table, plan.folds
    members = searched_members(table, fold, plan.spec)
    pool = ThreadPool(*share_cores(cores, len(members), table.features.memory_usage().sum()))
    turns = math.ceil(sum(isinstance(each, Trees) for each in members) / pool.slots) or 1
    spec = replace(plan.spec, seconds_a_search=_SEARCHING_SHARE * (deadline - time.monotonic()) / turns)
    # On the network's small matrices, threads of BLAS only fight the members for cores.
    with closing(Scheduler(pool, {})) as scheduler, threadpool_limits(1, "blas"):
        return fit(table, fold, spec, scheduler)


def _results(fitted: Fit) -> pd.DataFrame:
    """A row per candidate, best first, and then one per failed fit."""
    weights = {each.key: each.weight for each in fitted.choices[str(fitted.spec.strategy)]}
    seen = fitted.out_of_fold(fitted.spec.metric)
    rows = [
        {
            "objective": each.objective,
            "recentred": each.recentred,
            "validation_score": each.validation_score,
            "weight": weights.get(each.key, 0.0),
            "trials": len(seen.single(each.objective)[0].trials) or 1,
            "params": {**each.params, "rounds": each.rounds, **asdict(each.adjustment)},
            "capped": each.capped,
            "failure": None,
        }
        for each in (
            *(one for one in seen.ranked if not one.alone or one.key in weights),
            *fitted.choices.get(CONSTANT, ()),
        )
    ]
    rows += [{"objective": each.objective, "weight": 0.0, "failure": each.reason} for each in failures_of(fitted)]
    return pd.DataFrame(rows).sort_values("validation_score", kind="stable", ignore_index=True)


def _listed(values: Any) -> list[Any]:
    return [] if values is None else np.ravel(values).tolist()
