"""Where units run on this machine."""

import os
import signal
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from queue import SimpleQueue
from typing import TYPE_CHECKING, Protocol

import loky

from benchmarks.records import Failure

if TYPE_CHECKING:
    from benchmarks.datasets.table import Table
    from runner.execute.tasks import Result, Unit

Keep = Callable[["Result"], None]

_MEMORY_PER_JOB = 1.5e9
_COPIES_PER_WORKER = 5


class Pool(Protocol):
    """Runs units in the order given."""

    def submit(self, unit: "Unit", table: "Table", keep: Keep) -> Future[None]:
        """Run the unit. `keep` gets its result before the future is done."""

    def close(self) -> None:
        """Stop at once, dropping whatever is unfinished."""


def core_count(jobs: int | None) -> int:
    """`jobs`, where None is every core and -n is all but n - 1."""
    return jobs if jobs and jobs > 0 else max(1, loky.cpu_count() + 1 + (jobs or -1))


def share_cores(cores: int, units: int, table_bytes: int) -> tuple[int, int]:
    """Workers, and XGBoost threads for each. Cores that no worker can use become threads.

    >>> share_cores(8, 100, 10**6), share_cores(8, 2, 10**6), share_cores(2, 100, 4 * 10**8)
    ((8, 1), (2, 4), (1, 2))
    """
    affordable = int(cores * _MEMORY_PER_JOB / (_COPIES_PER_WORKER * max(table_bytes, 1)))
    workers = max(1, min(cores, units, affordable))
    return workers, cores // workers


class ThreadPool:
    """Threads of this process: nothing to start and nothing to copy. XGBoost releases the interpreter lock."""

    def __init__(self, workers: int, threads: int) -> None:
        self._executor, self._threads = ThreadPoolExecutor(workers), threads

    def submit(self, unit: "Unit", table: "Table", keep: Keep) -> Future[None]:
        return self._executor.submit(lambda: keep(self._run(unit, table)))

    def close(self) -> None:
        self._executor.shutdown(wait=False, cancel_futures=True)

    def _run(self, unit: "Unit", table: "Table") -> "Result":
        from runner.execute.tasks import run_unit

        return run_unit(unit, table, self._threads)


class ProcessPool(ThreadPool):
    """A process per worker, each behind an executor of its own, so that a death fails one unit alone."""

    def __init__(self, workers: int, threads: int) -> None:
        super().__init__(workers, threads)
        self._lock, self._closed = threading.Lock(), False
        self._started: list[loky.ProcessPoolExecutor] = []
        self._idle: SimpleQueue[loky.ProcessPoolExecutor] = SimpleQueue()
        for _ in range(workers):
            self._idle.put(self._start())

    def close(self) -> None:
        super().close()
        with self._lock:
            self._closed = True
        for worker in self._started:
            worker.shutdown(kill_workers=True)

    def _start(self) -> loky.ProcessPoolExecutor:
        # BLAS threads would fight the other workers for cores.
        env = {"OPENBLAS_NUM_THREADS": "1", "MKL_NUM_THREADS": "1", "OMP_NUM_THREADS": str(self._threads)}
        worker = loky.ProcessPoolExecutor(1, initializer=_prepare_worker, initargs=(os.getpid(),), env=env)
        self._started.append(worker)
        worker.submit(int)  # starts the process, which imports while the parent opens the store
        return worker

    def _run(self, unit: "Unit", table: "Table") -> "Result":
        from runner.execute.tasks import run_unit

        worker = self._idle.get()
        try:
            return worker.submit(run_unit, unit, table, self._threads).result()
        except loky.BrokenProcessPool as error:
            with self._lock:
                if self._closed:
                    raise
                worker = self._start()
            detail = " ".join(str(error).split()).partition("The exit codes")[2].partition("Detailed")[0].strip()
            return Failure(reason=f"The worker died, by a crash or for lack of memory. The exit codes {detail}")
        finally:
            self._idle.put(worker)


def _prepare_worker(parent: int) -> None:
    """Leave Ctrl-C to the parent, and never outlive it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.3)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
    import runner.execute.tasks  # noqa: F401
