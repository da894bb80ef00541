import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import metrics

from benchmarks import weighted
from benchmarks.errors import InputError
from benchmarks.metrics import METRIC_NAMES, Actuals, CustomMetric, get_metric, prediction_floor
from benchmarks.objectives import Link
from benchmarks.recentring import best_move
from benchmarks.user_code import UserFunction

REFERENCES = {
    "rmse": metrics.root_mean_squared_error,
    "mae": metrics.mean_absolute_error,
    "mape": metrics.mean_absolute_percentage_error,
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


def test_the_floor_comes_from_training_targets_and_spares_other_metrics():
    floor = prediction_floor(np.array([0.0, 100.0, 300.0]))
    actuals, prediction = Actuals(np.array([0.0, 5.0]), None, floor), np.array([-1.0, 5.0])
    assert floor == 2
    assert get_metric("poisson_deviance").score(actuals, prediction) == pytest.approx(2)
    assert get_metric("mae").score(actuals, prediction) == 0.5


@pytest.mark.parametrize("link", [Link.IDENTITY, Link.LOG])
@pytest.mark.parametrize("name", METRIC_NAMES)
def test_recentring_finds_the_best_constant(name, link):
    random, metric = np.random.default_rng(0), get_metric(name, 3, 1)
    prediction = random.uniform(5, 15, 400)
    actuals = Actuals(prediction * random.lognormal(0.2, 0.5, 400), random.uniform(1, 2, 400), 0.01)
    steps = np.linspace(-1, 1.5, 500)
    grid = [prediction * np.exp(step) if link is Link.LOG else prediction + 10 * step for step in steps]
    moved = best_move(metric, link, actuals, prediction).apply(prediction)
    assert metric.score(actuals, moved) <= 1.001 * min(metric.score(actuals, each) for each in grid)


@pytest.mark.parametrize("name", ["pinball:1", "pinball", "cost", "r2"])
def test_a_bad_name_is_refused(name):
    with pytest.raises(InputError, match=name.partition(":")[0]):
        get_metric(name)


@pytest.mark.parametrize("value", [np.nan, -1.0, [1, 2]])
def test_a_custom_metric_must_return_a_loss(value):
    metric = CustomMetric("mine", "its own", None, UserFunction(lambda y, prediction: value, ""))
    with pytest.raises(InputError, match="The metric mine"):
        metric.score(Actuals(np.ones(2), None, 0), np.ones(2))
