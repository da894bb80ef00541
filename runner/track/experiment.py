"""The one module that writes to MLflow. Every write can be repeated without harm."""

import json
import sqlite3
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from mlflow import MlflowClient
from mlflow.entities import Dataset, DatasetInput, Metric, Param, RunInfo, RunTag
from mlflow.exceptions import MlflowException
from mlflow.store.artifact.artifact_repo import ArtifactRepository
from mlflow.store.artifact.artifact_repository_registry import get_artifact_repository
from sqlalchemy.exc import SQLAlchemyError

from analysis import store
from analysis.store import FINISHED, RUNNING
from benchmarks.datasets.table import Table
from benchmarks.errors import InputError
from runner.plan.identity import identity
from runner.track import embedded


@dataclass(frozen=True)
class Entry:
    """The content of one run."""

    kind: str
    identity: str
    name: str
    write_artifacts: Callable[[Path], object]
    status: str = FINISHED
    params: Mapping[str, object] = field(default_factory=dict)
    metrics: Mapping[str, float] = field(default_factory=dict)
    tags: Mapping[str, str] = field(default_factory=dict)
    table: Table | None = None


@dataclass(frozen=True)
class _Held:
    info: RunInfo
    status: str
    keys: frozenset[str]


class Experiment:
    """An MLflow experiment, whose runs are found by identity."""

    def __init__(self, uri: str, name: str) -> None:
        self._uri = store.client_uri(uri)
        with self._errors():
            location = None
            if database := store.embedded_path(uri):
                embedded.prepare(database)
                location = (store.embedded_artifacts(database) / identity(database.name, name)[:12]).as_uri()
            self._client = MlflowClient(self._uri)
            self._id = self._find_or_create(name, location)
        self.refresh()

    def refresh(self) -> None:
        """Read which runs exist. A second run of one identity, left by a race or a lost reply, is deleted."""
        with self._errors():
            runs, spare = store.by_identity(store.all_pages(partial(self._client.search_runs, [self._id])))
            for run in spare:
                self._client.delete_run(run.info.run_id)
        self._runs = {key: _Held(run.info, run.info.status, frozenset(run.data.metrics)) for key, run in runs.items()}

    def finished(self, identity: str, keys: Sequence[str] = ()) -> bool:
        """Whether the run is whole, with at least these metrics."""
        held = self._runs.get(identity)
        return held is not None and held.status == FINISHED and held.keys.issuperset(keys)

    def write(self, entry: Entry) -> None:
        """Create the run, or complete the one that has its identity. Its status is set last."""
        client, held = self._client, self._runs.get(entry.identity)
        with self._errors(), tempfile.TemporaryDirectory() as folder:
            entry.write_artifacts(Path(folder))
            tags = {store.KIND: entry.kind, store.IDENTITY: entry.identity, store.FORMAT: str(store.FORMAT_VERSION)}
            tags |= {key: value[:5000] for key, value in entry.tags.items()}
            if held is None:
                info, new_tags = client.create_run(self._id, tags=tags, run_name=entry.name[:250]).info, []
            else:
                info, new_tags = held.info, [RunTag(key, value) for key, value in tags.items()]
                client.update_run(info.run_id, status=RUNNING)
                if held.status != FINISHED and store.FAILURE in client.get_run(info.run_id).data.tags:
                    client.delete_tag(info.run_id, store.FAILURE)
            known = held.keys if held else frozenset()
            metrics = [Metric(key, value, info.start_time, 0) for key, value in entry.metrics.items()]
            if held:  # a key that is there already gets a later step only if its value has changed
                current = client.get_run(info.run_id).data.metrics
                metrics = [
                    Metric(each.key, each.value, info.start_time, len(client.get_metric_history(info.run_id, each.key)))
                    for each in metrics
                    if current.get(each.key) != each.value
                ]
            client.log_batch(
                info.run_id, metrics, [Param(key, str(value)) for key, value in entry.params.items()], new_tags
            )
            if entry.table is not None:
                client.log_inputs(info.run_id, [_dataset_input(entry.table)])
            self._artifacts(info).log_artifacts(folder)
            client.set_terminated(info.run_id, entry.status)
        self._runs[entry.identity] = _Held(info, entry.status, known | frozenset(entry.metrics))

    def attach(self, identity: str, folder: Path, name: str) -> str:
        """Add a folder to a run's artifacts, and return its `runs:/` URI."""
        info = self._runs[identity].info
        with self._errors():
            self._artifacts(info).log_artifacts(str(folder), name)
        return f"runs:/{info.run_id}/{name}"

    @contextmanager
    def downloaded(self, identity: str, files: Sequence[str]) -> Iterator[Path]:
        """A folder with these artifacts of the run."""
        with tempfile.TemporaryDirectory() as folder:
            with self._errors():
                for file in files:
                    self._artifacts(self._runs[identity].info).download_artifacts(file, folder)
            yield Path(folder)

    def _artifacts(self, info: RunInfo) -> ArtifactRepository:
        return get_artifact_repository(info.artifact_uri, tracking_uri=self._uri)

    def _find_or_create(self, name: str, location: str | None) -> str:
        if (found := self._client.get_experiment_by_name(name)) is None:
            try:
                return self._client.create_experiment(name, location)
            except MlflowException:  # another runner may just have made it
                if (found := self._client.get_experiment_by_name(name)) is None:
                    raise
        if found.lifecycle_stage != "active":
            raise InputError(
                f"The experiment {name!r} was deleted in MLflow. Restore it, or name another --experiment."
            )
        return found.experiment_id

    def _errors(self) -> AbstractContextManager[None]:
        return store.errors(self._uri, MlflowException, SQLAlchemyError, sqlite3.Error)


def _dataset_input(table: Table) -> DatasetInput:
    profile = json.dumps({"num_rows": len(table), "num_features": table.features.shape[1]})
    source = json.dumps({"uri": table.source})
    return DatasetInput(Dataset(table.name[:500], table.checksum[:32], "local", source, profile=profile))
