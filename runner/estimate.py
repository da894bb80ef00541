"""How long units take."""

import time
from collections.abc import Sequence
from dataclasses import replace

from benchmarks.datasets.table import Table
from runner.comparison import Comparison
from runner.units import Unit, run_unit

_PROBE_ROUNDS = 100


def effort(unit: Unit, table: Table) -> float:
    """A unit's work, in units that only compare with each other. Past the first, most trials stop early."""
    rows = len(unit.fold.train) if unit.objective else min(len(unit.fold.train), 10_000)
    per_round = 1 + rows / 2_000 * (0.5 + table.features.shape[1] / 20)
    if unit.objective is None:
        return per_round * 1_200
    budget, splits = unit.budget, len(unit.fold.inner)
    fits = splits + 1.5 + (budget.trials - 1) * (0.6 * splits if budget.prune else splits)
    return (
        per_round
        * fits
        * budget.max_rounds**0.75
        * 3
        * (1 if budget.share_trials else 0.7 * len(unit.metrics))
    )


def estimate_seconds(comparisons: Sequence[Comparison], workers: int) -> float:
    """Time one short search on each of up to five tables, and scale up."""
    seconds = work = 0.0
    for comparison in comparisons[:: max(1, len(comparisons) // 5)][:5]:
        unit = comparison.units()[0]
        budget = unit.budget.model_copy(
            update={"trials": 2, "max_rounds": min(unit.budget.max_rounds, _PROBE_ROUNDS)}
        )
        probe, start = replace(unit, budget=budget), time.perf_counter()
        run_unit(probe, comparison.table, 1)
        seconds, work = seconds + time.perf_counter() - start, work + effort(probe, comparison.table)
    total = sum(effort(unit, comparison.table) for comparison in comparisons for unit in comparison.units())
    return total * seconds / work / workers if work else 0.0
