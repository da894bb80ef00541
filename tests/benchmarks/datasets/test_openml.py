import base64
import os
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pytest

from benchmarks.datasets.openml.client import OpenMLClient
from benchmarks.datasets.openml.source import OpenMLDataset, OpenMLSuite, OpenMLTask
from benchmarks.datasets.source import LoadContext
from benchmarks.errors import DatasetUnavailable, InputError
from tests.openml_server import SUITE_ID, Fault, OpenMLServer, error

ROOT = Path(__file__).parents[3]
ROWS = np.arange(60)
COUNTS = pd.DataFrame(
    {
        "id": ROWS,
        "leak": ROWS * 2.0,
        "size": np.where(ROWS % 7 == 0, np.nan, ROWS / 7),
        "town": pd.Categorical(["Zürich", "O'Fallon, IL", None] * 20),
        "code": pd.Categorical(["10", "2"] * 30),
        "flag": ROWS % 2 == 0,
        "text": ["a b", None, "c"] * 20,
        "day": [f"2020-01-{row % 28 + 1:02}" for row in ROWS],
        "y": ROWS * 4,
    }
)
GAPS = pd.DataFrame({"x": ROWS * 1.5, "y": np.where(ROWS % 10 == 3, np.nan, ROWS - 0.1)})
INDEX = """name,data_id,task_id,target,task_type_id,repeats,folds,row_id,ignore
counts,1,11,y,2,1,3,id,leak
gaps,2,12,y,2,2,4,,
counts,3,13,town,1,1,3,,
gaps,4,14,,7,1,3,,
"""


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    """One server and one client for most tests, as each helper process takes seconds to start."""
    folder, cache = tmp_path_factory.mktemp("tables"), tmp_path_factory.mktemp("cache")
    COUNTS.to_parquet(folder / "counts.parquet")
    GAPS.to_parquet(folder / "gaps.parquet")
    (folder / "index.csv").write_text(INDEX)
    with OpenMLServer(folder) as server:
        url = server.url.replace("//", "//ann:secret@") + "/api/v1/xml/"
        with OpenMLClient(url, cache, offline=False, backoff=0.01) as client:
            yield server, client, cache


@pytest.fixture
def server(shared):
    shared[0].faults.clear()
    shared[0].requests.clear()
    return shared[0]


@pytest.fixture
def cache(shared):
    for file in files_in(shared[2]):
        file.unlink()
    return shared[2]


@pytest.fixture
def client(shared, server, cache):
    yield shared[1]
    # A success, so that the failures of separate tests never add up to giving up on the server.
    server.faults.clear()
    shared[1].get("suite", SUITE_ID)


def files_in(folder):
    return [path for path in folder.rglob("*") if path.is_file()]


def context(client):
    return LoadContext(openml=client, folder=Path(), folds=3, seed=0)


def task(client, number=11):
    return OpenMLTask(openml_task=number).load(context(client))


def unavailable(client, number=11):
    with pytest.raises(DatasetUnavailable) as caught:
        task(client, number)
    return str(caught.value)


def asked(server, path):
    return sum(path in request for request in server.requests)


def test_a_task_keeps_values_types_and_gaps(client, server):
    table = OpenMLTask(openml_task=11, name="counts").load(context(client))
    features = table.features
    assert (table.name, table.target_name) == ("counts", "y")
    assert list(features) == ["size", "town", "code", "flag", "text", "day"]
    assert table.target.dtype == np.float64
    np.testing.assert_array_equal(table.target - 1, ROWS * 4 - 1)
    np.testing.assert_array_equal(features["size"], COUNTS["size"])
    for name in ("town", "code", "flag", "text"):
        assert features[name].dtype == "category"
        assert features[name].isna().equals(COUNTS[name].isna())
        assert features[name].dropna().tolist() == [str(value) for value in COUNTS[name].dropna()]
    assert features["day"].tolist() == pd.to_datetime(COUNTS["day"]).tolist()


def test_credentials_reach_the_server_and_nothing_else(client, server, cache):
    assert task(client).source == f"OpenML {server.url}, task 11, data 1"
    assert server.authorization == "Basic " + base64.b64encode(b"ann:secret").decode()
    assert not any("secret" in str(file) or b"secret" in file.read_bytes() for file in files_in(cache))


def test_every_repeat_and_fold_skips_rows_without_a_target(client, server):
    table = task(client, 12)
    np.testing.assert_array_equal(table.rows, ROWS[ROWS % 10 != 3])
    np.testing.assert_array_equal(table.target, GAPS["y"].dropna())
    assert "6 of 60 rows" in table.notes[0]
    assert len(table.source_folds) == 8
    for split, (_, _, train, test) in zip(table.source_folds, server.folds(12), strict=True):
        np.testing.assert_array_equal(table.rows[split.train], train[train % 10 != 3])
        np.testing.assert_array_equal(table.rows[split.test], test[test % 10 != 3])


