"""Wild records: a few targets far beyond all others, which no feature foretells.

A quantile does not depend on how far out they lie, but trees do: a leaf that holds one moves a long way, and takes
ordinary rows with it. So under a metric that rewards a quantile they are trained on as the last ordinary value.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from benchmarks import weighted
from benchmarks.boosting import Trainer, cross_fit
from benchmarks.datasets.table import Table
from benchmarks.encoding import Encoder
from benchmarks.objectives import get_objective
from benchmarks.splits import Fold
from lossbench_predictor.scales import Bounds

_GAP = 5
"""The step out to a wild record is over this many times the range of the targets before it."""
_MOST_SHARE = 0.1
_FORETOLD = 0.1
"""The share of variance in "is this row wild?" from which features are taken to foretell it."""


def fences(table: Table, fold: Fold, levels: Sequence[float], trainer: Trainer) -> Bounds:
    """The last ordinary training target on each side that has wild ones, for a model of these quantiles."""
    low = _fence(replace(table, target=-table.target), fold, min(levels), trainer)
    return Bounds(None if low is None else -low, _fence(table, fold, 1 - max(levels), trainer))


def _fence(table: Table, fold: Fold, beyond: float, trainer: Trainer) -> float | None:
    y = np.sort(table.target[fold.train])
    first = len(y) - 1 - int(len(y) * min(_MOST_SHARE, beyond / 4))
    ranges, steps = y[first:-1] - y[len(y) // 10], np.diff(y[first:])
    if not (gaps := np.flatnonzero((ranges > 0) & (steps > _GAP * ranges))).size:
        return None
    fence = float(y[first + gaps[0]])
    wild = replace(table, target=(table.target > fence).astype(np.float64), monotone={})
    if weighted.mean(wild.target[fold.train], weighted.take(table.weights, fold.train)) > beyond / 2:
        return None
    encoder, actual = Encoder(wild, fold.train, trainer.seed), wild.target[fold.validation]
    fit = cross_fit(
        [encoder.design(split) for split in fold.inner],
        get_objective("squared_error"),
        {"learning_rate": 0.3, "max_leaves": 8, "min_child_weight": 2},
        lambda prediction: float(np.mean((prediction - actual) ** 2)),
        trainer,
    )
    return None if fit.score < (1 - _FORETOLD) * actual.var() else fence
