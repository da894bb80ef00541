"""A loopback OpenML server for a folder of Parquet tables.

    python tests/openml_server.py FOLDER --port 8080

FOLDER holds `<name>.parquet` files and an `index.csv` with the columns name, data_id, task_id and target, and
optionally task_type_id, repeats, folds, row_id and ignore. Suite 353 lists every task. Folds are seeded by
the task's id; they are not OpenML's own. Each table is served as Parquet and as ARFF.
"""

import argparse
import csv
import gzip
import hashlib
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Event, Thread
from typing import Literal, Self
from urllib.parse import parse_qsl
from xml.sax.saxutils import escape

import numpy as np
import pandas as pd

SUITE_ID = 353
HTML = b"<!DOCTYPE html>\n<html><body><h1>Something went wrong</h1></body></html>"
_DEFAULTS = {"target": "", "task_type_id": "2", "repeats": "1", "folds": "10", "row_id": "", "ignore": ""}
_TASK_TYPES = {"1": "Supervised Classification", "2": "Supervised Regression"}


@dataclass
class Fault:
    """What goes wrong for the next `times` requests whose path contains `path`.

    reply: send `status` and `body`. hang: send nothing. reset: close without a word.
    cut, stall: send half of the promised body, then close or wait. slow: spread the body over `seconds`.
    short: drop the last lines and promise no more. corrupt: add a line.
    """

    kind: Literal["reply", "hang", "reset", "cut", "stall", "slow", "short", "corrupt"]
    path: str = ""
    times: float = float("inf")
    status: int = 200
    body: bytes = HTML
    retry_after: int | None = None
    seconds: float = 0


