"""Running lossbench as a user does: as a process, in a folder."""

import multiprocessing
import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import pandas as pd
import psutil
from mlflow import MlflowClient

from analysis import store
from tests.tables import make_frame

ROOT = Path(__file__).parents[1]
BIN = Path(sys.executable).parent
SUITE = """
datasets:
  - {file: first.csv, target: y}
  - {file: second.csv, target: y}
objectives: [squared_error, absolute_error, pseudo_huber, poisson]
tuning_metrics: [rmse, mae]
business_metrics: [rmse, mae, poisson_deviance]
folds: 2
inner_folds: 2
trials: 4
max_rounds: 30
"""
TASKS = 22
"""Per fold: four searches for the first table and three for the second; a diagnosis and plug_in for each."""


FORKS = multiprocessing.get_context("forkserver")
FORKS.set_forkserver_preload(["tests.commands", "tests.forked"])


def _run_forked(*arguments):
    from tests.forked import run

    run(*arguments)


def environment(folder, **more):
    ours = {key: value for key, value in os.environ.items() if not key.startswith("MLFLOW_TRACKING")}
    return ours | {"PATH": f"{BIN}{os.pathsep}{ours['PATH']}", "XDG_CACHE_HOME": str(folder / "cache")} | more


class Workspace:
    def __init__(self, folder):
        self.folder = folder

    @classmethod
    def create(cls, folder):
        make_frame(200, 1)[0].to_csv(folder / "first.csv", index=False)
        make_frame(200, 2)[0].eval("y = y - 28").to_csv(folder / "second.csv", index=False)
        (folder / "toy.yaml").write_text(SUITE)
        return cls(folder)

    def copy(self, folder):
        return Workspace(shutil.copytree(self.folder, folder))

    def edit_suite(self, old, new):
        assert old in SUITE
        (self.folder / "toy.yaml").write_text(SUITE.replace(old, new))

    def start(self, *arguments, **options):
        command = [BIN / "lossbench", *map(str, arguments)]
        output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return subprocess.Popen(command, cwd=self.folder, env=environment(self.folder), **output, **options)

    def run(self, command, *flags, status=0, before=tuple):
        """The output of a whole command. It has one worker unless the flags ask for more."""
        arguments = list(map(str, [command, *("--jobs", 1) * (command == "run"), *flags]))
        with tempfile.NamedTemporaryFile("r") as output:
            job = arguments, self.folder, environment(self.folder), output.name, before
            process = FORKS.Process(target=_run_forked, args=job)
            process.start()
            process.join(180)
            process.kill()
            return checked(output.read(), process.exitcode, status)

    def start_sweep(self, *flags, **options):
        return self.start("run", "--suite", "toy.yaml", *flags, **options)

    def sweep(self, *flags, status=0, **options):
        return self.run("run", "--suite", "toy.yaml", *flags, status=status, **options)

    def table(self, name, experiment="toy-quick"):
        return pd.read_csv(self.folder / "reports" / experiment / f"{name}.csv")

    def spooled(self):
        return list(self.folder.glob("**/*spool/*/*.json"))

    def client(self, uri=None):
        return MlflowClient(uri or store.embedded_uri(self.folder / "mlflow.db"))

    def runs(self, kind=None, uri=None):
        client = self.client(uri)
        found = client.search_runs([each.experiment_id for each in client.search_experiments()])
        return [run for run in found if kind in (None, run.data.tags[store.KIND])]

    def assert_same_as(self, other, uri=None):
        for name in ("cells", "strategies", "prescriptions"):
            pd.testing.assert_frame_equal(self.table(name), other.table(name), check_exact=True)
        assert sorted((run.info.run_name, run.info.status) for run in self.runs(uri=uri)) == sorted(
            (run.info.run_name, "FINISHED") for run in other.runs()
        )
        assert not self.spooled()


def finish(process, status=0):
    try:
        output, _ = process.communicate(timeout=180)
    finally:
        process.kill()
    return checked(output, process.returncode, status)


def checked(output, status, expected):
    assert status == expected, output
    assert "Traceback" not in output, output
    return output


def tasks_run(output):
    found = re.search(r"Ran (\d+) of", output)
    assert found or "Nothing was left to run" in output, output
    return int(found[1]) if found else 0


def wait_until(condition, seconds=90):
    give_up = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < give_up, "the awaited state never came"
        time.sleep(0.01)
    return value


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def kill_tree(process):
    if process.poll() is None:
        family = [psutil.Process(process.pid), *psutil.Process(process.pid).children(recursive=True)]
        for each in family:
            try:
                each.kill()
            except psutil.NoSuchProcess:
                continue
    process.wait()


@contextmanager
def service(command, folder, port=None, **variables):
    """A server that the test started, and that does not outlive it."""
    folder.mkdir(exist_ok=True)
    with (folder / "service.log").open("a") as log:
        process = subprocess.Popen(
            list(map(str, command)), cwd=folder, env=environment(folder, **variables), stdout=log, stderr=log
        )
        try:
            wait_until(lambda: port is None or listening(port) or process.poll() is not None)
            assert process.poll() is None, (folder / "service.log").read_text()
            yield process
        finally:
            kill_tree(process)
