"""Executing a plan: run what is missing, keep each result at once, and publish each table as it completes."""

import math
import time
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from queue import Empty, SimpleQueue
from typing import Protocol

import pandas as pd

from benchmarks.errors import StoreError
from benchmarks.splits import Fold
from benchmarks.summaries import DatasetSummary
from lossbench_predictor.model import Model
from runner.advice.verdict import give_verdict, with_promise
from runner.execute.scheduler import Scheduler
from runner.fit.fit import fit
from runner.fit.roster import WITH_MODELS
from runner.plan.effort import effort
from runner.plan.table_plan import TablePlan
from runner.scores import FoldResult, run_fold, summarise
from runner.track.ledger import Ledger

_MOST_FOLDS_AT_ONCE = 64
STORE_PATIENCE = 30.0
"""Seconds for which a sweep with nothing left to run waits for the store to come back."""


class Watcher(Protocol):
    """Hears how a sweep is going."""

    def planned(self, table: str, efforts: dict[str, float]) -> None:
        """These tasks, by identity, are about to run. It hears of all of them before the first is done."""

    def step(self, line: str) -> None:
        """What is being done between tasks."""

    def say(self, message: str) -> None:
        """Something that the user should know."""


@dataclass
class Sweep:
    """One pass over a plan's tables.

    A few folds at a time are encoded, fitted and scored, each by a thread that waits for the fold's tasks. The
    calling thread publishes them, one table at a time.
    """

    ledger: Ledger
    scheduler: Scheduler
    watcher: Watcher
    cores: int
    """For describing the model of a verdict, which this process does."""
    deadline: float = math.inf
    summaries: dict[str, DatasetSummary] = field(default_factory=dict)
    """By dataset, as published."""
    _model: Model | None = None
    _predictions: pd.DataFrame | None = None
    _results: dict[TablePlan, list[FoldResult]] = field(default_factory=lambda: defaultdict(list))
    _unpublished: dict[TablePlan, DatasetSummary] = field(default_factory=dict)
    _store_away: bool = False

    def run(self, plans: Sequence[TablePlan]) -> bool:
        """Whether every task was tried before the deadline. Ctrl-C is raised again once work is saved."""
        scheduler, done = self.scheduler, SimpleQueue[Future[tuple[TablePlan, FoldResult]]]()
        threads = ThreadPoolExecutor(min(scheduler.pool.slots + 1, _MOST_FOLDS_AT_ONCE))
        try:
            folds = [(plan, fold) for plan in plans if self._is_unfinished(plan) for fold in plan.folds]
            for each in folds:
                threads.submit(self._run_fold, *each).add_done_callback(done.put)
            for _ in folds:
                plan, result = self._next(done)
                self._results[plan].append(result)
                if len(self._results[plan]) == len(plan.folds):
                    self._conclude(plan)
                    self._publish()
        except (KeyboardInterrupt, TimeoutError) as stop:
            threads.shutdown(wait=False, cancel_futures=True)
            scheduler.close()
            self._publish_whole_folds()
            if isinstance(stop, KeyboardInterrupt):
                raise
            return False
        finally:
            threads.shutdown(wait=False, cancel_futures=True)
        self._publish(patience=STORE_PATIENCE)
        return True

    def model(self, plan: TablePlan) -> Model | None:
        """The model of the table's verdict, if it has one. After an earlier run its members come from the spool."""
        summary = self.summaries.get(plan.table.name)
        if summary is None or summary.verdict is None:
            return None
        model = self._model or fit(plan.table, plan.folds[-1], plan.spec, self.scheduler).model(summary.verdict.shipped)
        return with_promise(model, plan.table, summary.verdict)

    def _run_fold(self, plan: TablePlan, fold: Fold) -> tuple[TablePlan, FoldResult]:
        return plan, run_fold(plan, fold, self.scheduler)

    def _is_unfinished(self, plan: TablePlan) -> bool:
        results = self.scheduler.results
        if summary := self.ledger.finished_summary(plan):
            self._settle(plan, summary)
            return False
        self.ledger.restore(plan, results)
        missing = {key: effort(plan, *task) for key, task in plan.tasks().items() if key not in results}
        self.watcher.planned(plan.table.name, missing)
        return True

    def _next(self, done: SimpleQueue[Future[tuple[TablePlan, FoldResult]]]) -> tuple[TablePlan, FoldResult]:
        while time.monotonic() < self.deadline:
            with suppress(Empty):
                return done.get(timeout=0.25).result()
        raise TimeoutError

    def _conclude(self, plan: TablePlan) -> None:
        results = self._results[plan]
        results.sort(key=lambda each: plan.folds.index(each.fold))
        summary = summarise(plan, results)
        if plan.spec.strategy and summary.complete:
            fits = [each.fit for each in results]
            summary, self._model, self._predictions = give_verdict(plan, fits, summary, self.cores, self.watcher.step)
        self._unpublished[plan] = summary

    def _publish(self, patience: float | None = None) -> None:
        """Publish what is concluded. With no `patience`, a store that is away is left for later."""
        give_up = time.monotonic() + (patience or 0)
        while self._unpublished:
            try:
                if self._store_away:
                    self.ledger.experiment.refresh()
                plan, summary = next(iter(self._unpublished.items()))
                self.watcher.step(f"Logging {summary.name} to MLflow.")
                # In a thread that Ctrl-C cannot reach, since a write that is cut off can leave SQLite locked.
                with ThreadPoolExecutor(1) as writer:
                    writer.submit(self.ledger.publish, plan, self._results[plan], summary, self._predictions).result()
                del self._unpublished[plan], self._results[plan]
                self._settle(plan, summary)
                self._store_away = False
            except StoreError as error:
                if not self._store_away:
                    self.watcher.say(f"{error} Finished work is kept, and is logged when the store is back.")
                self._store_away = True
                if patience is None:
                    return
                if time.monotonic() >= min(give_up, self.deadline):
                    raise
                time.sleep(2)

    def _publish_whole_folds(self) -> None:
        if self._store_away:
            return
        for plan, results in self._results.items():
            if len(results) < len(plan.folds):  # a verdict would delay the stop
                self._conclude(plan)
        self._publish()

    def _settle(self, plan: TablePlan, summary: DatasetSummary) -> None:
        """Drop from the spool what is no longer needed.

        MLflow holds a suite's records for good, but for those of a member that failed on some fold. It does not hold
        a verdict's members, so they stay until the next verdict: another strategy or export then trains nothing.
        """
        self.summaries[summary.name] = summary
        results, tasks = self.scheduler.results, plan.tasks(summary.failures)
        failed = {each.objective for each in summary.failures} & {each.name for each in plan.cells}
        for key in list(results) if summary.complete else ():
            if key.startswith(WITH_MODELS):
                stale = bool(plan.spec.strategy) and key not in tasks
            else:
                stale = key in tasks and getattr(tasks[key][1], "name", None) not in failed
            if stale:
                del results[key]