def test_a_dataset_has_a_default_target_and_no_folds(client):
    table = OpenMLDataset(openml_dataset=1).load(context(client))
    assert (table.target_name, table.source_folds) == ("y", ())
    table = OpenMLDataset(openml_dataset=1, target="leak", drop=("y", "text")).load(context(client))
    np.testing.assert_array_equal(table.target, COUNTS["leak"])
    assert list(table.features) == ["size", "town", "code", "flag", "day"]


def test_the_zeros_of_a_sparse_dataset_are_zeros(client, server):
    rows = "".join(f"{{0 {row},1 {row}}}\n" if row % 2 else f"{{1 {row}}}\n" for row in ROWS + 1)
    arff = f"@relation sparse\n@attribute x numeric\n@attribute y numeric\n@data\n{rows}"
    description = server.reply("/api/v1/xml/data/2")[1].replace(b">ARFF<", b">Sparse_ARFF<")
    server.faults.append(Fault("reply", "/download/", body=arff.encode()))
    server.faults.append(Fault("reply", "/data/2", body=description.replace(b"md5_checksum", b"tag")))
    table = OpenMLDataset(openml_dataset=2).load(context(client))
    np.testing.assert_array_equal(table.features["x"], (ROWS + 1) * ((ROWS + 1) % 2))


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (OpenMLTask(openml_task=13), "Supervised Classification, not regression"),
        (OpenMLTask(openml_task=14), "not a regression task"),
        (OpenMLDataset(openml_dataset=3), "'town' .* is not numeric"),
        (OpenMLDataset(openml_dataset=4), "no single default target"),
        (OpenMLDataset(openml_dataset=1, target="siez"), "Did you mean 'size'"),
    ],
)
def test_bad_input_is_named_and_not_retried(client, server, source, message):
    with pytest.raises(InputError, match=message):
        source.expand(context(client))[0].load(context(client))
    assert len(server.requests) == len(set(server.requests))


def test_unknown_ids_are_missing_and_the_rest_still_load(client, server):
    for source, message in [
        *((OpenMLTask(openml_task=number), f"task {number} .*Unknown task") for number in (97, 98, 99)),
        (OpenMLDataset(openml_dataset=99), "dataset 99 .*Unknown dataset"),
        (OpenMLSuite(openml_suite=99), "suite 99 .*does not exist"),
    ]:
        with pytest.raises(DatasetUnavailable, match=message):
            source.expand(context(client))[0].load(context(client))
    assert len(server.requests) == len(set(server.requests))
    assert len(OpenMLDataset(openml_dataset=1).load(context(client))) > 0


@pytest.mark.parametrize("url", ["localhost:80", "ftp://localhost", "http://", "http://localhost:port"])
def test_a_malformed_server_is_refused(url, tmp_path):
    with pytest.raises(InputError, match="http or https URL"):
        OpenMLClient(url, tmp_path, offline=True)


def test_a_second_run_needs_no_network(client, server, cache):
    suite = OpenMLSuite(openml_suite=SUITE_ID)
    tasks, table = suite.expand(context(client)), task(client)
    assert [source.openml_task for source in tasks] == [11, 12, 13, 14]
    assert {file.suffix for file in files_in(cache)} == {".json", ".parquet"}
    server.requests.clear()
    for offline in (True, False):
        with OpenMLClient(server.url, cache, offline) as again:
            assert suite.expand(context(again)) == tasks
            assert task(again).checksum == table.checksum
    assert server.requests == []


def test_offline_has_one_message_and_servers_share_no_cache(client, server, cache):
    task(client)
    server.requests.clear()
    other = OpenMLClient(f"{server.url}/other", cache, offline=True)
    assert "--offline" in unavailable(other, 11) == unavailable(other, 12)
    assert server.requests == []