class OpenMLServer(ThreadingHTTPServer):
    """Serves at `url` inside a `with` block. Append to `faults`; `requests` logs each path asked for.

    `keys` and `logins` log the API key and the Authorization header that came with each. Where `key` is set, any
    other key is refused. `files_url` is the server that descriptions name for files.
    """

    def __init__(self, folder: Path, port: int = 0) -> None:
        with (folder / "index.csv").open(encoding="utf-8", newline="") as file:
            self.index = [_DEFAULTS | {k: v for k, v in row.items() if v} for row in csv.DictReader(file)]
        super().__init__(("127.0.0.1", port), _Handler)
        self.folder = folder
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.faults: list[Fault] = []
        self.requests: list[str] = []
        self.keys: list[str | None] = []
        self.logins: list[str | None] = []
        self.key: str | None = None
        self.files_url = self.url
        self.closing = Event()
        self._arffs: dict[str, bytes] = {}

    def __enter__(self) -> Self:
        Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.closing.set()
        self.shutdown()
        self.server_close()

    def folds(self, task_id: int) -> Iterator[tuple[int, int, np.ndarray, np.ndarray]]:
        """Repeat, fold, training rows and test rows."""
        row = next(row for row in self.index if int(row["task_id"]) == task_id)
        random, size = np.random.default_rng(task_id), len(self._frame(row))
        for repeat in range(int(row["repeats"])):
            order = random.permutation(size)
            for fold, test in enumerate(np.array_split(order, int(row["folds"]))):
                yield repeat, fold, order[~np.isin(order, test)], test

    def reply(self, path: str) -> tuple[int, bytes]:
        routes = (
            (r"/api/v1/xml/task/(\d+)", "task_id", self._task, error(151, "Unknown task")),
            (r"/api/v1/xml/data/(\d+)", "data_id", self._description, error(111, "Unknown dataset")),
            (r"/api/v1/xml/data/features/(\d+)", "data_id", self._features, error(271, "Unknown dataset")),
            (r"/data/v1/download/(\d+)/.*", "data_id", self._arff, error(111, "Unknown dataset")),
            (r"/datasets/(\d+)/.*", "data_id", self._parquet, error(111, "Unknown dataset")),
            (r"/api_splits/get/(\d+)/.*", "task_id", self._splits, error(151, "Unknown task")),
        )
        for pattern, key, build, unknown in routes:
            if match := re.fullmatch(pattern, path):
                row = next((row for row in self.index if row[key] == match[1]), None)
                return (200, build(row)) if row else (412, unknown)
        if path == f"/api/v1/xml/study/{SUITE_ID}":
            return 200, self._suite()
        if path.startswith("/api/v1/xml/study/"):
            return 412, error(601, "Study does not exist. ")
        return 404, HTML

    def _frame(self, row: dict[str, str]) -> pd.DataFrame:
        return pd.read_parquet(self.folder / f"{row['name']}.parquet")

    def _parquet(self, row: dict[str, str]) -> bytes:
        return (self.folder / f"{row['name']}.parquet").read_bytes()

    def _suite(self) -> bytes:
        return _document(
            "study",
            _tags(id=SUITE_ID, main_entity_type="task", name=self.folder.name, description="Local tables"),
            _tags(visibility="public", status="active", creation_date="2023-05-31T16:39:49", creator=1),
            _tag("data", *(_tags(data_id=row["data_id"]) for row in self.index)),
            _tag("tasks", *(_tags(task_id=row["task_id"]) for row in self.index)),
        )

    def _task(self, row: dict[str, str]) -> bytes:
        task, kind = row["task_id"], row["task_type_id"]
        data = _tag("data_set", _tags(data_set_id=row["data_id"], target_feature=row["target"]))
        splits = f"{self.files_url}/api_splits/get/{task}/Task_{task}_splits.arff"
        procedure = _tag(
            "estimation_procedure",
            _tags(id=7, type="crossvalidation", data_splits_url=splits),
            _tag("parameter", row["repeats"], name="number_repeats"),
            _tag("parameter", row["folds"], name="number_folds"),
            _tag("parameter", name="percentage"),
        )
        return _document(
            "task",
            _tags(task_id=task, task_type_id=kind, task_type=_TASK_TYPES.get(kind, "Other")),
            _tag("input", data, name="source_data"),
            _tag("input", procedure, name="estimation_procedure"),
        )

    def _description(self, row: dict[str, str]) -> bytes:
        data = row["data_id"]
        return _document(
            "data_set_description",
            _tags(id=data, name=row["name"], version=1, description="A local table", format="ARFF"),
            _tags(upload_date="2022-12-22T16:10:49", url=f"{self.files_url}/data/v1/download/{data}/table.arff"),
            _tags(parquet_url=f"{self.files_url}/datasets/{data}/dataset_{data}.pq", file_id=data),
            _tags(default_target_attribute=row["target"], row_id_attribute=row["row_id"]),
            *(_tags(ignore_attribute=name) for name in row["ignore"].split(",")),
            _tags(visibility="public", status="active", md5_checksum=hashlib.md5(self._arff(row)).hexdigest()),
        )

    def _features(self, row: dict[str, str]) -> bytes:
        features = []
        for index, (name, column) in enumerate(self._frame(row).items()):
            labels = _labels(column)
            kind = "nominal" if labels else _arff_type(column).lower()
            values = (_tags(nominal_value=label) for label in labels)
            flags = _tags(is_target=str(name == row["target"]).lower(), number_of_missing_values="0")
            features.append(_tag("feature", _tags(index=index, name=name, data_type=kind), *values, flags))
        return _document("data_features", *features)

    def _arff(self, row: dict[str, str]) -> bytes:
        if row["name"] not in self._arffs:
            header, columns = [f"@relation {_quote(row['name'])}"], []
            for name, column in self._frame(row).items():
                kind = _arff_type(column)
                header.append(f"@attribute {_quote(name)} {kind}")
                spell = repr if kind == "NUMERIC" else _quote
                columns.append(["?" if pd.isna(value) else spell(value) for value in column.tolist()])
            lines = [*header, "@data", *map(",".join, zip(*columns, strict=True)), ""]
            self._arffs[row["name"]] = "\n".join(lines).encode()
        return self._arffs[row["name"]]

    def _splits(self, row: dict[str, str]) -> bytes:
        lines = ["@relation splits", "@attribute type {TRAIN,TEST}"]
        lines += [*(f"@attribute {name} numeric" for name in ("rowid", "repeat", "fold")), "@data"]
        for repeat, fold, train, test in self.folds(int(row["task_id"])):
            for role, rows in (("TRAIN", train), ("TEST", test)):
                lines += [f"{role},{number},{repeat},{fold}" for number in rows.tolist()]
        return "\n".join([*lines, ""]).encode()


