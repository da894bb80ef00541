"""What an objective is, and how it is put on the same footing as every other."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any, ClassVar, Self

import numpy as np

from benchmarks import weighted
from benchmarks.domains import Domain
from benchmarks.weighted import Weights

_LARGEST_EXPONENT = 100.0


class Link(StrEnum):
    """The scale on which trees add up."""

    IDENTITY = "identity"
    LOG = "log"
    LOG1P = "log1p"

    def forward(self, values: Any) -> Any:
        """From the target's scale to this one."""
        if self is Link.IDENTITY:
            return values
        return np.log(values) if self is Link.LOG else np.log1p(values)

    def inverse(self, raw: np.ndarray) -> np.ndarray:
        """From this scale to the target's."""
        if self is Link.IDENTITY:
            return raw
        raw = np.minimum(raw, _LARGEST_EXPONENT)
        return np.exp(raw) if self is Link.LOG else np.expm1(raw)


@dataclass(frozen=True)
class Range:
    """The values that a tuned parameter may take."""

    low: float
    high: float
    log: bool = False
    integer: bool = False


@dataclass(frozen=True)
class Scaling:
    """Maps XGBoost's margin to a prediction: `link.inverse(start + unit * margin)`, in float64."""

    link: Link
    start: float
    unit: float

    def raw(self, margin: np.ndarray) -> np.ndarray:
        """The prediction on the link's scale."""
        return self.start + self.unit * margin.astype(np.float64)

    def predict(self, margin: np.ndarray) -> np.ndarray:
        """The prediction on the target's scale."""
        return self.link.inverse(self.raw(margin))


@dataclass(frozen=True)
class Objective(ABC):
    """A loss to train on. It owns its domain, link, derivatives and best constant.

    `raw` is a prediction on the link's scale. Shape parameters are fields, tuned within `shape_ranges`.
    """

    name: str
    domain: Domain = field(default=Domain.REAL, kw_only=True)
    link: Link = field(default=Link.IDENTITY, kw_only=True)

    shape_ranges: ClassVar[Mapping[str, Range]] = {}
    reference: ClassVar[bool] = False
    """A reference objective is shown beside the others, and no strategy may choose it."""

    @abstractmethod
    def derivatives(self, y: np.ndarray, raw: np.ndarray, weights: Weights) -> tuple[np.ndarray, np.ndarray]:
        """Per row, unweighted: the gradient, and a positive Hessian that keeps Newton's step bounded."""

    @abstractmethod
    def best_constant(self, y: np.ndarray, weights: Weights) -> float:
        """The raw constant with the least loss."""

    @property
    def fingerprint(self) -> str:
        """All of the definition that can change a result."""
        return self.name

    @property
    def needs_recentring(self) -> bool:
        """Whether predictions are only usable once their bias is corrected for the tuning metric."""
        return False

    def native_params(self, constrained: bool) -> Mapping[str, Any]:
        """The parameters of XGBoost's own objective, where that trains in place of `derivatives`."""
        return {}

    def row_weights(self, y: np.ndarray, weights: Weights) -> Weights:
        """The weight of each training row."""
        return weights

    def unit(self, y: np.ndarray, start: float, weights: Weights) -> float:
        """The size of a raw residual that XGBoost should see as 1."""
        return weighted.spread(self.link.forward(y) - start, weights)

    def with_shape(self, params: Mapping[str, float]) -> Self:
        """This objective with the shape parameters found in `params`."""
        return replace(self, **{name: params[name] for name in self.shape_ranges if name in params})  # type: ignore[arg-type]

    def bind(self, y: Any, weights: Any = None) -> "BoundObjective":
        """The objective for these training rows, to pass as `obj` to `xgboost.train` with `base_score` 0."""
        y = np.asarray(y, dtype=np.float64)
        weights = None if weights is None else np.asarray(weights, dtype=np.float64)
        if objection := self.domain.objection(self.name, y):
            raise ValueError(f"{objection}; choose another objective.")
        weights = self.row_weights(y, weights)
        start = self.best_constant(y, weights)
        return BoundObjective(self, y, weights, Scaling(self.link, start, self.unit(y, start, weights)))


@dataclass(frozen=True, eq=False)
class BoundObjective:
    """An objective and its training rows.

    Margin 0 is the best constant and Hessians average 1, so the target's unit does not matter and
    `min_child_weight` and `lambda` count rows under every objective.
    """

    objective: Objective
    y: np.ndarray
    weights: Weights
    scaling: Scaling

    def __call__(self, margin: np.ndarray, dtrain: object = None) -> tuple[np.ndarray, np.ndarray]:
        """Gradient and Hessian for XGBoost."""
        gradient, hessian = self.objective.derivatives(self.y, self.scaling.raw(margin), self.weights)
        gradient, hessian = weighted.product(self.weights, gradient), weighted.product(self.weights, hessian)
        scale = 1 / weighted.mean(hessian)
        return (gradient * (scale / self.scaling.unit)).astype(np.float32), (hessian * scale).astype(np.float32)

    def predict(self, margin: np.ndarray) -> np.ndarray:
        """Predictions, from what `Booster.predict(..., output_margin=True)` returns."""
        return self.scaling.predict(margin)
