"""What a member of a model is, and what it is given to work with."""

import time
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from benchmarks import weighted
from benchmarks.boosting import Trainer
from benchmarks.datasets.table import Table
from benchmarks.fold_data import FoldData
from benchmarks.metrics import Mean, Metric
from benchmarks.objectives import Objective
from benchmarks.records import Candidate, MemberFit
from lossbench_predictor import storage
from lossbench_predictor.predictors import Predictor, Rows
lazy from runner.fit.spec import Spec


@dataclass(frozen=True)
class Member(ABC):
    """One fitted part of a model: trees under an objective, the network, a constant, `plug_in`.

    A new kind is a subclass with a `fit`, and a line in `runner.fit.kinds.KINDS`. Users then name it after an
    objective, as in "squared_error+network". Scheduling, resuming, scoring, blending and export need nothing more.

    Parameters
    ----------
    name : str
        As users type it.
    objective : Objective
        The loss that it trains on.
    search : int
        1, or up to 9 for a further search of the same kind and objective, with another seed.

    Examples
    --------
    `tests/runner/test_members.py` adds a linear model in ten lines.
    """

    name: str
    objective: Objective
    search: int = 1
    builds_on_centres: ClassVar[bool] = False
    """Whether it waits for the members that are centres, and is given their predictions."""

    @abstractmethod
    def fit(self, job: Job) -> Iterable[Candidate]:
        """A candidate for each of `job.metrics`, each made by `job.candidate`.

        The result must depend on the job alone, whatever the process or the number of threads. An exception fails
        this member on this fold, is shown to the user, and leaves the other members to go on.
        """

    def metrics(self, spec: Spec) -> tuple[Metric, ...]:
        """The metrics that it gives candidates for."""
        return spec.tuning_metrics

    def objection(self, table: Table, y: np.ndarray, learner: str) -> str | None:
        """Why it cannot be trained on these targets of the table, or None if it can."""
        return self.objective.domain.objection(self.name, y)

    def effort(self, spec: Spec, splits: int) -> float:
        """About how many boosting rounds its work is worth, with this many inner splits. It serves progress bars."""
        return 200

    @property
    def fingerprint(self) -> str:
        """All of the definition that can change a result."""
        return f"{type(self).__name__} {self.name} {self.objective.fingerprint}"

    @property
    def is_centre(self) -> bool:
        """Whether it learns the middle of the target well enough for `plug_in` to build on."""
        return self.objective.smooth and not self.objective.reference

    def run(self, data: FoldData, spec: Spec, centres: Mapping[str, MemberFit], trainer: Trainer) -> MemberFit:
        """The work of its task."""
        start, job = time.monotonic(), Job(self, data, spec, trainer, centres)
        candidates = tuple(self.fit(job))
        files = storage.pack(job.predictors) if spec.strategy else {}
        return MemberFit(candidates=candidates, seconds=time.monotonic() - start, files=files)


@dataclass(eq=False)
class Job:
    """One member's work on one fold."""

    member: Member
    data: FoldData
    spec: Spec
    trainer: Trainer
    centres: Mapping[str, MemberFit]
    """By name, for a member that builds on them."""
    predictors: dict[str, Predictor] = field(default_factory=dict)
    """All that the member has fitted, by the name under which a model holds it."""

    @property
    def metrics(self) -> tuple[Metric, ...]:
        """The metrics that the member should give candidates for."""
        return self.member.metrics(self.spec)

    def candidate(self, metric: Metric, predictor: Predictor, validation: np.ndarray, **settings: Any) -> Candidate:
        """Offer a model for a metric. Its test predictions come from the very predictor that would ship.

        Parameters
        ----------
        metric : Metric
        predictor : Predictor
            Trained on the fold's training rows, from the parts in `lossbench_predictor`.
        validation : ndarray
            Predictions for the validation rows by models that had not seen them. Empty for a mere baseline.
        **settings
            Further fields of the candidate, such as `params` and `rounds`.
        """
        data = self.data
        if metric.rewards == Mean() and "training_mean" not in settings:
            settings["training_mean"] = weighted.mean(predictor.predict(self._train_rows), data.training.weights)
        found = Candidate(
            objective=self.member.name,
            tuning_metric=metric.name,
            validation_score=metric.score(data.validation, validation) if len(validation) else np.inf,
            validation=validation,
            test=predictor.predict(self._test_rows) if len(data.test_matrix) else np.empty(0),
            **settings,
        )
        self.predictors[found.key] = predictor
        return found

    @cached_property
    def _train_rows(self) -> Rows:
        return Rows(self.data.train_matrix)

    @cached_property
    def _test_rows(self) -> Rows:
        known = {each.key: each.test for fit in self.centres.values() for each in fit.candidates}
        return Rows(self.data.test_matrix, known)
