"""The pilot: out-of-fold predictions of each row's centre, then of its spread."""

from dataclasses import replace

import numpy as np

from benchmarks import weighted
from benchmarks.boosting import Boosting, Matrices
from benchmarks.datasets.encoding import Encoder
from benchmarks.datasets.table import Table
from benchmarks.diagnosis.sample import Sample
from benchmarks.metrics import Actuals, Metric, get_metric, prediction_floor
from benchmarks.objectives import Objective, get_objective
from benchmarks.records import Params
from benchmarks.splits import Splitter, cap_rows

PILOT_ROWS = 8_000
SAMPLE_ROWS = 4_000

_CENTRE: Params = {"eta": 0.15, "max_depth": 4, "min_child_weight": 5, "subsample": 0.7, "delta": 3.0}
_SPREAD: Params = {"eta": 0.15, "max_depth": 2, "min_child_weight": 20, "subsample": 0.7}


def run_pilot(table: Table, rows: np.ndarray, seed: int, threads: int) -> tuple[Sample, float | None]:
    """The sample to diagnose and, for a synthetic table, the pilot's own share of the residuals."""
    pilot = replace(cap_rows(table.take(rows), PILOT_ROWS, seed), monotone={})
    objectives = [get_objective("pseudo_huber")]
    if pilot.target.min() >= 0:
        objectives.append(get_objective("poisson"))
    # Every distribution gets the same centre, so that they differ in shape and not in the luck of a fit.
    held_out, centre = _cross_fit(pilot, objectives, _CENTRE, get_metric("mae"), seed, threads)
    pilot = pilot.take(held_out)
    y, weights, share = pilot.target, pilot.weights, None
    if table.truth is not None:
        share = (weighted.spread(centre - table.truth.mean[pilot.rows]) / weighted.spread(centre - y)) ** 2
    if pilot.exposure is not None:  # the noise belongs to the totals, not to the rates
        y, centre, weights = (y * pilot.exposure).round(9), centre * pilot.exposure, None

    sizes = np.abs(y - centre)
    typical = weighted.spread(sizes)
    sizes = sizes.clip(0.01 * typical, max(np.quantile(sizes, 0.98), typical))
    features = pilot.features.set_axis(map(str, range(pilot.features.shape[1])), axis=1).assign(centre=centre)
    residuals = replace(pilot, features=features, target=sizes, weights=weights, times=None)
    held_out, size = _cross_fit(
        residuals, [get_objective("gamma")], _SPREAD, get_metric("gamma_deviance"), seed, threads
    )

    kept = np.random.default_rng(seed).permutation(len(held_out))[:SAMPLE_ROWS]
    positions = held_out[kept]
    spread = np.sqrt(np.pi / 2) * size[kept]
    return Sample.build(y[positions], centre[positions], spread, weighted.take(weights, positions)), share


def _cross_fit(
    table: Table, objectives: list[Objective], params: Params, metric: Metric, seed: int, threads: int
) -> tuple[np.ndarray, np.ndarray]:
    """The held-out positions, and the objectives' mean prediction for them."""
    fold = Splitter(table, seed).all_rows(inner_folds=4)
    encoder = Encoder.fit(table.features, fold.train)
    splits = [Matrices.build(table, encoder, split, seed, threads) for split in fold.inner]
    floor = prediction_floor(table.target)
    actuals = Actuals(table.target[fold.validation], weighted.take(table.weights, fold.validation), floor)
    predictions = []
    for objective in objectives:
        own = {name: value for name, value in params.items() if name != "delta" or name in objective.shape_ranges}
        models = [Boosting(split, objective, own) for split in splits]
        path, scores = [], []
        for rounds in (4, 8, 14, 22, 32, 44, 58, 75, 95, 120, 150):
            path.append(np.concatenate([model.grow(rounds).predict_held_out() for model in models]))
            scores.append(metric.score(actuals, path[-1]))
            if len(scores) > 2 and min(scores[-2:]) > 0.998 * min(scores[:-2]):
                break
        predictions.append(path[int(np.argmin(scores))])
    if table.target.min() >= 0:
        predictions = [np.maximum(prediction, floor) for prediction in predictions]
    return fold.validation, np.mean(predictions, axis=0)
