"""A strategy against the baselines on one table, by the same test over folds as in a suite."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from analysis.numbers import TIE
from analysis.results import Dataset, mean_score
from analysis.statistics.contrasts import strategy_contrast
from analysis.statistics.ratios import Call
from benchmarks.strategies import VERDICT_BASELINES
from benchmarks.summaries import DatasetSummary

BETTER, WORSE, TIED, CANNOT_TELL = "better", "worse", "tie", "cannot tell"

_RESULTS = {Call.WIN: BETTER, Call.LOSS: WORSE, Call.TIE: TIED, Call.CANNOT_TELL: CANNOT_TELL}


@dataclass(frozen=True)
class Gain:
    """How much lower a strategy's loss is than a baseline's `score`, with a 95% interval, in the metric's units."""

    baseline: str
    score: float
    gain: float
    low: float
    high: float
    result: str


@dataclass(frozen=True)
class Judgement:
    """A strategy's mean test score, and its gain over each baseline that was fitted on every fold."""

    score: float
    comparisons: tuple[Gain, ...]


def compare_with_baselines(
    summary: DatasetSummary, strategy: str, metric: str, tie: float = TIE, baselines: Sequence[str] = VERDICT_BASELINES
) -> Judgement | None:
    """None where the strategy lacks a score on some fold."""
    dataset = Dataset(summary, {})

    def whole_score(name: str) -> float | None:
        scores = dataset.strategy(name, metric)
        return mean_score(scores) if len(scores) == len(summary.folds) else None

    if (score := whole_score(strategy)) is None:
        return None
    gains = []
    for name in baselines:
        found = strategy_contrast(dataset, strategy, name, metric, tie)
        if name != strategy and found and found.ratio and (theirs := whole_score(name)) is not None:
            ends = [-theirs * math.expm1(min(end, 50)) for end in (found.ratio.high, found.ratio.low)]
            gain = theirs - score  # of means, where the interval is of the geometric mean
            gains.append(Gain(name, theirs, gain, min(ends[0], gain), max(ends[1], gain), _RESULTS[found.call]))
    return Judgement(score, tuple(gains))
