"""Squared error tuned by lossbench, against the tuned XGBoost of the CTR23 paper."""

import tempfile
from pathlib import Path

import pandas as pd
import yaml

from perf.bench import Bench, loss_ratio, run_python

# Fischer, Feurer and Bischl (2023): 500 random trials of up to 5,000 rounds. Tables of up to 5,000 rows.
PUBLISHED_RMSE = {
    "abalone": 2.11883,
    "airfoil_self_noise": 1.1704,
    "auction_verification": 394.454,
    "concrete_compressive_strength": 3.71674,
    "solar_flare": 0.762724,
    "white_wine": 0.569329,
    "red_wine": 0.547377,
    "socmob": 12.4698,
    "Moneyball": 22.184,
    "energy_efficiency": 0.280494,
    "forest_fires": 48.3008,
    "student_performance_por": 2.67598,
    "QSAR_fish_toxicity": 0.864702,
    "cars": 2111.95,
    "space_ga": 0.104932,
}
SUITE = {
    "extends": "regression",
    "objectives": ["squared_error"],
    "tuning_metrics": ["rmse"],
    "trials": 50,
    "max_rounds": 500,
    "inner_folds": 3,
    "folds": 10,
    "source_folds": True,  # like the paper's, these are plain random folds, which let repeated rows straddle a split
}


def run(bench: Bench) -> None:
    """One seed, since the paper's figures are from one."""
    bench.tables(list(PUBLISHED_RMSE))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "ctr23.yaml").write_text(yaml.safe_dump(SUITE))
        flags = ["--preset", "full", "--datasets", ",".join(PUBLISHED_RMSE), "--out", ".", *bench.data_flags]
        usage = run_python("-m", "runner", "--suite", "ctr23.yaml", *flags, folder=folder)
        ours = pd.read_csv(folder / "cells.csv").groupby("dataset")["score"].mean()
    frame = bench.save(
        "published", [{"dataset": key, "ours": ours[key], "paper": rmse} for key, rmse in PUBLISHED_RMSE.items()]
    )
    print(frame.assign(ratio=frame["ours"] / frame["paper"]).to_string(index=False))
    print(f"RMSE ratio {loss_ratio(frame, 'ours', 'paper')}, in {usage.seconds:.0f} s")
