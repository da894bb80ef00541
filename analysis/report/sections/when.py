"""When the prescribed objective wins: its gain against what the residuals look like."""

from collections.abc import Callable, Sequence
from statistics import fmean

from analysis.numbers import counted, number
from analysis.report.document import Block, Bullets, Figures, Text
from analysis.report.figures.ratios import draw_gains
from analysis.results import Dataset, Group
from analysis.statistics.contrasts import FIXED_METRICS, Contrast, tally_strategies
from analysis.statistics.rule import FEWEST_DATASETS, find_rule

_TRAITS: dict[str, Callable[[Dataset], float]] = {
    "tail weight": lambda dataset: fmean(each.tail_weight for each in dataset.diagnoses.values()),
    "skew": lambda dataset: fmean(each.skew for each in dataset.diagnoses.values()),
    "outlier share": lambda dataset: fmean(each.outlier_share for each in dataset.diagnoses.values()),
    "training rows": lambda dataset: fmean(each.train_rows for each in dataset.summary.folds),
}
_ON_A_LOG_SCALE = ("tail weight", "training rows")


def when_section(group: Group, tie: float) -> list[Block]:
    """Plots, and a rule if one holds up."""
    tallies = [tally_strategies(group, "prescribed", "matched", metric, tie) for metric in FIXED_METRICS]
    by_metric = {
        tally.metric: contrasts
        for tally in tallies
        if len(contrasts := [each for each in tally.differing if each.dataset.diagnoses]) > 1
    }
    figures = []
    for name, trait in _TRAITS.items():
        series = {
            metric: points
            for metric, contrasts in by_metric.items()
            if (points := [(trait(each.dataset), each.ratio.value) for each in contrasts if each.ratio])
        }
        figures += [draw_gains(name, series, name in _ON_A_LOG_SCALE)] if series else []
    if not figures:
        return []
    return [
        Text(
            "Exploratory. A dot is a table on which prescribed and matched differ; below 1, prescribed is better. "
            "Tail weight is 1 for normal residuals, skew runs from -1 to 1, and an outlier lies over 3 robust "
            "standard deviations out."
        ),
        Bullets([_rule(metric, contrasts) for metric, contrasts in by_metric.items()]),
        Figures(figures),
    ]


def _rule(metric: str, contrasts: Sequence[Contrast]) -> str:
    won = [each.signed < 0 for each in contrasts]
    lead = f"On {metric}, prescribed had the lower loss on {sum(won)} of {counted(len(won), 'table')}."
    if len(won) < FEWEST_DATASETS:
        return f"{lead} A rule needs at least {FEWEST_DATASETS}."
    rule = find_rule({name: [trait(each.dataset) for each in contrasts] for name, trait in _TRAITS.items()}, won)
    if rule is None:
        return f"{lead} No rule beats the majority guess when each table is left out in turn."
    return (
        f"{lead} Rule: it wins where {rule.trait} is {'above' if rule.above else 'below'} {number(rule.threshold)}. "
        f"With each table left out in turn that is right for {rule.right}, and the majority guess for {rule.majority}."
    )
