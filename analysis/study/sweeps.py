"""The study's sweeps, and comparisons that reach across them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Self

from analysis.numbers import TIE
from analysis.read import read_results
from analysis.results import Dataset, Results, Scores
from analysis.statistics.contrasts import Tally, tally_scores
from benchmarks.errors import InputError

Side = Mapping[str, Scores]
"""Scores on one business metric, by dataset."""


@dataclass(frozen=True)
class Study:
    """Each field is the suite of that name under the `standard` preset. The last three repeat parts of the first."""

    regression: Results
    noise: Results
    independent: Results
    longer: Results
    newest_xgboost: Results

    @classmethod
    def read(cls, uri: str) -> Self:
        """All five, from one store."""
        return cls(*(read_results(uri, f"{field.name}-standard") for field in fields(cls)))

    def __post_init__(self) -> None:
        rows = {each.name: self._rows(self.regression, each) for each in self.regression.datasets}
        for results in self.all:
            if sum(each.summary.complete for each in results.datasets) < len(results.manifest.datasets):
                raise InputError(f"{results.experiment} is not finished; `make study` resumes it.")
        for results in self.repeats:
            for dataset in results.datasets:
                if rows.get(dataset.name) != self._rows(results, dataset):
                    raise InputError(
                        f"{results.experiment} ran {dataset.name} on other rows or folds than "
                        f"{self.regression.experiment}. Run `make study` again, so that all get the same flags."
                    )

    @property
    def all(self) -> tuple[Results, ...]:
        """Every sweep."""
        return self.regression, self.noise, *self.repeats

    @property
    def repeats(self) -> tuple[Results, ...]:
        """The sweeps that repeat cells of `regression` with one thing changed."""
        return self.independent, self.longer, self.newest_xgboost

    def tally(self, side: Side, baseline: Side, metric: str, names: Sequence[str]) -> Tally:
        """One side against another on these real tables."""
        datasets = [each for each in self.regression.datasets if each.name in names]
        pairs = ((each, side[each.name], baseline[each.name]) for each in datasets)
        return tally_scores("side", "baseline", metric, pairs, TIE)

    @staticmethod
    def _rows(results: Results, dataset: Dataset) -> tuple[object, ...]:
        """All that decides which rows are in which fold."""
        summary = dataset.summary
        return summary.checksum, summary.split_rule, summary.folds, results.manifest.budget["seed"]


def cell(results: Results, objective: str, tuning_metric: str, metric: str) -> Side:
    """A cell's scores."""
    return {each.name: each.cell((objective, tuning_metric), metric) for each in results.datasets}


def strategy(results: Results, name: str, metric: str) -> Side:
    """A strategy's scores."""
    return {each.name: each.strategy(name, metric) for each in results.datasets}


def names(results: Results) -> list[str]:
    """The sweep's tables."""
    return [each.name for each in results.datasets]


def label(tally: Tally) -> str:
    """A fixed comparison, as a column's heading."""
    return f"{tally.side} on {tally.metric}"
