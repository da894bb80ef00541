"""A leaner Optuna + XGBoost script, as many write it: one hold-out, a depth limit, early stopping, no logging.

python lean_script.py JOB.json
"""

import json
import sys
from itertools import product
from pathlib import Path
from typing import Any

import optuna
import pandas as pd
from sklearn import metrics
from sklearn.model_selection import train_test_split
from xgboost import XGBRegressor

OBJECTIVES = {"squared_error": "reg:squarederror", "absolute_error": "reg:absoluteerror", "poisson": "count:poisson"}
METRICS = {
    "rmse": ("rmse", metrics.root_mean_squared_error),
    "mae": ("mae", metrics.mean_absolute_error),
    "mape": ("mape", metrics.mean_absolute_percentage_error),
    "rmsle": ("rmsle", lambda y, prediction: metrics.root_mean_squared_log_error(y, prediction.clip(0))),
}


def run_cell(job: dict[str, Any], fold: int, objective: str, metric: str) -> float:
    """One study, a refit of its best trial, and the test score on the tuning metric."""
    x = pd.read_parquet(job["file"])
    y, (train, test) = x.pop("__target__").to_numpy(), job["folds"][fold]
    inner, held_out = train_test_split(train, test_size=0.2, random_state=0)
    stopping_metric, score = METRICS[metric]
    fixed: dict[str, Any] = {"objective": OBJECTIVES[objective], "enable_categorical": True, "random_state": 0}

    def try_one(trial: optuna.Trial) -> float:
        model = XGBRegressor(
            n_estimators=1_000,
            early_stopping_rounds=30,
            eval_metric=stopping_metric,
            learning_rate=trial.suggest_float("learning_rate", 0.02, 0.3, log=True),
            max_depth=trial.suggest_int("max_depth", 3, 9),
            min_child_weight=trial.suggest_float("min_child_weight", 1, 20, log=True),
            subsample=trial.suggest_float("subsample", 0.5, 1),
            colsample_bytree=trial.suggest_float("colsample_bytree", 0.5, 1),
            reg_lambda=trial.suggest_float("reg_lambda", 0.01, 10, log=True),
            **fixed,
        )
        model.fit(x.iloc[inner], y[inner], eval_set=[(x.iloc[held_out], y[held_out])], verbose=False)
        trial.set_user_attr("rounds", model.best_iteration + 1)
        return float(score(y[held_out], model.predict(x.iloc[held_out])))

    study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=0))
    study.optimize(try_one, n_trials=job["trials"])
    best = XGBRegressor(n_estimators=study.best_trial.user_attrs["rounds"], **fixed, **study.best_params)
    return float(score(y[test], best.fit(x.iloc[train], y[train]).predict(x.iloc[test])))


def main() -> None:
    """Run every cell of the job, and write cells.csv."""
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    job = json.loads(Path(sys.argv[1]).read_text())
    cells = list(product(range(len(job["folds"])), OBJECTIVES, METRICS))
    frame = pd.DataFrame(cells, columns=["fold", "objective", "tuning_metric"])
    frame.assign(dataset=job["name"], score=[run_cell(job, *cell) for cell in cells]).to_csv("cells.csv")


if __name__ == "__main__":
    main()
