"""The predictions themselves, under default settings, on tables whose truth is known."""

import numpy as np
import pandas as pd
import pytest
import xgboost
from sklearn import metrics

from lossbench_predictor.storage import load
from runner import LossSearchRegressor

pytestmark = pytest.mark.filterwarnings("ignore:.*known when you predict")


@pytest.fixture
def random():
    return np.random.default_rng(0)


def uniform(random, rows, names="ab"):
    return pd.DataFrame(random.random((rows, len(names))), columns=list(names))


def fit(metric, x, y, fit_params=None, **parameters):
    return LossSearchRegressor(metric, n_jobs=1, **parameters).fit(x, y, **fit_params or {})


def test_rare_events_are_not_floored(random):
    x = uniform(random, 12_000)
    y = random.poisson(0.008 * x["a"])
    prediction = fit("poisson_deviance", x, y).predict(x)
    assert prediction.sum() == pytest.approx(y.sum(), rel=0.01)
    assert prediction[x["a"] < 0.2].mean() < 0.5 * prediction[x["a"] > 0.8].mean()


def test_rates_follow_the_truth_despite_one_day_policies_with_a_claim(random):
    x, days = uniform(random, 8_000), random.integers(1, 366, 8_000).astype(float)
    rate = 0.08 * x["a"] / 30
    claims = random.poisson(rate * days)
    days[:3], claims[:3] = 1, 1
    prediction = fit("poisson_deviance", x, claims, {"exposure": days}).predict(x)
    assert prediction @ days == pytest.approx(claims.sum(), rel=0.01)
    assert np.abs(prediction - rate).mean() < 0.15 * rate.mean()


def test_rmsle_can_predict_zero(random):
    x = uniform(random, 4_000)
    y = np.where(x["a"] < 0.3, 0, random.normal(5_000, 500, 4_000))
    plain = xgboost.XGBRegressor(n_jobs=1).fit(x[:2_000], np.log1p(y[:2_000])).predict(x[2_000:])
    ours = fit("rmsle", x[:2_000], y[:2_000], cv=2).predict(x[2_000:])
    assert np.median(ours[y[2_000:] == 0]) < 0.05
    assert metrics.root_mean_squared_log_error(y[2_000:], ours) <= 1.05 * np.std(plain - np.log1p(y[2_000:]))


@pytest.mark.parametrize("strategy", ["blend", "selected"])
@pytest.mark.parametrize("metric", ["poisson_deviance", "rmse", "tweedie_deviance:1.5", "gamma_deviance"])
def test_totals_add_up_under_a_metric_that_rewards_the_mean(random, metric, strategy):
    x = uniform(random, 3_000)
    mean = np.where(x["a"] > 0.5, 0.3, 0.1)
    y = random.poisson(mean) if metric != "gamma_deviance" else mean * random.lognormal(0, 1, 3_000)
    assert fit(metric, x, y, strategy=strategy, trials=1).predict(x).sum() == pytest.approx(y.sum(), rel=0.001)


@pytest.mark.parametrize("metric", ["mae", "pinball:0.1", "rmse"])
def test_no_prediction_is_negative_where_no_target_is(random, metric):
    x = uniform(random, 2_000)
    model = fit(metric, x, random.poisson(4 * x["a"] ** 3), quantiles=[0.05, 0.5])
    assert model.predict(x).min() >= 0
    assert model.predict_quantiles(x).min() >= 0


def test_each_of_a_thousand_stores_gets_its_own_level(random):
    levels, stores = random.normal(200, 30, 1_000), np.repeat(np.arange(1_000), 10)
    x = uniform(random, 10_000).assign(store=[f"s{each}" for each in stores])
    prediction = fit("rmse", x, levels[stores] + random.normal(0, 3, 10_000)).predict(x)
    errors = prediction - levels[stores] - random.normal(0, 3, 10_000)
    assert max(np.sqrt(np.mean(part**2)) for part in np.split(errors, 5)) < 3.5


