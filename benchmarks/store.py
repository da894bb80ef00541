"""The names that the writer and the reader of an MLflow store share.

An experiment holds three kinds of run: one per cell, one summary per dataset, and one per plan.
"""

import os
import re
from pathlib import Path
from urllib.parse import unquote

from benchmarks.errors import InputError

FORMAT_VERSION = 1
DEFAULT_URI = "sqlite:///mlflow.db"

# Tags.
KIND = "lossbench.kind"
IDENTITY = "lossbench.identity"
FORMAT = "lossbench.format"
PLANNED_AT = "lossbench.planned_at"
"""On a plan's run: when it was last asked for, in ISO format."""
FAILURE = "lossbench.failure"
CELL, SUMMARY, PLAN = "cell", "summary", "plan"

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
MEASURES = (FLOORED_SHARE, DISTANCE_TO_MEAN, DISTANCE_TO_MEDIAN)


def metric_key(name: str, fold: int | None = None) -> str:
    """The MLflow key of a mean score, or of one fold's. Windows refuses a colon in a key.

    >>> metric_key("pinball:0.9"), metric_key("mae", 2)
    ('pinball_0.9', 'test_fold_2/mae')
    """
    key = name.replace(":", "_")
    return key if fold is None else f"test_fold_{fold}/{key}"


def tracking_uri(given: str | None) -> str:
    """The store to use: the one given, MLFLOW_TRACKING_URI, or the default."""
    uri = given or os.environ.get("MLFLOW_TRACKING_URI") or DEFAULT_URI
    if uri.startswith("file:") or ("://" not in uri and uri != "databricks"):
        raise InputError(f"{uri!r} is not a database or a server. Write a local store as sqlite:///PATH.db.")
    return uri


def embedded_path(uri: str) -> Path | None:
    """The database file of an embedded store, or None for any other store."""
    prefix = "sqlite:///"
    return (
        Path(unquote(uri.removeprefix(prefix).partition("?")[0])).resolve()
        if uri.startswith(prefix)
        else None
    )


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
