"""Three quantiles beside the mean: their coverage of test rows, and what they add to the fit's CPU time."""

import time

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from perf.autogluon import prepared
from perf.bench import Bench, loss_ratio
from perf.peers import TARGET
from runner import LossSearchRegressor

LEVELS = [0.1, 0.5, 0.9]


def run(bench: Bench) -> None:
    """On the tables of the comparison with AutoGluon. A miss is in points, at the level that misses most."""
    rows = []
    for table, folder, y in prepared(bench):
        train, test = (pd.read_parquet(folder / f"{part}.parquet") for part in ("train", "test"))
        row: dict[str, object] = {"dataset": table.name, "test_rows": len(y)}
        for side, levels in (("without", None), ("with", LEVELS)):
            with threadpool_limits(1):
                start = time.process_time()
                model = LossSearchRegressor(quantiles=levels, n_jobs=1).fit(train[test.columns], train[TARGET])
                row[side] = time.process_time() - start
        quantiles, order = model.predict_quantiles(test), np.argsort(model.predict(test))
        misses = [_miss(y[part], quantiles[part]) for part in (order, *np.array_split(order, 5))]
        rows.append(row | {"miss": misses[0], "miss_in_a_fifth": max(misses[1:])})
    frame = bench.save("quantiles", rows)
    print(frame.round(1).to_string(index=False))
    print(f"CPU time with them {loss_ratio(frame, 'with', 'without')}")


def _miss(y: np.ndarray, quantiles: np.ndarray) -> float:
    """With ties, a quantile is right if its level lies between the shares below it and at or below it."""
    below, covered = (y[:, None] < quantiles).mean(axis=0), (y[:, None] <= quantiles).mean(axis=0)
    return 100 * float(np.abs(np.clip(LEVELS, below, covered) - LEVELS).max())
