"""Scoring on test rows: each fold's cells and strategies, and the summary of a table that is stored."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import partial

import numpy as np

from analysis import store
from benchmarks import weighted
from benchmarks.boosting import Trainer
from benchmarks.datasets.table import Table
from benchmarks.metrics import Actuals, Metric
from benchmarks.records import Diagnosis, Failure, MemberFit
from benchmarks.rules_of_thumb import rules_of_thumb
from benchmarks.splits import Fold, rows_without_each
from benchmarks.strategies import ADVICE, ORACLE, STRATEGIES, Choice, OutOfFold, blend_of, failed, known_rows
from benchmarks.summaries import CellName, CellScores, DatasetSummary, FailedTask, FoldSize, Outcome, Synthetic
from runner.execute.scheduler import Scheduler
from runner.execute.tasks import Task
from runner.fit.fit import Fit, fit
from runner.plan.table_plan import TablePlan
lazy from benchmarks.diagnosis import diagnose


@dataclass(frozen=True, eq=False)
class FoldResult:
    """All that was fitted on one fold, and how each strategy did on its test rows."""

    fold: Fold
    fit: Fit
    diagnosis: Diagnosis | Failure | None
    outcomes: tuple[Outcome, ...]


def run_fold(plan: TablePlan, fold: Fold, scheduler: Scheduler) -> FoldResult:
    """Fit and diagnose one fold, and score its strategies."""
    table, spec, diagnosing = plan.table, plan.spec, None
    if identity := plan.diagnosis_identity(fold):
        task = Task(identity, partial(diagnose, rows=fold.train), Trainer(spec.budget.learner, spec.budget.seed))
        diagnosing = scheduler.submit(task, table)
    fitted, diagnosis = fit(table, fold, spec, scheduler), diagnosing and diagnosing.result()
    assert diagnosis is None or isinstance(diagnosis, Diagnosis | Failure)
    test, level = fold.actuals(table, fold.test), table.level(fold.test)
    outcomes = [
        outcome
        for metric in (spec.business_metrics if len(fold.test) else ())
        for outcome in score_strategies(fitted.out_of_fold(metric, diagnosis), fold, test, level)
    ]
    for name, prediction in rules_of_thumb(table, fold, spec.metric).items() if len(fold.test) else ():
        outcomes.append(scored(name, (), spec.metric, fold, test, prediction))
    return FoldResult(fold, fitted, diagnosis, tuple(outcomes))


def score_strategies(seen: OutOfFold, fold: Fold, test: Actuals, level: np.ndarray | float = 1) -> list[Outcome]:
    """Every strategy that applies, chosen and then scored on the test rows; and the best cell in hindsight."""

    def outcome(strategy: str, choice: Choice) -> Outcome:
        return scored(strategy, choice, seen.metric, fold, test, predicted_by(seen, strategy, choice, level))

    outcomes = [outcome(name, choice) for name, rule in STRATEGIES.items() if (choice := rule(seen))]
    cells = [
        seen.single(name, metric) for name in sorted(seen.fits.keys() - STRATEGIES) for metric in seen.tuning_metrics
    ]
    bounds = [outcome(ORACLE, cell) for cell in cells if cell and not failed(cell)]
    return outcomes + sorted(bounds, key=lambda bound: bound.score or 0.0)[:1]


def predicted_by(seen: OutOfFold, strategy: str, choice: Choice, level: np.ndarray | float) -> np.ndarray | None:
    """What a strategy's choice predicts for the test rows, or None if its fit failed. See `Table.level`."""
    mix = seen.shipped if strategy in ADVICE else blend_of
    return None if failed(choice) else level * mix(choice).predict(known_rows(choice, "test"))


def scored(
    strategy: str, choice: Choice, metric: Metric, fold: Fold, test: Actuals, prediction: np.ndarray | None
) -> Outcome:
    """A strategy's test predictions as an outcome. With None its fit failed."""
    members, blocks = tuple(each.brief() for each in choice), fold.test_blocks
    found = partial(Outcome, fold=fold.number, strategy=strategy, business_metric=metric.name, members=members)
    if prediction is None:
        return found(score=None)
    # A fold of one block has nothing left without it, and its own score stands in with no weight.
    rests = [] if blocks is None or strategy == ORACLE else rows_without_each(blocks) or [np.arange(len(blocks))]
    without_block = tuple(metric.score(test.take(rows), prediction[rows]) for rows in rests)
    return found(score=metric.score(test, prediction), without_block=without_block)


