"""The helper process in which the `openml` package runs. OpenMLClient starts it as a script.

The package has no timeouts, keeps its settings in globals, logs on the root logger, and writes folders and
pickles. Here none of that touches the caller. Each line of input is a JSON job and gets one line in reply:
`{"meta": ...}` with the tables left in the job's folder, or the fields of a Failure.
"""

import json
import os
import shutil
import sys
import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from threading import Thread
from typing import Any, Literal

import numpy as np
import pandas as pd
import requests

FILE_SECONDS = 3600
"""The longest that one live download may take."""
FILE_PATIENCE = 2.5
"""A file may stay silent this many times longer than an API call: OpenML builds splits on demand."""
UNKNOWN_ID_CODES = {111, 112, 151, 352, 452, 601, 602}
"""OpenML's codes for an id that is unknown or private."""


@dataclass
class Failure(Exception):
    """Why a job failed, and whether to try it again no sooner than `wait` seconds from now."""

    kind: Literal["input", "unknown", "unreachable", "server"]
    reason: str
    retry: bool = False
    wait: float = 0


class Transport:
    """Stands between `openml` and `requests`, to add deadlines and to name HTTP faults."""

    def __init__(self, server: str, auth: list[str] | None, patience: float, started: float) -> None:
        self.server, self.auth, self.patience, self.started = server, auth, patience, started
        self.answered = False
        self.send = requests.Session.request

    def request(self, session: requests.Session, method: str, url: str, **options: Any) -> requests.Response:
        patience = self.patience
        if not self.answered:
            patience = max(patience - (time.time() - self.started), patience / 2)
        is_call = url.startswith(f"{self.server}/api/")
        if self.auth and url.startswith(f"{self.server}/"):
            options["auth"] = tuple(self.auth)
        options |= {"stream": True, "timeout": (patience, patience * FILE_PATIENCE)}
        try:
            send = partial(self.send, session, method, url, **options)
            response = _within(patience if is_call else patience * FILE_PATIENCE, send)
        except (TimeoutError, requests.Timeout) as error:
            if is_call or isinstance(error, requests.ConnectTimeout):
                raise Failure("unreachable", "no reply in time") from None
            raise Failure("server", "a download stalled") from None
        except requests.exceptions.SSLError:
            raise Failure("unreachable", "no secure connection") from None
        except requests.ConnectionError as error:
            if self.answered or "Connection aborted" in str(error):
                raise Failure("server", "the connection was lost", retry=True) from None
            raise Failure("unreachable", "no connection") from None
        self.answered = True
        try:
            head = _within(patience if is_call else FILE_SECONDS, lambda: response.content)[:500].lower()
        except (TimeoutError, requests.ConnectionError):
            raise Failure("unreachable" if is_call else "server", "a download stalled") from None
        except requests.RequestException:
            raise Failure("server", "a download was cut off", retry=True) from None

        status = response.status_code
        if status != 200 and b"<oml:error" not in head:
            wait = response.headers.get("Retry-After", "")
            busy = status in (408, 429) or status >= 500
            raise Failure("server", f"HTTP {status}", retry=busy, wait=int(wait) if wait.isdigit() else 0)
        if head.lstrip().startswith((b"<!doctype html", b"<html")):
            raise Failure("server", "it sent an HTML page in place of data", retry=True)
        # With no declared charset, requests decodes text as Latin-1 and the checksum fails.
        response.encoding = "utf-8"
        return response


def _within(seconds: float, call: Callable[[], Any]) -> Any:
    """Socket timeouts bound neither a name lookup nor a trickle of bytes; this does."""
    result: Future[Any] = Future()

    def run() -> None:
        try:
            result.set_result(call())
        except Exception as error:
            result.set_exception(error)

    Thread(target=run, daemon=True).start()
    return result.result(seconds)


def fetch_suite(openml: Any, number: int, folder: Path) -> dict[str, Any]:
    try:
        tasks = openml.study.get_suite(number).tasks
    except ValueError:
        tasks = None
    if not tasks:
        raise Failure("input", "it is not a collection of tasks")
    return {"tasks": tasks}


