"""The one module that reads results from MLflow."""

import sqlite3
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager
from functools import partial
from io import BytesIO
from pathlib import Path

import pandas as pd
from mlflow import MlflowClient
from mlflow.entities import Run
from mlflow.exceptions import MlflowException
from mlflow.store.artifact.artifact_repository_registry import get_artifact_repository
from sqlalchemy.exc import SQLAlchemyError

from analysis.results import Cell, Dataset, Results, Scores
from benchmarks import store
from benchmarks.errors import InputError, unknown_name
from benchmarks.summaries import DatasetSummary, Manifest


def read_results(uri: str, experiment: str | None) -> Results:
    """The experiment's latest plan. With one experiment in the store, it needs no name."""
    database = store.embedded_path(uri)
    if database and not database.is_file():
        raise InputError(f"There is no MLflow store at {database}. Run a sweep, or give --tracking-uri.")
    with _errors(uri):
        client = MlflowClient(store.client_uri(uri))
        name, experiment_id = _find_experiment(client, experiment)
        found = store.all_pages(partial(client.search_runs, [experiment_id]))
    runs = {key: run for key, run in store.by_identity(found)[0].items() if run.info.status != store.RUNNING}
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
    datasets = [Dataset(summary, _cells(summary, runs)) for summary in summaries]
    return Results(
        experiment=name,
        manifest=manifest,
        datasets=datasets,
        other_plans=[f"{run.info.run_name} ({run.data.tags[store.PLANNED_AT][:16]} UTC)" for run in others],
        predictions=partial(_predictions, uri, datasets, runs),
    )


def _errors(uri: str) -> AbstractContextManager[None]:
    return store.errors(uri, MlflowException, SQLAlchemyError, sqlite3.Error)


def _find_experiment(client: MlflowClient, name: str | None) -> tuple[str, str]:
    ids = {each.name: each.experiment_id for each in store.all_pages(client.search_experiments)}
    if name in ids:
        return name, ids[name]
    plan = f"tags.`{store.KIND}` = '{store.PLAN}'"
    planned = {
        run.info.experiment_id for run in store.all_pages(partial(client.search_runs, [*ids.values()], plan))
    }
    ours = sorted(each for each in ids if ids[each] in planned)
    if not ours:
        raise InputError("The store holds no lossbench sweep. Run one, or give --tracking-uri.")
    if name is not None:
        raise unknown_name("experiment", name, ours)
    if len(ours) > 1:
        raise InputError(
            f"The store holds several experiments; name one with --experiment: {', '.join(ours)}."
        )
    return ours[0], ids[ours[0]]


def _artifact(uri: str, run: Run, file: str) -> bytes:
    with _errors(uri), tempfile.TemporaryDirectory() as folder:
        repository = get_artifact_repository(store.artifact_uri(uri, run.info.artifact_uri), tracking_uri=uri)
        return Path(repository.download_artifacts(file, folder)).read_bytes()


def _cells(summary: DatasetSummary, runs: Mapping[str, Run]) -> dict[Cell, dict[str, Scores]]:
    cells: dict[Cell, dict[str, Scores]] = {}
    folds = [each.fold for each in summary.folds]
    for cell in (cell for cell in summary.cells if cell.identity in runs):
        logged = runs[cell.identity].data.metrics
        failed = {each.fold for each in summary.failures if each.objective == cell.objective}
        cells[cell.objective, cell.tuning_metric] = {
            name: {
                fold: logged.get(store.metric_key(name, fold))
                for fold in folds
                if store.metric_key(name, fold) in logged or fold in failed
            }
            for name in (*summary.business_metrics, *store.MEASURES)
        }
    return cells


def _predictions(uri: str, datasets: list[Dataset], runs: Mapping[str, Run]) -> Iterator[pd.DataFrame]:
    for dataset in datasets:
        for cell in dataset.summary.cells:
            scores = dataset.cell((cell.objective, cell.tuning_metric), dataset.summary.business_metrics[0])
            if any(score is not None for score in scores.values()):
                rows = pd.read_parquet(BytesIO(_artifact(uri, runs[cell.identity], store.PREDICTIONS_FILE)))
                yield rows.assign(
                    dataset=dataset.name, objective=cell.objective, tuning_metric=cell.tuning_metric
                )
