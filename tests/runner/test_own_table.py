"""A user's table in, a verdict and a model out."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from tests.commands import tasks_run
from tests.tables import make_frame

FLAGS = [
    "--data",
    "orders.csv",
    "--target",
    "Y",
    "--under-cost",
    "3",
    "--over-cost",
    "1",
    "--trials",
    "1",
    "--folds",
    "2",
    "--export",
    "model",
]
LOAD_WITHOUT_LOSSBENCH = """
import sys
sys.modules.update(dict.fromkeys(["benchmarks", "runner", "lossbench_predictor", "chardet", "optuna"]))
import mlflow.pyfunc, pandas
model = mlflow.pyfunc.load_model("model")
pandas.Series(model.predict(pandas.read_parquet("new.parquet"))).to_csv("pyfunc.csv", index=False)
assert model.metadata.signature and model.metadata.metadata["lossbench_format"] == 2
"""


@pytest.fixture(scope="module")
def advised(new_workspace):
    workspace, frame = new_workspace(), make_frame(600)[0]
    frame["placed"] = pd.date_range("2024-01-01", periods=600).strftime("%d.%m.%Y")
    frame.to_csv(workspace.folder / "orders.csv", index=False, sep=";", decimal=",", encoding="utf-8-sig")
    workspace.result = workspace.run("run", *FLAGS, "--time-column", "placed")
    return workspace


def test_pyfunc_and_predict_agree_on_awkward_rows(advised):
    frame, signal = make_frame(200, seed=5)
    rows = frame.assign(placed=pd.Timestamp("2025-07-25"), note="=1+1")[["note", "shop", "placed", "b", "a"]]
    rows["shop"] = rows["shop"].cat.set_categories(["new", "Århus", "Zürich", "Bern"])
    rows.loc[0, "shop"], rows.loc[1, "shop"], rows.loc[2, "a"] = "new", None, None
    rows.to_parquet(advised.folder / "new.parquet")
    rows.to_csv(advised.folder / "new.csv", index=False)

    advised.run("predict", "--model", "model", "--data", "new.csv", "--out", "out.csv", "--keep", "note")
    subprocess.run([sys.executable, "-c", LOAD_WITHOUT_LOSSBENCH], cwd=advised.folder, check=True)
    ours = pd.read_csv(advised.folder / "out.csv")
    np.testing.assert_allclose(ours["prediction"], pd.read_csv(advised.folder / "pyfunc.csv").iloc[:, 0], rtol=1e-12)
    assert np.median(ours["prediction"] - signal) == pytest.approx(np.log(2), abs=0.5)  # Laplace's upper quartile
    assert set(ours["note"]) == {"'=1+1"}


def test_the_model_holds_no_pickle(advised):
    assert {path.suffix for path in (advised.folder / "model/data").rglob("*.*")} == {".json", ".ubj"}


def test_a_folder_is_overwritten_only_if_asked_and_only_if_it_is_a_model(advised, tmp_path):
    workspace, flags = advised.copy(tmp_path / "copy"), [*FLAGS, "--time-column", "placed"]
    assert "--overwrite" in workspace.run("run", *flags, status=2)
    assert "not a lossbench model" in workspace.run("run", *flags, "--export", "reports", "--overwrite", status=2)
    assert tasks_run(workspace.run("run", *flags, "--overwrite")) == 0
    for path in (advised.folder / "model/data/lossbench").iterdir():
        assert (workspace.folder / "model/data/lossbench" / path.name).read_bytes() == path.read_bytes()


def test_predict_names_a_missing_column_and_spares_its_input(advised):
    flags = ("predict", "--model", "model", "--data", "first.csv", "--out")
    assert "'placed'" in advised.run(*flags, "other.csv", status=2)
    assert "is the input file" in advised.run(*flags, "first.csv", status=2)


def test_exposure_gives_a_rate_whose_total_adds_up(workspace):
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"risk": random.random(2000), "years": random.uniform(0.1, 3, 2000)})
    frame["claims"] = random.poisson(frame["years"] * (0.2 + 2 * frame["risk"]))
    frame.to_csv(workspace.folder / "policies.csv", index=False)
    flags = "--data policies.csv --target claims --exposure-column years".split()  # noqa: SIM905
    assert "calls for poisson" in workspace.run("diagnose", *flags)
    assert len(list(workspace.folder.glob("reports/policies-diagnosis/*/*.svg"))) == 3
    workspace.run("run", *flags, "--business-metric", "poisson_deviance", "--trials", 1, "--folds", 2, "--export", "m")
    assert "per unit of years" in workspace.run(
        "predict", "--model", "m", "--data", "policies.csv", "--out", "p.parquet"
    )
    rates = pd.read_parquet(workspace.folder / "p.parquet")["prediction"]
    assert rates @ frame["years"] == pytest.approx(frame["claims"].sum(), rel=0.03)
    assert np.abs(rates - 0.2 - 2 * frame["risk"]).mean() < 0.15
