"""The verdict's sentences, through the real engine."""

import json
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from analysis.numbers import number
from analysis.report.sections.gain import EXPECTED_FILE
from benchmarks.metrics import CustomMetric
from benchmarks.user_code import UserFunction
from tests.tables import make_frame
from tests.verdicts import advise

PLAIN = ["squared_error", "absolute_error"]


def uniform(rows, seed=0):
    random = np.random.default_rng(seed)
    return random, pd.DataFrame(random.random((rows, 2)), columns=["a", "b"])


@pytest.fixture(scope="module")
def costly(tmp_path_factory):
    frame = make_frame(1500)[0]
    frame["y"] += (frame["shop"] == "Århus") * np.random.default_rng(1).normal(0, 4, len(frame))
    frame["day"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(np.arange(len(frame)) // 5, "D")
    folder = tmp_path_factory.mktemp("costly")
    objectives = ["squared_error", "quantile:0.75"]
    advised = advise(frame, folder, (3, 1), objectives=objectives, quantiles=[0.1, 0.9], monotone={"a": "increasing"})
    return advised, frame, folder / "report", advised.page(folder / "report")


def test_the_first_screen_has_the_costs_and_the_saving(costly):
    advised, frame, folder, page = costly
    first, stored = page.partition("\n## ")[0], json.loads((folder / "verdict.json").read_text())
    assert "too low costs 3 and each unit too high costs 1" in first
    assert (stored["question"]["under_cost"], stored["question"]["over_cost"]) == (3, 1)
    shortfall = frame["y"] - frame["y"].quantile(0.75)
    constant = advised.against["constant"]
    assert constant["score"] == pytest.approx(np.maximum(3 * shortfall, -shortfall).mean(), rel=0.01)
    assert constant["result"] == "better"
    assert 0 < constant["low"] < constant["gain"] == pytest.approx(constant["score"] - stored["score"])
    assert f"{number(1000 * advised.against[stored['headline']]['gain'])} per 1,000 rows" in first
    assert "![savings]" in first and "untuned XGBoost" in page
    assert not re.search("multiply its|too small to cite|averaged over tables", page)


def test_the_page_quotes_the_study_for_the_nearest_case(costly):
    found = json.loads(EXPECTED_FILE.read_text())["predictable"]["500"]["0.75"][0]
    sentence = costly[3].partition("For the nearest case")[2].partition("\n")[0]
    assert "costs of 3:1, 500 training rows and an R² of 0.5 or more" in sentence
    assert f"the cost by {np.expm1(found):+.1%}" in sentence


def test_the_steps_add_up_to_the_gain_over_the_untuned_model(costly):
    advised = costly[0]
    assert sum(gain.gain for *_, gain in advised.reading.steps()) == pytest.approx(advised.against["untuned"]["gain"])


def test_the_breakdown_finds_what_was_put_in(costly):
    advised, frame, _, page = costly
    facts = advised.verdict.breakdown
    assert max(facts.categories[0], key=lambda each: each.score).label == "Århus"
    by_shop = {each.label: each.actual for each in facts.categories[0]}
    assert by_shop == pytest.approx(frame.groupby("shop")["y"].mean().to_dict())
    assert [each.rows for each in facts.tenths] == pytest.approx([150] * 10, abs=10)
    assert facts.tenths[-1].actual - facts.tenths[0].actual > 10
    assert facts.periods[0].label.startswith("2024-01-01 to")
    assert facts.overall.at_or_below == pytest.approx({0.1: 0.1, 0.9: 0.9}, abs=0.025)
    assert [each.column for each in facts.drivers[:3]] == ["a", "b", "shop"]
    assert np.polyfit(facts.drivers[0].values, facts.drivers[0].predictions, 1)[0] == pytest.approx(10, abs=1.5)
    assert "increasing in a" in page
    assert f"{facts.overall.at_or_below[0.9]:.1%}" in page.partition("How often the quantiles held")[2]


def test_mostly_zeros_under_mae_give_the_constant_and_a_better_metric(tmp_path):
    random, frame = uniform(1000)
    frame["y"] = (random.random(1000) < 0.12 * frame["a"]) * random.gamma(2, 50, 1000)
    advised = advise(frame, tmp_path, objectives=PLAIN)
    assert advised.json["shipped"] == "constant"
    assert "predict 0 for every row" in advised.text
    assert f"y is 0 in {(frame['y'] == 0).mean():.0%} of rows, and MAE rewards the median" in advised.text
    assert "--business-metric tweedie_deviance:1.5" in advised.text
    assert not advised.model.predict(frame).any()
    assert "What drives" not in advised.page(tmp_path / "report")


def test_three_tiny_targets_under_mape_name_wape(tmp_path):
    frame = make_frame(400)[0]
    frame.loc[:2, "y"] = 0.0001
    advised = advise(frame, tmp_path, "mape", objectives=["squared_error", "relative_absolute_error"])
    assert "--business-metric wape" in advised.text
    assert advised.against.get("constant", {}).get("result") != "better"


def walk(seed, rows=600):
    random, frame = uniform(rows, seed)
    return frame.assign(day=pd.date_range("2022-01-01", periods=rows), y=100 + random.normal(size=rows).cumsum())


def test_a_dated_random_walk_is_also_scored_on_later_dates(tmp_path):
    advised = advise(walk(0), tmp_path, objectives=PLAIN)
    (use,) = advised.verdict.other_uses
    assert use.score > 2 * advised.json["score"]
    assert f"was {number(use.score)}, against {number(use.usual)}" in advised.text
    assert "--time-column day" in advised.text


@pytest.mark.parametrize(("column", "spelling"), [("customer", "c{}"), ("customer", "{}"), ("customer_id", "10{}")])
def test_repeated_customers_are_also_scored_as_new_ones(tmp_path, column, spelling):
    random, frame = uniform(400)
    customers = np.repeat(np.arange(40), 10)
    frame[column] = [spelling.format(each) for each in customers]
    frame["y"] = 3 * frame["a"] + random.normal(0, 6, 40)[customers] + random.normal(size=400)
    advised = advise(frame, tmp_path, objectives=PLAIN)
    (use,) = advised.verdict.other_uses
    assert use.score > 2 * advised.json["score"]
    assert f"--group-column {column}." in advised.text


def test_independent_rows_have_no_other_use(costly):
    assert costly[0].verdict.other_uses == ()


def test_in_time_order_the_constant_is_the_recent_level(tmp_path):
    frame = walk(1).assign(y=lambda rows: 10 * rows["a"] + 50 * (rows.index >= 100) + 50 * (rows.index >= 400))
    advised = advise(frame, tmp_path, objectives=PLAIN, time_column="day", drop=["day", "a"])
    assert advised.verdict.constant == pytest.approx(105, abs=2)
    assert "Use the recent level: predict 10" in advised.text
    assert "each later by day" in advised.text


def test_a_baseline_ships_if_the_test_rows_show_the_advice_to_be_worse(tmp_path):
    random, frame = uniform(900)
    frame["y"] = np.sin(25 * frame["a"]) * np.sin(25 * frame["b"]) + 0.01 * random.normal(size=900)
    frame["y"] += 10 * frame["a"]
    advised = advise(frame, tmp_path, objectives=["squared_error"], strategy="plug_in", budget={"max_rounds": 2})
    assert (advised.json["overruled"], advised.json["shipped"]) == ("plug_in", "untuned")
    lost = advised.reading.compare("untuned", "plug_in").score
    assert "The test rows decided this" in advised.text
    assert f"{number(lost)}, against {number(advised.json['score'])}" in advised.text
    assert list(advised.model.members) == ["untuned, for mae"]
    assert "Still improving at the cap on rounds: squared error." in advised.text


def test_a_wild_target_is_reported(tmp_path):
    random, frame = uniform(300)
    frame["y"] = 10 + 10 * frame["a"] + random.normal(0, 0.5, 300)
    frame.loc[7, "y"] = 1e9
    advised = advise(frame, tmp_path, objectives=PLAIN)
    assert "in data row 8, far beyond the nearest ordinary value" in advised.text
    assert "No model" not in advised.text


def test_cannot_tell_is_not_worded_as_a_tie(tmp_path):
    advised = advise(make_frame(45)[0], tmp_path, objectives=PLAIN)
    (sentence,) = (each for each in advised.json["sentences"] if each.startswith("Against "))
    assert advised.against[advised.json["headline"]]["result"] == "cannot tell"
    assert "cannot tell which is better" in sentence
    assert not re.search(r"\btie\b|as well|same", sentence)


def test_quantiles_that_missed_are_named_on_the_first_screen(costly, tmp_path):
    random, frame = uniform(600)
    frame = frame.assign(step=np.arange(600), y=random.normal(size=600) * 1.015 ** np.arange(600))
    advised = advise(frame, tmp_path, "rmse", objectives=PLAIN[:1], quantiles=[0.9], time_column="step")
    assert f"{advised.json['quantile_coverage']['0.9']:.1%} were at or below the 0.9 quantile" in advised.text
    assert "Do not rely" not in costly[0].text


@pytest.mark.parametrize(("covered", "warned"), [(0.946, True), (0.985, False)])
def test_an_outer_quantile_is_held_to_the_binomial(costly, covered, warned):
    reading, shares = costly[0].reading, {0.99: covered}
    overall = reading.verdict.breakdown.overall.model_copy(update={"at_or_below": shares, "below": shares})
    breakdown = reading.verdict.breakdown.model_copy(update={"overall": overall})
    cautions = replace(reading, verdict=reading.verdict.model_copy(update={"breakdown": breakdown})).cautions()
    assert any("94.6% were at or below the 0.99" in each or "Do not rely" in each for each in cautions) == warned


def test_one_trial_is_not_called_tuning(costly):
    assert not re.search(
        r"tuning (saved|lost)|(?<!un)tuned XGBoost|and tuned",
        costly[3].partition("For researchers]")[2].partition("<details")[0],
    )
    assert "stopping early with lossbench's fixed settings" in costly[3]


def test_an_own_metric_that_is_undefined_on_a_segment_still_gives_a_page(tmp_path):
    def relative_error(y, prediction):
        return float(np.abs(y - prediction).sum()) / float(y.sum())

    frame = make_frame(300)[0].rename(columns={"b": "<b>$x$"})
    frame["y"] *= frame["shop"] != "Bern"
    metric = CustomMetric("own", None, None, UserFunction(relative_error, "in memory"))
    advised = advise(frame, tmp_path, metric, objectives=PLAIN[:1])
    assert {each.label for each in advised.verdict.breakdown.categories[0]} == {"Zürich", "Århus"}
    assert "On the same folds its RMSE is" in advised.page(tmp_path / "report")
    assert "<b>" not in (tmp_path / "report/report.html").read_text()


def test_batches_in_threads_give_the_same_predictions(tmp_path, monkeypatch):
    frame = make_frame(600)[0]
    model = advise(frame, tmp_path, "rmse", objectives=["squared_error+linear"]).model
    whole = model.predict(frame)
    monkeypatch.setattr("lossbench_predictor.model._BATCH_ROWS", 70)
    np.testing.assert_array_equal(model.predict_typed(model.schema.apply(frame))[:, 0], whole)