class _Handler(BaseHTTPRequestHandler):
    server: OpenMLServer

    def do_GET(self) -> None:
        server, (path, _, query) = self.server, self.path.partition("?")
        key = dict(parse_qsl(query)).get("api_key")
        server.requests.append(path)
        server.keys.append(key)
        server.logins.append(self.headers["Authorization"])
        fault = next((fault for fault in server.faults if fault.path in path and fault.times > 0), None)
        with suppress(ConnectionError):
            if fault:
                fault.times -= 1
                self._misbehave(fault, *server.reply(path))
            else:
                refused = key and server.key and key != server.key
                status, body = (412, error(103, "Authentication failed")) if refused else server.reply(path)
                body = gzip.compress(body, compresslevel=1)
                self._begin(status, body, {"Content-Encoding": "gzip"})
                self.wfile.write(body)

    def _misbehave(self, fault: Fault, status: int, body: bytes) -> None:
        if fault.kind == "reply":
            status, body = fault.status, fault.body
        elif fault.kind == "short":
            body = b"".join(body.splitlines(keepends=True)[:-3])
        elif fault.kind == "corrupt":
            body += body.splitlines(keepends=True)[-1]
        if fault.kind not in ("hang", "reset"):
            self._begin(status, body, {"Retry-After": str(fault.retry_after)} if fault.retry_after else {})
            sent = body[: len(body) // 2] if fault.kind in ("cut", "stall") else body
            step = len(sent) // 20 + 1
            for start in range(0, len(sent), step):
                self.wfile.write(sent[start : start + step])
                self.server.closing.wait(fault.seconds / 20)
        if fault.kind in ("hang", "stall"):
            self.server.closing.wait()

    def _begin(self, status: int, body: bytes, headers: dict[str, str]) -> None:
        self.send_response(status)
        for name, value in {"Content-Type": "text/plain", "Content-Length": str(len(body)), **headers}.items():
            self.send_header(name, value)
        self.end_headers()

    def log_message(self, format: str, *args: object) -> None:
        pass


def error(code: int, message: str) -> bytes:
    """The body of an OpenML error, which comes with status 412."""
    return _document("error", _tags(code=code, message=message))


def _tag(tag: str, /, *content: str, name: str = "") -> str:
    attribute = f' name="{name}"' if name else ""
    return f"<oml:{tag}{attribute}>{''.join(content)}</oml:{tag}>\n"


def _tags(**values: object) -> str:
    return "".join(_tag(tag, escape(str(value))) for tag, value in values.items() if value != "")


def _document(root: str, *content: str) -> bytes:
    return f'<oml:{root} xmlns:oml="http://openml.org/openml">\n{"".join(content)}</oml:{root}>\n'.encode()


def _quote(value: object) -> str:
    return "'" + str(value).replace("\\", "\\\\").replace("'", "\\'").replace("\n", "\\n") + "'"


def _labels(column: pd.Series) -> list[object]:
    return list(column.astype("category").cat.categories) if column.dtype in ("category", "bool") else []


def _arff_type(column: pd.Series) -> str:
    if labels := _labels(column):
        return "{" + ",".join(map(_quote, labels)) + "}"
    return "NUMERIC" if pd.api.types.is_numeric_dtype(column) else "STRING"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--port", type=int, default=0)
    arguments = parser.parse_args()
    with OpenMLServer(arguments.folder, arguments.port) as running, suppress(KeyboardInterrupt):
        print(f"Serving {len(running.index)} tables at {running.url}", flush=True)
        running.closing.wait()
