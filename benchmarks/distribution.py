"""Estimate, then decide: the spread of a centre's errors, and the point that a metric wants of them.

All of it is learnt from the centre's predictions for validation rows, which it was not trained on.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np
from scipy.optimize import minimize_scalar

from benchmarks import weighted
from benchmarks.boosting import Trainer, cross_fit
from benchmarks.datasets.table import Split, Table
from benchmarks.design import Design
from benchmarks.learners.base import Layout
from benchmarks.metrics import Actuals, LinearCost, Metric, get_metric
from benchmarks.objectives import Objective, get_objective
from benchmarks.records import Params
from benchmarks.splits import Fold, Splitter
from lossbench_predictor.distribution import Point, Spread, SpreadInputs
from lossbench_predictor.scales import Bounds, Link, Scaling
from lossbench_predictor.trees import Trees, average

_SPREAD: Params = {"learning_rate": 0.12, "max_leaves": 6, "min_child_weight": 20, "subsample": 0.7}
_CORRECTION: Params = {"learning_rate": 0.1, "max_leaves": 8, "min_child_weight": 30, "subsample": 0.7}
_LEAST_GAIN = 0.002
"""The share of the loss that a correction, or rounding, must save to be kept."""


@dataclass(frozen=True, eq=False)
class HeldOutRows:
    """A fold's validation rows, and splits among them for the models of their errors."""

    matrix: np.ndarray
    layout: Layout
    actuals: Actuals
    splits: Sequence[Split]
    ordered: bool

    @classmethod
    def of(cls, table: Table, fold: Fold, designs: Sequence[Design], seed: int) -> Self:
        """`designs` are those of the fold's inner splits."""
        matrix, rows = np.concatenate([design.held_out for design in designs]), fold.validation
        return cls(
            matrix, designs[0].layout, fold.actuals(table, rows), Splitter(table, seed).thirds(rows), fold.ordered
        )


class ErrorModel:
    """The spread of one centre's errors. Points are read off it one by one."""

    def __init__(self, rows: HeldOutRows, centre: np.ndarray, trainer: Trainer) -> None:
        self._rows, self._centre, self._trainer = rows, centre, trainer
        layout, y, weights = rows.layout, rows.actuals.y, rows.actuals.weights
        hidden = {position for position, sign in enumerate(layout.monotone) if sign}
        middle = weighted.quantile(centre, 0.5)
        scaling = None if hidden else Scaling(Link.IDENTITY, middle, weighted.spread(centre - middle))
        # In time order the errors hold a lag that the final model will not have. No point may learn it.
        self._level = centre + weighted.mean(y - centre, weights) if rows.ordered else centre
        shown = [p for p in range(rows.matrix.shape[1]) if p not in hidden and not (rows.ordered and p == layout.time)]
        self._inputs = SpreadInputs(tuple(shown), scaling)
        self._matrix = self._inputs.select(rows.matrix, centre)
        self._layout = Layout((*(layout.categorical[p] for p in shown), False), (0,) * (len(shown) + 1))

        sizes = np.abs(y - self._level)
        sizes = np.minimum(sizes, np.quantile(sizes, 0.995) or np.inf)
        sizes += 0.02 * (weighted.mean(sizes, weights) or 1e-300)
        target = Actuals(sizes, weights, 1e-300)
        self._parts, self.spread = self._fit(target, get_objective("gamma"), get_metric("gamma_deviance"), _SPREAD)

    def model(self, bounds: Bounds) -> Spread:
        """The spread, for predicting with."""
        return Spread(self._parts, self._inputs, bounds)

    def point(self, metric: Metric, bounds: Bounds, calibrated: bool = False) -> tuple[Point, np.ndarray]:
        """The point that suits the metric, and its predictions for the validation rows.

        A `calibrated` quantile has exactly its share of rows at or below it, where the other has the least loss.
        """
        actuals, spread = self._rows.actuals, self.spread
        correction = np.zeros(len(spread))

        def loss(point: Point, correction: np.ndarray) -> float:
            return metric.score(actuals, point.place(self._level, spread, correction, bounds))

        if isinstance(metric, LinearCost):
            level, weights = metric.rewards.level, metric.row_weights(actuals)
            errors = Actuals((actuals.y - self._level) / spread, weighted.product(weights, spread / spread.mean()), 0)
            weights = weights if calibrated else errors.weights
            point = Point(weighted.quantile(errors.y, level, weights))
            pinball = get_metric(f"pinball:{level:.6f}")
            parts, fitted = self._fit(errors, get_objective(str(pinball.matched)), pinball, _CORRECTION)
            corrected = Point(weighted.quantile(errors.y - fitted, level, weights), parts)
            if loss(corrected, fitted) < (1 - _LEAST_GAIN) * loss(point, correction):
                point, correction = corrected, fitted
        elif metric.best_shift(actuals, self._level) is not None:  # it is indifferent to the distance
            point = Point(0.0)
        else:
            found = minimize_scalar(lambda at: loss(Point(at), correction), bounds=(-6, 6), method="bounded")
            point = Point(float(found.x) if found.fun < loss(Point(0.0), correction) else 0.0)
        rounded = replace(point, whole=True)
        if not (actuals.y % 1).any() and loss(rounded, correction) < (1 - _LEAST_GAIN) * loss(point, correction):
            point = rounded
        return point, point.place(self._centre, spread, correction, bounds)

    def _fit(
        self, target: Actuals, objective: Objective, metric: Metric, params: Params
    ) -> tuple[tuple[Trees, ...], np.ndarray]:
        """Small models, and each row's prediction by one that has not seen it (in time order, but for the first)."""
        splits = self._rows.splits or [Split(*[np.arange(len(target.y))] * 2)]
        held_out = np.concatenate([split.test for split in splits])
        designs = [Design.of(self._matrix, target.y, target.weights, self._layout, split) for split in splits]
        fit = cross_fit(designs, objective, params, partial(metric.score, target.take(held_out)), self._trainer)
        first = np.setdiff1d(np.arange(len(target.y)), held_out)
        prediction = np.empty(len(target.y))
        prediction[held_out] = fit.held_out
        if len(first):
            prediction[first] = average(fit.parts, self._matrix[first])
        return tuple(part.detached(self._trainer.threads) for part in fit.parts), prediction


@dataclass(frozen=True, eq=False)
class Distribution:
    """A spread, with the point for a business metric and any quantiles that were asked for."""

    spread: Spread
    point: Point | None
    """None where the metric rewards the mean, which is the centre itself."""
    quantiles: tuple[Point, ...]
