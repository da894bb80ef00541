"""One search per objective on all rows, in threads of this process, and the model that they advise."""

import math
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import pandas as pd

from benchmarks.records import Diagnosis, Failure
from benchmarks.strategies import STRATEGIES, Choice, Evidence
from benchmarks.summaries import ALL_ROWS
from lossbench_predictor.schema import Schema
from runner.execute.pools import share_cores
from runner.execute.tasks import Result, run_unit
from runner.findings import Findings
from runner.model.predictor import Model
from runner.model.refit import refit
from runner.plan.comparison import Comparison
from runner.tune.search import Kept
from runner.verdict import member_params


@dataclass(frozen=True)
class Fitted:
    """What a fit found."""

    model: Model
    diagnosis: Diagnosis | None
    results: pd.DataFrame


def fit(comparison: Comparison, schema: Schema, cores: int, deadline: float) -> Fitted:
    """Every objective gets the same splits, and the same share of the time before `deadline`."""
    table, (fold,), advice = comparison.table, comparison.folds, comparison.question.advice
    assert advice
    (pilot,) = comparison.diagnoses()
    diagnosis = run_unit(pilot, table, cores)
    if advice.shortlist:
        comparison = comparison.shortlisted({ALL_ROWS: diagnosis}, brief=deadline < math.inf)

    units = [unit for unit in comparison.units() if unit.objective]
    workers, threads = share_cores(cores, len(units), table.features.memory_usage().sum())
    seconds = (deadline - time.monotonic()) / math.ceil(len(units) / workers)
    kept: Kept = {}
    results: dict[str, Result] = {pilot.identity: diagnosis}
    with ThreadPoolExecutor(workers) as pool:
        found = pool.map(lambda unit: run_unit(replace(unit, seconds=seconds), table, threads, kept), units)
        results |= zip((unit.identity for unit in units), found, strict=True)

    findings = Findings(comparison, results)
    evidence = findings.evidence(fold, advice.metric)
    choice = STRATEGIES[advice.strategy](evidence)
    if not choice or evidence.failed(choice):
        raise RuntimeError(f"Every objective failed. The first: {findings.failures[0].reason}")
    trained = [kept[member.objective, evidence.winner(member).trial] for member in choice]
    model = refit(comparison, choice, member_params(evidence, choice), schema, cores, trained=trained)
    return Fitted(model, diagnosis if isinstance(diagnosis, Diagnosis) else None, _results(evidence, choice))


def _results(evidence: Evidence, choice: Choice) -> pd.DataFrame:
    weights = {member.label: member.weight for member in choice}
    rows: list[dict[str, object]] = [
        {
            "objective": member.objective,
            "recentred": member.recentred,
            "validation_score": evidence.winner(member).validation_score,
            "weight": weights.get(member.label, 0.0),
            "trials": len(evidence.cell(member).trials),
            "params": params,
            "failure": None,
        }
        for member, params in zip(evidence.candidates, member_params(evidence, tuple(evidence.candidates)), strict=True)
    ]
    failed = [(name, each.reason) for name, each in evidence.searches.items() if isinstance(each, Failure)]
    return pd.DataFrame(rows + [{"objective": name, "weight": 0.0, "failure": reason} for name, reason in failed])
