"""Trained trees, and predicting with them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import xgboost

from benchmarks.objectives.base import Scaling


@dataclass(frozen=True, eq=False)
class Trees:
    """The first `rounds` trees of a booster, and their share in a model."""

    booster: xgboost.Booster
    rounds: int
    scaling: Scaling
    share: float


def predict(parts: Sequence[Trees], matrix: np.ndarray) -> np.ndarray:
    """The parts' predictions for encoded rows, averaged by share."""
    total = np.zeros(len(matrix))
    for part in parts:
        margin = part.booster.inplace_predict(
            matrix, iteration_range=(0, part.rounds), predict_type="margin", validate_features=False
        )
        total += part.share * part.scaling.predict(margin)
    return total
