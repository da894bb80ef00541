"""`LossSearchRegressor` against FLAML on XGBoost, on the same rows and cores."""

import time
from typing import Any

import loky
import numpy as np
from flaml import AutoML

from benchmarks.datasets.table import Split, Table
from benchmarks.metrics import Actuals, get_metric
from benchmarks.splits import Splitter, cap_rows
from perf.bench import Bench, loss_ratio
from runner import LossSearchRegressor
from runner.execute.pools import core_count

TABLES = (
    "abalone",
    "airfoil_self_noise",
    "concrete_compressive_strength",
    "space_ga",
    "white_wine",
    "miami_housing",
    "kings_county",
    "health_insurance",
)
METRICS = ("rmse", "mae")
OURS, THEIRS = 8, 40
"""Seconds."""

_MAX_ROWS = 25_000
_LEARNERS = ["xgboost", "xgb_limitdepth"]


def run(bench: Bench) -> None:
    """Each table meets each metric once."""
    tables = bench.tables(TABLES)
    cases = [(table, metric, seed) for table in tables for seed, metric in enumerate(METRICS)]
    rows: list[dict[str, object]] = []
    one_core = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    with loky.ProcessPoolExecutor(core_count(None), env=one_core) as pool:
        for row in pool.map(contest, *zip(*cases, strict=True)):
            rows.append(row)
            frame = bench.save("flaml", rows)
    print(f"ours in {frame['ours_seconds'].mean():.1f} s against FLAML in {frame['flaml_seconds'].mean():.1f} s")
    for metric, part in frame.groupby("metric"):
        print(f"  {metric}: {loss_ratio(part, 'ours', 'flaml')}")


def contest(whole: Table, metric: str, seed: int) -> dict[str, object]:
    """Both sides in turn, on one core."""
    table = cap_rows(whole, _MAX_ROWS, seed)
    split = Splitter(table, seed).split(np.arange(len(table)), 3)[0]
    row: dict[str, object] = {"dataset": table.name, "seed": seed, "metric": metric}
    for name, fit, seconds in (("ours", ours, OURS), ("flaml", flaml, THEIRS)):
        start = time.perf_counter()
        model = fit(table, split, metric, seconds, seed, 1)
        row |= {f"{name}_seconds": time.perf_counter() - start, name: score(model, table, split, metric)}
    return row


def score(model: Any, table: Table, split: Split, metric: str) -> float:
    """The model's loss on the test rows."""
    prediction = np.asarray(model.predict(table.features.iloc[split.test]), dtype=float)
    return get_metric(metric).score(Actuals(table.target[split.test], None, 0.0), prediction)


def ours(table: Table, split: Split, metric: str, seconds: float, seed: int, cores: int) -> LossSearchRegressor:
    """The estimator with its defaults."""
    model = LossSearchRegressor(metric, time_limit=seconds, n_jobs=cores, random_state=seed)
    return model.fit(table.features.iloc[split.train], table.target[split.train])


def flaml(table: Table, split: Split, metric: str, seconds: float, seed: int, cores: int) -> AutoML:
    """FLAML with its XGBoost learners at their defaults."""
    model = AutoML()
    model.fit(
        table.features.iloc[split.train].reset_index(drop=True),
        table.target[split.train],
        task="regression",
        estimator_list=_LEARNERS,
        time_budget=seconds,
        n_jobs=cores,
        seed=seed,
        verbose=0,
        mlflow_logging=False,
        metric=metric,
    )
    return model
