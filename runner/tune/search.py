"""The search itself: a pure function of the table, the fold, the objective, the metrics and the budget."""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from benchmarks import trees
from benchmarks.boosting import Boosting
from benchmarks.metrics import Metric
from benchmarks.records import CellFold, Params, SearchRecord, Trial, Winner
from configs.models import Budget
from runner.tune.ensemble import FoldData
from runner.tune.race import Goals, Path, Rival, checkpoints, race
from runner.tune.space import portfolio, search_space
from runner.tune.studies import Studies


@dataclass(frozen=True, eq=False)
class _Leader:
    """The best trial so far for one goal."""

    trial: int
    params: Params
    rounds: int
    all_splits: Rival
    first_split: Rival
    validation: np.ndarray
    models: list[Boosting]
    refit_seconds: float


Kept = dict[tuple[str, int], list[Boosting]]
"""The winners' inner models, by objective and trial."""


def search(
    data: FoldData, metrics: Sequence[Metric], budget: Budget, seconds: float = math.inf, kept: Kept | None = None
) -> SearchRecord:
    """Tune the objective for each metric, and predict the fold's test rows without reading their targets.

    `seconds` includes the time to refit a winner.
    A caller in the same process can have the winners' models put in `kept`, to save training them again.
    """
    groups = [metrics] if budget.share_trials else [[metric] for metric in metrics]
    cells: dict[str, CellFold] = {}
    for group in groups:
        one = _Search(data, Goals(data.objective, group), budget)
        cells |= one.run(time.monotonic() + seconds / len(groups))
        if kept is not None:
            kept |= {(data.objective.name, each.trial): each.models for each in one.leaders.values()}
    return SearchRecord(cells=cells)


class _Search:
    def __init__(self, data: FoldData, goals: Goals, budget: Budget) -> None:
        self._data, self._goals, self._budget = data, goals, budget
        self._rounds = checkpoints(budget.max_rounds)
        self._validation = data.fold.actuals(data.table, data.fold.validation)
        self._first_split = data.fold.actuals(data.table, data.fold.inner[0].test)
        self._refit_share = len(data.fold.train) / sum(len(split.train) for split in data.fold.inner)
        self.leaders: dict[int, _Leader] = {}

    def run(self, deadline: float) -> dict[str, CellFold]:
        objective, budget = self._goals.objective, self._budget
        names = [metric.name for metric in self._goals.metrics]
        first = portfolio(objective, budget.max_rounds, budget.trials, len(self._data.fold.train))
        studies = Studies(names, search_space(objective, budget.max_rounds), first, budget.seed)
        trials: list[Trial] = []
        while len(trials) < budget.trials and (not trials or self._seconds_left(deadline) > 0):
            proposer, params = studies.ask()
            scores, rounds, pruned = self._try(len(trials), params, self._seconds_left(deadline))
            plain = dict(zip(names, scores[::2].tolist(), strict=True))
            studies.tell(params, plain)
            trials.append(
                Trial(
                    number=len(trials), proposed_by=proposer, params=params, rounds=rounds, pruned=pruned, scores=plain
                )
            )
        winners = self._winners()
        return {
            name: CellFold(plain=winners[2 * index], recentred=winners[2 * index + 1], trials=tuple(trials))
            for index, name in enumerate(names)
        }

    def _seconds_left(self, deadline: float) -> float:
        """For the next trial, leaving time to refit either it or the leader."""
        left = deadline - time.monotonic()
        reserved = max((leader.refit_seconds for leader in self.leaders.values()), default=0.0)
        return min(left - reserved, left / (1 + self._refit_share))

    def _try(self, number: int, params: Params, seconds: float) -> tuple[np.ndarray, int, bool]:
        """Train one candidate. Returns its best score per goal, its rounds, and whether it was pruned."""
        goals, leaders, start = self._goals, list(self.leaders.values()), time.monotonic()
        deadline = start + seconds
        rate = params["learning_rate"]
        paths = [Path(model, self._rounds, rate) for model in self._data.inner_models(params)]
        rivals = [leader.all_splits for leader in leaders if self._budget.prune]
        screens = self._budget.prune and len(paths) > 1
        if rivals and screens:
            # The other splits are trained only for a trial that leads on the first, by more than mere noise would.
            lead = min(0.01, 0.18 / math.sqrt(len(self._first_split.y)))
            first = [leader.first_split for leader in leaders]
            best = race(paths[:1], self._rounds, goals, self._first_split, first, deadline, lead).min(axis=0)
            bar = np.array([rival.best for rival in first])
            if not (best < (1 - lead) * bar).any():
                # The studies hear an estimate: the leader's score, scaled as on the first split.
                behind = np.divide(best, bar, out=np.ones_like(bar), where=bar > 0)
                return behind * [rival.best for rival in rivals], paths[0].boosting.rounds, True

        scores = race(paths, self._rounds, goals, self._validation, rivals, deadline)
        round_seconds = (time.monotonic() - start) / paths[0].boosting.rounds
        for goal, checkpoint in enumerate(scores.argmin(axis=0)):
            own = Rival(rate, scores[: checkpoint + 1, goal])
            if goal not in self.leaders or own.best < self.leaders[goal].all_splits.best * (1 - 1e-9):
                reached = range(checkpoint + 1 if screens else 0)
                on_first = [goals.score(goal, self._first_split, paths[0].at(each)) for each in reached]
                self.leaders[goal] = _Leader(
                    trial=number,
                    params=params,
                    rounds=self._rounds[checkpoint],
                    all_splits=own,
                    first_split=Rival(rate, np.array(on_first)),
                    validation=np.concatenate([path.at(checkpoint) for path in paths]),
                    models=[path.boosting for path in paths],
                    refit_seconds=self._refit_share * round_seconds * self._rounds[checkpoint],
                )
        return scores.min(axis=0), paths[0].boosting.rounds, False

    def _winners(self) -> list[Winner]:
        data, goals, floor = self._data, self._goals, self._validation.floor
        tests = self._test_predictions() if len(data.fold.test) else {}
        winners = []
        for goal, leader in self.leaders.items():
            metric, move = goals.metrics[goal // 2], goals.move(goal, self._validation, leader.validation)
            winners.append(
                Winner(
                    trial=leader.trial,
                    params=leader.params,
                    rounds=leader.rounds,
                    move=move,
                    validation_score=leader.all_splits.best,
                    validation=metric.usable(move.apply(leader.validation), floor),
                    test=metric.usable(move.apply(tests.get((leader.trial, leader.rounds), np.empty(0))), floor),
                )
            )
        return winners

    def _test_predictions(self) -> dict[tuple[int, int], np.ndarray]:
        """By trial and rounds."""
        data = self._data
        matrix = data.encoder.encode(data.table.features, data.fold.test)
        distinct = {(each.trial, each.rounds): each for each in self.leaders.values()}
        return {
            key: trees.predict(data.ensemble(each.params, each.rounds, each.models), matrix)
            for key, each in distinct.items()
        }
