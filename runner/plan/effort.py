"""How long units take."""

import time
from collections.abc import Sequence
from dataclasses import replace

from benchmarks.boosting import bin_count
from benchmarks.datasets.table import Table
from benchmarks.diagnosis.pilot import PILOT_ROWS
from benchmarks.splits import HOLD_OUT_FROM
from runner.execute.tasks import Unit, run_unit
from runner.plan.comparison import Comparison

_PROBE_ROUNDS = 100


def _round_seconds(rows: int, features: int) -> float:
    """One boosting round of depth 5 or so, on one core of a laptop."""
    return 1e-4 + 1.2e-5 * features * bin_count(rows) / 64 + rows * (3e-8 + 1.5e-9 * features)


def affordable_rounds(table: Table, core_seconds: float) -> tuple[int, int]:
    """The rounds and inner folds with which four objectives get a few trials each in this much time."""
    rounds = core_seconds / 4 / 4 / _round_seconds(len(table), table.features.shape[1])
    # Where time is short, more rounds gain more than a steadier validation score does.
    hold_out = len(table) >= HOLD_OUT_FROM or (len(table) >= 1_500 and rounds < 1_200)
    folds = 1 if hold_out else 5 if rounds > 3_000 else 3
    return int(min(max(rounds / max(folds - 1, 1), 50), 2_000)), folds


def effort(unit: Unit, table: Table) -> float:
    """A unit's work, in units that only compare with each other. Past the first, most trials stop early."""
    rows = len(unit.fold.train) if unit.objective else min(len(unit.fold.train), PILOT_ROWS)
    per_round = _round_seconds(rows, table.features.shape[1])
    if unit.objective is None:
        return per_round * 800
    budget, splits = unit.budget, len(unit.fold.inner)
    fits = splits + 1.5 + (budget.trials - 1) * (0.6 * splits if budget.prune else splits)
    return per_round * fits * budget.max_rounds**0.75 * 3 * (1 if budget.share_trials else 0.7 * len(unit.metrics))


def estimate_seconds(comparisons: Sequence[Comparison], workers: int) -> float:
    """Time one short search on each of up to five tables, and scale up."""
    seconds = work = 0.0
    for comparison in comparisons[:: max(1, len(comparisons) // 5)][:5]:
        unit = comparison.units()[0]
        budget = unit.budget.model_copy(update={"trials": 2, "max_rounds": min(unit.budget.max_rounds, _PROBE_ROUNDS)})
        probe, start = replace(unit, budget=budget), time.perf_counter()
        run_unit(probe, comparison.table, 1)
        seconds, work = seconds + time.perf_counter() - start, work + effort(probe, comparison.table)
    total = sum(effort(unit, comparison.table) for comparison in comparisons for unit in comparison.units())
    return total * seconds / work / workers if work else 0.0
