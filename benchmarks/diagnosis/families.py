"""The candidate distributions, simplest first, and the objective that each calls for.

Each row has its own location and scale. For a family under a log link the location is the mean (the median
for log-normal) and the scale is relative to it.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy import special

from benchmarks.diagnosis.sample import Sample, has_many_zeros

_LARGEST_MEAN_COUNT = 1_000
_HALF_LOG_TAU = 0.5 * np.log(2 * np.pi)


@dataclass(frozen=True, eq=False)
class Parameters:
    """A fitted distribution for each row."""

    location: np.ndarray
    scale: np.ndarray
    shape: float


class Family(ABC):
    """A distribution of the target around the pilot's centre."""

    name: ClassVar[str]
    objective: ClassVar[str]
    log_link: ClassVar[bool] = True
    shape_bounds: ClassVar[tuple[float, float] | None] = None

    @abstractmethod
    def applies(self, sample: Sample) -> bool:
        """Whether it can have produced these targets."""

    @abstractmethod
    def log_likelihood(self, sample: Sample, p: Parameters) -> np.ndarray:
        """Per row, on the footing that all families share."""

    @abstractmethod
    def draw(self, p: Parameters, random: np.random.Generator) -> np.ndarray:
        """One target per row."""


class Continuous(Family):
    """A density. To meet the count and Tweedie families on their footing it gives a rounded target the
    probability of its interval, and an exact zero the probability of everything at or below it."""

    @abstractmethod
    def log_density(self, y: np.ndarray, p: Parameters) -> np.ndarray: ...

    @abstractmethod
    def cdf(self, y: np.ndarray, p: Parameters) -> np.ndarray: ...

    def applies(self, sample: Sample) -> bool:
        # Cut off at zero, a symmetric family fits a pile of zeros well. Its objective knows nothing of that cut.
        return sample.lowest > 0 if self.log_link else not has_many_zeros(sample.y)

    def log_likelihood(self, sample: Sample, p: Parameters) -> np.ndarray:
        y = sample.y
        result = self.log_density(y, p)
        if not sample.coarse and sample.lowest != 0:
            return result
        zero = (y == 0) & (sample.lowest == 0)
        mass = self.cdf(y + 0.5 * sample.whole, p)
        if sample.coarse:
            mass = mass - np.where(zero, 0, self.cdf(y - 0.5, p))
        # Far in a tail the difference is lost to rounding, and the density stands in for it.
        return np.where(zero | (sample.coarse & (mass > 1e-12)), np.log(np.maximum(mass, 1e-300)), result)


class Poisson(Family):
    name, objective = "poisson", "poisson"

    def applies(self, sample: Sample) -> bool:
        return sample.whole and sample.lowest >= 0 and sample.y.mean() <= _LARGEST_MEAN_COUNT

    def log_likelihood(self, sample: Sample, p: Parameters) -> np.ndarray:
        return sample.y * np.log(p.location) - p.location - special.gammaln(sample.y + 1)

    def draw(self, p: Parameters, random: np.random.Generator) -> np.ndarray:
        return random.poisson(p.location)


class NegativeBinomial(Poisson):
    """Overdispersed counts: variance = mean + (scale * mean)^2."""

    name = "negative_binomial"

    def log_likelihood(self, sample: Sample, p: Parameters) -> np.ndarray:
        y, k = sample.y, p.scale**-2
        choices = special.gammaln(y + k) - special.gammaln(k) - special.gammaln(y + 1)
        return choices - k * np.log1p(p.location / k) - y * np.log1p(k / p.location)

    def draw(self, p: Parameters, random: np.random.Generator) -> np.ndarray:
        return random.poisson(Gamma().draw(p, random))


class Normal(Continuous):
    name, objective, log_link = "normal", "squared_error", False

    def log_density(self, y: np.ndarray, p: Parameters) -> np.ndarray:
        return -0.5 * ((y - p.location) / p.scale) ** 2 - np.log(p.scale) - _HALF_LOG_TAU

    def cdf(self, y: np.ndarray, p: Parameters) -> np.ndarray:
        return special.ndtr((y - p.location) / p.scale)

    def draw(self, p: Parameters, random: np.random.Generator) -> np.ndarray:
        return random.normal(p.location, p.scale)


class Gamma(Continuous):
    name, objective = "gamma", "gamma"

    def log_density(self, y: np.ndarray, p: Parameters) -> np.ndarray:
        k = p.scale**-2
        z = k * y / p.location
        return k * np.log(z) - z - special.gammaln(k) - np.log(y)

    def cdf(self, y: np.ndarray, p: Parameters) -> np.ndarray:
        k = p.scale**-2
        return special.gammainc(k, k * y / p.location)

    def draw(self, p: Parameters, random: np.random.Generator) -> np.ndarray:
        return random.gamma(p.scale**-2, p.location * p.scale**2)


