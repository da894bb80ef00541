"""Strategies against each other: the planned comparisons, then the exploratory ones."""

import math
from collections.abc import Sequence

import numpy as np

from analysis.numbers import counted
from analysis.report import glossary, wording
from analysis.report.document import Block, Figures, Section, Text, TextTable
from analysis.report.figures.ratios import draw_tallies
from analysis.results import Group, mean_score
from analysis.statistics.contrasts import Tally, every_comparison, fixed_comparisons, tally_strategies
from analysis.statistics.ratios import Call, average_ranks
from benchmarks.strategies import ORACLE, STRATEGIES

HINDSIGHT = (
    "Picking in hindsight uses the test rows, so nobody can do it in practice. It picks among single models that are "
    "not corrected for bias, so the other approaches can beat it."
)

_HEADER = ("result", "typical change", "geometric mean", "p", "lower on", "clearly better, tie, clearly worse")


def fixed_section(group: Group, tie: float) -> list[Block]:
    """The four tests that were fixed beforehand."""
    tallies = fixed_comparisons(group, tie)
    if not tallies:
        return []
    labels = [
        f"{glossary.metric(each.metric)}, {'both corrected' if each.side == 'recentred' else 'as trained'}"
        for each in tallies
    ]
    same = [
        Text(f"For {glossary.metric(tally.metric)}, both sides are the same model on {wording.names(names)}.", True)
        for tally in tallies
        if tally.side == "recentred" and (names := [each.dataset.name for each in tally.contrasts if each.same])
    ]
    return [
        Text(
            "Training on the loss that fits the noise, against training on the metric itself: as trained, and with "
            "both corrected for bias. These comparisons were fixed before any data was seen. The corrected ones are "
            "like for like, since the loss for log-normal noise includes a correction anyway."
        ),
        Figures([draw_tallies(group.kind, labels, tallies)]),
        TextTable(
            ("judged by", *_HEADER, "geometric mean, all tables"),
            [
                (label, *_figures(each), wording.margin(each.overall))
                for label, each in zip(labels, tallies, strict=True)
            ],
            2,
        ),
        Text(
            "Brackets hold 95% intervals. The typical change is the Hodges-Lehmann estimate, a kind of median over "
            "tables, and has an interval from six tables up; a few large changes can sway the geometric mean. "
            "The result is better or worse where p is under 0.05, by Wilcoxon's test with Holm's correction for the "
            f"number of tests. It is a tie where the interval lies within {tie * 100:g}% either way. Cannot tell means "
            "that there is too little evidence, not that the two are equal. Tables on which both sides are the same "
            "model count only in the last column. A failed fit counts against its side in the test, and has no change.",
            note=True,
        ),
        *same,
    ]


def exploratory_section(group: Group, tie: float) -> list[Block]:
    """Every strategy against `matched` and `default`, per business metric."""
    families = {baseline: every_comparison(group, baseline, tie) for baseline in ("matched", "default")}
    blocks: list[Block] = []
    for metric in group.metrics:
        parts: list[Block] = []
        for baseline, family in families.items():
            tallies = [*family, tally_strategies(group, ORACLE, baseline, metric, tie)]
            if shown := [each for each in tallies if each.metric == metric and each.contrasts]:
                rows = [(glossary.strategy(each.side, metric), *_figures(each)) for each in shown]
                parts.append(TextTable((f"against {glossary.strategy(baseline, metric)}", *_HEADER), rows, 2))
        if parts:
            title = f"Judged by {glossary.metric(metric)}"
            blocks.append(Section(title, [*parts, *_ranks(group, metric)], folded=bool(blocks)))
    intro = Text(
        "These comparisons were not planned, so they are leads and not findings. The columns are as above, and p "
        f"allows for all the tests against the same baseline, on every metric. {HINDSIGHT}"
    )
    return [intro, *blocks] if blocks else []


def _figures(tally: Tally) -> Sequence[object]:
    if not tally.differing:
        return ("same model", *[""] * (len(_HEADER) - 1))
    tested = tally.side != ORACLE
    lower = f"{sum(each.signed < 0 for each in tally.differing)} of {len(tally.differing)}"
    return (
        wording.RESULTS[tally.call] if tested else "",
        wording.margin(tally.typical),
        wording.margin(tally.ratio),
        wording.p_value(tally.p_value) if tested and len(tally.contrasts) > 1 else "",
        lower + (f", {tally.failed} failed" if tally.failed else ""),
        ", ".join(str(tally.count(call)) for call in (Call.WIN, Call.TIE, Call.LOSS)),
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
    listed = "; ".join(f"{glossary.strategy(name, metric)} {rank:.1f}" for rank, name in ranks)
    return [Text(f"Average rank on {counted(len(losses), 'table')}, best first: {listed}.", note=True)]
