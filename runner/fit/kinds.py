"""The kinds of member that users name: trees, trees on a linear start, and the network."""

import time
from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from benchmarks.boosting import Binned, Started, Trainer
from benchmarks.datasets.table import Table
from benchmarks.design import Design
from benchmarks.errors import InputError, unknown_name
from benchmarks.learners import get_learner
from benchmarks.metrics import Metric
from benchmarks.network import NetworkRows
from benchmarks.objectives import get_objective, split_name
from benchmarks.objectives.quantile import Quantile
from benchmarks.records import Candidate
from configs.models import Budget
from lossbench_predictor.predictors import Blend
from runner.fit.member import Job, Member
from runner.fit.on_centre import CentreAndSpread, QuantileFromCentre
from runner.tune.ensemble import Ensembles
from runner.tune.search import Search
from runner.tune.space import portfolio
lazy from runner.fit.spec import Spec

_USUAL_ROUNDS = 1_000
"""The cap that a search without one takes about as long as."""


@dataclass(frozen=True)
class Tuned(Member):
    """A member that is trained round by round, and whose settings a search tunes for each metric."""

    linear_start: ClassVar[bool] = False

    def fit(self, job: Job) -> Iterator[Candidate]:
        budget, fold, start = self._budget(job.spec), job.data.fold, time.monotonic()
        seeds = (len(fold.inner) + 1) * (self.search - 1)
        ensembles = Ensembles(job.data, lambda design, n: self._prepare(design, job.trainer.for_model(seeds + n)))
        first = portfolio(
            self.objective, budget.max_rounds, budget.trials, len(fold.train), self.linear_start, self.search
        )
        groups = [job.metrics] if budget.share_trials else [(metric,) for metric in job.metrics]
        as_parts = self.is_centre and not job.spec.members and budget.trials == 1
        for number, metrics in enumerate(groups, 1):
            search = Search(ensembles, self.objective, metrics, budget, as_parts)
            search.run(first, deadline=start + job.spec.seconds_a_search * number / len(groups))
            for found in search.winners(job.candidate):
                yield found
                if type(self) is Trees and job.spec.strategy and found.tuning_metric == job.spec.metric.name:
                    yield _refit_alone(job, found)

    def metrics(self, spec: Spec) -> tuple[Metric, ...]:
        """All the tuning metrics, but a quantile loss has only those of its own quantile, if there are any.

        Its RMSE, say, would go on falling for thousands of rounds as it overfits towards the mean. Absolute error
        that was asked for by name is crossed with every metric, since it aims at the middle too.
        """
        objective, tuned = self.objective, spec.tuning_metrics
        if isinstance(objective, Quantile) and (objective.level != 0.5 or not spec.members):
            return tuple(each for each in tuned if each.matched == split_name(objective.name).loss) or tuned
        return tuned

    def effort(self, spec: Spec, splits: int) -> float:
        """Past the first, most trials stop early."""
        budget = self._budget(spec)
        fits = splits + 1.5 + (budget.trials - 1) * (0.6 * splits if budget.prune else splits)
        searches = 1 if budget.share_trials else 0.7 * len(self.metrics(spec))
        return 3 * fits * searches * (budget.max_rounds or _USUAL_ROUNDS) ** 0.75

    def _budget(self, spec: Spec) -> Budget:
        return spec.budget

    @abstractmethod
    def _prepare(self, design: Design, trainer: Trainer) -> Started:
        """One split, made ready for all the trials."""


@dataclass(frozen=True)
class Trees(Tuned):
    """Boosted trees under an objective."""

    def objection(self, table: Table, y: np.ndarray, learner: str) -> str | None:
        own = self.objective.built_in if self.objective.trains_built_in else None
        if own and own.family not in get_learner(learner).built_in_families:
            return f"{self.name} is not an objective of {learner}"
        return super().objection(table, y, learner)

    def _prepare(self, design: Design, trainer: Trainer) -> Started:
        return Binned(design, self.objective, trainer, self.linear_start)


@dataclass(frozen=True)
class LinearStartTrees(Trees):
    """Boosted trees that start from a small linear model, and learn what it leaves."""

    linear_start: ClassVar[bool] = True

    def __post_init__(self) -> None:
        if self.objective.reference:
            raise InputError(f"{self.objective.name} is shown as its library has it; leave out +linear.")


@dataclass(frozen=True)
class SmallNetwork(Tuned):
    """A small neural network on a linear start. It has nothing to tune but its rounds, so its search is one trial."""

    def __post_init__(self) -> None:
        if not self.is_centre:
            raise InputError(f"{self.name} needs a smooth loss, as in squared_error+network.")

    def objection(self, table: Table, y: np.ndarray, learner: str) -> str | None:
        return (
            f"{self.name} cannot keep monotone constraints" if table.monotone else super().objection(table, y, learner)
        )

    def _budget(self, spec: Spec) -> Budget:
        return spec.budget.model_copy(update={"trials": 1})

    def _prepare(self, design: Design, trainer: Trainer) -> Started:
        return NetworkRows(design, self.objective, trainer)


def _refit_alone(job: Job, found: Candidate) -> Candidate:
    """The candidate as one booster, for the strategy `single`."""
    ensemble, kept = job.predictors[found.key], ("recentred", "params", "rounds", "capped", "adjustment")
    assert isinstance(ensemble, Blend)
    refit = replace(ensemble, parts=ensemble.parts[:1], weights=(1.0,))
    return job.candidate(
        job.spec.metric, refit, found.validation, alone=True, **{key: getattr(found, key) for key in kept}
    )


KINDS: dict[str, type[Member]] = {
    "": Trees,
    "linear": LinearStartTrees,
    "network": SmallNetwork,
    "spread": CentreAndSpread,
    "quantile": QuantileFromCentre,
}
"""By the word after the plus sign in a name such as "poisson+linear"."""


def get_member(name: str) -> Member:
    """The member `loss[@link][+kind][~search]`.

    >>> get_member("quantile:.75+linear~2").name
    'quantile:0.75+linear~2'
    """
    (*_, kind, search), objective = split_name(name), get_objective(name)
    if kind not in KINDS:
        raise unknown_name("kind of model", kind, filter(None, KINDS))
    return KINDS[kind](objective.name + f"+{kind}" * bool(kind) + f"~{search}" * (search > 1), objective, search)
