"""The member `plug_in`: a centre from the other members, its spread, and each metric's point."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import ClassVar

import numpy as np

from benchmarks import weighted
from benchmarks.distribution import LocationScale, best_point, scales
from benchmarks.metrics import Mean, Metric, QuantileAt, get_metric
from benchmarks.records import Candidate
from benchmarks.strategies import Choice, OutOfFold, best_mix, blend_of, greedy_weights
from lossbench_predictor.distribution import ByExposure, Scale
from lossbench_predictor.predictors import EXPOSURE, Rows
from runner.fit.member import Job, Member
lazy from runner.fit.spec import Spec


@dataclass(frozen=True)
class PlugIn(Member):
    """Estimates the target's distribution with the smooth losses, and lets each business metric choose its point.

    It does so on the target's own scale and on the log scale, and validation rows mix the two. A model's quantiles
    are read off the same distribution, and are among its predictors under `quantile_name`.
    """

    builds_on_centres: ClassVar[bool] = True
    is_centre = False

    def fit(self, job: Job) -> Iterator[Candidate]:
        data, tuned = job.data, {each.name: each for each in job.spec.tuning_metrics}
        known = {each.key: each.validation for fit in job.centres.values() for each in fit.candidates}
        matrix = np.concatenate([design.held_out for design in data.inner_designs()])
        rows = Rows(matrix, known if data.exposure is None else known | {EXPOSURE: data.exposure})

        @cache
        def centres(blended_on: str) -> dict[Scale, Choice]:
            seen = OutOfFold(tuned[blended_on], job.centres, (), data.training, data.validation)
            return {scale: _centre(seen, scale) for scale in scales(data.training.y)}

        @cache
        def models(blended_on: str, by_row: bool = False, exposure: bool = False) -> list[LocationScale]:
            """A cost counts each unit of exposure, and a quantile's share counts rows."""
            actuals = data.validation
            actuals = (
                replace(actuals, weights=weighted.product(actuals.weights, 1 / data.exposure))
                if by_row and data.exposure is not None
                else actuals
            )
            return [
                LocationScale(data, actuals, blend_of(choice), rows, scale, exposure, job.trainer)
                for scale, choice in centres(blended_on).items()
            ]

        for metric in job.metrics if job.centres else ():
            # The centre is blended on RMSE for a quantile away from the middle, and else on the metric itself.
            off_centre = isinstance(metric.rewards, QuantileAt) and metric.rewards.level != 0.5
            if (on := "rmse" if off_centre and "rmse" in tuned else metric.name) not in tuned:
                continue
            for level in job.spec.quantiles:
                pinball, name = get_metric(f"pinball:{level:.6f}"), quantile_name(level)
                if data.exposure is None:
                    job.predictors[name] = best_point(data, models(on), pinball, True)[0]
                else:
                    both = (best_point(data, models(on, True, known), pinball, True)[0] for known in (True, False))
                    job.predictors[name] = ByExposure(*both)
            choice, is_mean = centres(on)[Scale()], metric.rewards == Mean()
            needed = {each.key: each for found in reversed(centres(on).values()) for each in found}
            centre = blend_of(choice)
            yield job.candidate(
                metric,
                *((centre, centre.predict(rows)) if is_mean else best_point(data, models(on), metric)),
                training_mean=sum(each.weight * each.training_mean for each in choice) if is_mean else None,
                capped=any(each.capped for each in choice),
                built_on=[
                    each.brief(settings=True)
                    for each in (choice if is_mean and not job.spec.quantiles else needed.values())
                ],
                params=choice[0].params,
                rounds=choice[0].rounds,
            )

    def metrics(self, spec: Spec) -> tuple[Metric, ...]:
        """A suite leaves out the metrics that reward the mean. No spread enters there, so it would credit a blend."""
        return (
            (spec.metric,) if spec.strategy else tuple(each for each in spec.business_metrics if each.rewards != Mean())
        )

    def effort(self, spec: Spec, splits: int) -> float:
        return 300 * (len(self.metrics(spec)) + len(spec.quantiles))


def quantile_name(level: float) -> str:
    """The name of a quantile's predictor."""
    return f"q{level:g}"


def _centre(seen: OutOfFold, scale: Scale) -> Choice:
    """The best mix of centres. On the log scale that is the one whose errors there vary least, whatever their mean."""
    if scale == Scale():
        return best_mix(seen)
    z, weights = scale.forward(seen.validation.y), seen.validation.weights

    def variance(prediction: np.ndarray) -> float:
        errors = z - scale.forward(prediction)
        return weighted.mean((errors - weighted.mean(errors, weights)) ** 2, weights)

    found = seen.candidates
    mix = greedy_weights(variance, [each.validation for each in found])
    return tuple(found[index].model_copy(update={"weight": weight}) for index, weight in mix.items())
