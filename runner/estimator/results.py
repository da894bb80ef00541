"""The estimator's `results_`."""

from dataclasses import asdict

import pandas as pd

from benchmarks.records import Failure, SearchRecord
from benchmarks.strategies import CONSTANT, Evidence
from benchmarks.summaries import Recipe


def results_frame(evidence: Evidence, recipe: Recipe) -> pd.DataFrame:
    """A row per candidate, best first, and then one per failed fit."""
    weights = {member.label: member.weight for member in recipe.members}
    trials = {
        name: len(s.cells[evidence.metric.name].trials)
        for name, s in evidence.searches.items()
        if isinstance(s, SearchRecord)
    }
    rows = [
        {
            "objective": each.objective,
            "recentred": each.recentred,
            "validation_score": evidence.candidate(each).validation_score,
            "weight": weights.get(each.label, 0.0),
            "trials": trials.get(each.objective, 1),
            "params": {**each.params, "rounds": each.rounds, **asdict(each.adjustment)},
            "capped": each.capped,
            "failure": None,
        }
        for each in evidence.settings((*evidence.candidates, *evidence.only(CONSTANT)))
    ]
    results = {**evidence.searches, **evidence.others}
    failed = [
        {"objective": name, "weight": 0.0, "failure": f.reason} for name, f in results.items() if isinstance(f, Failure)
    ]
    return pd.DataFrame(rows + failed).sort_values("validation_score", kind="stable", ignore_index=True)