def rows_tested(table: Table, fold: Fold) -> dict[str, np.ndarray]:
    """The columns that are stored beside a fold's test predictions."""
    actuals, ones = fold.actuals(table, fold.test), np.ones(len(fold.test))
    weights = weighted.product(actuals.weights, ones)
    return {
        "row": table.rows[fold.test],
        "y_true": actuals.y,
        "weight": weights,
        "floor": actuals.floor * ones,
        "level": table.level(fold.test),
    }


def failures_of(fitted: Fit, diagnosis: Diagnosis | Failure | None = None) -> list[FailedTask]:
    """The fold's tasks that failed."""
    results = [*fitted.members.items(), (None, diagnosis)]
    fold = fitted.data.fold.number
    return [
        FailedTask(fold=fold, objective=name, reason=each.reason) for name, each in results if isinstance(each, Failure)
    ]


def summarise(plan: TablePlan, results: Sequence[FoldResult]) -> DatasetSummary:
    """The record of a table, without a verdict. `results` are those of its folds that are whole, in order."""
    table, cells = plan.table, []
    for cell in (cell for each in plan.cells.values() for cell in each):
        scores: dict[str, dict[int, float]] = defaultdict(dict)
        for result in results:
            for name, score in _cell_scores(cell, result):
                scores[name][result.fold.number] = score
        cells.append(CellScores(**dict(cell), scores=scores))
    return DatasetSummary(
        name=table.name,
        source=table.source,
        checksum=table.checksum,
        target_name=table.roles.target,
        rows=len(table),
        source_rows=plan.source_rows,
        features=table.features.shape[1],
        split_rule=plan.split_rule,
        folds=tuple(
            FoldSize(fold=fold.number, train_rows=len(fold.train), test_rows=len(fold.test))
            for fold in plan.folds
            if len(fold.test)
        ),
        ordered=table.times is not None,
        samples=bool(plan.spec.budget.train_rows),
        synthetic=Synthetic(**asdict(table.truth)) if table.truth else None,
        business_metrics=tuple(metric.name for metric in plan.spec.business_metrics),
        cells=tuple(cells),
        not_applicable=dict(plan.not_applicable),
        failures=tuple(failure for each in results for failure in failures_of(each.fit, each.diagnosis)),
        complete=len(results) == len(plan.folds),
        diagnoses={each.fold.number: each.diagnosis for each in results if isinstance(each.diagnosis, Diagnosis)},
        outcomes=tuple(outcome for each in results for outcome in each.outcomes),
        verdict=None,
        notes=table.notes,
        warnings=table.warnings,
    )


def _cell_scores(cell: CellName, result: FoldResult) -> Iterator[tuple[str, float]]:
    """The cell's business metrics and measures on one fold."""
    fold, table, member = result.fold, result.fit.table, result.fit.members[cell.objective]
    if not len(fold.test) or not isinstance(member, MemberFit) or not (plain := member.find(cell.tuning_metric)):
        return
    actuals, held_out, metrics = (
        fold.actuals(table, fold.test),
        result.fit.data.validation,
        result.fit.spec.business_metrics,
    )
    level = table.level(fold.test)
    for metric in metrics:
        yield metric.name, metric.score(actuals, level * plain.test)
        if metric.name == cell.tuning_metric:
            yield (
                store.recentred_key(metric.name),
                metric.score(actuals, level * (member.find(metric.name, True) or plain).test),
            )
    yield from {store.ROUNDS: plain.rounds, store.CAPPED: float(plain.capped)}.items()
    yield store.VALIDATION_R2, weighted.r_squared(held_out.y, plain.validation, held_out.weights)
    if plain.efficiency is not None:
        yield store.EFFICIENCY, plain.efficiency
    if any(metric.floored for metric in metrics):
        yield store.FLOORED_SHARE, weighted.mean(plain.test <= actuals.floor)
    if truth := table.truth:
        for name, true in ((store.DISTANCE_TO_MEAN, truth.mean), (store.DISTANCE_TO_MEDIAN, truth.median)):
            yield name, weighted.mean((plain.test - true[fold.test]) ** 2) ** 0.5
