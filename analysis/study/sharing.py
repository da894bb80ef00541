"""Shared, pruned trials beside an independent, unpruned search for each tuning metric."""

from itertools import product

from analysis.report import wording
from analysis.report.document import Block, Text, TextTable
from analysis.report.sections.claim import CLAIMED_CELL
from analysis.results import DEFAULT_CELL, Cell, mean_score
from analysis.statistics.contrasts import FIXED_METRICS
from analysis.study.sweeps import Study, cell, names

_OBJECTIVES = ("squared_error", "pseudo_huber")


def sharing_section(study: Study) -> list[Block]:
    """The same effects measured both ways, and then the scores behind them."""
    both, tables = (study.regression, study.independent), names(study.independent)

    def effect(label: str, ours: Cell, theirs: Cell, metric: str) -> list[str]:
        tallies = [study.tally(cell(each, *ours, metric), cell(each, *theirs, metric), metric, tables) for each in both]
        return [label, f"{_label(ours)} against {_label(theirs)}", metric, *(wording.ratio(t.ratio) for t in tallies)]

    other = dict(zip(FIXED_METRICS, FIXED_METRICS[::-1], strict=True))
    own = list(product(_OBJECTIVES, FIXED_METRICS))
    effects = [
        *(effect("tuning metric", (name, metric), (name, other[metric]), metric) for name, metric in own),
        *(effect("objective", (_OBJECTIVES[1], each), (_OBJECTIVES[0], each), each) for each in FIXED_METRICS),
        *(effect("both", CLAIMED_CELL, DEFAULT_CELL, each) for each in FIXED_METRICS),
    ]
    sides = {each: [cell(results, *each, each[1]) for results in both] for each in own}
    gains = [
        wording.ratio(study.tally(independent, shared, metric, tables).ratio)
        for (_, metric), (shared, independent) in sides.items()
    ]
    scores = [
        [name, *(" / ".join(wording.score(mean_score(side[name])) for side in pair) for pair in sides.values())]
        for name in tables
    ]
    trials = study.independent.manifest.budget["trials"]
    return [
        Text(
            f"On {len(tables)} tables and the same folds. Shared is the study itself, where all tuning metrics share "
            f"{trials} pruned trials. Independent gives rmse and mae {trials} unpruned trials each."
        ),
        TextTable(("effect of", "cells", "judged by", "shared", "independent"), effects, 3),
        Text("Mean test scores on the metric that each cell was tuned on, shared / independent:"),
        TextTable(("table", *map(_label, own)), [*scores, ["independent against shared", *gains]]),
    ]


def _label(one: Cell) -> str:
    return " on ".join(one)
