"""A one-threshold rule for when a side wins, judged on datasets that it has not seen."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import stats

from analysis.statistics.ratios import LEVEL

FEWEST_DATASETS = 8


@dataclass(frozen=True)
class Rule:
    """ "It wins where `trait` is above (or below) `threshold`"."""

    trait: str
    threshold: float
    above: bool
    right: int
    """Datasets called rightly when each is left out in turn and the rule is found again."""
    majority: int
    """Datasets that always guessing the commoner outcome calls rightly."""


def find_rule(traits: Mapping[str, Sequence[float]], won: Sequence[bool]) -> Rule | None:
    """The best rule, or None unless it beats the majority guess and its trait differs between wins and losses.

    That is Mann and Whitney's test, with Bonferroni's correction for the number of traits.
    """
    if len(won) < FEWEST_DATASETS:
        return None
    x, y = np.array(list(traits.values()), dtype=float).T, np.array(won)
    right = 0
    for row in range(len(y)):
        column, threshold, above = _best_cut(np.delete(x, row, axis=0), np.delete(y, row))
        right += int(((x[row, column] > threshold) == above) == y[row])
    majority = int(max(y.sum(), (~y).sum()))
    column, threshold, above = _best_cut(x, y)
    if right <= majority or not stats.mannwhitneyu(x[y, column], x[~y, column]).pvalue * len(traits) < LEVEL:
        return None
    return Rule(list(traits)[column], threshold, above, right, majority)


def _best_cut(x: np.ndarray, y: np.ndarray) -> tuple[int, float, bool]:
    ordered = np.sort(x, axis=0)
    cuts = (ordered[1:] + ordered[:-1]) / 2
    agreement = ((x > cuts[:, None, :]) == y[:, None]).mean(axis=1) - 0.5
    cut, column = np.unravel_index(np.abs(agreement).argmax(), agreement.shape)
    return int(column), float(cuts[cut, column]), bool(agreement[cut, column] > 0)
