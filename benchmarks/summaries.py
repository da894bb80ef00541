"""What is stored about a whole dataset and a whole plan. The report is built from these."""

from typing import Any

from benchmarks.records import Diagnosis, Params, Record

ALL_ROWS = -1
"""The number of the fold that trains on every row and has no test rows: the source of advice and models."""


class Member(Record):
    """One model in a strategy's prediction."""

    objective: str
    tuning_metric: str
    recentred: bool = False
    weight: float = 1.0

    @property
    def label(self) -> str:
        """Its name in a sentence."""
        return f"{self.objective} (recentred)" if self.recentred else self.objective


class Outcome(Record):
    """One strategy on one outer fold. A strategy that does not apply has none."""

    fold: int
    strategy: str
    business_metric: str
    members: tuple[Member, ...]
    score: float | None
    """None where the fit that it needs failed."""


class Gain(Record):
    """How much lower the advice's loss is than a baseline strategy's, with its 95% interval."""

    baseline: str
    baseline_score: float
    gain: float
    low: float
    high: float


class Verdict(Record):
    """The advice for one table, and what the outer folds say of the rule that gave it."""

    business_metric: str
    strategy: str
    members: tuple[Member, ...]
    params: tuple[Params, ...]
    """Per member: the tuned parameters, `rounds`, and the `factor` and `shift` of its move."""
    score: float
    gains: tuple[Gain, ...]
    total_ratio: float | None
    """Predicted total over actual total, where the target is never negative."""
    coverage: float | None
    """The share of rows at or below their prediction, for a metric that rewards a quantile."""
    sentences: tuple[str, ...]
    """The verdict in plain words; the first is the advice."""


class CellName(Record):
    """A cell, and the identity of its MLflow run."""

    objective: str
    tuning_metric: str
    identity: str


class CellScores(CellName):
    """A cell's test scores. The summary repeats them, so that a report need not fetch thousands of runs."""

    scores: dict[str, dict[int, float]]
    """By business metric or measure, then by fold."""


class FailedUnit(Record):
    """A failed search, or with no objective a failed diagnosis."""

    fold: int
    objective: str | None
    reason: str


class FoldSize(Record):
    """The size of an outer fold."""

    fold: int
    train_rows: int
    test_rows: int


class Synthetic(Record):
    """What a synthetic table was drawn from."""

    noise: str
    train_rows: int
    signal_to_noise: float
    right_objectives: tuple[str, ...]
    """Listed beforehand. Empty for the two worked cases, `house_prices` and `trading`."""


class DatasetSummary(Record):
    """One dataset under one plan."""

    name: str
    source: str
    checksum: str
    target_name: str
    rows: int
    source_rows: int
    """Rows before the preset's cap."""
    features: int
    split_rule: str
    folds: tuple[FoldSize, ...]
    synthetic: Synthetic | None
    business_metrics: tuple[str, ...]
    cells: tuple[CellScores, ...]
    not_applicable: dict[str, str]
    """The reason, by objective or metric."""
    failures: tuple[FailedUnit, ...]
    complete: bool
    """False where the sweep stopped before every unit had been tried."""
    diagnoses: dict[int, Diagnosis]
    """By outer fold; -1 is the diagnosis on all rows, made for a verdict."""
    outcomes: tuple[Outcome, ...]
    verdict: Verdict | None
    notes: tuple[str, ...]
    warnings: tuple[str, ...]


class Manifest(Record):
    """One plan: what was asked for."""

    identity: str
    suite: str
    preset: str
    first_look: bool
    """Whether the budget is too small to cite."""
    budget: dict[str, Any]
    versions: dict[str, str]
    datasets: dict[str, str]
    """The identity of each dataset's summary run, by name. A stopped sweep has not yet written them all."""
    missing: dict[str, str]
    """The reason, by dataset."""
