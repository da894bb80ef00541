"""Units of work. Each is a pure function of its fields and its table, and runs in any process."""

import math
import re
import time
from dataclasses import dataclass, field

from benchmarks.datasets.encoding import Encoder
from benchmarks.datasets.table import Table
from benchmarks.diagnosis import diagnose
from benchmarks.metrics import Metric
from benchmarks.objectives import Objective
from benchmarks.records import Diagnosis, Failure, SearchRecord
from benchmarks.splits import Fold
from configs.models import Budget
from runner.plan.identity import engine_versions
from runner.tune.ensemble import FoldData
from runner.tune.search import Kept, search

Result = SearchRecord | Diagnosis | Failure

_VERSIONS = engine_versions()
_XGBOOST_NOISE = re.compile(r"^\[\d\d:\d\d:\d\d\] \S+:\d+: |Stack trace:.*", re.DOTALL)
"""The time of day would make one fault look like many."""


@dataclass(frozen=True, eq=False)
class Unit:
    """A search, or with no objective the fold's diagnosis."""

    identity: str
    fold: Fold
    objective: Objective | None
    metrics: tuple[Metric, ...]
    budget: Budget
    seconds: float = math.inf
    versions: dict[str, str] = field(default_factory=_VERSIONS.copy)
    """The planner's, which a remote worker must share."""


def run_unit(unit: Unit, table: Table, threads: int, kept: Kept | None = None) -> Result:
    """The unit's record, or the reason why there is none."""
    if unit.versions != _VERSIONS:
        return Failure(reason=f"A worker has {_VERSIONS} and the runner {unit.versions}; install the same versions.")
    try:
        if unit.objective is None:
            return diagnose(table, unit.fold.train, unit.budget.seed, threads)
        start = time.monotonic()
        encoder = Encoder.fit(table.features, unit.fold.train)
        data = FoldData(table, unit.fold, encoder, unit.objective, unit.budget.seed, threads)
        record = search(data, unit.metrics, unit.budget, unit.seconds, kept)
        return record.model_copy(update={"seconds": time.monotonic() - start})
    except (Exception, SystemExit) as error:
        return Failure(reason=f"{type(error).__name__}: {_XGBOOST_NOISE.sub('', str(error)).strip()}")
