"""Following a trial along its boosting path, and deciding when to stop."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from benchmarks.boosting import Boosting
from benchmarks.metrics import Actuals, Metric
from benchmarks.objectives import Objective
from benchmarks.recentring import Move, best_move

_WINDOW = 30
_HORIZON = 100
_LEAST_GAIN = 5e-4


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

    def __init__(self, boosting: Boosting, rounds: Sequence[int]) -> None:
        self.boosting, self._rounds = boosting, rounds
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


def race(
    paths: Sequence[Path],
    rounds: Sequence[int],
    goals: Goals,
    actuals: Actuals,
    targets: np.ndarray,
    deadline: float,
    until_level: bool = False,
) -> np.ndarray:
    """Scores by checkpoint and goal, infinite where a goal had already dropped out.

    A goal drops out when it has stopped improving, or when its recent pace, kept up for as many rounds again
    (100 at least), would not reach its target. The trial stops with the last goal, or with `until_level` as
    soon as any goal reaches its target, or where one more step like the last would pass the deadline.
    """
    scores = np.full((len(rounds), len(goals)), np.inf)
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
            alive &= (gain > _LEAST_GAIN * best) & (best - gain * ahead < targets)
        before, now = now, time.monotonic()
        if not alive.any() or (until_level and (best < targets).any()) or 2 * now - before > deadline:
            break
    return scores
