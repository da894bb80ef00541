"""How long tasks take."""

import time
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace

from benchmarks.boosting import bin_count
from benchmarks.datasets.table import Table
from benchmarks.splits import HOLD_OUT_FROM, Fold
from runner.execute.pools import ThreadPool
from runner.execute.scheduler import Scheduler
from runner.fit.fit import fit
from runner.fit.member import Member
from runner.plan.table_plan import TablePlan
lazy from benchmarks.diagnosis.pilot import PILOT_ROWS

_PROBE_ROUNDS = 100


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


def effort(plan: TablePlan, fold: Fold, member: Member | None) -> float:
    """The work of a member's task, or with None of a diagnosis, in seconds on a nominal core."""
    rows, features = len(fold.train), plan.table.features.shape[1]
    if member is None:
        return _round_seconds(min(rows, PILOT_ROWS), features) * 800
    return _round_seconds(rows, features) * member.effort(plan.spec, len(fold.inner))


def estimate_seconds(plans: Sequence[TablePlan], workers: int) -> float:
    """Time one short search on each of up to five tables, and scale up."""
    seconds = work = 0.0
    for plan in plans[:: max(1, len(plans) // 5)][:5]:
        budget, fold, first = plan.spec.budget, plan.folds[0], tuple(plan.cells)[:1]
        budget = budget.model_copy(
            update={"trials": 2, "max_rounds": min(budget.max_rounds or _PROBE_ROUNDS, _PROBE_ROUNDS)}
        )
        probe = replace(plan, spec=replace(plan.spec, members=first, budget=budget, strategy=None, plug_in=False))
        start = time.perf_counter()
        with closing(Scheduler(ThreadPool(1), {})) as scheduler:
            fit(plan.table, fold, probe.spec, scheduler)
        seconds, work = seconds + time.perf_counter() - start, work + sum(effort(probe, fold, each) for each in first)
    total = sum(effort(plan, *task) for plan in plans for task in plan.tasks().values())
    return total * seconds / work / workers if work else 0.0