def fetch_dataset(openml: Any, number: int, folder: Path) -> dict[str, Any]:
    dataset = openml.datasets.get_dataset(number, download_data=True)
    frame, _, nominal, names = dataset.get_data(include_row_id=True, include_ignore_attribute=True)
    if dataset.format.lower() == "sparse_arff":
        frame = pd.DataFrame(frame.sparse.to_coo().toarray(), columns=names)
    for name, is_nominal in zip(names, nominal, strict=True):
        if is_nominal:
            frame[name] = frame[name].astype("category").cat.rename_categories(str)
    frame.to_parquet(folder / "data.parquet", index=False)

    listed = [*(dataset.ignore_attribute or []), dataset.row_id_attribute or ""]
    ignored = {*listed, *(part.strip("\"' ") for entry in listed for part in entry.split(","))}
    return {
        "data_id": number,
        "rows": len(frame),
        "target": dataset.default_target_attribute,
        "ignored": [name for name in names if name in ignored],
    }


def fetch_task(openml: Any, number: int, folder: Path) -> dict[str, Any]:
    try:
        task = openml.tasks.get_task(number)
    except NotImplementedError:
        raise Failure("input", "it is not a regression task") from None
    if task.task_type_id != openml.tasks.TaskType.SUPERVISED_REGRESSION:
        raise Failure("input", f"its type is {task.task_type}, not regression")
    split = task.download_split()
    meta = fetch_dataset(openml, task.dataset_id, folder)
    folds = [split.get(repeat, fold) for repeat in range(split.repeats) for fold in range(split.folds)]
    if not _folds_are_whole(folds, meta["rows"], task.estimation_procedure):
        raise Failure("server", f"the folds of task {number} do not match its table", retry=True)
    parts = {"train": [train for train, _ in folds], "test": [test for _, test in folds]}
    pd.DataFrame(parts).to_parquet(folder / "folds.parquet", index=False)
    return meta | {"target": task.target_name}


def _folds_are_whole(folds: list[Any], rows: int, procedure: dict[str, Any]) -> bool:
    """Splits come with no checksum, so their shape has to show that they arrived whole."""
    sizes = procedure["parameters"]
    if procedure["type"] in ("crossvalidation", "holdout"):
        expected = int(sizes.get("number_repeats") or 1) * int(sizes.get("number_folds") or 1)
        covered = (np.array_equal(np.sort(np.concatenate(fold)), np.arange(rows)) for fold in folds)
        return len(folds) == expected and all(covered)
    return all(len(part) and part.min() >= 0 and part.max() < rows for fold in folds for part in fold)


def _run(openml: Any, job: dict[str, Any]) -> dict[str, Any]:
    fetch = {"task": fetch_task, "dataset": fetch_dataset, "suite": fetch_suite}[job["kind"]]
    what, errors = f"{job['kind']} {job['id']}", openml.exceptions
    try:
        openml.config.set_root_cache_directory(job["folder"])
        return {"meta": fetch(openml, job["id"], Path(job["folder"]))}
    except Failure as error:
        failure = error
    except errors.OpenMLPrivateDatasetError:
        failure = Failure("unknown", "it is private")
    except errors.OpenMLHashException:
        failure = Failure("server", f"the checksum of {what} is wrong", retry=True)
    except errors.OpenMLServerException as error:
        reason = f"{error.message.removesuffix(' - None').strip('. ')} (OpenML error {error.code})"
        unknown = error.code in UNKNOWN_ID_CODES
        failure = Failure("unknown" if unknown else "server", reason, retry=not unknown)
    except Exception as error:  # The package meets a malformed reply with whatever its parsers raise.
        detail = " ".join(f"{type(error).__name__}: {error}".split())[:200]
        failure = Failure("server", f"{what} could not be read ({detail})", retry=True)
    return asdict(failure)


def main(scratch: str) -> None:
    replies, sys.stdout = sys.stdout, sys.stderr
    transport = Transport(**json.loads(sys.stdin.readline()))
    for name in ("HOME", "USERPROFILE", "XDG_CONFIG_HOME", "XDG_CACHE_HOME", "OPENML_CACHE_DIR"):
        os.environ[name] = scratch
    # OpenML publishes a checksum for the ARFF file alone.
    os.environ["OPENML_SKIP_PARQUET"] = "true"
    import openml

    openml.config.server = f"{transport.server}/api/v1/xml"
    openml.config.set_retry_policy("human", n_retries=1)
    requests.Session.request = lambda *args, **options: transport.request(*args, **options)  # type: ignore[method-assign]

    def answer(line: str) -> None:
        try:
            print(json.dumps(_run(openml, json.loads(line))), file=replies, flush=True)
        except BaseException:
            os._exit(1)

    # Jobs run beside this loop, so that the end of input is seen at once if the caller is killed.
    for line in sys.stdin:
        Thread(target=answer, args=(line,), daemon=True).start()
    shutil.rmtree(scratch, ignore_errors=True)
    os._exit(0)


if __name__ == "__main__":
    main(sys.argv[1])
