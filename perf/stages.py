"""What each stage of the default model is worth: the loss and the time without it, over those with it."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import replace
from unittest.mock import patch

from benchmarks import distribution
from benchmarks.metrics import Actuals, get_metric
from benchmarks.objectives import Objective
from perf.autogluon import METRICS, ours, prepared
from perf.bench import Bench, loss_ratio
from runner.plan import comparison
from runner.plan.shortlist import shortlist


def _objectives(change: Callable[[Objective], Objective | None]) -> AbstractContextManager[object]:
    def changed(*arguments: object) -> tuple[Objective, ...]:
        found = filter(None, map(change, shortlist(*arguments)))  # type: ignore[arg-type]
        return tuple({replace(each, name=""): each for each in list(found)[::-1]}.values())

    return patch.object(comparison, "shortlist", changed)


WITHOUT: dict[str, Callable[[], AbstractContextManager[object]]] = {
    "linear start": lambda: _objectives(lambda each: each if each.network else replace(each, linear_start=False)),
    "network": lambda: _objectives(lambda each: None if each.network else each),
    "spread and correction": lambda: patch.object(comparison, "_is_centre", lambda objective: False),
    "correction and rounding": lambda: patch.object(distribution, "_LEAST_GAIN", 1.0),
}


def run(bench: Bench) -> None:
    """On the tables of the comparison with AutoGluon."""
    rows = []
    for table, folder, y in prepared(bench):
        for key, metric in METRICS.items():
            sides = {"all": ours(folder, metric)}
            for stage, leave_out in WITHOUT.items():
                if key != "rmse" or "correction" not in stage:  # the mean is the centre itself
                    with leave_out():
                        sides[stage] = ours(folder, metric)
            row: dict[str, object] = {"dataset": table.name, "metric": key}
            for side, (prediction, seconds) in sides.items():
                row |= {side: get_metric(metric).score(Actuals(y, None, 0), prediction), f"{side} seconds": seconds}
            rows.append(row)
            frame = bench.save("stages", rows)
    for stage in WITHOUT:
        measured = frame.dropna(subset=stage)
        print(f"without the {stage}: time {loss_ratio(measured, f'{stage} seconds', 'all seconds')}")
        for key, part in measured.groupby("metric"):
            print(f"  {key}: {loss_ratio(part, stage, 'all')}")
