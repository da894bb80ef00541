"""Keeping an embedded SQLite store sound: creating it atomically, and following it when its folder moves."""

import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from filelock import FileLock
from mlflow.store.tracking.sqlalchemy_store import SqlAlchemyStore

from analysis import store

_ARTIFACT_COLUMNS = {"experiments": "artifact_location", "runs": "artifact_uri"}


def prepare(database: Path) -> None:
    """Make the store ready for this process to write to."""
    root = store.embedded_artifacts(database)
    root.mkdir(parents=True, exist_ok=True)
    with FileLock(root / f".{database.name}.lock"):
        if not database.exists() or database.stat().st_size == 0:
            _create(database, root)
        _follow_move(database)


def _create(database: Path, root: Path) -> None:
    """MLflow's migrations are not atomic, so they run on a scratch file that is then renamed into place."""
    part = root / f".{database.name}.part"
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder, "new.db")
        SqlAlchemyStore(f"sqlite:///{scratch}", root.as_uri()).engine.dispose()
        part.write_bytes(scratch.read_bytes())
    part.replace(database)


def _follow_move(database: Path) -> None:
    """MLflow stores absolute artifact paths and has no call that changes them."""
    with closing(sqlite3.connect(database, timeout=60)) as connection, connection:
        connection.create_function("moved", 1, lambda old: old and store.artifact_uri(f"sqlite:///{database}", old))
        for table, column in _ARTIFACT_COLUMNS.items():
            connection.execute(f"UPDATE {table} SET {column} = moved({column}) WHERE {column} != moved({column})")
