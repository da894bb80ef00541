"""How long tasks take."""

import time
from collections.abc import Sequence
from dataclasses import replace

from benchmarks.boosting import bin_count
from benchmarks.datasets.table import Table
from benchmarks.diagnosis.pilot import PILOT_ROWS
from benchmarks.splits import HOLD_OUT_FROM
from runner.execute.tasks import PlugInTask, SearchTask, Task, UntunedTask, run_task
from runner.plan.comparison import Comparison

_PROBE_ROUNDS = 100
_USUAL_ROUNDS = 1_000
"""The cap that a search without one takes about as long as."""


def _round_seconds(rows: int, features: int) -> float:
    """One boosting round of depth 5 or so, on one core of a laptop."""
    return 1e-4 + 1.2e-5 * features * bin_count(rows, features) / 64 + rows * (3e-8 + 1.5e-9 * features)


def affordable_rounds(table: Table, core_seconds: float) -> tuple[int, int]:
    """The rounds and inner folds with which four objectives get a few trials each in this much time."""
    rounds = core_seconds / 4 / 4 / _round_seconds(len(table), table.features.shape[1])
    # Where time is short, more rounds gain more than a steadier validation score does.
    hold_out = len(table) >= HOLD_OUT_FROM or (len(table) >= 1_500 and rounds < 1_200)
    folds = 1 if hold_out else 5 if rounds > 3_000 else 3
    return int(min(max(rounds / max(folds - 1, 1), 50), 2_000)), folds


def effort(task: Task, table: Table) -> float:
    """A task's work, in seconds on a nominal core. Past the first, most trials stop early."""
    rows, features, budget = len(task.fold.train), table.features.shape[1], task.budget
    if isinstance(task, SearchTask):
        splits, trials = len(task.fold.inner), 1 if task.objective.network else budget.trials
        fits = splits + 1.5 + (trials - 1) * (0.6 * splits if budget.prune else splits)
        rounds = fits * (budget.max_rounds or _USUAL_ROUNDS) ** 0.75 * 3
        return _round_seconds(rows, features) * rounds * (1 if budget.share_trials else 0.7 * len(task.metrics))
    if isinstance(task, PlugInTask):
        return (
            _round_seconds(len(task.fold.validation), features) * 150 * (len(task.business_metrics) + len(task.levels))
        )
    if isinstance(task, UntunedTask):
        return _round_seconds(rows, features) * 200
    return _round_seconds(min(rows, PILOT_ROWS), features) * 800


def estimate_seconds(comparisons: Sequence[Comparison], workers: int) -> float:
    """Time one short search on each of up to five tables, and scale up."""
    seconds = work = 0.0
    for comparison in comparisons[:: max(1, len(comparisons) // 5)][:5]:
        task = comparison.tasks[0]
        rounds = min(task.budget.max_rounds or _PROBE_ROUNDS, _PROBE_ROUNDS)
        probe = replace(task, budget=task.budget.model_copy(update={"trials": 2, "max_rounds": rounds}))
        start = time.perf_counter()
        run_task(probe, comparison.table, 1)
        seconds, work = seconds + time.perf_counter() - start, work + effort(probe, comparison.table)
    total = sum(effort(task, comparison.table) for comparison in comparisons for task in comparison.tasks)
    return total * seconds / work / workers if work else 0.0
