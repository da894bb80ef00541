"""The names that the writer and the reader of an MLflow store share.

A sweep writes a run per cell, per objective's search, per dataset's summary and per plan. The estimator writes a run
per fit. Every command imports this module, so it imports MLflow and SQLAlchemy only when they are used.
"""

import logging
import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

lazy from sqlalchemy import URL, make_url

from benchmarks.errors import InputError, StoreError
lazy from benchmarks.summaries import CellName

FORMAT_VERSION = 3
"""`older_formats` says how the earlier ones differ."""
DEFAULT_URI = "sqlite:///mlflow.db"

# Tags.
KIND = "lossbench.kind"
IDENTITY = "lossbench.identity"
FORMAT = "lossbench.format"
PLANNED_AT = "lossbench.planned_at"
"""On a plan's run: when it was last asked for, in ISO format."""
FAILURE = "lossbench.failure"
TRIALS_RUN = "lossbench.trials_run"
"""On a cell: the id of the run that holds its search."""
MODEL = "lossbench.model"
"""On a logged model and the runs that score it: the checksum of its description."""
FILES = "lossbench.files"
"""The size of each artifact, as JSON, by which one that is lost or cut short is noticed."""
CELL, SEARCH, SUMMARY, PLAN, FIT, SCORE = "cell", "search", "summary", "plan", "fit", "score"

# Statuses. KILLED is a run with some of its folds, from a sweep that was stopped.
FINISHED, FAILED, KILLED, RUNNING = "FINISHED", "FAILED", "KILLED", "RUNNING"

# Parameters.
DATASET, OBJECTIVE, TUNING_METRIC = "dataset", "objective", "tuning_metric"

# Artifacts.
SEARCH_FILE = "search.npz"
TRIALS_FILE = "trials.json"
SUMMARY_FILE = "summary.json"
MANIFEST_FILE = "plan.json"

PREDICTIONS_FILE = "predictions.parquet"
"""The report's test predictions; a verdict's, of the model that ships; and in format 1, a cell's."""

# What a cell is measured by, besides its business metrics.
FLOORED_SHARE = "floored_share"
DISTANCE_TO_MEAN, DISTANCE_TO_MEDIAN = "distance_to_mean", "distance_to_median"
"""For a synthetic table: root mean squared distance from the true mean and the true median."""
ROUNDS, CAPPED = "rounds", "capped"
"""The winner's boosting rounds; and 1 where it was still improving at the cap on rounds, else 0."""
VALIDATION_R2 = "validation_r2"
"""The share of the target's variance that the winner explains on validation rows."""
EFFICIENCY = "efficiency"
"""For a quantile that is read off a centre: how many rows of quantile loss one row is worth, in theory."""
MEASURES = (FLOORED_SHARE, DISTANCE_TO_MEAN, DISTANCE_TO_MEDIAN, ROUNDS, CAPPED, VALIDATION_R2, EFFICIENCY)

_COMMAND_ENVIRONMENT = {
    # MLflow's own retries last about four minutes; the spool makes it safe to give up early and come back.
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "1",
    "MLFLOW_HTTP_REQUEST_TIMEOUT": "30",
    "MLFLOW_LOGGING_LEVEL": "CRITICAL",
    "MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR": "false",
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",
}
_PAGE_SIZE = 1000
"""The most experiments that Databricks returns at once."""


def configure_command() -> None:
    """Make MLflow quiet and quick to give up. This changes the whole process, so only a command may call it."""
    for key, value in _COMMAND_ENVIRONMENT.items():
        os.environ.setdefault(key, value)
    logging.getLogger("sqlalchemy").setLevel(logging.CRITICAL)


def metric_key(name: str, fold: int | None = None) -> str:
    """The MLflow key of a mean score, or of one fold's, in the characters that every platform accepts.

    >>> metric_key("pinball:0.9"), metric_key("mae", 2), metric_key("pseudo_huber@log+linear")
    ('pinball_0.9', 'test_fold_2/mae', 'pseudo_huber_log_linear')
    """
    key = re.sub(r"[^\w.-]", "_", name)
    return key if fold is None else f"test_fold_{fold}/{key}"


def recentred_key(metric: str) -> str:
    """The name under which a cell tuned on `metric` holds its recentred winner's test score on that metric."""
    return f"{metric}/recentred"


def search_identities(cells: Iterable[CellName]) -> dict[str, str]:
    """By objective, the identity of the search run behind its cells."""
    identities: dict[str, list[str]] = {}
    for cell in cells:
        identities.setdefault(cell.objective, []).append(cell.identity)
    return {objective: f"{min(each)}-search" for objective, each in identities.items()}


def tracking_uri(given: str | None) -> str:
    """The store to use: the one given, MLFLOW_TRACKING_URI, or the default."""
    uri = given or os.environ.get("MLFLOW_TRACKING_URI") or DEFAULT_URI
    if uri.startswith("file:") or ("://" not in uri and uri != "databricks"):
        raise InputError(f"{uri!r} is not a database or a server. Write a local store as sqlite:///PATH.db.")
    if uri.startswith("sqlite:///") and re.search(r"[%?]", uri):
        written, read = Path(uri.removeprefix("sqlite:///")).resolve(), embedded_path(uri)
        if read and written.parent != read.parent and written.parent.is_dir():
            raise InputError(f"As a URI, {uri} means {read}. For the folder as written, use {embedded_uri(written)}.")
    return uri


