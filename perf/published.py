"""`LossSearchRegressor` with default settings, against the tuned XGBoost of the CTR23 paper."""

from functools import partial

import loky
import numpy as np
from sklearn.metrics import root_mean_squared_error

from benchmarks.datasets.table import Table
from perf.bench import Bench, loss_ratio
from runner import LossSearchRegressor
from runner.execute.pools import core_count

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


def run(bench: Bench) -> None:
    """On the task's ten folds, at one seed, as the paper's figures are."""
    tables = bench.tables(list(PUBLISHED_RMSE))
    with loky.ProcessPoolExecutor(core_count(None), env={"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}) as pool:
        scores = {table.name: np.mean(list(pool.map(partial(_score, table), range(10)))) for table in tables}
    frame = bench.save("published", [{"dataset": n, "ours": scores[n], "paper": r} for n, r in PUBLISHED_RMSE.items()])
    print(frame.assign(ratio=frame["ours"] / frame["paper"]).to_string(index=False))
    print(f"RMSE ratio {loss_ratio(frame, 'ours', 'paper')}")


def _score(table: Table, fold: int) -> float:
    split = table.source_folds[fold]
    model = LossSearchRegressor(n_jobs=1).fit(table.features.iloc[split.train], table.target[split.train])
    return root_mean_squared_error(table.target[split.test], model.predict(table.features.iloc[split.test]))
