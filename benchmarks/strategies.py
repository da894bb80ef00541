"""The strategies: rules that reach a prediction for a business metric from training rows alone."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from benchmarks.metrics import Actuals, Metric
from benchmarks.records import CellFold, Diagnosis, Failure, SearchRecord, Winner
from benchmarks.summaries import Member, Outcome

SELECTION_MARGIN = 0.01
ORACLE = "oracle"
BASELINES = ("default", "matched")

_BLEND_STEPS = 12

Choice = tuple[Member, ...]
"""Empty where the strategy does not apply."""


@dataclass(frozen=True)
class Evidence:
    """All that a strategy may look at on one outer fold. No test target is among it."""

    metric: Metric
    searches: Mapping[str, SearchRecord | Failure]
    """By objective."""
    tuning_metrics: Sequence[str]
    diagnosis: Diagnosis | Failure
    validation: Actuals
    shortlist: Collection[str] | None = None
    """The objectives that a strategy may choose from, if not all. Other folds' diagnoses may have added more."""

    def only(self, objective: str | None, tuning_metric: str | None = None, recentred: bool = False) -> Choice:
        """That one model, if it was asked for; tuned on the business metric unless told otherwise."""
        tuning_metric = tuning_metric or self.metric.name
        if objective not in self.searches or tuning_metric not in self.tuning_metrics:
            return ()
        return (Member(objective=objective, tuning_metric=tuning_metric, recentred=recentred),)

    def prescription(self, recentred: bool) -> Choice:
        """The model that the diagnosis calls for."""
        if isinstance(self.diagnosis, Failure):
            return (Member(objective="", tuning_metric=self.metric.name, recentred=recentred),)
        return self.only(self.diagnosis.objective, recentred=recentred)

    def failed(self, choice: Choice) -> bool:
        """Whether the choice needs a unit that failed."""
        return not all(isinstance(self.searches.get(member.objective), SearchRecord) for member in choice)

    def cell(self, member: Member) -> CellFold:
        """The cell that the member comes from."""
        search = self.searches[member.objective]
        assert isinstance(search, SearchRecord)
        return search.cells[member.tuning_metric]

    def winner(self, member: Member) -> Winner:
        """The member's tuned model."""
        return self.cell(member).winner(member.recentred)

    @property
    def tried(self) -> list[str]:
        """The objectives to choose from."""
        return sorted(name for name in self.searches if self.shortlist is None or name in self.shortlist)

    @cached_property
    def candidates(self) -> list[Member]:
        """Every model tuned on the business metric, best on validation rows first."""
        members = [
            member
            for recentred in (False, True)
            for objective in self.tried
            for member in self.only(objective, recentred=recentred)
            if not self.failed((member,))
        ]
        return sorted(members, key=lambda member: self.winner(member).validation_score)

    def predict_test(self, choice: Choice) -> np.ndarray:
        """The choice's predictions for the test rows."""
        return mix(choice, [self.winner(member).test for member in choice])


def mix(choice: Choice, predictions: Sequence[np.ndarray]) -> np.ndarray:
    """The members' predictions, weighted."""
    return np.sum([member.weight * part for member, part in zip(choice, predictions, strict=True)], axis=0)


def selected(evidence: Evidence) -> Choice:
    """The best model on validation rows; `matched` stays unless beaten by 1%."""
    best, matched = tuple(evidence.candidates[:1]), evidence.only(evidence.metric.matched)
    if not matched or evidence.failed(matched):
        return best or matched
    scores = [evidence.winner(choice[0]).validation_score for choice in (best, matched)]
    return best if scores[0] < (1 - SELECTION_MARGIN) * scores[1] else matched


def blend(evidence: Evidence) -> Choice:
    """A mix built greedily on validation rows, with repeats allowed (Caruana et al. 2004)."""
    members = evidence.candidates
    if not members:
        return selected(evidence)
    predictions = [evidence.winner(member).validation for member in members]
    total, picks, scores = np.zeros(len(evidence.validation.y)), [], []
    for step in range(1, _BLEND_STEPS + 1):
        trials = [evidence.metric.score(evidence.validation, (total + part) / step) for part in predictions]
        # Exact ties are common under MAE, and rounding must not be what breaks them.
        picks.append(int(np.argmax(np.array(trials) <= min(trials) * (1 + 1e-9))))
        scores.append(min(trials))
        total += predictions[picks[-1]]
    size = 1 + next(step for step, score in enumerate(scores) if score <= min(scores) * (1 + 1e-4))
    counts = Counter(picks[:size]).most_common()
    return tuple(members[index].model_copy(update={"weight": count / size}) for index, count in counts)


STRATEGIES: dict[str, Callable[[Evidence], Choice]] = {
    "default": lambda evidence: evidence.only("squared_error", "rmse"),
    "matched": lambda evidence: evidence.only(evidence.metric.matched),
    "matched_recentred": lambda evidence: evidence.only(evidence.metric.matched, recentred=True),
    "prescribed": lambda evidence: evidence.prescription(recentred=False),
    "recentred": lambda evidence: evidence.prescription(recentred=True),
    "selected": selected,
    "blend": blend,
}
"""`matched_recentred` is the baseline of the second fixed comparison. The oracle is not a rule, so not here."""


def score_strategies(evidence: Evidence, fold: int, test: Actuals) -> list[Outcome]:
    """Every strategy that applies, chosen and then scored on the test rows; and the oracle bound."""

    def outcome(strategy: str, choice: Choice) -> Outcome:
        score = None if evidence.failed(choice) else evidence.metric.score(test, evidence.predict_test(choice))
        return Outcome(fold=fold, strategy=strategy, business_metric=evidence.metric.name, members=choice, score=score)

    outcomes = [outcome(name, choice) for name, rule in STRATEGIES.items() if (choice := rule(evidence))]
    cells = [evidence.only(name, metric) for name in sorted(evidence.searches) for metric in evidence.tuning_metrics]
    bounds = [outcome(ORACLE, cell) for cell in cells if not evidence.failed(cell)]
    return outcomes + sorted(bounds, key=lambda bound: bound.score or 0.0)[:1]