def test_stores_are_told_apart_beneath_a_much_stronger_signal(random):
    levels, stores = random.normal(0, 3, 400), np.repeat(np.arange(400), 10)
    x = uniform(random, 4_000).assign(store=[f"s{each}" for each in stores])
    truth = 300 * x["a"] + levels[stores]
    assert np.std(fit("rmse", x, truth + random.normal(size=4_000)).predict(x) - truth) < 1


@pytest.mark.filterwarnings("ignore:.*occurs under 5 times")
def test_meaningless_ids_cost_under_one_percent(random):
    x = uniform(random, 9_000)
    y = 10 * np.sin(6 * x["a"] * x["b"]) + random.normal(0, 3, 9_000)
    noisy = x.assign(**{f"id{n}": [f"k{each}" for each in random.integers(n, size=9_000)] for n in (50, 300, 1_500)})
    clean, with_ids = (
        metrics.root_mean_squared_error(y[4_000:], fit("rmse", each[:4_000], y[:4_000]).predict(each[4_000:]))
        for each in (x, noisy)
    )
    assert with_ids < 1.01 * clean


def test_the_export_holds_no_rare_label_and_no_long_text(random, tmp_path):
    stores, story = np.repeat(np.arange(120), 5), "She rang to say that " + "it was late, " * 9
    names = [*(f"store {each}" for each in stores), *["ada@example.test", "52000.50"] * 4, *[story] * 20]
    x = pd.DataFrame({"store": names})
    model = fit("rmse", x, np.r_[stores, [777] * 8, [-50] * 20] + random.normal(size=628), trials=1)
    model.export(tmp_path / "model")
    description = (tmp_path / "model/data/lossbench/model.json").read_text()
    assert "store 59" in description
    assert not any(text in description for text in ("ada@", "52000.5", "She rang"))
    rare, new, long = model.predict(pd.DataFrame({"store": ["ada@example.test", "new", story]}))
    assert rare == new and long < -30  # every other label lies above zero


@pytest.mark.filterwarnings("ignore:.*in data row 561")
@pytest.mark.parametrize("rare_rows", [1, 12])
def test_a_new_shop_gets_a_typical_value(random, rare_rows):
    shops = [*np.repeat(list("ABCDEFG"), 80), *["rare"] * rare_rows]
    x = uniform(random, len(shops)).assign(shop=shops)
    model = fit("rmse", x, np.where(x["shop"] == "rare", 500, 100) + random.normal(0, 3, len(x)))
    prediction = model.predict(x[:50].assign(shop=["new", None] * 25))
    assert 95 < np.median(prediction) < 125


@pytest.mark.parametrize("blanks", [0, 2])
def test_a_blank_gets_a_typical_value(random, blanks):
    x = uniform(random, 600).assign(area=random.uniform(20, 300, 600))
    price = 1_000 * x["area"] * random.lognormal(0, 0.03, 600)
    x.loc[: blanks - 1, "area"] = np.nan
    prediction = fit("rmse", x, price).predict(x[10:60].assign(area=np.nan))
    assert price.quantile(0.3) < prediction.min() <= prediction.max() < price.quantile(0.7)


def trending(random):
    x = pd.DataFrame({"date": pd.date_range("2022-01-01", periods=820), "promo": random.integers(2, size=820)})
    return x, 100 + 0.5 * np.arange(820) + 20 * x["promo"] + random.normal(0, 5, 820)


@pytest.mark.parametrize("metric", ["mae", "rmse"])
def test_a_trend_is_carried_past_the_last_date(random, metric, tmp_path):
    x, y = trending(random)
    model = fit(metric, x[:730], y[:730], time_column="date")
    model.export(tmp_path)
    for each in (model, load(tmp_path / "data/lossbench")):
        assert np.abs(each.predict(x[730:]) - y[730:]).mean() < 6
    assert np.abs(np.diff(model.predict(x[700:].assign(promo=0)))).max() < 10
    assert max(abs(params["shift"]) for params in model.results_.query("objective != 'constant'")["params"]) < 10