def client_uri(uri: str) -> str:
    """The URI to hand to MLflow. It caches stores by URI, so a relative one would outlive a change of directory."""
    database = embedded_path(uri)
    return embedded_uri(database) if database else uri


def experiment_name(uri: str, name: str) -> str:
    """The experiment's name in this store. Databricks needs a path, so a plain name goes in the user's own folder."""
    if uri.partition(":")[0] != "databricks" or name.startswith("/"):
        return name
    from mlflow.utils.databricks_utils import get_databricks_host_creds
    from mlflow.utils.rest_utils import http_request_safe

    user = http_request_safe(get_databricks_host_creds(uri), "/api/2.0/preview/scim/v2/Me", "GET").json()["userName"]
    return f"/Users/{user}/{name}"


def all_pages(search: Callable[..., Any]) -> list[Any]:
    """Every result of one of MLflow's paged searches."""
    found: list[Any] = []
    token = None
    while token != "":
        page = search(max_results=_PAGE_SIZE, page_token=token)
        found, token = found + list(page), page.token or ""
    return found


def by_identity(runs: Iterable[Any]) -> tuple[dict[str, Any], list[Any]]:
    """The run that counts for each identity; and the spare ones, which a race or a lost reply can leave."""
    kept: dict[str, Any] = {}
    spare = []
    # MLflow pages by offset, so a run comes twice if another is created between two pages.
    distinct = {run.info.run_id: run for run in runs}.values()
    for run in sorted(distinct, key=lambda run: (run.info.status != FINISHED, run.info.start_time, run.info.run_id)):
        if (key := run.data.tags.get(IDENTITY)) is None:
            continue
        if int(run.data.tags[FORMAT]) > FORMAT_VERSION:
            raise InputError("A newer lossbench wrote this experiment; upgrade, or name another --experiment.")
        if kept.setdefault(key, run) is not run:
            spare.append(run)
    return kept, spare


@contextmanager
def errors(uri: str) -> Iterator[None]:
    """Turn whatever a call to MLflow raises into an error that names the store without its credentials.

    MLflow passes on the exceptions of its database drivers and of the S3, Azure and Google clients as they are.
    """
    try:
        yield
    except InputError, StoreError:
        raise
    except Exception as error:
        if _is_from_newer_mlflow(str(error)):
            raise InputError(
                f"A newer MLflow than the one installed wrote the store {redact(uri)}. "
                "Run `pip install --upgrade mlflow`, or name another --tracking-uri."
            ) from None
        text = re.split(r"(?i)\[SQL:|Response body: '<", redact(str(error)))[0]  # a statement or a page says no more
        reason = " ".join(text.split())[:400] or type(error).__name__
        raise StoreError(f"Cannot use the MLflow store {redact(uri)} ({reason}).") from None


def _is_from_newer_mlflow(message: str) -> bool:
    """Whether an error names a database schema that no installed migration leads to. MLflow calls it out of date."""
    found = re.search(r"(?:schema \(found version |Can't locate revision identified by ')([0-9a-f]+)", message)
    if not found:
        return False
    from alembic.script import ScriptDirectory
    from mlflow.store import db_migrations

    return found[1] not in {each.revision for each in ScriptDirectory(db_migrations.__path__[0]).walk_revisions()}


def embedded_path(uri: str) -> Path | None:
    """The database file of an embedded store, or None for any other store."""
    return Path(make_url(uri).database or "").resolve() if uri.startswith("sqlite:///") else None


def embedded_uri(database: Path) -> str:
    """The URI of a database file, escaped as SQLAlchemy reads it."""
    return URL.create("sqlite", database=str(database)).render_as_string()


def embedded_artifacts(database: Path) -> Path:
    """Where an embedded store's artifacts lie: `<this>/<experiment key>/<run id>/artifacts`."""
    return database.parent / "lossbench-artifacts"


def artifact_uri(database: Path, recorded: str) -> str:
    """Where an embedded store's artifacts are now. MLflow records an absolute path, which a move makes stale."""
    root = embedded_artifacts(database)
    _, found, rest = recorded.rpartition(f"/{root.name}/")
    return f"{root.as_uri()}/{rest}" if found else recorded


def redact(text: str) -> str:
    """`text` without the credentials of any URI in it.

    >>> redact("cannot reach postgresql://me:p@ss@db:5432/x?password=pw now")
    'cannot reach postgresql://***@db:5432/x?password=*** now'
    """
    text = re.sub(r"(?<=://)[^\s/@:]*(:\S*)?@", "***@", text)
    return re.sub(r"(?i)\b(password|pwd|token|secret|signature|sig|credential)=[^\s&]+", r"\1=***", text)
