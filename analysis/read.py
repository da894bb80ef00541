"""The one module that reads results from MLflow."""

import json
import sqlite3
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager
from functools import cache, partial
from io import BytesIO
from pathlib import Path

import pandas as pd
from mlflow import MlflowClient
from mlflow.entities import Run, ViewType
from mlflow.exceptions import MlflowException
from mlflow.store.artifact.artifact_repository_registry import get_artifact_repository
from sqlalchemy.exc import SQLAlchemyError

from analysis import store
from analysis.results import Cell, Dataset, Results, Scores
from benchmarks.errors import InputError, unknown_name
from benchmarks.summaries import ALL_ROWS, DatasetSummary, Manifest


def read_results(uri: str, experiment: str | None) -> Results:
    """The experiment's latest plan. With one experiment in the store, it needs no name."""
    database = store.embedded_path(uri)
    if database and not database.is_file():
        raise InputError(f"There is no MLflow store at {database}. Run a sweep, or give --tracking-uri.")
    with _errors(uri):
        client = MlflowClient(store.client_uri(uri))
        name, experiment_id = _find_experiment(client, experiment)
    search = partial(_runs, uri, client, experiment_id)
    runs = search("!=", ViewType.ACTIVE_ONLY)
    cell_runs = cache(partial(search, "=", ViewType.ACTIVE_ONLY))  # the slow search, and seldom needed
    deleted = search("=", ViewType.DELETED_ONLY)
    plans = [run for run in runs.values() if run.data.tags[store.KIND] == store.PLAN]
    if not plans:
        raise InputError(f"The experiment {name!r} holds no lossbench sweep; name another --experiment.")
    latest, *others = sorted(plans, key=lambda run: run.data.tags[store.PLANNED_AT], reverse=True)
    manifest = Manifest.model_validate_json(_artifact(uri, latest, store.MANIFEST_FILE))
    summaries = [
        DatasetSummary.model_validate_json(_artifact(uri, runs[key], store.SUMMARY_FILE))
        for key in manifest.datasets.values()
        if key in runs
    ]
    datasets = [
        Dataset(summary, _cells(summary, lambda key: key not in deleted or key in cell_runs())) for summary in summaries
    ]
    return Results(
        experiment=name,
        manifest=manifest,
        datasets=datasets,
        other_plans=[f"{run.info.run_name} ({run.data.tags[store.PLANNED_AT][:16]} UTC)" for run in others],
        predictions=lambda: _predictions(uri, summaries, cell_runs()),
        rounds=lambda dataset, cell: _rounds(uri, dataset.summary, cell, cell_runs()),
    )


def _errors(uri: str) -> AbstractContextManager[None]:
    return store.errors(uri, MlflowException, SQLAlchemyError, sqlite3.Error)


def _runs(uri: str, client: MlflowClient, experiment_id: str, is_cell: str, view: int) -> dict[str, Run]:
    """By identity: the cells' runs (`is_cell` "=") or all others ("!="). One that is being written is left out."""
    with _errors(uri):
        kind = f"tags.`{store.KIND}` {is_cell} '{store.CELL}'"
        found = store.all_pages(partial(client.search_runs, [experiment_id], kind, view))
    return {key: run for key, run in store.by_identity(found)[0].items() if run.info.status != store.RUNNING}


def _find_experiment(client: MlflowClient, name: str | None) -> tuple[str, str]:
    ids = {each.name: each.experiment_id for each in store.all_pages(client.search_experiments)}
    if name is not None and name in ids:
        return name, ids[name]
    plan = f"tags.`{store.KIND}` = '{store.PLAN}'"
    planned = {run.info.experiment_id for run in store.all_pages(partial(client.search_runs, [*ids.values()], plan))}
    ours = sorted(each for each in ids if ids[each] in planned)
    if not ours:
        raise InputError("The store holds no lossbench sweep. Run one, or give --tracking-uri.")
    if name is not None:
        raise unknown_name("experiment", name, ours)
    if len(ours) > 1:
        raise InputError(f"The store holds several experiments; name one with --experiment: {', '.join(ours)}.")
    return ours[0], ids[ours[0]]


def _artifact(uri: str, run: Run, file: str) -> bytes:
    with _errors(uri), tempfile.TemporaryDirectory() as folder:
        repository = get_artifact_repository(store.artifact_uri(uri, run.info.artifact_uri), tracking_uri=uri)
        return Path(repository.download_artifacts(file, folder)).read_bytes()


def _cells(summary: DatasetSummary, kept: Callable[[str], bool]) -> dict[Cell, dict[str, Scores]]:
    cells: dict[Cell, dict[str, Scores]] = {}
    for cell in (cell for cell in summary.cells if kept(cell.identity)):
        failed = {each.fold: None for each in summary.failures if each.objective == cell.objective}
        failed.pop(ALL_ROWS, None)
        cells[cell.objective, cell.tuning_metric] = {
            name: dict(sorted({**cell.scores.get(name, {}), **failed}.items()))
            for name in (*summary.business_metrics, *store.MEASURES, *cell.scores)
        }
    return cells


def _predictions(uri: str, summaries: list[DatasetSummary], runs: Mapping[str, Run]) -> Iterator[pd.DataFrame]:
    for summary in summaries:
        for cell in (cell for cell in summary.cells if cell.scores and cell.identity in runs):
            rows = pd.read_parquet(BytesIO(_artifact(uri, runs[cell.identity], store.PREDICTIONS_FILE)))
            yield rows.assign(dataset=summary.name, objective=cell.objective, tuning_metric=cell.tuning_metric)


def _rounds(uri: str, summary: DatasetSummary, cell: Cell, runs: Mapping[str, Run]) -> list[int]:
    found = [each.identity for each in summary.cells if (each.objective, each.tuning_metric) == cell]
    searches = [json.loads(_artifact(uri, runs[key], store.SEARCH_FILE)) for key in found if key in runs]
    return [fold["plain"]["rounds"] for search in searches for fold in search.values()]