class LogNormal(Continuous):
    name, objective = "log_normal", "log_squared_error"

    def log_density(self, y: np.ndarray, p: Parameters) -> np.ndarray:
        return -0.5 * (np.log(y / p.location) / p.scale) ** 2 - np.log(p.scale * y) - _HALF_LOG_TAU

    def cdf(self, y: np.ndarray, p: Parameters) -> np.ndarray:
        return special.ndtr(np.log(y / p.location) / p.scale)

    def draw(self, p: Parameters, random: np.random.Generator) -> np.ndarray:
        return random.lognormal(np.log(p.location), p.scale)


class Tweedie(Family):
    """A Poisson number of gamma amounts. The shape is the power, the scale the coefficient of variation."""

    name, objective, shape_bounds = "tweedie", "tweedie", (1.1, 1.9)

    def applies(self, sample: Sample) -> bool:
        return sample.lowest == 0 and not (sample.coarse and Poisson().applies(sample))

    @staticmethod
    def parts(p: Parameters) -> tuple[np.ndarray, float, np.ndarray]:
        """The Poisson rate, and the shape and scale of one amount."""
        rate, shape = p.scale**-2 / (2 - p.shape), (2 - p.shape) / (p.shape - 1)
        return rate, shape, p.location / (rate * shape)

    def log_likelihood(self, sample: Sample, p: Parameters) -> np.ndarray:
        rate, shape, scale = self.parts(p)
        positive = sample.y > 0
        y, rates = sample.y[positive, None], rate[positive, None]
        z = y / scale[positive, None]
        # Dunn and Smyth's series, summed in steps about as wide as its peak.
        peak = rates ** (p.shape - 1) * (z / shape) ** (2 - p.shape)
        step = np.maximum(np.floor(np.sqrt(peak * (p.shape - 1))), 1)
        counts = np.maximum(np.round(peak) - 7 * step, 1) + step * np.arange(15)
        terms = (
            counts * (np.log(rates) + shape * np.log(z)) - special.gammaln(counts + 1) - special.gammaln(counts * shape)
        )
        result = -rate
        result[positive] += special.logsumexp(terms, axis=1) + (np.log(step / y) - z)[:, 0]
        return result

    def draw(self, p: Parameters, random: np.random.Generator) -> np.ndarray:
        rate, shape, scale = self.parts(p)
        return random.gamma(random.poisson(rate) * shape, scale)


class Laplace(Continuous):
    name, objective, log_link = "laplace", "pseudo_huber", False

    def log_density(self, y: np.ndarray, p: Parameters) -> np.ndarray:
        return -np.abs(y - p.location) / p.scale - np.log(2 * p.scale)

    def cdf(self, y: np.ndarray, p: Parameters) -> np.ndarray:
        tail = 0.5 * np.exp(-np.abs(y - p.location) / p.scale)
        return np.where(y < p.location, tail, 1 - tail)

    def draw(self, p: Parameters, random: np.random.Generator) -> np.ndarray:
        return random.laplace(p.location, p.scale)


class StudentT(Continuous):
    """The shape is 1 / degrees of freedom. Past 8 degrees it is as good as normal, and is left to that."""

    name, objective, log_link, shape_bounds = "student_t", "student_t", False, (1 / 8, 1.0)

    def log_density(self, y: np.ndarray, p: Parameters) -> np.ndarray:
        degrees, z = 1 / p.shape, (y - p.location) / p.scale
        constant = special.betaln(0.5, degrees / 2) + 0.5 * np.log(degrees)
        return -(degrees + 1) / 2 * np.log1p(z * z / degrees) - np.log(p.scale) - constant

    def cdf(self, y: np.ndarray, p: Parameters) -> np.ndarray:
        # Interpolated: the exact function for every row would take most of a diagnosis.
        grid = np.linspace(-8, 8, 801)
        z = np.arcsinh((y - p.location) / p.scale)
        return np.interp(z, grid, special.stdtr(1 / p.shape, np.sinh(grid)))

    def draw(self, p: Parameters, random: np.random.Generator) -> np.ndarray:
        return p.location + p.scale * random.standard_t(1 / p.shape, len(p.scale))


FAMILIES: tuple[Family, ...] = (
    Poisson(),
    Normal(),
    NegativeBinomial(),
    Gamma(),
    LogNormal(),
    Tweedie(),
    Laplace(),
    StudentT(),
)
