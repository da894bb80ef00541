"""Every interface, on small and large inputs."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from perf.bench import Bench, Usage, run_python

_LOSSBENCH = ("-c", "from runner.cli import main; main()")
_LEAST_WORK = ("--trials", 1, "--folds", 2, "--objectives", "squared_error")
_DIRECT = """
import glob, sys, pandas, xgboost
rows = pandas.read_parquet(sys.argv[1]).drop(columns="y")
boosters = [xgboost.Booster(model_file=path) for path in glob.glob("model/data/lossbench/*.ubj")]
total = sum(each.inplace_predict(rows, validate_features=False) for each in boosters)
pandas.DataFrame({"prediction": total}).to_parquet("direct.parquet")
"""


def run(bench: Bench) -> None:
    """Each figure is one command, from start-up to exit."""
    rows: list[dict[str, object]] = []
    with tempfile.TemporaryDirectory() as name:
        for label, usage in _commands(Path(name)):
            rows.append({"command": label, "seconds": usage.seconds, "gigabytes": usage.gigabytes})
            bench.save("interfaces", rows)
            print(f"{label:<50} {usage.seconds:7.2f} s {usage.gigabytes:5.2f} GB", flush=True)


def _commands(folder: Path) -> Iterator[tuple[str, Usage]]:
    def lossbench(*arguments: object) -> Usage:
        return run_python(*_LOSSBENCH, *arguments, folder=folder)

    def own(rows: int, columns: int) -> tuple[object, ...]:
        return "--data", _table(rows, columns, folder), "--target", "y"

    yield "--help", lossbench("--help")
    yield "list", lossbench("list")
    yield "--data 10,000 x 20, defaults", lossbench("run", *own(10_000, 20), "--business-metric", "mae")
    yield "diagnose 100,000 x 50", lossbench("diagnose", *own(100_000, 50))
    for rows, columns in ((10_000, 50), (10_000, 1_000), (100_000, 50), (1_000_000, 50)):
        export = ("--export", "model") if (rows, columns) == (10_000, 50) else ()
        yield (
            f"--data {rows:,} x {columns:,}, one candidate",
            lossbench("run", *own(rows, columns), *_LEAST_WORK, *export),
        )
    large = _table(1_000_000, 50, folder)
    yield ("predict 1,000,000 x 50", lossbench("predict", "--model", "model", "--data", large, "--out", "ours.parquet"))
    yield "the same with pandas and XGBoost alone", run_python("-c", _DIRECT, large, folder=folder)


def _table(rows: int, columns: int, folder: Path) -> Path:
    path = folder / f"table_{rows}_{columns}.parquet"
    if not path.exists():
        random = np.random.default_rng(0)
        x = random.random((rows, columns)).round(4)
        y = (
            10 * np.sin(np.pi * x[:, 0] * x[:, 1])
            + 10 * x[:, 2] ** 2
            + x[:, 3:10].sum(axis=1)
            + 2 * random.laplace(size=rows)
        )
        pd.DataFrame(x).add_prefix("x").assign(y=y).to_parquet(path)
    return path
