"""What a comparison's results amount to: strategies, a verdict, and the summary that is stored."""

from collections.abc import Mapping
from dataclasses import asdict

from analysis import store
from benchmarks import weighted
from benchmarks.metrics import Metric
from benchmarks.records import Diagnosis, Failure, SearchRecord
from benchmarks.splits import Fold
from benchmarks.strategies import Evidence, score_strategies
from benchmarks.summaries import (
    ALL_ROWS,
    CellName,
    CellScores,
    DatasetSummary,
    FailedUnit,
    FoldSize,
    Synthetic,
    Verdict,
)
from runner.execute.tasks import Result
from runner.plan.comparison import Comparison
from runner.verdict import give_verdict


class Findings:
    """A comparison and those of its results that exist."""

    def __init__(self, comparison: Comparison, results: Mapping[str, Result]) -> None:
        self.comparison = comparison
        self._results = {
            (unit.fold.number, unit.objective.name if unit.objective else None): results[unit.identity]
            for unit in comparison.units()
            if unit.identity in results
        }
        unfinished = {unit.fold.number for unit in comparison.units() if unit.identity not in results}
        self.whole_folds = [fold for fold in comparison.folds if fold.number not in unfinished]
        self.complete = not unfinished
        self.failures = tuple(
            FailedUnit(fold=fold, objective=objective, reason=result.reason)
            for (fold, objective), result in self._results.items()
            if isinstance(result, Failure)
        )

    def searches(self, objective: str) -> dict[Fold, SearchRecord]:
        """The objective's records, on the folds where every unit has been tried."""
        results = {fold: self._results[fold.number, objective] for fold in self.whole_folds}
        return {fold: result for fold, result in results.items() if isinstance(result, SearchRecord)}

    def evidence(self, fold: Fold, metric: Metric) -> Evidence:
        """What the strategies may see on this fold."""
        comparison, diagnosis = self.comparison, self._results[fold.number, None]
        assert not isinstance(diagnosis, SearchRecord)
        searches = {
            objective.name: result
            for objective in comparison.objectives
            if not objective.reference
            and isinstance(result := self._results.get((fold.number, objective.name)), SearchRecord | Failure)
        }
        tuned = [each.name for each in comparison.question.tuning_metrics]
        shortlist = comparison.shortlists[fold.number] if comparison.shortlists else None
        return Evidence(metric, searches, tuned, diagnosis, fold.actuals(comparison.table, fold.validation), shortlist)

    def summary(self) -> DatasetSummary:
        """The record of the whole comparison."""
        comparison = self.comparison
        table, metrics = comparison.table, comparison.question.business_metrics
        return DatasetSummary(
            name=table.name,
            source=table.source,
            checksum=table.checksum,
            target_name=table.target_name,
            rows=len(table),
            source_rows=comparison.source_rows,
            features=table.features.shape[1],
            split_rule=comparison.split_rule,
            folds=tuple(
                FoldSize(fold=fold.number, train_rows=len(fold.train), test_rows=len(fold.test))
                for fold in comparison.folds
                if fold.number != ALL_ROWS
            ),
            synthetic=Synthetic(**asdict(table.truth)) if table.truth else None,
            business_metrics=tuple(metric.name for metric in metrics),
            cells=tuple(
                CellScores(**cell.model_dump(), scores=self._scores(cell))
                for objective in comparison.objectives
                for cell in comparison.cells(objective)
            ),
            not_applicable=dict(comparison.not_applicable),
            failures=self.failures,
            complete=self.complete,
            diagnoses={fold: each for (fold, _), each in self._results.items() if isinstance(each, Diagnosis)},
            outcomes=tuple(
                outcome
                for fold in self.whole_folds
                if fold.number != ALL_ROWS
                for metric in metrics
                for outcome in score_strategies(
                    self.evidence(fold, metric), fold.number, fold.actuals(table, fold.test)
                )
            ),
            verdict=self._verdict(),
            notes=table.notes,
            warnings=table.warnings,
        )

    def _scores(self, cell: CellName) -> dict[str, dict[int, float]]:
        table, metrics = self.comparison.table, self.comparison.question.business_metrics
        by_name: dict[str, dict[int, float]] = {}
        for fold, search in self.searches(cell.objective).items():
            if fold.number == ALL_ROWS:
                continue
            actuals, prediction = fold.actuals(table, fold.test), search.cells[cell.tuning_metric].plain.test
            scores = {metric.name: metric.score(actuals, prediction) for metric in metrics}
            if any(metric.floored for metric in metrics):
                scores[store.FLOORED_SHARE] = weighted.mean(prediction <= actuals.floor)
            if truth := table.truth:
                for name, true in ((store.DISTANCE_TO_MEAN, truth.mean), (store.DISTANCE_TO_MEDIAN, truth.median)):
                    scores[name] = weighted.mean((prediction - true[fold.test]) ** 2) ** 0.5
            for name, score in scores.items():
                by_name.setdefault(name, {})[fold.number] = score
        return by_name

    def _verdict(self) -> Verdict | None:
        comparison, advice = self.comparison, self.comparison.question.advice
        if advice is None or not self.complete:
            return None
        evidence = {fold: self.evidence(fold, advice.metric) for fold in comparison.folds}
        return give_verdict(comparison.table, evidence, advice.strategy, comparison.budget.seed)
