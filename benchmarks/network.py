"""A small neural network under any smooth loss.

A round is a few steps of Adam (Kingma and Ba 2015). What predicts is a running average of the weights, so any round
is a fair place to stop.
"""

from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise

import numpy as np

from benchmarks import weighted
from benchmarks.boosting import Started, Trainer
from benchmarks.design import Design
from benchmarks.objectives import Objective
from lossbench_predictor.additive import Additive
from lossbench_predictor.network import Network, NetworkInputs, sigmoid

_HIDDEN = (64, 32)
_BATCH, _STEPS_A_ROUND = 128, 5
_MOST_EPOCHS = 150
"""On a small table with little noise it would creep on for thousands of rounds, and still trail the trees."""
_RAMPS_A_COLUMN, _MOST_RAMPS, _MOST_RAMP_CELLS = 8, 200, 20_000_000
_RATE, _DECAY = 0.02, 0.05
_LASSO = 0.03
"""Shrinks all the weights of an input together, so that one which tells nothing drops out."""


class NetworkRows(Started):
    """One split, with a linear start fitted and its rows prepared for the network."""

    def __init__(self, design: Design, objective: Objective, trainer: Trainer) -> None:
        super().__init__(design, objective, trainer, linear=True)
        (train, held_out), layout = self.matrices, self.layout
        sample = np.ma.masked_invalid(train[:: -(-len(train) // 20_000)].astype(np.float64))
        middles = np.ma.median(sample, axis=0).filled(0)
        scales = np.abs(sample - middles).mean(axis=0).filled(0) * 1.25
        scales = np.where(scales > 0, np.maximum(scales, sample.std(axis=0).filled(0) / 2), 1)
        codes = np.where(layout.categorical, np.nan_to_num(train.max(axis=0)).clip(0, 1e4) + 1, 0).astype(int)
        numbers = np.flatnonzero(codes == 0).tolist()
        count = min(_RAMPS_A_COLUMN, min(_MOST_RAMPS, _MOST_RAMP_CELLS // len(train)) // (len(numbers) or 1))
        filled = np.where(sample.mask, middles, sample.data)
        edges = np.quantile(filled, np.linspace(0.005, 0.995, count + 1), axis=0, method="nearest")
        ramps = [
            (position, *ends)
            for position in numbers
            if len(own := np.unique(edges[:, position])) > 2
            for ends in pairwise(own.tolist())
        ]
        self.inputs = NetworkInputs(middles, scales, codes, tuple(ramps))
        self.matrices = self.inputs.prepare(train), self.inputs.prepare(held_out)

    def begin(self, params: Mapping[str, float]) -> _Training:
        return _Training(self)


class _Training:
    """A network that trains on demand: a `benchmarks.boosting.LearningCurve`."""

    def __init__(self, rows: NetworkRows) -> None:
        self._rows, self._random, self._steps = rows, np.random.default_rng(rows.trainer.seed), 0
        self.rounds, self._models = 0, dict[int, Additive]()
        gradient, hessian = rows.bound(rows.train_start)
        self._unit = weighted.mean(gradient**2 / hessian) ** 0.5 or 1.0
        sizes = [rows.matrices[0].shape[1], *_HIDDEN, 1]
        self._shapes = [shape for pair in pairwise(sizes) for shape in (pair, pair[1:])]
        first = [self._random.normal(0, shape[0] ** -0.5, shape) for shape in self._shapes[:-2]]
        self._flat = np.concatenate([*map(np.ravel, first), np.zeros(sizes[-2] + 1)], dtype=np.float32)
        self._gradient, self._mean, self._square, self._average = np.zeros((4, len(self._flat)), np.float32)
        self._weights, self._gradients = self._layers(self._flat), self._layers(self._gradient)

    def grow(self, rounds: int) -> Additive:
        if rounds not in self._models:
            for _ in range(
                self.rounds, min(rounds, _MOST_EPOCHS * len(self._rows.train_start) // (_BATCH * _STEPS_A_ROUND) + 100)
            ):
                self._round()
            self.rounds, self._models[rounds] = (
                rounds,
                Additive(self._rows.bound.scaling, self._rows.start, self._network()),
            )
        return self._models[rounds]

    def predict_held_out(self, rounds: int) -> np.ndarray:
        scaling = self.grow(rounds).scaling
        return scaling.predict(self._rows.held_out_start + self._network().forward(self._rows.matrices[1]))

    def _round(self) -> None:
        for batch in self._random.integers(len(self._rows.train_start), size=(_STEPS_A_ROUND, _BATCH)):
            self._backpropagate(batch)
            self._steps += 1
            self._mean += 0.1 * (self._gradient - self._mean)
            self._square += max(0.01, 1 / self._steps) * (self._gradient**2 - self._square)
            rate = _RATE / (1 + self._steps / 1000) ** 0.5
            self._flat -= rate * (self._mean / (np.sqrt(self._square) + 1e-8) + _DECAY * self._flat)
            first = self._weights[0]
            sizes = np.sqrt(np.vecdot(first, first) / _HIDDEN[0])
            first *= np.maximum(1 - rate * _LASSO / (sizes[:, None] + 1e-8), 0)
            self._average += min(1, 6 / (self._steps + 1)) * (self._flat - self._average)

    def _network(self) -> Network:
        *hidden, last, bias = self._layers(self._average.astype(np.float64))
        return Network(self._rows.inputs, (*hidden, last * self._unit, bias * self._unit))

    def _layers(self, flat: np.ndarray) -> list[np.ndarray]:
        parts = np.split(flat, np.cumsum([np.prod(shape) for shape in self._shapes])[:-1])
        return [part.reshape(shape) for part, shape in zip(parts, self._shapes, strict=True)]

    def _backpropagate(self, batch: np.ndarray) -> None:
        weights, inputs, slopes, bound = self._weights, [self._rows.matrices[0][batch]], [], self._rows.bound
        for layer in range(len(_HIDDEN)):
            before = inputs[-1] @ weights[2 * layer] + weights[2 * layer + 1]
            gate = sigmoid(before)
            inputs.append(before * gate)
            slopes.append(gate + inputs[-1] * (1 - gate))
        margin = self._rows.train_start[batch] + self._unit * (inputs[-1] @ weights[-2] + weights[-1])[:, 0]
        gradient, _ = replace(bound, z=bound.z[batch], weights=weighted.take(bound.weights, batch))(margin)
        error = gradient[:, None] / (self._unit * _BATCH)
        for layer in reversed(range(len(inputs))):
            np.matmul(inputs[layer].T, error, out=self._gradients[2 * layer])
            error.sum(axis=0, out=self._gradients[2 * layer + 1])
            if layer:
                error = error @ weights[2 * layer].T * slopes[layer - 1]
