"""A cell as MLflow holds it: scores and artifacts, and the way back from artifacts to records."""

import json
from collections.abc import Mapping
from pathlib import Path
from statistics import fmean

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from analysis import store
from benchmarks import weighted
from benchmarks.records import CellFold
from benchmarks.splits import Fold
from benchmarks.summaries import CellScores
from runner.plan.comparison import Comparison

_ARRAYS = {"validation": store.VALIDATION_FILE, "test": store.PREDICTIONS_FILE}
_COLUMNS = {"plain": "y_pred", "recentred": "y_pred_recentred"}


def cell_metrics(cell: CellScores, complete: bool) -> dict[str, float]:
    """By MLflow key: each fold's scores and, once every fold is there, their means."""
    means = {store.metric_key(name): fmean(scores.values()) for name, scores in cell.scores.items() if complete}
    return means | {
        store.metric_key(name, fold): score for name, scores in cell.scores.items() for fold, score in scores.items()
    }


def write_cell(comparison: Comparison, folds: Mapping[Fold, CellFold], folder: Path) -> None:
    """Write the cell's artifacts into `folder`."""
    table = comparison.table
    without_arrays = {variant: set(_ARRAYS) for variant in _COLUMNS}
    searches = {fold.number: cell.model_dump(mode="json", exclude=without_arrays) for fold, cell in folds.items()}
    (folder / store.SEARCH_FILE).write_text(json.dumps(searches))
    for part, file in _ARRAYS.items() if folds else ():
        tables = []
        for fold, cell in folds.items():
            positions = getattr(fold, part)
            columns = {"fold": np.full(len(positions), fold.number), "row": table.rows[positions]}
            columns |= {name: getattr(getattr(cell, variant), part) for variant, name in _COLUMNS.items()}
            if part == "test":
                actuals = fold.actuals(table, positions)
                columns["y_true"] = actuals.y
                columns["weight"] = weighted.product(actuals.weights, np.ones(len(positions)))
                columns["floor"] = np.full(len(positions), actuals.floor)
            tables.append(pa.table(columns))
        repeated = ["fold", "weight", "floor"]
        pq.write_table(
            pa.concat_tables(tables),
            folder / file,
            use_dictionary=repeated,
            column_encoding={"row": "DELTA_BINARY_PACKED"},
            write_statistics=False,
        )


def read_cell(folder: Path) -> dict[int, CellFold]:
    """By fold, the records that `write_cell` was given."""
    searches = {int(fold): cell for fold, cell in json.loads((folder / store.SEARCH_FILE).read_text()).items()}
    for part, file in _ARRAYS.items():
        rows = pq.read_table(folder / file).to_pandas()
        for fold, cell in searches.items():
            for variant, name in _COLUMNS.items():
                cell[variant][part] = rows[name].to_numpy()[rows["fold"] == fold]
    return {fold: CellFold(**cell) for fold, cell in searches.items()}