@pytest.mark.parametrize("time_column", ["date", None])
def test_trees_alone_do_not_fall_on_the_first_of_january(random, time_column):
    x, y = trending(random)
    model = fit("mae", x[:730], y[:730], time_column=time_column, objectives=["squared_error", "absolute_error"])
    assert np.abs(model.predict(x[730:].assign(promo=0)) - (100 + 0.5 * 730)).max() < 15


@pytest.mark.parametrize("seed", range(5))
def test_one_wild_record_moves_no_ordinary_row(seed):
    random = np.random.default_rng(seed)
    x = uniform(random, 1_300)
    y = (10 + 8 * x["a"] + 2 * random.random(1_300)).to_numpy(copy=True)[:300]
    y[7] = 1e9
    with pytest.warns(UserWarning, match="in data row 8"):
        prediction = fit("mae", x[:300], y, random_state=seed).predict(x)
    assert 10 <= prediction.min() <= prediction.max() <= 20
    assert np.abs(prediction - 11 - 8 * x["a"]).mean() < 0.3


def test_a_rare_segment_with_huge_targets_is_not_taken_for_wild(random):
    x = uniform(random, 2_000).assign(wholesale=np.arange(2_000) < 20)
    prediction = fit("mae", x, np.where(x["wholesale"], 5_000, 10) * (1 + 0.2 * random.random(2_000))).predict(x)
    assert prediction[:20].min() > 4_000


def test_fits_run_until_they_stop_improving(random):
    x = uniform(random, 6_000, "abc")
    y = np.exp(5 * x["a"] * x["b"] + 2 * x["c"]) * random.lognormal(0, 0.05, 6_000)
    free, capped = (
        fit("mae", x[:3_000], y[:3_000], objectives=["absolute_error"], cv=1, max_rounds=cap) for cap in (None, 30)
    )
    assert free.results_["params"][0]["rounds"] > 200
    assert (free.results_["capped"].any(), capped.results_["capped"][0]) == (False, True)
    assert free.score(x[3_000:], y[3_000:]) > capped.score(x[3_000:], y[3_000:])


@pytest.mark.parametrize("learner", ["xgboost", "lightgbm"])
@pytest.mark.parametrize("metric", ["rmse", "pinball:0.8"])
def test_monotone_in_a_date_and_a_number(random, metric, learner):
    x = uniform(random, 900).assign(date=pd.date_range("2021-01-01", periods=900))
    y = np.arange(900) / 30 + 5 * np.sin(np.arange(900) / 58) - 9 * x["a"] + random.normal(0, 1 + 4 * x["a"])
    monotone = {"date": "increasing", "a": "decreasing"}
    model = fit(metric, x, y, monotone=monotone, quantiles=[0.1, 0.9], learner=learner, trials=1)
    along_date = pd.DataFrame({"a": 0.5, "b": 0.5, "date": pd.date_range("2020-06-01", periods=1_500)})
    along_a = along_date.assign(a=np.linspace(1.2, -0.2, 1_500), date=x["date"][400])
    for rows in (along_date, along_a):
        steps = np.diff(np.column_stack([model.predict(rows), model.predict_quantiles(rows)]), axis=0)
        assert steps.min() >= -1e-9
        assert steps.sum(axis=0).min() > 3


@pytest.mark.parametrize("zeros", [6, 900])
def test_a_large_feature_keeps_its_differences(random, zeros):
    y = np.append(10 * np.sin(np.arange(600) / 40), np.zeros(zeros)) + random.normal(0, 0.5, 600 + zeros)
    x = pd.DataFrame({"reading": np.append(1e12 + np.arange(600), np.zeros(zeros))})
    assert fit("rmse", x, y).score(x[:600], y[:600]) > 0.98