@pytest.mark.parametrize("name", ["data.parquet", "folds.parquet", "json"])
@pytest.mark.parametrize("damage", ["truncate", "edit", "delete"])
def test_a_damaged_entry_is_downloaded_again(client, server, cache, name, damage):
    checksum = task(client).checksum
    (file,) = cache.rglob(f"task-11.{name}")
    content = file.read_bytes()
    file.unlink()
    if damage != "delete":
        edited = content.replace(b'"y"', b'"size"').replace(b"PAR1", b"PAR2")
        file.write_bytes(edited if damage == "edit" else content[:-9])
    unavailable(OpenMLClient(server.url, cache, offline=True))
    assert task(client).checksum == checksum
    assert asked(server, "/download/") == 2


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (Fault("reply", "/task/", status=429), "HTTP 429"),
        (Fault("reply", "/download/", status=503), "HTTP 503"),
        (Fault("reply", "/task/", status=412, body=error(107, "Database connection error")), "Database"),
        (Fault("reply", "/task/"), "HTML page"),
        (Fault("reply", "/api_splits/"), "HTML page"),
        (Fault("reply", "/xml/data/", body=b"<oml:data"), "could not be read"),
        (Fault("reset", "/download/"), "connection was lost"),
        (Fault("cut", "/download/"), "cut off"),
        (Fault("short", "/download/"), "checksum"),
        (Fault("corrupt", "/download/"), "checksum"),
        (Fault("short", "/api_splits/"), "folds of task 11"),
    ],
)
def test_a_fault_is_retried_then_reported_and_never_cached(client, server, cache, fault, message):
    fault.times = 5
    server.faults.append(fault)
    assert message in unavailable(client)
    assert asked(server, fault.path) == 3
    assert files_in(cache) == []
    np.testing.assert_array_equal(task(client).target, COUNTS["y"])
    assert asked(server, fault.path) == 6


def test_retry_after_is_honoured_up_to_a_limit(client, server):
    server.faults.append(Fault("reply", status=429, retry_after=3600, times=1))
    assert "HTTP 429" in unavailable(client)
    assert len(server.requests) == 1
    server.faults.append(Fault("reply", status=429, retry_after=1, times=1))
    start = time.monotonic()
    task(client)
    assert time.monotonic() - start >= 1


def test_a_server_that_keeps_failing_is_left_alone(server, tmp_path):
    server.faults.append(Fault("reply", status=502))
    with OpenMLClient(server.url, tmp_path, offline=False, backoff=0.01) as client:
        assert len({unavailable(client, number) for number in range(1, 36)}) == 1
    assert len(server.requests) == 9


def test_a_refused_connection_is_found_once(tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        start = time.monotonic()
        with OpenMLClient(f"http://127.0.0.1:{closed.getsockname()[1]}", tmp_path, offline=False) as client:
            (message,) = {unavailable(client, number) for number in range(1, 36)}
    assert "cannot be reached" in message
    assert time.monotonic() - start < 15


def test_a_slow_download_finishes_and_a_silent_one_does_not(server, tmp_path):
    with OpenMLClient(server.url, tmp_path, offline=False, patience=1.2) as client:
        server.faults[:] = [Fault("slow", "/download/", seconds=3.3)]
        assert len(task(client)) == 60
        server.faults[:] = [Fault("stall", "/download/")]
        assert "stalled" in unavailable(client, 12)
        server.faults[:] = [Fault("hang")]
        server.requests.clear()
        (message,) = {unavailable(client, number) for number in range(12, 47)}
        assert "cannot be reached" in message
        assert len(server.requests) == 1
        assert len(task(client)) == 60


SCRIPT = """
import sys
from pathlib import Path
from benchmarks.datasets import rdatasets_source
from benchmarks.datasets.openml import source as openml_source
from benchmarks.datasets.openml.client import OpenMLClient
from benchmarks.datasets.source import LoadContext

with OpenMLClient(sys.argv[1], Path(sys.argv[2]), offline=False) as client:
    assert not {"numpy", "pandas", "openml", "rdatasets"} & set(sys.modules)
    openml_source.OpenMLTask(openml_task=11).load(LoadContext(client, Path(), 3, 0))
    assert "openml" not in sys.modules
    try:
        client.get("task", 12)
    except KeyboardInterrupt:
        sys.exit(130)
"""


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
@pytest.mark.parametrize(("name", "status"), [("SIGINT", 130), ("SIGKILL", -9)])
def test_a_run_stopped_in_a_download_leaves_no_noise_process_or_folder(server, tmp_path, name, status):
    home = tmp_path / "home"
    home.mkdir()
    server.faults.append(Fault("stall", "/download/2/"))
    with subprocess.Popen(
        [sys.executable, "-W", "error", "-c", SCRIPT, server.url, tmp_path / "cache"],
        cwd=ROOT,
        env=os.environ | dict.fromkeys(("HOME", "TMPDIR", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"), str(home)),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as run:
        try:
            wait_until(lambda: asked(server, "/download/2/") or run.poll() is not None)
            assert run.poll() is None, run.stdout.read()
            (helper,) = psutil.Process(run.pid).children()
            run.send_signal(signal.Signals[name])
            assert (run.communicate(timeout=5)[0], run.returncode) == (b"", status)
        finally:
            run.kill()
    wait_until(lambda: has_ended(helper))
    assert list(home.iterdir()) == []
    assert all(file.name.startswith("task-11.") for file in files_in(tmp_path / "cache"))


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)
