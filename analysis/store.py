"""The names that the writer and the reader of an MLflow store share.

A sweep writes a run per cell, a summary per dataset, and a run per plan. The estimator writes a run per fit.
"""

import logging
import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from benchmarks.errors import InputError, StoreError

FORMAT_VERSION = 1
DEFAULT_URI = "sqlite:///mlflow.db"

# Tags.
KIND = "lossbench.kind"
IDENTITY = "lossbench.identity"
FORMAT = "lossbench.format"
PLANNED_AT = "lossbench.planned_at"
"""On a plan's run: when it was last asked for, in ISO format."""
FAILURE = "lossbench.failure"
CELL, SUMMARY, PLAN, FIT = "cell", "summary", "plan", "fit"

# Statuses. KILLED is a run with some of its folds, from a sweep that was stopped.
FINISHED, FAILED, KILLED, RUNNING = "FINISHED", "FAILED", "KILLED", "RUNNING"

# Parameters.
DATASET, OBJECTIVE, TUNING_METRIC = "dataset", "objective", "tuning_metric"

# Artifacts.
PREDICTIONS_FILE = "predictions.parquet"
"""A cell's test rows: fold, row, y_true, y_pred, y_pred_recentred, weight, floor."""
VALIDATION_FILE = "validation.parquet"
SEARCH_FILE = "search.json"
SUMMARY_FILE = "summary.json"
MANIFEST_FILE = "plan.json"

# What a cell is measured by, besides its business metrics.
FLOORED_SHARE = "floored_share"
DISTANCE_TO_MEAN, DISTANCE_TO_MEDIAN = "distance_to_mean", "distance_to_median"
"""For a synthetic table: root mean squared distance from the true mean and the true median."""
ROUNDS, CAPPED = "rounds", "capped"
"""The winner's boosting rounds; and 1 where it was still improving at the cap on rounds, else 0."""
MEASURES = (FLOORED_SHARE, DISTANCE_TO_MEAN, DISTANCE_TO_MEDIAN, ROUNDS, CAPPED)

# MLflow's own retries last about four minutes; the spool makes it safe to give up early and come back.
_CLIENT_ENVIRONMENT = {
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "1",
    "MLFLOW_HTTP_REQUEST_TIMEOUT": "30",
    "MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR": "false",
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",
}


def metric_key(name: str, fold: int | None = None) -> str:
    """The MLflow key of a mean score, or of one fold's. Windows refuses a colon in a key.

    >>> metric_key("pinball:0.9"), metric_key("mae", 2)
    ('pinball_0.9', 'test_fold_2/mae')
    """
    key = name.replace(":", "_")
    return key if fold is None else f"test_fold_{fold}/{key}"


def recentred_key(metric: str) -> str:
    """The name under which a cell tuned on `metric` holds its recentred winner's test score on that metric."""
    return f"{metric}/recentred"


def tracking_uri(given: str | None) -> str:
    """The store to use: the one given, MLFLOW_TRACKING_URI, or the default."""
    uri = given or os.environ.get("MLFLOW_TRACKING_URI") or DEFAULT_URI
    if uri.startswith("file:") or ("://" not in uri and uri != "databricks"):
        raise InputError(f"{uri!r} is not a database or a server. Write a local store as sqlite:///PATH.db.")
    return uri


def client_uri(uri: str) -> str:
    """Set MLflow up to be quiet and quick to give up, and return the URI to hand to its client."""
    for key, value in _CLIENT_ENVIRONMENT.items():
        os.environ.setdefault(key, value)
    logging.getLogger("mlflow").setLevel(logging.CRITICAL)
    logging.getLogger("sqlalchemy").setLevel(logging.CRITICAL)
    # MLflow caches stores by URI, so a relative one would outlive a change of directory.
    database = embedded_path(uri)
    return f"sqlite:///{database}" if database else uri


def all_pages(search: Callable[..., Any]) -> list[Any]:
    """Every result of one of MLflow's paged searches."""
    found: list[Any] = []
    token = None
    while token != "":
        page = search(max_results=5000, page_token=token)
        found, token = found + list(page), page.token or ""
    return found


def by_identity(runs: Iterable[Any]) -> tuple[dict[str, Any], list[Any]]:
    """The run that counts for each identity; and the spare ones, which a race or a lost reply can leave."""
    kept: dict[str, Any] = {}
    spare = []
    for run in sorted(runs, key=lambda run: (run.info.status != FINISHED, run.info.start_time, run.info.run_id)):
        if (key := run.data.tags.get(IDENTITY)) is None:
            continue
        if int(run.data.tags[FORMAT]) > FORMAT_VERSION:
            raise InputError("A newer lossbench wrote this experiment; upgrade, or name another --experiment.")
        if kept.setdefault(key, run) is not run:
            spare.append(run)
    return kept, spare


@contextmanager
def errors(uri: str, *kinds: type[Exception]) -> Iterator[None]:
    """Turn these errors, and the system's, into one that names the store without its credentials."""
    caught: tuple[type[Exception], ...] = (*kinds, OSError, ImportError)
    try:
        yield
    except caught as error:
        reason = redact(str(error)).strip().partition("\n")[0][:400]
        raise StoreError(f"Cannot use the MLflow store {redact(uri)} ({reason}).") from None


def embedded_path(uri: str) -> Path | None:
    """The database file of an embedded store, or None for any other store."""
    prefix = "sqlite:///"
    return Path(unquote(uri.removeprefix(prefix).partition("?")[0])).resolve() if uri.startswith(prefix) else None


def embedded_artifacts(database: Path) -> Path:
    """Where an embedded store's artifacts lie: `<this>/<experiment key>/<run id>/artifacts`."""
    return database.parent / "lossbench-artifacts"


def artifact_uri(uri: str, recorded: str) -> str:
    """Where artifacts are now. MLflow records an absolute path, which goes stale when the folder moves."""
    database = embedded_path(uri)
    if database is None:
        return recorded
    root = embedded_artifacts(database)
    _, found, rest = recorded.rpartition(f"/{root.name}/")
    return f"{root.as_uri()}/{rest}" if found else recorded


def redact(text: str) -> str:
    """`text` without the credentials of any URI in it.

    >>> redact("cannot reach postgresql://me:p@ss@db:5432/x?password=pw now")
    'cannot reach postgresql://***@db:5432/x?password=*** now'
    """
    text = re.sub(r"(?<=://)[^\s/@:]*(:\S*)?@", "***@", text)
    return re.sub(r"(?i)\b(password|pwd|token|secret)=[^\s&]+", r"\1=***", text)
