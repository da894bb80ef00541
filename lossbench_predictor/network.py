"""A small neural network. It draws the smooth curves that trees can only step along."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class NetworkInputs:
    """Per matrix column: its middle and scale, or for a categorical one its number of codes."""

    middles: np.ndarray
    scales: np.ndarray
    codes: np.ndarray
    ramps: tuple[tuple[int, float, float], ...] = ()
    """Further inputs, each of which rises as one column goes from a low value to a high one (Gorishniy et al. 2022)."""

    def prepare(self, matrix: np.ndarray) -> np.ndarray:
        """Numbers standardised and softly kept within 3 either way, a blank at the middle; categories one-hot."""
        numeric = self.codes == 0
        x = np.nan_to_num((matrix[:, numeric] - self.middles[numeric]) / self.scales[numeric]).clip(-1e6, 1e6)
        hot = [matrix[:, [position]] == np.arange(self.codes[position]) for position in np.flatnonzero(~numeric)]
        ramps = [np.interp(matrix[:, [position]], ends, (-0.25, 0.25)) for position, *ends in self.ramps]
        return np.concatenate([x / np.sqrt(1 + x * x / 9), *hot, *map(np.nan_to_num, ramps)], axis=1, dtype=np.float32)


@dataclass(frozen=True, eq=False)
class Network:
    """Dense layers with SiLU between them."""

    inputs: NetworkInputs
    weights: tuple[np.ndarray, ...]
    """Each layer's matrix and then its bias."""

    def margin(self, matrix: np.ndarray) -> np.ndarray:
        """The output for encoded rows."""
        return self.forward(self.inputs.prepare(matrix))

    def forward(self, x: np.ndarray) -> np.ndarray:
        """The output for prepared rows. It is in float64, so that a row's result hardly depends on its batch."""
        x = x.astype(np.float64)
        for matrix, bias in zip(self.weights[:-2:2], self.weights[1:-2:2], strict=True):
            x = x @ matrix + bias
            x *= sigmoid(x)
        return x @ self.weights[-2][:, 0] + self.weights[-1][0]


def sigmoid(x: np.ndarray) -> np.ndarray:
    """1 / (1 + exp(-x)), without overflow."""
    return 0.5 + 0.5 * np.tanh(0.5 * x)
