"""One dataset's part of a plan: its folds, its cells and its units."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from benchmarks.datasets.table import Table
from benchmarks.errors import InputError
from benchmarks.metrics import CustomMetric, Metric
from benchmarks.objectives import Objective
from benchmarks.records import Diagnosis
from benchmarks.splits import Fold, Splitter, cap_rows
from benchmarks.summaries import CellName
from configs.models import Budget
from runner.execute.tasks import Result, Unit
from runner.plan.identity import engine_versions, identity
from runner.plan.question import Question
from runner.tune.space import search_space


@dataclass(frozen=True, eq=False)
class Comparison:
    """Every objective and tuning metric that applies to one table."""

    table: Table
    source_rows: int
    folds: tuple[Fold, ...]
    split_rule: str
    question: Question
    """Without what does not apply."""
    not_applicable: Mapping[str, str]
    budget: Budget
    shortlists: Mapping[int, frozenset[str]] | None = None
    """By fold, the objectives that its strategies may choose from. None means all."""

    @classmethod
    def plan(cls, whole: Table, question: Question, budget: Budget) -> Self:
        """Cap the table, split it, and set aside what does not apply."""
        table = cap_rows(whole, budget.max_rows, budget.seed).check()
        given = bool(table.source_folds) and (budget.source_folds or len(table.source_folds) == budget.folds)
        # Given folds let repeated rows straddle a split. Validation must too, or it tunes for another task.
        splitter = Splitter(table, budget.seed, repeats_together=not given)
        if given:
            splits, rule = list(table.source_folds), "independent draws" if table.truth else "OpenML's folds"
        else:
            splits, rule = (splitter.split(np.arange(len(table)), budget.folds), f"seeded folds, {splitter.rule}")
        folds = [splitter.fold(number, split, budget.inner_folds) for number, split in enumerate(splits)]
        if question.advice:
            folds.append(splitter.all_rows(budget.inner_folds))
        return cls(table, len(whole), tuple(folds), rule, *applicable(question, table), budget)

    @property
    def objectives(self) -> list[Objective]:
        """The objectives to run. One that any fold shortlists is run on every fold."""
        listed = None if self.shortlists is None else frozenset().union(*self.shortlists.values())
        return [each for each in self.question.objectives if listed is None or each.name in listed]

    @cached_property
    def identity(self) -> str:
        """The identity of its summary."""
        question, advice = self.question, self.question.advice
        return identity(
            self._footing,
            sorted(self._objective_identity(objective) for objective in question.objectives),
            [(metric.fingerprint, metric.matched) for metric in question.business_metrics],
            advice and (advice.metric.fingerprint, advice.strategy, advice.shortlist),
            dict(self.not_applicable),
        )

    def cells(self, objective: Objective) -> list[CellName]:
        """The objective's cells."""
        search = self._objective_identity(objective)
        return [
            CellName(objective=objective.name, tuning_metric=metric.name, identity=identity(search, metric.name))
            for metric in self.question.tuning_metrics
        ]

    def unit(self, fold: Fold, objective: Objective | None) -> Unit:
        """A search, or with no objective the fold's diagnosis."""
        owner = self._objective_identity(objective) if objective else self._footing
        return Unit(identity(owner, fold.number), fold, objective, self.question.tuning_metrics, self.budget)

    def diagnoses(self) -> list[Unit]:
        """A diagnosis per fold."""
        return [self.unit(fold, None) for fold in self.folds]

    def units(self) -> list[Unit]:
        """Fold by fold, so that a stopped sweep holds whole comparisons."""
        objectives = self.objectives if self.question.tuning_metrics else []
        return [self.unit(fold, objective) for fold in self.folds for objective in [*objectives, None]]

    def shortlisted(self, diagnoses: Mapping[int, Result], brief: bool = False) -> Self:
        """Narrowed, fold by fold, to the default, matched and prescribed objectives and the likeliest others.

        A `brief` list goes without the default and the diagnosis's runner-up, to leave the rest more time.
        """
        assert self.question.advice
        always = {"pseudo_huber", self.question.advice.metric.matched or "squared_error"}
        if not brief:
            always.add("squared_error")
        shortlists = dict.fromkeys(diagnoses, frozenset(always))
        for number, each in diagnoses.items():
            if isinstance(each, Diagnosis):
                shortlists[number] |= {each.objective} if brief else {each.objective, each.runner_up_objective}
        return replace(self, shortlists=shortlists)

    @cached_property
    def _footing(self) -> str:
        """What all of its cells share."""
        table = self.table
        splits = [(fold.number, fold.train, fold.test, [split.test for split in fold.inner]) for fold in self.folds]
        metrics = [metric.fingerprint for metric in self.question.tuning_metrics]
        budget = self.budget.model_dump(exclude={"max_rows", "folds", "source_folds"})  # the splits say these
        return identity(table.name, table.source, table.checksum, splits, metrics, budget, engine_versions())

    def _objective_identity(self, objective: Objective) -> str:
        return identity(self._footing, objective.fingerprint, search_space(objective, self.budget.max_rounds))


def applicable(question: Question, table: Table) -> tuple[Question, dict[str, str]]:
    """The question without the objectives and metrics that the target rules out, and the reason for each."""
    everything: list[Objective | Metric] = [*question.objectives, *question.business_metrics]
    reasons = {each.name: reason for each in everything if (reason := each.domain.objection(each.name, table.target))}
    for metric in question.business_metrics:
        if table.weights is not None and isinstance(metric, CustomMetric) and not metric.takes_weights:
            raise InputError(f"{table.name} has weights; give the metric {metric.name} a `sample_weight` parameter.")
    narrowed = replace(
        question,
        objectives=tuple(each for each in question.objectives if each.name not in reasons),
        tuning_metrics=tuple(each for each in question.tuning_metrics if each.name not in reasons),
        business_metrics=tuple(each for each in question.business_metrics if each.name not in reasons),
    )
    if question.advice and question.advice.metric.name in reasons:
        raise InputError(f"{reasons[question.advice.metric.name]}. Choose another business metric, such as mae.")
    if question.advice and all(each.reference for each in narrowed.objectives):
        raise InputError(
            ". ".join([*reasons.values(), "No objective is left to advise; add one such as squared_error."])
        )
    return narrowed, reasons
