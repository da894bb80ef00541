"""Members that take one other member as their centre, and move each row's prediction from there to a quantile."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from benchmarks.distribution import LocationScale
from benchmarks.errors import InputError
from benchmarks.metrics import LinearCost, Metric
from benchmarks.records import Candidate
from benchmarks.strategies import blend_of, known_rows
from lossbench_predictor.distribution import Scale
from lossbench_predictor.predictors import Blend
from lossbench_predictor.scales import Link
from runner.fit.member import Job, Member
lazy from runner.fit.spec import Spec


@dataclass(frozen=True)
class CentreAndSpread(Member):
    """The objective's own search as the centre, plus a multiple of a model of how far off that tends to be.

    It is `plug_in` with one search, one scale and nothing trained on the metric, so it has the budget of any one loss.
    """

    builds_on_centres: ClassVar[bool] = True
    has_spread: ClassVar[bool] = True
    is_centre = False

    def __post_init__(self) -> None:
        if not self.objective.smooth or self.objective.reference:
            raise InputError(f"{self.name} needs a smooth loss for its centre, as in squared_error+spread.")

    def fit(self, job: Job) -> Iterator[Candidate]:
        data, least = job.data, float(job.data.training.y.min())
        scale = Scale(Link.LOG, 0.0, least) if self.objective.link is Link.LOG and least > 0 else Scale()
        if self.objective.name not in job.centres:
            raise RuntimeError(f"Its centre, {self.objective.name}, failed.")
        found = [each for each in job.centres[self.objective.name].candidates if not each.alone]
        middle = [each for each in found if each.tuning_metric in ("rmse", "mae")] or found
        centre = min(middle, key=lambda one: np.var(scale.forward(data.validation.y) - scale.forward(one.validation)))
        rows = known_rows([centre], "validation", np.concatenate([each.held_out for each in data.inner_designs()]))
        model = LocationScale(
            data, data.validation, blend_of((centre,)), rows, scale, False, job.trainer, self.has_spread
        )
        for metric in job.metrics:
            point, validation, _ = next(model.points(metric, False, corrected=not self.has_spread))
            assert isinstance(metric, LinearCost)
            yield job.candidate(
                metric,
                Blend((point,), (1.0,), bounds=data.bounds(metric)),
                data.bounds(metric).apply(validation),
                built_on=[centre.brief(settings=True)],
                efficiency=model.efficiency(metric.rewards.level),
                **centre.model_dump(include={"params", "rounds", "capped"}),
            )

    def metrics(self, spec: Spec) -> tuple[Metric, ...]:
        return tuple(each for each in spec.tuning_metrics if isinstance(each, LinearCost))


@dataclass(frozen=True)
class QuantileFromCentre(CentreAndSpread):
    """The same centre, and then trees under quantile loss that start from it and see it as a feature."""

    has_spread: ClassVar[bool] = False
