"""What a run shows in MLflow: its name, parameters, metrics and table of trials."""

import json
import math
from collections.abc import Collection, Mapping
from pathlib import Path
from statistics import fmean

import numpy as np
import pandas as pd
from mlflow.entities import Dataset, DatasetInput
from mlflow.types import ColSpec, Schema
from mlflow.utils.validation import MAX_DATASET_SCHEMA_SIZE

from analysis import store
from analysis.search_file import FoldSearch, write_searches
from benchmarks import weighted
from benchmarks.datasets.table import Table
from benchmarks.metrics import LinearCost
from benchmarks.records import SearchRecord
from benchmarks.splits import Fold
from benchmarks.summaries import CellScores, DatasetSummary, Verdict
from runner.plan.comparison import Comparison

TRAINING_SECONDS = "training_seconds"

_COLUMN_TYPES = {"b": "boolean", "i": "long", "u": "long", "f": "double", "M": "datetime"}
"""By NumPy's kind. Anything else is text."""


def summary_name(comparison: Comparison) -> str:
    """A verdict's name says what was asked, and ends with enough of its identity to differ from any other."""
    table, advice = comparison.table, comparison.question.advice
    if advice is None:
        return f"{table.name} / strategies"
    metric = advice.metric.name
    if metric == "cost" and isinstance(advice.metric, LinearCost):
        metric += f" {advice.metric.under:g}:{advice.metric.over:g}"
    return f"{table.name[:60]} / {table.target_name[:60]} / {metric} / {advice.strategy} / {comparison.identity[:6]}"


def search_params(comparison: Comparison) -> dict[str, object]:
    """The part of the question that all of a comparison's cells share."""
    table, budget = comparison.table, comparison.budget
    params = {"target": table.target_name, "rows": len(table), "split": comparison.split_rule}
    params |= budget.model_dump(include={"learner", "trials"})
    for metric in comparison.question.tuning_metrics:
        if metric.name == "cost" and isinstance(metric, LinearCost):
            params |= {"under_cost": metric.under, "over_cost": metric.over}
    return params


def question_params(comparison: Comparison) -> dict[str, object]:
    """The whole question, with the whole budget."""
    question, table = comparison.question, comparison.table
    params = comparison.budget.model_dump(exclude={"folds"}, exclude_none=True) | search_params(comparison)
    params |= {"time_column": table.time_name, "exposure_column": table.exposure_name}
    if question.advice:
        params |= {"business_metric": question.advice.metric.name, "strategy": question.advice.strategy}
    return {key: value for key, value in params.items() if value is not None}


def best_params(params: Mapping[str, object]) -> dict[str, object]:
    """Tuned parameters, under the prefix that MLflow's own logging of a search gives them."""
    return {f"best_{name}": value for name, value in params.items()}


def verdict_params(verdict: Verdict) -> dict[str, object]:
    """The advice's members, and the parameters of the one with most weight."""
    leader, members = verdict.leader, ", ".join(f"{each.weight:.0%} {each.label}" for each in verdict.members)
    found = {store.OBJECTIVE: leader.objective, **leader.params, "rounds": leader.rounds}
    return {"members": members, "shipped": verdict.shipped} | best_params(found)


def cell_metrics(cell: CellScores, business_metrics: Collection[str], complete: bool) -> dict[str, float]:
    """By MLflow key: each fold's business metrics and, once every fold is there, all means."""
    means = {store.metric_key(name): fmean(scores.values()) for name, scores in cell.scores.items() if complete}
    return means | {
        store.metric_key(name, fold): score
        for name, scores in cell.scores.items()
        if name in business_metrics
        for fold, score in scores.items()
    }


def strategy_key(strategy: str, metric: str) -> str:
    """The MLflow key of a strategy's mean score."""
    return f"strategy/{store.metric_key(strategy)}/{store.metric_key(metric)}"


def strategy_metrics(summary: DatasetSummary) -> dict[str, float]:
    """The mean score of each strategy that has one on every fold."""
    scores: dict[str, list[float]] = {}
    for outcome in summary.outcomes:
        if outcome.score is not None:
            scores.setdefault(strategy_key(outcome.strategy, outcome.business_metric), []).append(outcome.score)
    return {key: fmean(values) for key, values in scores.items() if len(values) == len(summary.folds)}


def trial_curves(search: SearchRecord) -> dict[str, dict[int, float]]:
    """Per tuning metric, each trial's validation score by its number."""
    return {
        f"trials/{store.metric_key(name)}": {
            trial.number: trial.scores[name] for trial in cell.trials if math.isfinite(trial.scores[name])
        }
        for name, cell in search.cells.items()
    }


def write_search_artifacts(table: Table, searches: Mapping[Fold, SearchRecord], folder: Path) -> None:
    """Write one objective's predictions, and its trials as a table of the kind that MLflow's UI can sort."""
    stored = {fold.number: FoldSearch(search, _test_rows(table, fold)) for fold, search in searches.items()}
    write_searches(stored, folder / store.SEARCH_FILE)
    trials = {
        (fold.number, trial.number, *trial.scores): {  # tuning metrics that share their trials list them alike
            "fold": fold.number,
            "trial": trial.number,
            **trial.scores,
            **trial.model_dump(exclude={"number", "scores", "params"}),
            **trial.params,
        }
        for fold, search in searches.items()
        for cell in search.cells.values()
        for trial in cell.trials
    }
    write_table(pd.DataFrame(trials.values()), folder / store.TRIALS_FILE)


def write_table(frame: pd.DataFrame, path: Path) -> None:
    """Write a frame as `mlflow.log_table` would, which cannot be repeated without adding the rows again."""
    frame.to_json(path, orient="split", index=False, double_precision=15)


def dataset_input(table: Table) -> DatasetInput:
    """The table as a run's input: its source, size and columns, and none of its rows."""
    kinds = {str(name): dtype.kind for name, dtype in table.features.dtypes.items()} | {table.target_name: "f"}
    columns = Schema([ColSpec(_COLUMN_TYPES.get(kind, "string"), name) for name, kind in kinds.items()])
    schema = json.dumps({"mlflow_colspec": columns.to_dict()})
    return DatasetInput(
        Dataset(
            name=table.name[:500],
            digest=table.checksum[:32],
            source_type="local",
            source=json.dumps({"uri": table.source}),
            schema=schema if len(schema) <= MAX_DATASET_SCHEMA_SIZE else None,
            profile=json.dumps({"num_rows": len(table), "num_features": table.features.shape[1]}),
        )
    )


def _test_rows(table: Table, fold: Fold) -> dict[str, np.ndarray]:
    actuals, ones = fold.actuals(table, fold.test), np.ones(len(fold.test))
    weights = weighted.product(actuals.weights, ones)
    return {"row": table.rows[fold.test], "y_true": actuals.y, "weight": weights, "floor": actuals.floor * ones}
