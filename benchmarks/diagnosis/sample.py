"""The rows that distributions are compared on."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from benchmarks import weighted
from benchmarks.weighted import Weights

_COARSE_BELOW = 20


def has_many_zeros(y: np.ndarray) -> bool:
    """Whether a target that is never negative is exactly zero in over a tenth of its rows."""
    return bool(y.min() == 0 and np.mean(y == 0) > 0.1)


@dataclass(frozen=True, eq=False)
class Sample:
    """Targets, the pilot's out-of-fold centre and spread for each, and how the target was recorded."""

    y: np.ndarray
    centre: np.ndarray
    spread: np.ndarray
    weights: Weights
    covariates: np.ndarray
    """Per row: 1, and the standardised log spread and centre. A distribution's scale may follow all three."""
    lowest: float
    whole: bool
    coarse: bool
    """Whole numbers whose rounding is large beside the noise, so that a density must be integrated."""

    @classmethod
    def build(cls, y: np.ndarray, centre: np.ndarray, spread: np.ndarray, weights: Weights) -> Self:
        """Describe these rows."""
        lowest, whole = float(y.min()), bool(np.array_equal(y, np.round(y)))
        level = np.log(centre) if centre.min() > 0 else centre
        columns = [(values - values.mean()) / (values.std() or 1.0) for values in (np.log(spread), level)]
        covariates = np.column_stack([np.ones(len(y)), *columns]).clip(-4, 4)
        coarse = whole and float(np.median(spread)) < _COARSE_BELOW
        return cls(y, centre, spread, weights, covariates, lowest, whole, coarse)

    def take(self, positions: np.ndarray) -> Self:
        """Some of the rows."""
        return replace(
            self,
            y=self.y[positions],
            centre=self.centre[positions],
            spread=self.spread[positions],
            weights=weighted.take(self.weights, positions),
            covariates=self.covariates[positions],
        )

    def as_recorded(self, draws: np.ndarray) -> np.ndarray:
        """Continuous draws, rounded and cut off at zero as this target is."""
        draws = np.round(draws) if self.coarse else draws
        return np.maximum(draws, 0) if self.lowest == 0 else draws
