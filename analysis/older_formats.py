"""Opening stores of formats 1 and 2, which lossbench 0.1 and 0.2 wrote. Each record is upgraded as it is read.

Format 1 has no recentred scores, no flags for capped fits and no R². These are simply rows that the long table lacks,
so the report leaves them out with no code of its own.
"""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from analysis import store
from analysis.results import Dataset
lazy from analysis.read import Runs

Stored = dict[str, Any]


def upgraded_manifest(manifest: Stored) -> Stored:
    """Format 1 had one learner. Neither format said whether the run was offline, but for its reasons."""
    offline = any("without --offline" in reason for reason in manifest["missing"].values())
    return {"offline": offline, **manifest, "budget": {"learner": "xgboost"} | manifest["budget"]}


def upgraded_summary(summary: Stored) -> Stored:
    """Their verdicts held the roles one by one, and format 1 held each member's settings apart."""
    verdict = summary["verdict"]
    if verdict and "roles" not in verdict:
        for member, params in zip(verdict["members"], verdict.get("params", ()), strict=False):
            adjustment = {key: params.pop(key) for key in ("factor", "shift")}
            member.update(rounds=params.pop("rounds"), adjustment=adjustment, params=params)
        roles = {f"{role}_column": verdict.get(f"{role}_name") for role in ("time", "group", "weight", "exposure")}
        ways = {name: "increasing" if sign > 0 else "decreasing" for name, sign in verdict.get("monotone", {}).items()}
        verdict["roles"] = {"target": summary["target_name"], "monotone": ways, **roles}
        verdict["split_by"] = [kind for kind in ("time", "group") if f"by {kind}" in summary["split_rule"]]
        verdict.setdefault("shipped", verdict["strategy"])
    return summary


def candidates_of_format_2(search: Stored) -> list[Stored]:
    """A search's winners, in the order of their predictions. Format 2 nested them, and its trials lie elsewhere."""
    return [
        cell[variant] | {"objective": "", "tuning_metric": metric, "recentred": variant == "recentred"}
        for metric, cell in search["cells"].items()
        for variant in ("plain", "recentred")
    ]


def format_1_predictions(runs: Runs, datasets: list[Dataset]) -> Iterator[pd.DataFrame]:
    """Each cell's test predictions. Format 1 had no search runs, and kept a copy in every cell's run."""
    for dataset in datasets:
        for cell in dataset.stored_cells:
            if cell.scores and (run := runs.of(store.CELL).get(cell.identity)):
                rows = runs.artifact(run, store.PREDICTIONS_FILE, pd.read_parquet)
                yield rows.assign(dataset=dataset.name, objective=cell.objective, tuning_metric=cell.tuning_metric)
