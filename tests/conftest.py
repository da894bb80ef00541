import shutil
import time

import pytest

from runner.track import embedded
from tests.commands import Workspace, finish


@pytest.fixture(scope="session")
def empty_store(tmp_path_factory):
    database = tmp_path_factory.mktemp("empty") / "mlflow.db"
    embedded.prepare(database)
    return database


@pytest.fixture(scope="session")
def new_workspace(tmp_path_factory, empty_store):
    """Makes a folder with two small tables, a suite, and a store that is already migrated."""

    def new_workspace(store=True):
        workspace = Workspace.create(tmp_path_factory.mktemp("work"))
        if store:
            shutil.copy(empty_store, workspace.folder)
        return workspace

    return new_workspace


@pytest.fixture
def workspace(new_workspace):
    return new_workspace()


@pytest.fixture(scope="session")
def finished(new_workspace):
    """An undisturbed sweep. Copy it before changing it."""
    workspace, start = new_workspace(store=False), time.monotonic()
    workspace.result = finish(workspace.start_sweep("--jobs", 2))
    workspace.seconds = time.monotonic() - start
    return workspace
