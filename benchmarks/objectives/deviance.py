"""The Tweedie family under a log link: Poisson at power 1, gamma at power 2."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from benchmarks import weighted
from benchmarks.objectives.base import Objective, Range
from benchmarks.weighted import Weights

_LOWEST_RAW = -100.0


@dataclass(frozen=True)
class Deviance(Objective):
    """mu^(2 - p) / (2 - p) - y * mu^(1 - p) / (1 - p), with mu = exp(raw).

    The Hessian has (mu + y) / 2 where Fisher scoring has mu: the same on average at the fit, while no step
    exceeds 2 however wild a record is.
    """

    power: float = 1.5

    def derivatives(self, y: np.ndarray, raw: np.ndarray, weights: Weights) -> tuple[np.ndarray, np.ndarray]:
        raw = np.maximum(raw, _LOWEST_RAW)
        mu, factor = self.link.inverse(raw), np.exp((1 - self.power) * raw)
        return factor * (mu - y), factor * (mu + y) / 2

    def best_constant(self, y: np.ndarray, weights: Weights) -> float:
        mean = weighted.mean(y, weights)
        return float(np.log(mean)) if mean > 0 else _LOWEST_RAW

    def unit(self, y: np.ndarray, start: float, weights: Weights) -> float:
        return weighted.spread(y / np.exp(start) - 1, weights)


@dataclass(frozen=True)
class Tweedie(Deviance):
    """The deviance with its power tuned."""

    shape_ranges: ClassVar[Mapping[str, Range]] = {"power": Range(1.1, 1.9)}