@pytest.mark.parametrize("name", ["r2", "explained_variance", "neg_mean_absolute_error", "neg_mean_poisson_deviance"])
def test_a_scorer_is_maximised(random, name):
    x = uniform(random, 300)
    y = random.poisson(40 * x["a"])
    model = fit(metrics.get_scorer(name), x, y, {"sample_weight": 1 + x["b"]}, trials=1, objectives=["poisson"])
    assert np.abs(model.predict(x) - 40 * x["a"]).mean() < 2
    assert model.predict(x).mean() == pytest.approx(y.mean(), abs=0.7)


@pytest.mark.parametrize(
    "score", [metrics.explained_variance_score, metrics.r2_score, lambda y, p: np.mean(abs(y - p) < 1)]
)
def test_a_function_that_rewards_worse_predictions_is_refused(random, score):
    x = uniform(random, 300)
    with pytest.raises(ValueError, match="rates poor predictions above good ones"):
        fit(score, x, 10 * x["a"] + random.normal(size=300))


def test_the_best_constant_is_the_answer_where_nothing_beats_it(random):
    x = uniform(random, 2_000)
    model = fit("mae", x, np.where(random.random(2_000) < 0.12 * x["a"], random.gamma(2, 500, 2_000), 0))
    assert model.objective_ == "constant"
    assert not model.predict(x).any()


@pytest.mark.parametrize("noise", [0.1, 1.0])
def test_quantiles_cover_their_share_overall_and_in_each_fifth(random, noise):
    x = uniform(random, 25_000, "abc")
    y = (np.exp(1 + 2 * x["a"]) + 4 * (x["c"] > 0.5)) * (1 + noise * (0.2 + x["b"]) * random.gamma(2, 0.5, 25_000))
    levels = [0.9, 0.1, 0.5]
    model = fit("rmse", x[:5_000], y[:5_000], quantiles=levels)
    quantiles, fifths = model.predict_quantiles(x[5_000:]), pd.qcut(model.predict(x[5_000:]), 5, labels=False)
    covered = pd.DataFrame(y.to_numpy()[5_000:, None] <= quantiles)
    np.testing.assert_allclose(covered.mean(), levels, atol=0.02)
    np.testing.assert_allclose(covered.groupby(fifths).mean(), [levels] * 5, atol=0.05)
    assert (np.diff(quantiles[:, [1, 2, 0]], axis=1) >= 0).all()


def test_a_network_under_a_robust_loss_ignores_outliers(random):
    x = uniform(random, 1_000)
    truth = 4.0 * (x["a"] > 0.5) + 4 * x["a"] * x["b"]
    y = truth + random.normal(0, 0.1, 1_000) + 50 * (random.random(1_000) < 0.1) * random.normal(size=1_000)
    squared, robust = (
        np.abs(fit("mae", x, y, objectives=[name], cv=2, max_rounds=100).predict(x) - truth).mean()
        for name in ("squared_error+network", "pseudo_huber+network")
    )
    assert robust < 0.15 < 0.25 < squared


def test_a_network_sees_each_number_as_ramps_between_its_quantiles(random):
    x = uniform(random, 400)
    model = fit("rmse", x, x["a"] + random.normal(0, 0.3, 400), objectives=["squared_error+network"], cv=1).model_
    inputs = next(each for key, each in model.members.items() if "network" in key).parts[0].correction.inputs
    edges = np.quantile(x["a"], np.linspace(0, 1, 9))
    own = np.array([ends for position, *ends in inputs.ramps if position == 0])
    np.testing.assert_allclose(own, np.column_stack([edges[:-1], edges[1:]]), atol=0.02)
    ramps = inputs.prepare(np.array([[own[2, 1], 0, 0], [np.nan, 0, 0]]))[:, 3:11]
    np.testing.assert_allclose(ramps, [[0.25] * 3 + [-0.25] * 5, [0] * 8])


def test_a_network_needs_a_smooth_loss(random):
    with pytest.raises(ValueError, match="needs a smooth loss"):
        fit("mae", uniform(random, 50), random.random(50), objectives=["absolute_error+network"])
