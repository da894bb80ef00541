"""The usual Optuna + XGBoost + MLflow script. It imports nothing of lossbench's, so it pays for nothing of it.

python usual_script.py JOB.json [--two-processes]
"""

import json
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import product
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np
import optuna
import pandas as pd
from sklearn import metrics
from xgboost import XGBRegressor

OBJECTIVES = {"squared_error": "reg:squarederror", "absolute_error": "reg:absoluteerror"}
METRICS: dict[str, tuple[dict[str, Any], Any]] = {
    "rmse": ({"eval_metric": "rmse"}, metrics.root_mean_squared_error),
    "mae": ({"eval_metric": "mae"}, metrics.mean_absolute_error),
    "mape": ({"eval_metric": "mape"}, metrics.mean_absolute_percentage_error),
    "pinball:0.9": ({"eval_metric": "quantile", "quantile_alpha": 0.9}, partial(metrics.mean_pinball_loss, alpha=0.9)),
}
PATIENCE = 30


def run_cell(job: dict[str, Any], threads: int | None, logged: bool, cell: tuple[str, int, str, str]) -> float:
    """One study, a refit of its best trial, and the test score on the tuning metric."""
    name, fold, objective, metric = cell
    x, splits = pd.read_parquet(job["tables"][name]["file"]), job["tables"][name]["folds"][fold]
    y = x.pop("__target__").to_numpy()
    scale = y[splits["train"]].std()  # so that the target's unit is no handicap
    settings, score = METRICS[metric]
    fixed = {
        "objective": OBJECTIVES[objective],
        "enable_categorical": True,
        "grow_policy": "lossguide",
        "max_depth": 0,
        "n_jobs": threads,
        "random_state": job["seed"],
    }

    def try_one(trial: optuna.Trial) -> float:
        params = {
            key: (trial.suggest_int if limits["integer"] else trial.suggest_float)(
                key, limits["low"], limits["high"], log=limits["log"]
            )
            for key, limits in job["space"].items()
        }
        scores, rounds = [], []
        for train, held_out in splits["inner"]:
            model = XGBRegressor(
                n_estimators=job["max_rounds"], early_stopping_rounds=PATIENCE, **fixed, **settings, **params
            )
            model.fit(
                x.iloc[train], y[train] / scale, eval_set=[(x.iloc[held_out], y[held_out] / scale)], verbose=False
            )
            scores.append(model.best_score)
            rounds.append(model.best_iteration + 1)
        trial.set_user_attr("rounds", round(np.mean(rounds)))
        if logged:
            import mlflow

            with mlflow.start_run(run_name=f"{name} {fold} {objective} {metric} {trial.number}"):
                mlflow.log_params(params)
                mlflow.log_metric("validation_score", float(np.mean(scores)))
        return float(np.mean(scores))

    optuna.logging.set_verbosity(optuna.logging.WARNING)
    study = optuna.create_study(
        sampler=optuna.samplers.TPESampler(n_startup_trials=job["trials"] // 2, seed=job["seed"])
    )
    study.optimize(try_one, n_trials=job["trials"])
    best = XGBRegressor(n_estimators=study.best_trial.user_attrs["rounds"], **fixed, **study.best_params)
    best.fit(x.iloc[splits["train"]], y[splits["train"]] / scale)
    return float(score(y[splits["test"]], best.predict(x.iloc[splits["test"]]) * scale))


def main() -> None:
    """Run every cell of the job, and write cells.csv."""
    job = json.loads(Path(sys.argv[1]).read_text())
    cells = list(product(job["tables"], range(job["folds"]), OBJECTIVES, METRICS))
    if "--two-processes" in sys.argv:
        with ProcessPoolExecutor(2, get_context("spawn")) as pool:
            scores = list(pool.map(partial(run_cell, job, 1, False), cells))
    else:
        import mlflow

        mlflow.set_tracking_uri("sqlite:///mlflow.db")
        scores = [run_cell(job, None, True, cell) for cell in cells]
    pd.DataFrame(cells, columns=["dataset", "fold", "objective", "tuning_metric"]).assign(score=scores).to_csv(
        "cells.csv"
    )


if __name__ == "__main__":
    main()
