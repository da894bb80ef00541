"""`--data` with default settings, its page and its export, against one default CatBoost fit."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from perf.bench import Bench, run_python
from perf.peers import TARGET

ROWS = 60_000


def run(bench: Bench) -> None:
    """Ours is a whole command, imports and all. CatBoost's time is its fit alone."""
    rows, sales, folder = [], retail_sales(ROWS), bench.out / "verdict"
    folder.mkdir(parents=True, exist_ok=True)
    sales.to_parquet(folder / "train.parquet")
    sales.drop(columns=TARGET).head().to_parquet(folder / "test.parquet")
    for metric in ("rmse", "mae"):
        with tempfile.TemporaryDirectory() as scratch:
            flags = "--data", folder.resolve() / "train.parquet", "--target", TARGET, "--business-metric", metric
            ours = run_python("-m", "runner", *flags, "--export", "model", folder=Path(scratch))
        rows.append({"metric": metric, "ours": ours.cpu_seconds, "catboost": bench.peer("catboost", metric, folder)[1]})
    frame = bench.save("verdict", rows)
    print(frame.assign(ratio=frame["ours"] / frame["catboost"]).round(1).to_string(index=False))


def retail_sales(rows: int) -> pd.DataFrame:
    """Made-up weekly sales, with ids for 500 stores and 2,000 products."""
    random = np.random.default_rng(0)
    store, product, week = (
        random.integers(500, size=rows),
        random.integers(2_000, size=rows),
        random.integers(156, size=rows),
    )
    discount, display = random.choice([0, 0, 0, 0.1, 0.2, 0.3], rows), random.random(rows) < 0.2
    weather, price = random.normal(size=(rows, 4)), random.lognormal(1, 0.5, 2_000)[product] * (1 - discount)
    level = 3 + random.normal(0, 0.4, 500)[store] + random.normal(0, 0.6, 2_000)[product] - 0.5 * np.log(price)
    level += discount * (1 + 2 * display) + 0.3 * np.sin(week / 8.3 + product % 12) + 0.1 * weather[:, 0] * (store % 3)
    labels = {"store": store, "product": product, "region": store % 9, "category": product % 12}
    frame = pd.DataFrame({name: pd.Categorical([f"{name} {each}" for each in codes]) for name, codes in labels.items()})
    frame = frame.join(pd.DataFrame(weather).add_prefix("weather_"))
    sold = random.poisson(np.exp(level) * random.gamma(8, 1 / 8, rows)).astype(float)
    return frame.assign(week=week, price=price, discount=discount, display=display.astype(float), **{TARGET: sold})
