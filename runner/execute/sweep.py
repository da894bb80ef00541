"""Executing a plan: run what is missing, keep each result at once, and publish each dataset as it completes."""

import math
import time
from collections.abc import MutableMapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import partial
from queue import Empty, SimpleQueue
from typing import Protocol

from benchmarks.errors import StoreError
from benchmarks.summaries import DatasetSummary
from runner.execute.pools import Pool
from runner.execute.tasks import Result, Unit
from runner.findings import Findings
from runner.plan.comparison import Comparison
from runner.track.ledger import Ledger

STORE_PATIENCE = 30.0
"""Seconds for which a sweep with nothing left to run waits for the store to come back."""


class Watcher(Protocol):
    """Hears how a sweep is going."""

    def planned(self, comparison: Comparison, units: Sequence[Unit]) -> None:
        """These units are about to run."""

    def ran(self, comparison: Comparison, unit: Unit) -> None:
        """One of them is done."""

    def say(self, message: str) -> None:
        """Something that the user should know."""


@dataclass
class Sweep:
    """One pass over some comparisons."""

    ledger: Ledger
    results: MutableMapping[str, Result]
    pool: Pool
    watcher: Watcher
    deadline: float = math.inf
    summaries: dict[str, DatasetSummary] = field(default_factory=dict)
    """By dataset, as published."""
    _done: SimpleQueue[tuple[Comparison, Unit, Future[None]]] = field(default_factory=SimpleQueue)
    _running: dict[Comparison, int] = field(default_factory=dict)
    _unpublished: list[Comparison] = field(default_factory=list)
    _store_away: bool = False

    def run(self, comparisons: Sequence[Comparison]) -> bool:
        """Whether every unit was tried before the deadline. Ctrl-C is raised again once work is saved."""
        started: list[Comparison] = []
        try:
            for comparison in comparisons:
                if summary := self.ledger.finished_summary(comparison):
                    self._settle(comparison, summary)
                    continue
                if comparison.question.advice and comparison.question.advice.shortlist:
                    comparison = self._shortlist(comparison)
                self.ledger.restore(comparison, self.results)
                started.append(comparison)
                self._submit(comparison, comparison.units())
            self._unpublished += [comparison for comparison in started if not self._running[comparison]]
            while any(self._running.values()):
                if not self._running[comparison := self._next()]:
                    self._unpublished.append(comparison)
                    self._publish()
        except (KeyboardInterrupt, TimeoutError) as stop:
            self.pool.close()
            self._publish_whole_folds(started)
            if isinstance(stop, KeyboardInterrupt):
                raise
            return False
        self._publish(patience=STORE_PATIENCE)
        return True

    def _shortlist(self, comparison: Comparison) -> Comparison:
        self._submit(comparison, comparison.diagnoses())
        while self._running[comparison]:
            self._next()
        return comparison.shortlisted(
            {unit.fold.number: self.results[unit.identity] for unit in comparison.diagnoses()}
        )

    def _submit(self, comparison: Comparison, units: Sequence[Unit]) -> None:
        missing = [unit for unit in units if unit.identity not in self.results]
        self._running[comparison] = len(missing)
        self.watcher.planned(comparison, missing)
        for unit in missing:
            future = self.pool.submit(unit, comparison.table, partial(self.results.__setitem__, unit.identity))
            future.add_done_callback(partial(self._note, comparison, unit))

    def _note(self, comparison: Comparison, unit: Unit, future: Future[None]) -> None:
        self._done.put((comparison, unit, future))

    def _next(self) -> Comparison:
        """Wait for a unit, and return its comparison."""
        while time.monotonic() < self.deadline:
            try:
                comparison, unit, future = self._done.get(timeout=0.25)
            except Empty:
                continue
            future.result()
            self._running[comparison] -= 1
            self.watcher.ran(comparison, unit)
            return comparison
        raise TimeoutError

    def _publish(self, patience: float | None = None) -> None:
        """Publish what is complete. With no `patience`, a store that is away is left for later."""
        give_up = time.monotonic() + (patience or 0)
        while self._unpublished:
            try:
                if self._store_away:
                    self.ledger.experiment.refresh()
                comparison = self._unpublished[0]
                self._settle(comparison, self.ledger.publish(Findings(comparison, self.results)))
                del self._unpublished[0]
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

    def _publish_whole_folds(self, started: Sequence[Comparison]) -> None:
        self._unpublished = [
            comparison
            for comparison in started
            if comparison.table.name not in self.summaries
            and all(unit.identity in self.results for unit in comparison.units() if unit.fold is comparison.folds[0])
        ]
        if self._unpublished and not self._store_away:
            self.ledger.experiment.refresh()  # the stop may have come in the middle of a write
            self._publish()

    def _settle(self, comparison: Comparison, summary: DatasetSummary) -> None:
        """Drop the records that MLflow now holds for good."""
        self.summaries[summary.name] = summary
        if summary.complete:
            failed = {failure.objective for failure in summary.failures}
            for unit in comparison.units():
                if unit.identity in self.results and not (unit.objective and unit.objective.name in failed):
                    del self.results[unit.identity]
