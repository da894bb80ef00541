"""Tasks. Each is a pure function of its fields and its table, and runs in any process."""

import math
import re
import time
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from benchmarks import weighted
from benchmarks.boosting import Trainer
from benchmarks.datasets.table import Table
from benchmarks.diagnosis import diagnose
from benchmarks.encoding import Encoder
from benchmarks.metrics import Metric
from benchmarks.objectives import Objective
from benchmarks.records import Candidate, Diagnosis, Failure, PlugInRecord, SearchRecord
from benchmarks.splits import Fold
from benchmarks.strategies import PLUG_IN, UNTUNED, Evidence
from configs.models import Budget
from lossbench_predictor.trees import average
from runner.plan.identity import engine_versions
from runner.tune.ensemble import FoldData, untuned_model
from runner.tune.plug_in import Decider, centre_metric
from runner.tune.search import search

Result = SearchRecord | Diagnosis | PlugInRecord | Candidate | Failure

_XGBOOST_NOISE = re.compile(r"^\[\d\d:\d\d:\d\d\] \S+:\d+: |Stack trace:.*", re.DOTALL)
"""The time of day would make one fault look like many."""


@dataclass(frozen=True, eq=False)
class Task(ABC):
    """One piece of work on one outer fold."""

    identity: str
    fold: Fold
    budget: Budget
    versions: dict[str, str]
    """The planner's, which a remote worker must share."""
    needs: Mapping[str, str] = field(default_factory=dict, kw_only=True)
    """The identities of the tasks whose results it waits for, by name."""

    @property
    @abstractmethod
    def name(self) -> str | None:
        """An objective's or a strategy's; None for the diagnosis."""

    @abstractmethod
    def run(self, table: Table, trainer: Trainer) -> Result:
        """Do the work, reading no target of the fold's test rows."""

    def given(self, results: Mapping[str, Result]) -> Self:
        """The task, with the results that it needs."""
        return self


@dataclass(frozen=True, eq=False)
class DiagnosisTask(Task):
    """Says what the residuals look like."""

    @property
    def name(self) -> None:
        return None

    def run(self, table: Table, trainer: Trainer) -> Result:
        return diagnose(table, self.fold.train, trainer)


@dataclass(frozen=True, eq=False)
class SearchTask(Task):
    """Tunes one objective for every tuning metric."""

    objective: Objective
    metrics: tuple[Metric, ...]
    seconds: float = math.inf

    @property
    def name(self) -> str:
        return self.objective.name

    def run(self, table: Table, trainer: Trainer) -> Result:
        start, table = time.monotonic(), self.fold.learnt_from(table)
        data = FoldData(table, self.fold, Encoder(table, self.fold.train, trainer.seed), self.objective, trainer)
        record = search(data, self.metrics, self.budget, self.seconds)
        return record.model_copy(update={"seconds": time.monotonic() - start})


@dataclass(frozen=True, eq=False)
class UntunedTask(Task):
    """Fits the learner at its defaults, as a baseline. Nothing is chosen, so there are no validation rows."""

    metric: Metric
    objective: Objective

    @property
    def name(self) -> str:
        return UNTUNED

    def run(self, table: Table, trainer: Trainer) -> Result:
        table, fold = self.fold.learnt_from(table), self.fold
        encoder = Encoder(table, fold.train, trainer.seed)
        parts, bounds = untuned_model(fold, encoder, self.objective, trainer), fold.bounds(table, self.metric)
        train, test = (bounds.apply(average(parts, encoder.encode(rows))) for rows in (fold.train, fold.test))
        mean = weighted.mean(train, weighted.take(table.weights, fold.train))
        return Candidate(validation_score=math.inf, validation=np.empty(0), test=test, training_mean=mean)


@dataclass(frozen=True, eq=False)
class PlugInTask(Task):
    """Reads each business metric's point off the searches of smooth losses, which are its `needs`."""

    business_metrics: tuple[Metric, ...]
    tuning_metrics: tuple[Metric, ...]
    levels: tuple[float, ...]
    """Quantiles to give beside the first business metric's point."""
    searches: Mapping[str, SearchRecord] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return PLUG_IN

    def given(self, results: Mapping[str, Result]) -> Self:
        found = {name: results[identity] for name, identity in self.needs.items()}
        return replace(self, searches={name: each for name, each in found.items() if isinstance(each, SearchRecord)})

    def run(self, table: Table, trainer: Trainer) -> Result:
        table, fold, points = self.fold.learnt_from(table), self.fold, {}
        decider, tuned = Decider(table, fold, trainer), [each.name for each in self.tuning_metrics]
        rows = fold.actuals(table, fold.train), fold.actuals(table, fold.validation)
        for metric in self.business_metrics if self.searches else ():
            if blended_on := centre_metric(metric, self.tuning_metrics):
                levels = self.levels if metric is self.business_metrics[0] else ()
                points[metric.name] = decider.plug_in(Evidence(blended_on, self.searches, tuned, *rows), metric, levels)
        return PlugInRecord(points=points)


def run_task(task: Task, table: Table, threads: int) -> Result:
    """The task's record, or the reason why there is none."""
    try:
        if task.versions != (own := engine_versions(task.budget.learner)):
            return Failure(reason=f"A worker has {own} and the runner {task.versions}; install the same versions.")
        return task.run(table, Trainer(task.budget.learner, task.budget.seed, threads))
    except MemoryError:
        return Failure(reason="Memory ran out. Train on fewer rows with --max-rows, or use fewer --jobs.")
    except (Exception, SystemExit) as error:
        return Failure(reason=f"{type(error).__name__}: {_XGBOOST_NOISE.sub('', str(error)).strip()}")
