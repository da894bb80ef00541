"""Stores and models written by lossbench 0.1.0 open whole. See stored/v1/README.md."""

import json
import tarfile

import numpy as np
import pandas as pd
import pytest

from tests.commands import ROOT, Workspace

STORED = ROOT / "tests" / "stored" / "v1"


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("v1")
    for name in ("store", "models"):
        with tarfile.open(STORED / f"{name}.tar.xz") as archive:
            archive.extractall(folder, filter="data")
    return Workspace(folder)


@pytest.mark.parametrize("experiment", ["suite", "verdict"])
def test_the_report_keeps_every_score_and_prediction(unpacked, experiment):
    unpacked.run("report", "--experiment", experiment, "--predictions")
    for file in (STORED / "reports" / experiment).iterdir():
        read = pd.read_csv if file.suffix == ".csv" else pd.read_parquet
        then, now = read(file), read(unpacked.folder / "reports" / experiment / file.name)
        then, now = (each[then.columns].sort_values(list(then.columns), ignore_index=True) for each in (then, now))
        pd.testing.assert_frame_equal(now, then, check_exact=True, obj=file.name)


def test_a_verdict_keeps_its_page(unpacked):
    printed = unpacked.run("report", "--experiment", "verdict", "--out", "page")
    stored = json.loads((unpacked.folder / "page/verdict.json").read_text())
    then = pd.read_csv(STORED / "reports/verdict/strategies.csv")
    scores = then[then["business_metric"] == stored["question"]["business_metric"]].groupby("strategy")["score"].mean()
    assert stored["score"] == pytest.approx(scores[stored["shipped"]])
    assert {each["baseline"]: each["score"] for each in stored["comparisons"]} == pytest.approx(
        scores[["default", "matched"]].to_dict()
    )
    assert "Against XGBoost trained on squared error" in printed
    assert not (unpacked.folder / "page/train.py").exists()


@pytest.mark.parametrize("model", ["blend", "exposure", "floor", "log1p", "offset"])
def test_a_model_keeps_its_predictions(unpacked, model):
    unpacked.run("predict", "--model", model, "--data", STORED / "rows.csv", "--out", f"{model}.csv")
    then = pd.read_csv(STORED / "predicted" / f"{model}.csv")["prediction"]
    now = pd.read_csv(unpacked.folder / f"{model}.csv")["prediction"]
    np.testing.assert_allclose(now, then, rtol=0, atol=1e-6 * then.std())
