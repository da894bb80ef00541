"""The paired bootstrap behind a verdict's intervals."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from benchmarks.datasets.table import Table
from benchmarks.metrics import Actuals, Metric

_RESAMPLES = 1_000
_LEAST_RESAMPLES = 200
_ROW_DRAWS = 2e7
_BLOCKS_PER_FOLD = 10


@dataclass(frozen=True, eq=False)
class TestRows:
    """One outer fold's test rows, and each strategy's predictions for them."""

    __test__ = False

    positions: np.ndarray
    actuals: Actuals
    predictions: Mapping[str, np.ndarray]


def resampling_unit(table: Table) -> str:
    """What is drawn whole, since its rows are not independent."""
    return "time blocks" if table.times is not None else "groups" if table.groups is not None else "rows"


def resampled_scores(table: Table, metric: Metric, folds: Sequence[TestRows], seed: int) -> dict[str, np.ndarray]:
    """Per strategy, its mean score over folds in each resample. All strategies see the same resamples."""
    random = np.random.default_rng(seed)
    count = int(np.clip(_ROW_DRAWS / sum(len(fold.positions) for fold in folds), _LEAST_RESAMPLES, _RESAMPLES))
    scores = {name: np.zeros(count) for name in folds[0].predictions}
    units = [_units(table, fold.positions) for fold in folds]
    for fold, unit in zip(folds, units, strict=True):
        size, rows = unit.max() + 1, np.arange(len(unit))
        for resample in range(count):
            drawn = np.repeat(rows, np.bincount(random.integers(size, size=size), minlength=size)[unit])
            actuals = fold.actuals.take(drawn)
            for name, prediction in fold.predictions.items():
                scores[name][resample] += metric.score(actuals, prediction[drawn]) / len(folds)
    return scores


def fewest_units(table: Table, folds: Sequence[TestRows]) -> int:
    """The number of units in the fold that has the fewest."""
    return min(int(_units(table, fold.positions).max()) + 1 for fold in folds)


def _units(table: Table, positions: np.ndarray) -> np.ndarray:
    if table.times is not None:
        moments, ranks = np.unique(table.times[positions], return_inverse=True)
        return ranks * min(_BLOCKS_PER_FOLD, len(moments)) // len(moments)
    if table.groups is not None:
        return np.unique(table.groups[positions], return_inverse=True)[1]
    return np.arange(len(positions))
