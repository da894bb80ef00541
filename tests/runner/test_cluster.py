"""Real Dask processes on loopback. Workers run in folders of their own, away from the data and the store."""

from contextlib import ExitStack

import pandas as pd
import pytest

from tests.commands import BIN, ROOT, finish, free_port, kill_tree, service, wait_until


@pytest.fixture
def cluster(tmp_path):
    port = free_port()
    address = f"tcp://127.0.0.1:{port}"
    scheduler = [
        BIN / "dask",
        "scheduler",
        "--host",
        "127.0.0.1",
        "--port",
        port,
        "--no-dashboard",
        "--dashboard-address",
        "127.0.0.1:0",
    ]
    worker = [BIN / "dask", "worker", address, "--host", "127.0.0.1", "--nthreads", 1, "--no-dashboard", "--no-nanny"]
    with ExitStack() as stack:
        stack.enter_context(service(scheduler, tmp_path / "scheduler", port))
        yield address, lambda name: stack.enter_context(service(worker, tmp_path / name))


def test_a_cluster_that_loses_its_only_worker_gives_the_local_numbers(cluster, workspace, finished):
    address, add_worker = cluster
    first = add_worker("first")
    process = workspace.start_sweep("--scheduler", address)
    wait_until(lambda: workspace.spooled() or process.poll() is not None)
    kill_tree(first)
    add_worker("second")
    finish(process)
    workspace.assert_same_as(finished)


def test_a_users_code_travels_to_the_workers(cluster, workspace):
    address, add_worker = cluster
    add_worker("first")
    workspace.run("run", "--suite", ROOT / "examples/custom.yaml", "--trials", 1, "--scheduler", address)
    scores = workspace.table("cells", "custom-quick").set_index(
        ["objective", "fold", "tuning_metric", "business_metric"]
    )["score"]
    pd.testing.assert_series_equal(scores["my_squared_error"], scores["squared_error"], rtol=1e-6)


def test_no_scheduler(workspace):
    assert "No Dask scheduler answers" in workspace.sweep("--scheduler", f"tcp://127.0.0.1:{free_port()}", status=2)
