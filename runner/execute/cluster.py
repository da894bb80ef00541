"""Running tasks on a Dask cluster."""

import warnings
from concurrent.futures import Future
from itertools import count
from typing import Any

from benchmarks.datasets.table import Table
from benchmarks.errors import InputError
from benchmarks.records import Failure
from runner.execute.pools import Keep
from runner.execute.tasks import Task, run_task


class ClusterPool:
    """Workers need only lossbench and a route to the scheduler."""

    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise InputError('--scheduler needs Dask. In the checkout, run: pip install ".[cluster]"') from None
        try:
            self._client = Client(address, timeout=10, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(f"No Dask scheduler answers at {address}. Start one with `dask scheduler`.") from error
        self._tables: dict[str, Any] = {}
        self._running: dict[str, Any] = {}
        self._order = count()

    def submit(self, task: Task, table: Table, keep: Keep) -> Future[None]:
        client, priority = self._client, 1 if task.needs else -next(self._order)
        if table.checksum not in self._tables:
            # A task, not scattered data: the scheduler can then hand the table out again when workers are lost.
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Sending large graph")
                self._tables[table.checksum] = client.submit(
                    _hold, table, key=f"table-{table.checksum}", priority=priority
                )
        done: Future[None] = Future()

        def finish(remote: Any) -> None:
            try:
                keep(remote.result() if remote.status == "finished" else _failure(remote))
                done.set_result(None)
            except Exception as error:
                done.set_exception(error)
            finally:
                del self._running[task.identity]

        remote = client.submit(run_task, task, self._tables[table.checksum], 1, pure=False, priority=priority)
        self._running[task.identity] = remote
        remote.add_done_callback(finish)
        return done

    def close(self) -> None:
        self._client.close()


def _hold(table: Table) -> Table:
    return table


def _failure(remote: Any) -> Failure:
    if remote.cancelled():
        return Failure(reason="The Dask scheduler went away or cancelled the task.")
    error = remote.exception()
    return Failure(reason=f"{type(error).__name__}: {error}")
