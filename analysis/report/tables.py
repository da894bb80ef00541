"""The tidy tables."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from analysis import store
from analysis.results import Dataset, Results
from analysis.spreadsheet import as_text

PREDICTIONS = pa.schema(
    {
        "dataset": pa.string(),
        "fold": pa.int64(),
        "objective": pa.string(),
        "tuning_metric": pa.string(),
        "row": pa.int64(),
        **dict.fromkeys(("y_true", "y_pred", "y_pred_recentred", "weight", "floor"), pa.float64()),
    }
)
_PLAN_KEY = b"lossbench.plan"
_SHAPE = (
    "runner_up",
    "margin",
    "clear",
    "skew",
    "tail_weight",
    "outlier_share",
    "heteroscedasticity",
    "pilot_error_share",
)

Rows = Iterator[tuple[object, ...]]


def write_tables(results: Results, folder: Path) -> None:
    """Write the CSV files. A failed fit has a row with no score."""
    cell = ("dataset", "fold", "objective", "tuning_metric")
    for name, rows, columns in (
        ("cells", _cells, (*cell, "business_metric", "score", "failed", *store.MEASURES)),
        (
            "strategies",
            _strategies,
            (*cell[:2], "strategy", "business_metric", *cell[2:], "score", "failed", "recentred", "weight"),
        ),
        ("prescriptions", _prescriptions, (*cell[:2], "distribution", "objective", *_SHAPE)),
    ):
        frame = pd.DataFrame([row for dataset in results.datasets for row in rows(dataset)], columns=columns)
        as_text(frame).to_csv(folder / f"{name}.csv", index=False)


def write_predictions(results: Results, folder: Path, wanted: bool) -> None:
    """Write every cell's test predictions. If they are not wanted, remove only those left by another plan."""
    path, plan = folder / store.PREDICTIONS_FILE, results.manifest.identity.encode()
    if wanted:
        part = path.with_suffix(".part")
        with pq.ParquetWriter(part, PREDICTIONS.with_metadata({_PLAN_KEY: plan}), compression="zstd") as writer:
            for rows in results.predictions():
                writer.write_table(pa.Table.from_pandas(rows, PREDICTIONS, preserve_index=False))
        part.replace(path)
    elif path.exists() and (pq.read_schema(path).metadata or {}).get(_PLAN_KEY, plan) != plan:
        path.unlink()


def _cells(dataset: Dataset) -> Rows:
    for cell, scores in dataset.cells.items():
        for metric in dataset.summary.business_metrics:
            for fold, score in scores[metric].items():
                measures = (scores[name].get(fold) for name in store.MEASURES)
                yield dataset.name, fold, *cell, metric, score, score is None, *measures


def _strategies(dataset: Dataset) -> Rows:
    for each in dataset.summary.outcomes:
        objective, tuned, recentred, weight = (
            "|".join(str(getattr(member, field)) for member in each.members)
            for field in ("objective", "tuning_metric", "recentred", "weight")
        )
        tuned = tuned.partition("|")[0]
        yield (
            dataset.name,
            each.fold,
            each.strategy,
            each.business_metric,
            objective,
            tuned,
            each.score,
            each.score is None,
            recentred,
            weight,
        )


def _prescriptions(dataset: Dataset) -> Rows:
    for fold, each in dataset.diagnoses.items():
        yield dataset.name, fold, each.distribution, each.objective, *(getattr(each, name) for name in _SHAPE)
