"""Intervals and tests, on the logarithms of loss ratios."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cache
from statistics import fmean
from typing import Self

import numpy as np
lazy from scipy import special, stats

LEVEL = 0.05

_SMALLEST_RATIO = 1e-9
_EXACT_UP_TO = 50


class Result(StrEnum):
    """What a comparison shows of an approach, against its baseline."""

    BETTER = "better"
    WORSE = "worse"
    TIE = "tie"
    CANNOT_TELL = "cannot tell"


def log_ratio(loss: float, baseline: float) -> float:
    """log(loss / baseline), finite even where a loss is zero."""
    least = _SMALLEST_RATIO * max(loss, baseline)
    return math.log(max(loss, least) / max(baseline, least)) if least > 0 else 0.0


def _critical(degrees: float) -> float:
    return float(special.stdtrit(degrees, 1 - LEVEL / 2))


def margin(without_block: Sequence[float], ordered: bool = False) -> float:
    """Half the width of a statistic's 95% t interval, from its values with each block of rows left out in turn.

    Where blocks are `ordered` in time, neighbours may be alike. They then count as the number of independent blocks
    that their autocorrelation implies, and as 2.5 at least, which holds false calls on random walks under 10%.
    """
    if (count := len(without_block)) < 3:
        return math.inf
    deviations, independent = np.subtract(without_block, fmean(without_block)), float(count)
    if (squares := float(deviations @ deviations)) and ordered:
        alike = float(deviations[1:] @ deviations[:-1]) / squares
        # The estimate is too low by (1 + 3r) / n on average (Kendall 1954), and by more for a random walk.
        alike = min(max(alike + (4 + 4 * alike) / count, 0), 1)
        independent = min(max(count * (1 - alike) / (1 + alike), 2.5), count)
    return _critical(independent - 1) * (count - 1) * math.sqrt(squares / count / (independent - 1))


@dataclass(frozen=True)
class Ratio:
    """One approach's loss over its baseline's, with a 95% interval. Ratios have no unit, so they pool across tables.

    Attributes
    ----------
    log
        The ratio's logarithm. Below zero, the approach has the lower loss.
    low, high
        The interval's ends, also as logarithms. They are infinite where too few values give no interval.

    Examples
    --------
    >>> [Ratio(0, *ends).result(0.01).value for ends in [(-0.005, -0.001), (-0.2, -0.001), (-0.2, 0.1)]]
    ['tie', 'better', 'cannot tell']
    """

    log: float
    low: float = -math.inf
    high: float = math.inf

    @classmethod
    def of(cls, logs: Sequence[float], overlap: float = 0.0) -> Self:
        """The geometric mean, and a t interval with Nadeau and Bengio's variance, s^2 * (1 / k + overlap).

        `overlap` is test rows over training rows for folds of one table, and 0 for independent values.
        """
        mean = fmean(logs)
        if len(logs) < 2:
            return cls(mean)
        half = _critical(len(logs) - 1) * math.sqrt(np.var(logs, ddof=1) * (1 / len(logs) + overlap))
        return cls(mean, mean - half, mean + half)

    @classmethod
    def jackknifed(cls, log: float, without_block: Sequence[float], ordered: bool = False) -> Self:
        """A ratio on all test rows, and an interval from the ratios with one block of them left out: see `margin`."""
        half = margin(without_block, ordered)
        return cls(log, log - half, log + half)

    @property
    def value(self) -> float:
        return math.exp(self.log)

    def result(self, tie: float) -> Result:
        """A tie is an interval within `tie` either way."""
        if math.log(1 - tie) <= self.low and self.high <= math.log(1 + tie):
            return Result.TIE
        return Result.BETTER if self.high < 0 else Result.WORSE if self.low > 0 else Result.CANNOT_TELL


def typical_ratio(logs: Sequence[float]) -> Ratio:
    """The Hodges-Lehmann estimate: the median of all pairwise means, which a few extreme values cannot sway.

    Its interval holds the shifts that the signed-rank test does not reject. Fewer than six values give none.
    """
    means = np.sort(np.add.outer(logs, logs)[np.triu_indices(len(logs))] / 2)
    middle, cut = float(np.median(means)), _signed_rank_cut(len(logs))
    return Ratio(middle, float(means[cut - 1]), float(means[-cut])) if cut else Ratio(middle)


@cache
def _signed_rank_cut(count: int) -> int:
    """How many of the smallest rank sums the two-sided test rejects."""
    chances = np.ones(1)
    for rank in range(1, count + 1):
        chances = (np.pad(chances, (0, rank)) + np.pad(chances, (rank, 0))) / 2
    return int((np.cumsum(chances) < LEVEL / 2).sum())


def wilcoxon(logs: Sequence[float], alternative: str = "two-sided") -> float:
    """The p-value of the signed-rank test. Zeros are dropped, and infinities take the top rank."""
    values = np.clip([each for each in logs if each != 0], -1e9, 1e9)
    if len(values) == 0:
        return 1.0
    method = "exact" if len(values) <= _EXACT_UP_TO else "approx"
    return float(stats.wilcoxon(values, alternative=alternative, method=method).pvalue)


def holm(p_values: Sequence[float]) -> list[float]:
    """P-values adjusted for their number, in the order given.

    >>> holm([0.01, 0.04, 0.03])
    [0.03, 0.06, 0.06]
    """
    order, adjusted = np.argsort(p_values, kind="stable"), np.empty(len(p_values))
    adjusted[order] = np.maximum.accumulate(np.sort(p_values) * np.arange(len(p_values), 0, -1))
    return np.minimum(adjusted, 1).tolist()


def variation_shares(grid: np.ndarray) -> list[float] | None:
    """The shares of a grid's sum of squares that its rows, its columns and their interplay explain.

    >>> variation_shares(np.array([[0.0, 0.0], [1.0, 1.0]]))
    [1.0, 0.0, 0.0]
    """
    centred = grid - grid.mean()
    if (total := (centred**2).mean()) < 1e-24:
        return None
    rows, columns = (float(centred.mean(axis).var() / total) for axis in (1, 0))
    return [rows, columns, max(1 - rows - columns, 0.0)]
