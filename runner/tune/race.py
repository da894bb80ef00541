"""Following a trial along its boosting path, and deciding when to stop."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from benchmarks.boosting import Boosting
from benchmarks.metrics import Actuals, Metric
from benchmarks.objectives import Objective
from benchmarks.recentring import Move, best_move

_WINDOW = 20
_HORIZON = 100
_LEAST_GAIN = 5e-4
_SLOWING = 0.15
"""The share of its recent pace that a trailing trial is expected to keep."""


def checkpoints(max_rounds: int) -> list[int]:
    """The round counts at which trials are scored: dense early, where the best of a noisy table lies.

    >>> checkpoints(100)
    [3, 8, 15, 25, 35, 45, 56, 70, 87, 100]
    """
    rounds = [3, 8, 15]
    while rounds[-1] < max_rounds:
        rounds.append(rounds[-1] + min(max(10, rounds[-1] // 4), 100))
    return [count for count in rounds if count < max_rounds] + [max_rounds]


class Path:
    """One inner split of one trial. It trains only as far as it is asked about."""

    def __init__(self, boosting: Boosting, rounds: Sequence[int], learning_rate: float) -> None:
        self.boosting, self._rounds, self.learning_rate = boosting, rounds, learning_rate
        self._predictions: list[np.ndarray] = []

    def at(self, checkpoint: int) -> np.ndarray:
        """Held-out predictions at a checkpoint."""
        for rounds in self._rounds[len(self._predictions) : checkpoint + 1]:
            self._predictions.append(self.boosting.grow(rounds).predict_held_out())
        return self._predictions[checkpoint]


@dataclass(frozen=True)
class Goals:
    """What a search minimises: each tuning metric as it stands (even positions) and recentred (odd ones)."""

    objective: Objective
    metrics: Sequence[Metric]

    def __len__(self) -> int:
        return 2 * len(self.metrics)

    def move(self, goal: int, actuals: Actuals, prediction: np.ndarray) -> Move:
        """The move that this goal makes."""
        if goal % 2 == 0 and not self.objective.needs_recentring:
            return Move()
        return best_move(self.metrics[goal // 2], self.objective.link, actuals, prediction)

    def score(self, goal: int, actuals: Actuals, prediction: np.ndarray) -> float:
        """The goal's loss."""
        return self.metrics[goal // 2].score(actuals, self.move(goal, actuals, prediction).apply(prediction))


@dataclass(frozen=True, eq=False)
class Rival:
    """A leader's scores on one goal, by checkpoint up to its best."""

    learning_rate: float
    scores: np.ndarray

    @property
    def best(self) -> float:
        return float(self.scores[-1])

    def level(self, rounds: Sequence[int], learning_rate: float) -> np.ndarray:
        """Its best so far at the same points of the path as a trial at that rate: where rate x rounds is equal."""
        own = np.multiply(rounds[: len(self.scores)], self.learning_rate)
        return np.interp(np.multiply(rounds, learning_rate), own, np.minimum.accumulate(self.scores))


def race(
    paths: Sequence[Path],
    rounds: Sequence[int],
    goals: Goals,
    actuals: Actuals,
    rivals: Sequence[Rival],
    deadline: float,
    lead: float = 0.0,
) -> np.ndarray:
    """Scores by checkpoint and goal, infinite where a goal had already dropped out.

    A goal drops out when it has stopped improving. It also does when it trails its rival at the same point of the
    path, unless its slowing pace would still take it past the rival's best. The trial stops with the last goal,
    where one more step would pass the deadline, or with a `lead` once any goal beats its rival by that share.
    """
    scores = np.full((len(rounds), len(goals)), np.inf)
    targets, levels = np.full(len(goals), np.inf), np.full_like(scores, np.inf)
    if rivals:
        targets = (1 - lead) * np.array([rival.best for rival in rivals])
        levels = (1 - lead) * np.transpose([rival.level(rounds, paths[0].learning_rate) for rival in rivals])
    alive, now = np.ones(len(goals), dtype=bool), time.monotonic()
    for checkpoint, count in enumerate(rounds):
        prediction = np.concatenate([path.at(checkpoint) for path in paths])
        if not np.isfinite(prediction).all():
            raise FloatingPointError(f"{goals.objective.name} diverged: its predictions are not finite.")
        for goal in np.flatnonzero(alive).tolist():
            twin = goal % 2 and goals.objective.needs_recentring
            scores[checkpoint, goal] = scores[checkpoint, goal - 1] if twin else goals.score(goal, actuals, prediction)
        best = scores[: checkpoint + 1].min(axis=0)
        earlier = int(np.searchsorted(rounds, count - max(_WINDOW, count // 3), side="right"))
        if earlier:
            gain = scores[:earlier].min(axis=0) - best
            ahead = min(max(_HORIZON, count), rounds[-1] - count) / (count - rounds[earlier - 1])
            alive &= (gain > _LEAST_GAIN * best) & (
                (best < levels[checkpoint]) | (best - _SLOWING * gain * ahead < targets)
            )
        before, now = now, time.monotonic()
        if not alive.any() or (lead and (best < targets).any()) or 2 * now - before > deadline:
            break
    return scores
