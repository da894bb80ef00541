"""What a unit of work returns. Records round-trip through JSON, so nothing is pickled to disk."""

import base64
from typing import Annotated, Any

import numpy as np
from pydantic import BaseModel, ConfigDict, PlainSerializer, PlainValidator

from benchmarks.recentring import Move


def _to_array(value: Any) -> np.ndarray:
    return np.frombuffer(base64.b64decode(value)) if isinstance(value, str) else np.asarray(value, np.float64)


Array = Annotated[
    np.ndarray,
    PlainValidator(_to_array),
    PlainSerializer(lambda array: base64.b64encode(array.tobytes()).decode(), when_used="json"),
]
Params = dict[str, int | float]
LEAF_WISE = {"grow_policy": "lossguide", "max_depth": 0}
"""What XGBoost needs beside tuned parameters. For the same time, it measured better than a limit on depth."""


class Record(BaseModel):
    """Base of all records."""

    model_config = ConfigDict(frozen=True, ser_json_inf_nan="constants")


class Trial(Record):
    """One trained candidate."""

    number: int
    proposed_by: str
    """"portfolio", or the tuning metric whose study proposed it."""
    params: Params
    rounds: int
    pruned: bool
    scores: dict[str, float]
    """Its best validation score per tuning metric; for a pruned trial, an estimate from one inner split."""


class Winner(Record):
    """The best trial and round count for one tuning metric. Predictions are already moved and floored."""

    trial: int
    params: Params
    rounds: int
    move: Move
    validation_score: float
    validation: Array
    test: Array


class CellFold(Record):
    """One cell on one outer fold."""

    plain: Winner
    recentred: Winner
    trials: tuple[Trial, ...]

    def winner(self, recentred: bool) -> Winner:
        """One of its two winners."""
        return self.recentred if recentred else self.plain


class SearchRecord(Record):
    """The result of one search: a dataset, an outer fold and an objective."""

    cells: dict[str, CellFold]
    """By tuning metric."""
    seconds: float = 0.0
    """How long it took: the one field that its seed does not fix."""


class Failure(Record):
    """A unit that raised, or whose worker died."""

    reason: str


class ResidualPlots(Record):
    """Binned summaries of residuals for drawing. They hold no row of the table."""

    grid: list[float]
    """Bin centres, in units of the modelled spread."""
    histogram: list[float]
    densities: dict[str, list[float]]
    """By distribution, on `grid`."""
    quantiles: list[float]
    fitted_quantiles: dict[str, list[float]]
    """By distribution, at the same levels as `quantiles`."""
    predictions: list[float]
    """The median prediction of each equally filled bin."""
    bands: list[list[float]]
    """The 5th, 25th, 50th, 75th and 95th percentile of raw residuals, each a list over those bins."""


class Diagnosis(Record):
    """What a pilot's out-of-fold residuals look like."""

    distribution: str
    objective: str
    runner_up: str
    """The likeliest distribution that calls for another objective."""
    runner_up_objective: str
    margin: float
    """The lead over the runner-up in held-out log-likelihood per row. Just below zero if simplicity decided."""
    clear: bool
    """Whether that lead exceeds two standard errors."""
    log_likelihoods: dict[str, float]
    skew: float
    """(q95 + q05 - 2 q50) / (q95 - q05): 0 if symmetric, at most 1."""
    tail_weight: float
    """(q99 - q01) / (q75 - q25), relative to normal residuals."""
    outlier_share: float
    """The share further than 3 robust standard deviations from the median: 0.3% if normal."""
    heteroscedasticity: float
    """Mean |residual| in the quarter of rows with the widest modelled spread, over that in the narrowest."""
    rows: int
    pilot_error_share: float | None = None
    """For a synthetic table, the share of the residuals' spread (squared) that is the pilot's own error."""
    plots: ResidualPlots
