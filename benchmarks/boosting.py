"""The one boosting loop, shared by trials, pilots and final fits."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Protocol, Self

import numpy as np

from benchmarks.design import Design
from benchmarks.learners import get_learner
from benchmarks.learners.base import Labels
from benchmarks.linear import fit_start
from benchmarks.objectives import Objective
from lossbench_predictor.additive import Additive
from lossbench_predictor.predictors import Blend

_ROUNDS_A_RATE = 150
_SMALL_MODEL_ROUNDS = (4, 8, 14, 22, 32, 44, 58, 75, 95, 120, 150, 190, 240, 300, *range(400, 3000, 150))


@dataclass(frozen=True)
class Trainer:
    """With which library, seed and threads trees are grown."""

    learner: str = "xgboost"
    seed: int = 0
    threads: int = 1
    hurries: bool = False
    """Whether a long curve gets a higher rate. With little noise that saves 40% of the time, for 0.3% of loss."""

    def rate(self, first: float, rounds: int) -> float:
        """The learning rate after that many rounds."""
        return max(first, min(first * 1.8 ** min(rounds // _ROUNDS_A_RATE, 2), 0.6)) if self.hurries else first

    def for_model(self, number: int) -> Self:
        """Each model of an average samples in its own way, so that more noise cancels."""
        return replace(self, seed=(self.seed * 101 + number) % 2**31)


def bin_count(rows: int, features: int) -> int:
    """Histogram bins. On a small table the time goes on bins x features, not rows; more bins place a step better."""
    if features > 100 and rows < 100_000:
        return 64 if features <= 400 else 32
    return 256 if rows >= 6_000 or features <= 6 else 128 if rows >= 2_500 else 64


class LearningCurve(Protocol):
    """A model that is trained round by round, and can be stopped at any of them."""

    rounds: int
    """How many it has been trained for."""

    def grow(self, rounds: int) -> Additive:
        """The model after that many rounds: more than it has, or a count that was asked for before."""

    def predict_held_out(self, rounds: int) -> np.ndarray:
        """Train on to that many rounds, and predict the held-out rows."""


class Started(ABC):
    """One split under one objective, with its start fitted: the best constant, or a `linear` model.

    All the trials of a search begin from it.
    """

    def __init__(self, design: Design, objective: Objective, trainer: Trainer, linear: bool) -> None:
        self.trainer, self.constrained = trainer, any(design.layout.monotone)
        self.bound = objective.bind(design.y, design.weights)
        self.start = fit_start(design, self.bound, linear)
        (self.train_start, train), (self.held_out_start, held_out) = map(self.start.apply, design.matrices)
        if self.start.terms:
            self.bound = replace(self.bound, scaling=self.bound.levelled(self.train_start))
        self.matrices = train, held_out
        self.layout = design.layout.with_number(int(self.constrained)) if self.start.is_feature else design.layout

    @abstractmethod
    def begin(self, params: Mapping[str, float]) -> LearningCurve:
        """A trial with these parameters, not yet trained."""


class Binned(Started):
    """One split, with its rows binned for the learner's trees."""

    def __init__(
        self, design: Design, objective: Objective, trainer: Trainer, linear: bool = False, bins: int | None = None
    ) -> None:
        super().__init__(design, objective, trainer, linear)
        bins = bins or bin_count(*design.train.shape)
        self.learner = get_learner(trainer.learner)(*self.matrices, self.layout, bins, trainer.threads)
        del self.matrices  # with the start as a feature, they are a copy

    def labels(self) -> Labels:
        """What the start leaves of the targets, for a loss that the learner has itself."""
        bound, loss = self.bound, self.bound.objective.built_in
        assert loss
        values = (bound.z - bound.scaling.start) / bound.scaling.unit - self.train_start
        return Labels(loss, values, None if bound.weights is None else bound.weights / bound.weights.mean())

    def begin(self, params: Mapping[str, float]) -> Boosting:
        return Boosting(self, params)


class Boosting:
    """A booster that grows on demand, and remembers the model at each size that it was asked for."""

    def __init__(self, binned: Binned, params: Mapping[str, float]) -> None:
        self._binned, objective = binned, binned.bound.objective.with_shape(params)
        self._bound = bound = replace(binned.bound, objective=objective)
        self.rounds, self._models, start = 0, dict[int, Additive](), binned.train_start
        tree_params = {name: value for name, value in params.items() if name not in objective.shape_ranges}
        own = objective.trains_built_in and (objective.smooth or not binned.constrained)
        loss = binned.labels() if own else lambda margin: bound(start + margin)
        self._growing = binned.learner.start(loss, tree_params, binned.trainer.seed)
        self._rate = params.get("learning_rate")

    def grow(self, rounds: int) -> Additive:
        if rounds not in self._models:
            assert rounds > self.rounds
            for done in range(self.rounds, rounds):
                if self._rate and self._binned.trainer.hurries and done in (_ROUNDS_A_RATE, 2 * _ROUNDS_A_RATE):
                    self._growing.set_rate(self._binned.trainer.rate(self._rate, done))
                self._growing.step()
            self.rounds, scaling = rounds, self._bound.scaling
            if self._bound.objective.drifts:
                scaling = self._bound.levelled(self._binned.train_start + self._growing.margin(held_out=False))
            self._models[rounds] = Additive(scaling, self._binned.start, self._growing.booster())
        return self._models[rounds]

    def predict_held_out(self, rounds: int) -> np.ndarray:
        assert rounds >= self.rounds
        scaling = self.grow(rounds).scaling
        return scaling.predict(self._binned.held_out_start + self._growing.margin(held_out=True))


@dataclass(frozen=True, eq=False)
class CrossFit:
    """Small models, one per split, stopped together where their held-out loss was least."""

    average: Blend
    held_out: np.ndarray
    """Each model's predictions for its own held-out rows, one split after another."""
    score: float


def cross_fit(
    designs: Sequence[Design],
    objective: Objective,
    params: Mapping[str, float],
    score: Callable[[np.ndarray], float],
    trainer: Trainer,
) -> CrossFit:
    """Grow a model on each split until `score` of their held-out predictions stops falling."""
    models = [Binned(each, objective, trainer.for_model(n)).begin(params) for n, each in enumerate(designs)]
    path, scores = [], []
    for rounds in _SMALL_MODEL_ROUNDS:
        path.append(np.concatenate([model.predict_held_out(rounds) for model in models]))
        scores.append(score(path[-1]))
        if len(scores) > 2 and min(scores[-2:]) >= 0.998 * min(scores[:-2]):
            break
    best = int(np.argmin(scores))
    parts = tuple(model.grow(_SMALL_MODEL_ROUNDS[best]) for model in models)
    return CrossFit(Blend(parts, (1 / len(parts),) * len(parts)), path[best], scores[best])
