"""The best constant: what every model has to beat."""

import numpy as np

from benchmarks.datasets.table import Table
from benchmarks.metrics import Metric
from benchmarks.records import Candidate
from benchmarks.splits import Fold
from lossbench_predictor.scales import Adjustment

_RECENT_SHARES = (1.0, 0.3, 0.1, 0.03, 0.01)


def best_constant(table: Table, fold: Fold, metric: Metric) -> Candidate:
    """In time order it is the recent level, over whichever share of the rows did best on validation rows."""
    bounds = fold.bounds(table, metric)

    def level(rows: np.ndarray, share: float) -> float:
        if table.times is not None:
            rows = rows[table.times[rows] >= np.quantile(table.times[rows], 1 - share, method="lower")]
        return float(bounds.apply(np.array(metric.best_constant(fold.actuals(table, rows)))))

    def candidate(share: float) -> Candidate:
        validation = np.concatenate([np.full(len(split.test), level(split.train, share)) for split in fold.inner])
        constant = level(fold.train, share)
        return Candidate(
            validation_score=metric.score(fold.actuals(table, fold.validation), validation),
            validation=validation,
            test=np.full(len(fold.test), constant),
            adjustment=Adjustment(shift=constant),
        )

    shares = _RECENT_SHARES if fold.ordered else _RECENT_SHARES[:1]
    return min(map(candidate, shares), key=lambda each: each.validation_score)
