"""The one boosting loop, shared by trials, pilots and final fits."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import xgboost

from benchmarks import weighted
from benchmarks.datasets.encoding import Encoder
from benchmarks.datasets.table import Split, Table
from benchmarks.objectives import Objective
from benchmarks.records import LEAF_WISE
from benchmarks.weighted import Weights


@dataclass(frozen=True, eq=False)
class Matrices:
    """One split, binned once for all the trials that use it. It serves one objective at a time."""

    train: xgboost.DMatrix
    held_out: xgboost.DMatrix | None
    y: np.ndarray
    weights: Weights
    params: Mapping[str, Any]

    @classmethod
    def build(cls, table: Table, encoder: Encoder, split: Split, seed: int, threads: int) -> Self:
        """Bin the split's training rows."""
        y, weights = table.target[split.train], weighted.take(table.weights, split.train)
        bins = bin_count(len(y))
        common: dict[str, Any] = {
            "feature_types": encoder.feature_types,
            "enable_categorical": True,
            "nthread": threads,
        }
        train = xgboost.QuantileDMatrix(encoder.encode(table.features, split.train), max_bin=bins, **common)
        # A plain matrix: predicting from it is faster than from bins.
        held_out = xgboost.DMatrix(encoder.encode(table.features, split.test), **common) if len(split.test) else None
        params: dict[str, Any] = {"max_bin": bins, "nthread": threads, "seed": seed, "seed_per_iteration": True}
        if table.monotone:
            params["monotone_constraints"] = str(encoder.constraints(table.monotone))
        return cls(train, held_out, y, weights, params)


def bin_count(rows: int) -> int:
    """Histogram bins for this many training rows. On a small table the time goes on bins, not rows."""
    return 64 if rows < 2_500 else 128 if rows < 6_000 else 256


class Boosting:
    """A booster that grows on demand."""

    def __init__(self, matrices: Matrices, objective: Objective, params: Mapping[str, float]) -> None:
        self._matrices = matrices
        self._bound = objective.with_shape(params).bind(matrices.y, matrices.weights)
        self.scaling = self._bound.scaling
        self.rounds = 0
        self._native = objective.native_params(constrained="monotone_constraints" in matrices.params)
        if self._native:
            y, weights = self._bound.y, self._bound.weights
            matrices.train.set_label((y - self.scaling.start) / self.scaling.unit)
            matrices.train.set_weight(np.ones(len(y)) if weights is None else weights / weights.mean())
        tree_params: dict[str, Any] = {
            name: value for name, value in params.items() if name not in objective.shape_ranges
        }
        if "max_leaves" in params:
            tree_params |= LEAF_WISE
        self.booster = xgboost.Booster(
            {**matrices.params, **tree_params, **(self._native or {"base_score": 0.0})}, [matrices.train]
        )

    def grow(self, rounds: int) -> Self:
        """Boost until there are `rounds` trees."""
        booster, train = self.booster, self._matrices.train
        for iteration in range(self.rounds, rounds):
            if self._native:
                booster.update(train, iteration)
            else:
                gradient, hessian = self._bound(self._margin(train, training=True))
                booster.boost(train, iteration, grad=gradient, hess=hessian)
        self.rounds = max(self.rounds, rounds)
        return self

    def predict_held_out(self) -> np.ndarray:
        """Predictions for the held-out rows. XGBoost caches the margin, so only new trees are walked."""
        assert self._matrices.held_out is not None
        return self.scaling.predict(self._margin(self._matrices.held_out))

    def _margin(self, matrix: xgboost.DMatrix, training: bool = False) -> np.ndarray:
        # XGBoost 3.5 refuses any other prediction before the first tree.
        return self.booster.predict(matrix, output_margin=True, validate_features=False, training=training)
