"""Plans and findings as MLflow runs."""

from collections.abc import MutableMapping, Sequence
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from statistics import fmean

from analysis import store
from analysis.store import FAILED, FINISHED, KILLED
from benchmarks.records import Record, SearchRecord
from benchmarks.summaries import DatasetSummary, FailedUnit, Manifest
from runner.execute.tasks import Result
from runner.findings import Findings
from runner.plan.comparison import Comparison
from runner.track.cells import cell_metrics, read_cell, write_cell
from runner.track.experiment import Entry, Experiment

_TAGGED_VERSIONS = ("lossbench", "engine", "xgboost", "optuna", "python")
"""The plan holds the rest."""


class Ledger:
    """One plan's runs in an experiment."""

    def __init__(self, experiment: Experiment, manifest: Manifest) -> None:
        self.experiment = experiment
        self._tags = {f"version.{name}": manifest.versions[name] for name in _TAGGED_VERSIONS}
        self._tags |= {"seed": str(manifest.budget["seed"]), "preset": manifest.preset}
        tags = self._tags | {store.PLANNED_AT: datetime.now(UTC).isoformat()}
        name = f"plan: {manifest.suite}, {manifest.preset}"
        experiment.write(
            Entry(store.PLAN, manifest.identity, name, partial(_dump, manifest, store.MANIFEST_FILE), tags=tags)
        )

    def finished_summary(self, comparison: Comparison) -> DatasetSummary | None:
        """The comparison's summary, if it and all of its cells are whole."""
        if not self.experiment.finished(comparison.identity):
            return None
        with self.experiment.downloaded(comparison.identity, [store.SUMMARY_FILE]) as folder:
            summary = DatasetSummary.model_validate_json((folder / store.SUMMARY_FILE).read_bytes())
        return summary if all(self.experiment.finished(cell.identity) for cell in summary.cells) else None

    def restore(self, comparison: Comparison, results: MutableMapping[str, Result]) -> None:
        """Bring back the records of objectives whose cells are finished, since strategies need them all."""
        files = [store.SEARCH_FILE, store.VALIDATION_FILE, store.PREDICTIONS_FILE]
        for objective in comparison.objectives:
            cells, units = (
                comparison.cells(objective),
                [comparison.unit(fold, objective) for fold in comparison.folds],
            )
            if all(unit.identity in results for unit in units) or not all(
                self.experiment.finished(cell.identity) for cell in cells
            ):
                continue
            stored = {}
            for cell in cells:
                with self.experiment.downloaded(cell.identity, files) as folder:
                    stored[cell.tuning_metric] = read_cell(folder)
            for unit in units:
                results[unit.identity] = SearchRecord(
                    cells={name: each[unit.fold.number] for name, each in stored.items()}
                )

    def publish(self, findings: Findings) -> DatasetSummary:
        """Write the cells and then the summary that names them."""
        comparison, summary = findings.comparison, findings.summary()
        table = comparison.table
        tags = self._tags | {"source": table.source, "splits": comparison.split_rule}
        shared = {
            store.DATASET: table.name,
            "rows": len(table),
            "folds": len(summary.folds),
            "trials": comparison.budget.trials,
        }
        for cell in summary.cells:
            searches = findings.searches(cell.objective)
            folds = {fold: search.cells[cell.tuning_metric] for fold, search in searches.items()}
            failures = [each for each in summary.failures if each.objective == cell.objective]
            status = _status(bool(failures), summary.complete)
            metrics = cell_metrics(cell, status == FINISHED)
            if not self.experiment.finished(cell.identity, list(metrics)):
                entry = Entry(
                    kind=store.CELL,
                    identity=cell.identity,
                    name=f"{table.name} / {cell.objective} / {cell.tuning_metric}",
                    write_artifacts=partial(write_cell, comparison, folds),
                    status=status,
                    params=shared | {store.OBJECTIVE: cell.objective, store.TUNING_METRIC: cell.tuning_metric},
                    metrics=metrics,
                    tags=tags | _failure_tag(failures),
                    table=table,
                )
                self.experiment.write(entry)
        status = _status(bool(summary.failures), summary.complete)
        entry = Entry(
            kind=store.SUMMARY,
            identity=comparison.identity,
            name=f"{table.name} / strategies",
            write_artifacts=partial(_dump, summary, store.SUMMARY_FILE),
            status=status,
            metrics=_strategy_scores(summary) if status == FINISHED else {},
            tags=tags | {store.DATASET: table.name} | _failure_tag(summary.failures),
            table=table,
        )
        self.experiment.write(entry)
        return summary


def _status(failed: bool, complete: bool) -> str:
    return FAILED if failed else FINISHED if complete else KILLED


def _failure_tag(failures: Sequence[FailedUnit]) -> dict[str, str]:
    reasons = [f"{each.objective or 'diagnosis'}, fold {each.fold}: {each.reason}" for each in failures]
    return {store.FAILURE: "\n".join(reasons)} if reasons else {}


def _strategy_scores(summary: DatasetSummary) -> dict[str, float]:
    scores: dict[str, list[float]] = {}
    for outcome in summary.outcomes:
        if outcome.score is not None:
            key = f"strategy/{outcome.strategy}/{store.metric_key(outcome.business_metric)}"
            scores.setdefault(key, []).append(outcome.score)
    return {key: fmean(values) for key, values in scores.items() if len(values) == len(summary.folds)}


def _dump(record: Record, file: str, folder: Path) -> None:
    (folder / file).write_text(record.model_dump_json(), encoding="utf-8")
