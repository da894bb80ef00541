"""Other tools, fitted on one core. This runs in an environment of its own, so it imports nothing of lossbench's.

    python peers.py PEER METRIC FOLDER

METRIC is rmse, mae, or pinball with its level, as in pinball_0.9.
FOLDER holds train.parquet, with the target as `__target__`, and test.parquet. The result is PEER-METRIC.json there.
"""

import json
import os
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

TARGET = "__target__"
BEST_QUALITY_SECONDS = 240


def autogluon(
    train: pd.DataFrame, test: pd.DataFrame, metric: str, level: float, **settings: Any
) -> tuple[Any, list[str]]:
    """AutoGluon, told the business metric. Also returns the models that it trained."""
    from autogluon.tabular import TabularPredictor

    problems: dict[str, dict[str, Any]] = {
        "rmse": {"problem_type": "regression", "eval_metric": "root_mean_squared_error"},
        "mae": {"problem_type": "regression", "eval_metric": "mean_absolute_error"},
        "pinball": {"problem_type": "quantile", "quantile_levels": [level]},
    }
    with tempfile.TemporaryDirectory() as folder:
        predictor = TabularPredictor(TARGET, path=folder, verbosity=1, **problems[metric]).fit(
            train, num_cpus=1, **settings
        )
        # Running out of a time limit is no fault.
        if failures := [each for each in predictor.model_failures().get("exc_type", ()) if "Time" not in each]:
            raise RuntimeError(f"AutoGluon skipped models, so it would not be a fair peer:\n{failures}")
        return predictor.predict(test), predictor.model_names()


def catboost(train: pd.DataFrame, test: pd.DataFrame, metric: str, level: float) -> tuple[Any, list[str]]:
    """CatBoost's defaults, on the metric's own objective."""
    from catboost import CatBoostRegressor

    labels = list(test.select_dtypes("category"))
    types = dict.fromkeys(labels, str) | dict.fromkeys(test.select_dtypes("datetime"), "int64")
    train, test = (frame.astype(types) for frame in (train, test))
    loss = {"rmse": "RMSE", "mae": "MAE", "pinball": f"Quantile:alpha={level}"}[metric]
    model = CatBoostRegressor(loss_function=loss, thread_count=1, verbose=0, allow_writing_files=False)
    return model.fit(train[test.columns], train[TARGET], cat_features=labels).predict(test), []


def lightgbm(train: pd.DataFrame, test: pd.DataFrame, metric: str, level: float) -> tuple[Any, list[str]]:
    """LightGBM on the metric's own objective: stopped early on a fifth of the rows, then refitted on all."""
    from lightgbm import LGBMRegressor, early_stopping

    objective = {"rmse": "l2", "mae": "l1", "pinball": "quantile"}[metric]
    new = partial(LGBMRegressor, objective=objective, alpha=level, learning_rate=0.05, n_jobs=1, verbose=-1)
    names = [f"x{position}" for position in range(test.shape[1])]
    x, y = train[test.columns].set_axis(names, axis=1), train[TARGET]
    held = np.random.default_rng(0).random(len(y)) < 0.2
    stop: list[Any] = [early_stopping(100, verbose=False)]
    first = new(n_estimators=5_000).fit(x[~held], y[~held], eval_set=[(x[held], y[held])], callbacks=stop)
    return new(n_estimators=first.best_iteration_).fit(x, y).predict(test.set_axis(names, axis=1)), []


PEERS: dict[str, Any] = {
    "autogluon": autogluon,
    "autogluon_best": partial(
        autogluon, presets="best_quality", time_limit=BEST_QUALITY_SECONDS, dynamic_stacking=False
    ),
    "catboost": catboost,
    "lightgbm": lightgbm,
}


def main(peer: str, metric: str, folder: Path) -> None:
    """Time the fit and the prediction, without the imports."""
    import catboost  # noqa: F401
    import lightgbm  # noqa: F401

    if peer.startswith("autogluon"):
        import autogluon.tabular  # noqa: F401
        import fastai.tabular.all  # noqa: F401

    train, test = (pd.read_parquet(folder / f"{part}.parquet") for part in ("train", "test"))
    before = sum(os.times()[:4])
    family, _, level = metric.partition("_")
    prediction, models = PEERS[peer](train, test, family, float(level or 0.5))
    result = {"prediction": np.ravel(prediction).tolist(), "seconds": sum(os.times()[:4]) - before, "models": models}
    (folder / f"{peer}-{metric}.json").write_text(json.dumps(result))


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], Path(sys.argv[3]))
