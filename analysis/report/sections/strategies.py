"""Strategies against each other: the fixed comparisons, then the exploratory ones."""

import math
from collections.abc import Sequence

import numpy as np

from analysis.numbers import counted
from analysis.report import wording
from analysis.report.document import Block, Section, Text, TextTable
from analysis.results import Group, mean_score
from analysis.statistics.contrasts import Tally, fixed_comparisons, tally_strategies, tested
from analysis.statistics.ratios import Call, average_ranks
from benchmarks.strategies import BASELINES, ORACLE, STRATEGIES

_HEADER = (
    "result",
    "ratio where they differ",
    "p",
    "wins",
    "ties",
    "losses",
    "cannot tell",
    "same model",
    "ratio on all",
)


def fixed_section(group: Group, tie: float) -> list[Block]:
    """The four tests that were fixed beforehand."""
    tallies = fixed_comparisons(group, tie)
    if not tallies:
        return []
    same = [
        Text(f"On {tally.metric} the prescription is the matched objective for: {wording.names(names)}.", note=True)
        for tally in tallies
        if tally.side == "prescribed" and (names := [each.dataset.name for each in tally.contrasts if each.same])
    ]
    return [
        Text(
            "These were fixed before any data was seen. prescribed trains on the objective that a pilot's residuals "
            "call for, and matched on the business metric's own. recentred and matched_recentred also move their "
            "predictions by the constant that suits the metric best on validation rows."
        ),
        TextTable(
            ("strategy", "against", "on", *_HEADER), [(t.side, t.baseline, t.metric, *_figures(t)) for t in tallies], 3
        ),
        Text(
            "A ratio is the geometric mean of the tables' loss ratios, with its 95% interval; below 1 favours the "
            f"strategy. A table is a tie if its own interval lies within {tie * 100:g}% either way. "
            "p is Wilcoxon's, with "
            "Holm's correction. A result needs the interval and p to agree. A failed fit is that side's loss, "
            "and has no ratio.",
            note=True,
        ),
        *same,
    ]


def exploratory_section(group: Group, tie: float) -> list[Block]:
    """Every strategy against `matched` and `default`, per business metric."""
    pairs = [(name, baseline) for baseline in BASELINES[::-1] for name in STRATEGIES if name != baseline]
    tallies = tested([tally_strategies(group, *pair, metric, tie) for metric in group.metrics for pair in pairs])
    blocks: list[Block] = []
    for metric in group.metrics:
        bounds = [tally_strategies(group, ORACLE, baseline, metric, tie) for baseline in BASELINES]
        shown = [each for each in [*tallies, *bounds] if each.metric == metric and each.contrasts]
        rows = [
            (wording.strategy_label(each.side), each.baseline, *_figures(each))
            for each in sorted(shown, key=lambda each: each.baseline, reverse=True)
        ]
        if rows:
            table = TextTable(("strategy", "against", *_HEADER), rows, 2)
            blocks.append(Section(metric, [*_ranks(group, metric), table], folded=bool(blocks)))
    intro = Text(
        "Exploratory. default is squared error tuned on rmse. selected is the best objective on validation rows, "
        "and blend a mix fitted there. The oracle picks on test rows: it is a bound, never advice. Holm's correction "
        f"covers all {len(tallies)} tests of this section."
    )
    return [intro, *blocks] if blocks else []


def _figures(tally: Tally) -> Sequence[object]:
    bound = tally.side == ORACLE
    return (
        "" if bound else tally.call,
        wording.ratio(tally.ratio),
        "" if bound or len(tally.contrasts) == 1 else wording.p_value(tally.p_value),
        *(tally.count(call) for call in Call),
        len(tally.contrasts) - len(tally.differing),
        wording.ratio(tally.overall) + (f", {tally.failed} failed" if tally.failed else ""),
    )


def _ranks(group: Group, metric: str) -> list[Block]:
    names = [name for name in STRATEGIES if any(each.strategy(name, metric) for each in group.datasets)]
    losses = []
    for dataset in group.datasets:
        scores = [dataset.strategy(name, metric) for name in names]
        if folds := [fold for fold in (scores[0] if scores else ()) if all(fold in each for each in scores)]:
            means = [mean_score({fold: each[fold] for fold in folds}) for each in scores]
            losses.append([math.inf if mean is None else mean for mean in means])
    if len(losses) < 2:
        return []
    ranks = sorted(zip(average_ranks(np.array(losses)), names, strict=True))
    listed = ", ".join(f"{name} {rank:.1f}" for rank, name in ranks)
    return [Text(f"Average rank on {counted(len(losses), 'table')}, best first: {listed}.")]
