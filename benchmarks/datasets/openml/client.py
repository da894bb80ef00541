"""One run's access to OpenML: the cache first, then the server, with bounded patience."""

import json
import shutil
import subprocess
import sys
import tempfile
import time
import weakref
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, Self
from urllib.parse import unquote, urlsplit

from benchmarks.datasets.openml.cache import PARTS, Cache, Entry
from benchmarks.errors import DatasetUnavailable, InputError

Kind = Literal["task", "dataset", "suite"]

DEFAULT_SERVER = "https://www.openml.org"
ATTEMPTS = 3
LONGEST_WAIT = 10
"""A server that asks for a longer pause, in seconds, is left alone until the next run."""
REPEATED_FAILURES = 3
"""After this many entries in a row fail alike, the server is not asked again."""


class OpenMLClient:
    """Fetches tasks, datasets and suites. Close it once they are loaded, to end its helper process.

    `patience` is how many seconds an API call may take, and `backoff` the first pause before a retry.
    """

    def __init__(
        self, server: str | None, cache_dir: Path, offline: bool, *, patience: float = 12, backoff: float = 1
    ) -> None:
        self.server, auth = _parse_server(server or DEFAULT_SERVER)
        self._cache = Cache(cache_dir, self.server)
        self._settings = {"server": self.server, "auth": auth, "patience": patience}
        self._backoff = backoff
        self._helper: _Helper | None = None
        self._failures: list[str] = []
        self._given_up = "Not in the OpenML cache; run without --offline to download." if offline else None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """End the helper process. A later download starts another."""
        if self._helper:
            self._helper.close()
            self._helper = None

    def get(self, kind: Kind, number: int) -> Entry:
        """The verified entry. Raises DatasetUnavailable, or InputError if no retry could ever help."""
        key = f"{kind}-{number}"
        if entry := self._cache.read(key):
            return entry
        if self._given_up:
            raise DatasetUnavailable(self._given_up)
        try:
            entry = self._download(kind, number)
            self._cache.write(key, entry)
        except OSError as error:
            self._given_up = (
                f"OpenML downloads cannot be stored ({error}). Free some space, or pass another --cache-dir."
            )
            raise DatasetUnavailable(self._given_up) from error
        return entry

    def _download(self, kind: Kind, number: int) -> Entry:
        for attempt in range(ATTEMPTS):
            result = self._ask(kind, number)
            if isinstance(result, Entry):
                self._failures.clear()
                return result
            reply = result
            if not reply["retry"] or reply["wait"] > LONGEST_WAIT or attempt == ATTEMPTS - 1:
                break
            time.sleep(max(reply["wait"], self._backoff * 2**attempt))

        if reply["kind"] in ("input", "unknown"):
            # A server may hold only some of a suite, and the rest must still run.
            error = InputError if reply["kind"] == "input" else DatasetUnavailable
            raise error(
                f"OpenML {kind} {number} at {self.server} cannot be used: {reply['reason']}. Check its id in the suite."
            )
        unreachable = reply["kind"] == "unreachable"
        message = (
            f"OpenML at {self.server} {'cannot be reached' if unreachable else 'failed'}: {reply['reason']}. "
            "Run again later to fill the gaps, or pass --offline to skip the attempt."
        )
        self._failures.append(message)
        if unreachable or self._failures[-REPEATED_FAILURES:] == [message] * REPEATED_FAILURES:
            self._given_up = message
            self.close()
        raise DatasetUnavailable(message)

    def _ask(self, kind: Kind, number: int) -> Entry | dict[str, Any]:
        self._helper = self._helper or _Helper(self._settings)
        try:
            return self._helper.ask(kind, number)
        except BaseException:
            self.close()
            raise


class _Helper:
    """The process of `openml_fetch`, with a temporary folder for all that it writes."""

    def __init__(self, settings: dict[str, Any]) -> None:
        self._scratch = Path(tempfile.mkdtemp(prefix="lossbench-openml-"))
        script = Path(__file__).with_name("fetch.py")
        with (self._scratch / "log").open("wb") as log:
            self._process = subprocess.Popen(
                [sys.executable, "-P", script, self._scratch],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                bufsize=0,
            )
        self.close = weakref.finalize(self, _stop, self._process, self._scratch)
        self._send(settings | {"started": time.time()})

    def ask(self, kind: Kind, number: int) -> Entry | dict[str, Any]:
        """The entry, or the fields of the helper's Failure."""
        assert self._process.stdout
        folder = Path(tempfile.mkdtemp(dir=self._scratch))
        self._send({"kind": kind, "id": number, "folder": str(folder)})
        line = self._process.stdout.readline()
        if not line:
            last = (self._scratch / "log").read_text(errors="replace").strip().rpartition("\n")[2]
            raise DatasetUnavailable(
                f"The process that downloads from OpenML ended with status {self._process.wait()}. {last}"
            )
        reply = json.loads(line)
        if "meta" in reply:
            files = {name: (folder / name).read_bytes() for name in PARTS if (folder / name).exists()}
            reply = Entry(reply["meta"], files)
        shutil.rmtree(folder, ignore_errors=True)
        return reply

    def _send(self, message: dict[str, Any]) -> None:
        assert self._process.stdin
        with suppress(BrokenPipeError):  # `ask` reports a helper that has ended.
            self._process.stdin.write(json.dumps(message).encode() + b"\n")


def _stop(process: subprocess.Popen[bytes], scratch: Path) -> None:
    with process:
        process.kill()
    shutil.rmtree(scratch, ignore_errors=True)


def _parse_server(url: str) -> tuple[str, tuple[str, str] | None]:
    """The server's base URL, and the credentials that were in it.

    >>> _parse_server("http://ann:secret@localhost:8080/api/v1/xml/")
    ('http://localhost:8080', ('ann', 'secret'))
    """
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid:
        raise InputError(f"The OpenML server must be an http or https URL, such as {DEFAULT_SERVER}.")
    path = parts.path.rstrip("/").removesuffix("/xml").removesuffix("/api/v1")
    auth = (unquote(parts.username), unquote(parts.password or "")) if parts.username else None
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2].lower()}{path}", auth
