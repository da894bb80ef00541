"""docker-compose.yml: validated, and its own commands run as local processes against a real PostgreSQL."""

import json
import os
import re
import secrets
import shutil
import subprocess
import tempfile
import urllib.error
import urllib.request
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest

from tests.commands import ROOT, environment, free_port, service, wait_until

pytestmark = pytest.mark.services
PASSWORD = f"{secrets.token_hex(8)}@/:#"


def compose_config(**variables):
    command = ["docker-compose", "--env-file", os.devnull, "config", "--format", "json"]
    return subprocess.run(
        command, cwd=ROOT, env={"PATH": os.environ["PATH"], **variables}, capture_output=True, text=True
    )


@pytest.fixture(scope="module")
def services():
    result = compose_config(POSTGRES_PASSWORD=PASSWORD)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)["services"]


def test_there_is_no_default_password():
    result = compose_config()
    assert result.returncode != 0
    assert "POSTGRES_PASSWORD" in result.stderr


def test_the_file_sets_the_number_of_workers_so_that_every_command_keeps_it(services):
    more = json.loads(compose_config(POSTGRES_PASSWORD=PASSWORD, WORKERS="8").stdout)["services"]
    assert [each["worker"]["deploy"]["replicas"] for each in (services, more)] == [4, 8]


def test_only_mlflow_is_published_and_only_on_loopback(services):
    published = [(name, port["host_ip"]) for name, each in services.items() for port in each.get("ports", [])]
    assert published == [("mlflow", "127.0.0.1")]
    assert [name for name, each in services.items() if "healthcheck" not in each] == ["runner"]


@contextmanager
def postgres(settings, port):
    """What the image does at start-up. PostgreSQL refuses to run as root."""
    user = {"user": "nobody"} if os.geteuid() == 0 else {}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "password").write_text(settings["POSTGRES_PASSWORD"])
        if user:
            shutil.chown(folder, **user)

        def run(*command):
            subprocess.run(command, cwd=folder, check=True, env=os.environ | {"PGPASSWORD": PASSWORD}, **user)

        run(
            "initdb",
            "-D",
            "data",
            "-U",
            settings["POSTGRES_USER"],
            "--pwfile=password",
            "--auth=scram-sha-256",
            "-E",
            "UTF8",
        )
        run("pg_ctl", "-D", "data", "-l", "log", "-w", "-o", f"-h 127.0.0.1 -p {port} -k ''", "start")
        try:
            run(
                "createdb", "-h", "127.0.0.1", "-p", str(port), "-U", settings["POSTGRES_USER"], settings["POSTGRES_DB"]
            )
            yield
        finally:
            run("pg_ctl", "-D", "data", "-m", "immediate", "stop")


def test_the_stack_gives_the_local_numbers(services, new_workspace, finished, tmp_path):
    ports, workspace = (
        {port: str(free_port()) for port in ("5432", "5000", "8786", "8787", "8790")},
        new_workspace(store=False),
    )

    def local(text):
        """Containers' names, ports and volumes become loopback addresses and folders."""
        text = re.sub(r"(?<=[/@])(postgres|mlflow|scheduler)(?=:\d)|0\.0\.0\.0", "127.0.0.1", text)
        text = re.sub("|".join(ports), lambda port: ports[port[0]], text)
        return text.replace("=/artifacts", f"={tmp_path}/artifacts").replace("=/work", f"={workspace.folder}")

    def variables(name):
        return {
            key: value if value == PASSWORD else local(value)
            for key, value in services[name].get("environment", {}).items()
        }

    def healthy(name):
        command = map(local, services[name]["healthcheck"]["test"][1:])
        return subprocess.run(list(command), env=environment(tmp_path), capture_output=True).returncode == 0

    def status(host):
        request = urllib.request.Request(
            f"{uri}/api/2.0/mlflow/experiments/get?experiment_id=0", headers={"Host": host}
        )
        try:
            with urllib.request.urlopen(request) as reply:
                return reply.status
        except urllib.error.HTTPError as error:
            with error:
                return error.code

    uri = variables("runner")["MLFLOW_TRACKING_URI"]
    with ExitStack() as stack:
        stack.enter_context(postgres(variables("postgres"), ports["5432"]))
        assert healthy("postgres")
        for name in ("mlflow", "scheduler", "worker"):
            assert not healthy(name)
            stack.enter_context(service(map(local, services[name]["command"]), tmp_path / name, **variables(name)))
            wait_until(lambda name=name: healthy(name))
        assert (status(f"mlflow:{ports['5000']}"), status("elsewhere.test")) == (200, 403)

        command = [*map(local, services["runner"]["entrypoint"]), "--suite=toy.yaml"]
        subprocess.run(
            command, cwd=workspace.folder, env=environment(workspace.folder, **variables("runner")), check=True
        )
        workspace.assert_same_as(finished, uri)
    assert len(list((tmp_path / "artifacts").rglob("search.npz"))) == 7  # one per table and objective
    assert PASSWORD not in (tmp_path / "mlflow/service.log").read_text()
