"""Real faults, injected into processes that the tests started."""

import os
import random
import resource
import signal
import sqlite3
import time
from contextlib import closing
from functools import partial

import psutil
import pytest

from analysis import store
from tests.commands import BIN, TASKS, finish, free_port, kill_tree, service, tasks_run, wait_until

OBJECTIVES = "[squared_error, absolute_error, pseudo_huber, poisson]"
LOSSES = """
import os, pathlib, time

def dies(y, p):
    if pathlib.Path("broken").exists():
        os.kill(os.getpid(), 9)
    return p - y, y * 0 + 1

def raises(y, p):
    if pathlib.Path("broken").exists():
        raise RuntimeError("no gradient today")
    return p - y, y * 0 + 1

def hangs(y, p):
    while y.min() < 0 and pathlib.Path("broken").exists():
        pathlib.Path("hanging").touch()
        time.sleep(0.05)
    return p - y, y * 0 + 1
"""
MOMENTS = {
    "creating the store": lambda workspace: list(workspace.folder.glob("lossbench-artifacts/.*.lock")),
    "with records in the spool": lambda workspace: len(workspace.spooled()) >= 3,
    "writing runs": lambda workspace: (
        len(list(workspace.folder.glob("lossbench-artifacts/*/*/artifacts/search.npz"))) >= 3
    ),
}


def break_objectives(workspace, *names):
    (workspace.folder / "losses.py").write_text(LOSSES)
    (workspace.folder / "broken").touch()
    workspace.edit_suite(OBJECTIVES, str(["squared_error", *(f"losses:{name}" for name in names)]))


def alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def kill_and_resume(workspace, finished, moment):
    process = workspace.start_sweep("--jobs", 2)
    wait_until(lambda: moment(workspace))
    workers = psutil.Process(process.pid).children(recursive=True)
    process.kill()
    process.communicate(timeout=60)
    wait_until(lambda: not any(map(alive, workers)), seconds=30)
    kept = len(workspace.spooled())
    assert tasks_run(workspace.sweep()) <= TASKS - kept
    workspace.assert_same_as(finished)


@pytest.mark.parametrize("moment", MOMENTS)
def test_kill_nine(new_workspace, finished, moment):
    kill_and_resume(new_workspace(store=moment != "creating the store"), finished, MOMENTS[moment])


@pytest.mark.long
@pytest.mark.parametrize("seed", range(20))
def test_kill_nine_at_a_random_moment(new_workspace, finished, seed):
    when = time.monotonic() + random.Random(seed).uniform(0.2, 0.95) * finished.seconds
    kill_and_resume(new_workspace(store=False), finished, lambda workspace: time.monotonic() > when)


def test_ctrl_c_and_the_time_limit_stop_a_hanging_fit_and_keep_whole_comparisons(workspace):
    break_objectives(workspace, "hangs")
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a shell's background jobs ignore it
    process = workspace.start_sweep("--jobs", 1, start_new_session=True, preexec_fn=heed)
    wait_until((workspace.folder / "hanging").exists)
    os.killpg(process.pid, signal.SIGINT)
    assert "run the same command to resume" in finish(process, status=130)
    assert {run.data.params["dataset"] for run in workspace.runs(store.CELL) if run.info.status == "FINISHED"} == {
        "first"
    }

    assert "run the same command to resume" in workspace.sweep("--time-limit", "1s")
    assert set(workspace.table("cells")["dataset"]) == {"first"}
    (workspace.folder / "broken").unlink()
    assert tasks_run(workspace.sweep()) <= 7
    assert {run.info.status for run in workspace.runs()} == {"FINISHED"}


def test_a_dying_worker_or_a_raising_objective_fails_its_own_cells_and_is_retried(workspace):
    break_objectives(workspace, "dies", "raises")
    workspace.sweep("--datasets", "first", status=1)
    runs = {run.data.params["objective"]: run for run in workspace.runs(store.CELL)}
    assert {name: run.info.status for name, run in runs.items()} == {
        "squared_error": "FINISHED",
        "dies": "FAILED",
        "raises": "FAILED",
    }
    assert "worker died" in runs["dies"].data.tags[store.FAILURE]
    assert "no gradient today" in (workspace.folder / "reports/toy-quick/report.md").read_text()
    cells = workspace.table("cells")
    assert (cells["score"].isna() == (cells["objective"] != "squared_error")).all()

    (workspace.folder / "broken").unlink()
    assert tasks_run(workspace.sweep("--datasets", "first")) <= 4 + 4
    assert [(run.info.status, store.FAILURE in run.data.tags) for run in workspace.runs(store.CELL)] == [
        ("FINISHED", False)
    ] * 6

    (workspace.folder / "losses.py").write_text(LOSSES.replace("p - y", "2 * (p - y)"))
    assert tasks_run(workspace.sweep("--datasets", "first")) == 4 + 4


def test_two_runners_on_one_new_store(new_workspace, finished):
    workspace = new_workspace(store=False)
    both = [workspace.start_sweep("--jobs", 1) for _ in range(2)]
    assert sum(tasks_run(finish(process)) for process in both) == TASKS
    workspace.assert_same_as(finished)


def test_a_store_that_cannot_grow(workspace, finished):
    """A limit on file size makes writes fail as a full disk does, and needs no root."""
    database = workspace.folder / "mlflow.db"
    limit = database.stat().st_size + 20_000
    output = workspace.sweep(status=1, before=partial(resource.setrlimit, resource.RLIMIT_FSIZE, (limit, limit)))
    assert "Cannot use the MLflow store" in output
    with closing(sqlite3.connect(database)) as connection:
        assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    assert tasks_run(workspace.sweep()) < TASKS
    workspace.assert_same_as(finished)


def test_the_mlflow_server_goes_away_and_comes_back(new_workspace, finished):
    workspace, home, port = new_workspace(store=False), new_workspace().folder, free_port()
    command = [BIN / "mlflow", "server", "--workers", 1, "--port", port, "--backend-store-uri", "sqlite:///mlflow.db"]
    quiet = {"MLFLOW_MODEL_CATALOG_URI": "", "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
    uri = f"http://me:hunter2@127.0.0.1:{port}"
    with service(command, home, port, **quiet) as server:
        process = workspace.start_sweep("--tracking-uri", uri, "--jobs", 1)
        wait_until(lambda: workspace.spooled() or process.poll() is not None)
        kill_tree(server)
    output = next(line for line in process.stdout if "Cannot use the MLflow store" in line)
    with service(command, home, port, **quiet):
        output += process.communicate(timeout=300)[0]
        assert tasks_run(workspace.sweep("--tracking-uri", uri)) == 0
        workspace.assert_same_as(finished, uri)
    assert "hunter2" not in output
    written = [path for folder in (home, workspace.folder) for path in folder.rglob("*") if path.is_file()]
    assert not [path for path in written if b"hunter2" in path.read_bytes()]
