"""The two members that stand for what a user would do without lossbench."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from benchmarks.boosting import Binned
from benchmarks.learners.base import Labels
from benchmarks.metrics import Metric
from benchmarks.records import Candidate
from lossbench_predictor.additive import Additive
from lossbench_predictor.predictors import Blend, constant
from lossbench_predictor.scales import Adjustment, Scaling
from runner.fit.member import Job, Member
lazy from runner.fit.spec import Spec

_RECENT_SHARES = (1.0, 0.3, 0.1, 0.03, 0.01)


@dataclass(frozen=True)
class Baseline(Member):
    """A member for the business metric alone, which nothing builds on."""

    is_centre = False

    def metrics(self, spec: Spec) -> tuple[Metric, ...]:
        return (spec.metric,)


@dataclass(frozen=True)
class Constant(Baseline):
    """The best single number. In time order it is the recent level, over the share of rows that validates best."""

    def fit(self, job: Job) -> Iterator[Candidate]:
        data, fold, (metric,) = job.data, job.data.fold, job.metrics

        def level(rows: np.ndarray, share: float) -> float:
            chosen = np.flatnonzero(np.isin(fold.train, rows))
            if data.times is not None:
                chosen = chosen[data.times[chosen] >= np.quantile(data.times[chosen], 1 - share, method="lower")]
            return float(data.bounds(metric).apply(np.array(metric.best_constant(data.training.take(chosen)))))

        validation = {
            share: np.concatenate([np.full(len(split.test), level(split.train, share)) for split in fold.inner])
            for share in (_RECENT_SHARES if fold.ordered else _RECENT_SHARES[:1])
        }
        best = min(validation, key=lambda share: metric.score(data.validation, validation[share]))
        value = level(fold.train, best)
        yield job.candidate(metric, constant(value), validation[best], adjustment=Adjustment(shift=value))


@dataclass(frozen=True)
class Untuned(Baseline):
    """The learner at its defaults, on the metric's own objective. Nothing is chosen, so it is not validated."""

    def fit(self, job: Job) -> Iterator[Candidate]:
        design, objective, (metric,) = job.data.whole_design(), self.objective, job.metrics
        binned = Binned(replace(design, layout=replace(design.layout, time=None)), objective, job.trainer, bins=256)
        if objective.built_in and not binned.constrained:
            booster = binned.learner.untuned(Labels(objective.built_in, binned.bound.z, binned.bound.weights))
            trees = Additive(Scaling(objective.link, 0.0, 1.0), correction=booster)
        else:
            trees = binned.begin({}).grow(100)
        yield job.candidate(metric, Blend((trees,), (1.0,), bounds=job.data.bounds(metric)), np.empty(0))
