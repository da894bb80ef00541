import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import metrics

from benchmarks import weighted
from benchmarks.errors import InputError
from benchmarks.metrics import METRIC_NAMES, Actuals, CustomMetric, Mean, get_metric, prediction_floor
from benchmarks.recentring import best_adjustment
from benchmarks.user_code import UserFunction
from lossbench_predictor.scales import Link

REFERENCES = {
    "rmse": metrics.root_mean_squared_error,
    "mae": metrics.mean_absolute_error,
    "mape": metrics.mean_absolute_percentage_error,
    "wape": lambda y, p, sample_weight=None: (
        metrics.mean_absolute_error(y, p, sample_weight=sample_weight) / np.average(y, weights=sample_weight)
    ),
    "tweedie_deviance:1.5": lambda *both, **more: metrics.mean_tweedie_deviance(*both, power=1.5, **more),
    "rmsle": metrics.root_mean_squared_log_error,
    "poisson_deviance": metrics.mean_poisson_deviance,
    "gamma_deviance": metrics.mean_gamma_deviance,
    "pinball:0.9": lambda *both, **more: metrics.mean_pinball_loss(*both, alpha=0.9, **more),
    "cost": lambda *both, **more: 4 * metrics.mean_pinball_loss(*both, alpha=0.75, **more),
}
SIZES = st.floats(0.01, 1e6)


@pytest.mark.parametrize("name", METRIC_NAMES)
@settings(max_examples=20, derandomize=True, deadline=None, database=None)
@given(rows=st.lists(st.tuples(SIZES, SIZES, st.floats(0.1, 10)), min_size=1, max_size=20))
def test_scores_agree_with_scikit_learn(name, rows):
    y, prediction, weights = np.array(rows).T
    for each in (None, weights):
        score = get_metric(name, 3, 1).score(Actuals(y, each, 1e-9), prediction)
        assert score == pytest.approx(REFERENCES[name](y, prediction, sample_weight=each), rel=1e-6, abs=1e-7)


@settings(max_examples=50, derandomize=True, deadline=None, database=None)
@given(rows=st.lists(st.tuples(SIZES, st.integers(1, 4)), min_size=1), level=st.sampled_from([0.1, 0.5, 0.75]))
def test_a_weighted_quantile_is_that_of_repeated_rows(rows, level):
    values, counts = np.array(rows).T
    expected = np.quantile(np.repeat(values, counts.astype(int)), level, method="inverted_cdf")
    assert weighted.quantile(values, level, counts) == expected


@pytest.mark.parametrize("power", [-1, 0, 1, 1.2, 2, 3])
def test_tweedie_deviance_at_any_power(power):
    y, prediction = np.array([0.5, 2, 7]), np.array([1, 1.5, 9])
    score = get_metric(f"tweedie_deviance:{power}").score(Actuals(y, None, 1e-9), prediction)
    assert score == pytest.approx(metrics.mean_tweedie_deviance(y, prediction, power=power))


def test_the_floor_keeps_a_deviance_finite_and_touches_no_sound_prediction():
    y = np.append(np.zeros(999), 1)
    actuals, deviance = Actuals(y, None, prediction_floor(y)), get_metric("poisson_deviance")
    assert np.isfinite(deviance.score(actuals, np.full(1000, -1.0)))
    assert deviance.score(actuals, np.full(1000, 1e-6)) == pytest.approx(REFERENCES[deviance.name](y, [1e-6] * 1000))
    assert get_metric("mae").score(actuals, np.full(1000, -1.0)) == pytest.approx(1.001)
    assert prediction_floor(np.array([1e-9, 1e6])) == 1e-9


@pytest.mark.parametrize("name", METRIC_NAMES)
def test_a_metric_is_least_at_what_it_says_that_it_rewards(name):
    y, metric = np.random.default_rng(0).lognormal(1, 0.8, 2001), get_metric(name, 3, 1)
    if isinstance(rewards := metric.rewards, Mean):
        declared = np.expm1(np.log1p(y).mean()) if rewards.of_log else y.mean()
    else:
        declared = np.quantile(y, rewards.level, weights=1 / y if rewards.relative else None, method="inverted_cdf")
    losses = [REFERENCES[name](y, np.full(len(y), declared * factor)) for factor in (0.98, 1, 1.02)]
    assert np.argmin(losses) == 1
    assert metric.best_constant(Actuals(y, None, 1e-9)) == pytest.approx(declared)


@pytest.mark.parametrize("link", [Link.IDENTITY, Link.LOG])
@pytest.mark.parametrize("name", METRIC_NAMES)
def test_recentring_finds_the_best_constant(name, link):
    random, metric = np.random.default_rng(0), get_metric(name, 3, 1)
    prediction = random.uniform(5, 15, 400)
    actuals = Actuals(prediction * random.lognormal(0.2, 0.5, 400), random.uniform(1, 2, 400), 0.01)
    steps = np.linspace(-1, 1.5, 500)
    grid = [prediction * np.exp(step) if link is Link.LOG else prediction + 10 * step for step in steps]
    moved = best_adjustment(metric, link, actuals, prediction).apply(prediction)
    assert metric.score(actuals, moved) <= 1.001 * min(metric.score(actuals, each) for each in grid)


@pytest.mark.parametrize("name", ["pinball:1", "pinball", "cost", "r2", "tweedie_deviance:0.5"])
def test_a_bad_name_is_refused(name):
    with pytest.raises(InputError, match=name.partition(":")[0]):
        get_metric(name)


@pytest.mark.parametrize("value", [np.nan, -1.0, [1, 2]])
def test_a_custom_metric_must_return_a_loss(value):
    metric = CustomMetric("mine", None, None, UserFunction(lambda y, prediction: value, ""))
    with pytest.raises(InputError, match="The metric mine"):
        metric.score(Actuals(np.ones(2), None, 0), np.ones(2))
