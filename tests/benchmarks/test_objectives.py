"""One contract for every objective in the registry."""

from dataclasses import replace

import numpy as np
import pytest
import xgboost
from scipy import stats
from scipy.optimize import minimize_scalar
from scipy.special import huber, pseudo_huber

from benchmarks import weighted
from benchmarks.boosting import Trainer, bin_count
from benchmarks.datasets.table import Split
from benchmarks.domains import Domain
from benchmarks.encoding import Encoder
from benchmarks.learners import LEARNERS
from benchmarks.learners.xgboost import LEAF_WISE
from benchmarks.metrics import Actuals, get_metric
from benchmarks.objectives import OBJECTIVES, get_objective
from lossbench_predictor.encoding import encode
from lossbench_predictor.scales import Link
from runner.fit.kinds import get_member
from tests.tables import make_frame, make_table

OURS = [name for name, objective in OBJECTIVES.items() if not objective.reference]
PARAMS = {"learning_rate": 0.1, "max_leaves": 8, "min_child_weight": 10}


def pinball(level, y, raw):
    return np.maximum(level * (y - raw), (level - 1) * (y - raw))


# Each loss written from its definition, up to a constant factor. d is the threshold of a robust loss.
LOSSES = {
    "squared_error": lambda y, raw, d: (raw - y) ** 2,
    "absolute_error": lambda y, raw, d: np.abs(raw - y),
    "pseudo_huber": lambda y, raw, d: pseudo_huber(d, raw - y),
    "huber": lambda y, raw, d: huber(d, raw - y),
    "student_t": lambda y, raw, d: -stats.t.logpdf(y, 4, raw, d / 2),
    "poisson": lambda y, raw, d: np.exp(raw) - y * raw,
    "gamma": lambda y, raw, d: -stats.gamma.logpdf(y, 2, scale=np.exp(raw) / 2),
    "tweedie": lambda y, raw, d: np.exp(raw / 2) + y * np.exp(-raw / 2),
    "log_squared_error": lambda y, raw, d: (raw - np.log(y)) ** 2,
    "quantile:0.9": lambda y, raw, d: pinball(0.9, y, raw),
    "log1p_squared_error": lambda y, raw, d: (raw - np.log1p(y)) ** 2,
    "relative_absolute_error": lambda y, raw, d: np.abs(raw - y) / y,
}


def sample():
    random = np.random.default_rng(0)
    return random.gamma(3, 2, 201), random.integers(1, 4, 201).astype(float)


def threshold(objective, y, raw, weights):
    return getattr(objective, "delta", 1) * weighted.spread(raw - y, weights)


def train(name, table, rounds=100, learner="xgboost"):
    rows = np.arange(len(table))
    split = Split(rows[::2], rows[1::2])
    encoder = Encoder(table, split.train, 0)
    design = replace(
        encoder.design(Split(split.train, rows[:0])), held_out=encode(encoder.features, table.features.iloc[split.test])
    )
    return get_member(name)._prepare(design, Trainer(learner)).begin(PARAMS).predict_held_out(rounds)


@pytest.mark.parametrize("name", OURS)
def test_the_gradient_is_that_of_the_loss(name):
    objective, (y, weights) = OBJECTIVES[name], sample()
    bound = objective.bind(y, weights)
    margin = np.random.default_rng(1).normal(size=len(y)).astype(np.float32)
    raw = bound.scaling.raw(margin)
    d = threshold(objective, y, raw, weights)
    slope = weights * (LOSSES[name](y, raw + 1e-6, d) - LOSSES[name](y, raw - 1e-6, d))
    gradient, hessian = bound(margin)
    np.testing.assert_allclose(gradient / np.abs(gradient).sum(), slope / np.abs(slope).sum(), rtol=1e-4)
    assert hessian.min() > 0
    assert hessian.mean() == pytest.approx(1)


@pytest.mark.parametrize("link", Link)
@pytest.mark.parametrize("name", OURS)
def test_any_loss_learns_on_any_link_that_it_allows(name, link):
    if link not in OBJECTIVES[name].links:
        with pytest.raises(ValueError, match="defined only on the log link"):
            get_objective(f"{name}@{link}")
        return
    linked = get_objective(f"{name}@{link}")
    assert (linked.fingerprint == OBJECTIVES[name].fingerprint) == (link is OBJECTIVES[name].link)
    errors = train(linked.name, make_table(1000)) - make_frame(1000)[1][1::2]
    assert errors.std() < (1.3 if "0.9" in name else 0.9)
    assert abs(errors.mean()) < (2 if "0.9" in name else 0.3)


@pytest.mark.parametrize("learner", LEARNERS)
@pytest.mark.parametrize(
    "name", [*OURS, "squared_error+linear", "tweedie:1.3+linear", "squared_error+network", "poisson+network"]
)
def test_every_learner_trains_it(name, learner):
    errors = train(name, make_table(1000), learner=learner) - make_frame(1000)[1][1::2]
    assert errors.std() < (1.3 if "0.9" in name else 0.9)


@pytest.mark.parametrize("name", OURS)
def test_it_starts_from_its_best_constant(name):
    objective, (y, weights) = OBJECTIVES[name], sample()
    start = objective.bind(y, weights).scaling.start
    d = threshold(objective, y, start, weights)

    def loss(raw):
        return np.average(LOSSES[name](y, raw, d), weights=weights)

    best = minimize_scalar(loss, bounds=(start - 1, start + 1), method="bounded", options={"xatol": 1e-9})
    assert loss(start) <= best.fun + 1e-9


@pytest.mark.parametrize("name", OURS)
def test_a_weight_of_two_is_a_repeated_row(name):
    y, weights = sample()
    counts = weights.astype(int)
    once, repeated = OBJECTIVES[name].bind(y, weights), OBJECTIVES[name].bind(np.repeat(y, counts))
    assert (once.scaling.start, once.scaling.unit) == pytest.approx((repeated.scaling.start, repeated.scaling.unit))
    for ours, theirs in zip(once(np.full(len(y), 0.3)), repeated(np.full(counts.sum(), 0.3)), strict=True):
        summed = np.bincount(np.repeat(np.arange(len(y)), counts), theirs)
        np.testing.assert_allclose(ours / len(y), summed / counts.sum(), rtol=1e-5)


@pytest.mark.parametrize("factor", [0.001, 1e6])
@pytest.mark.parametrize("name", [name for name in OURS if OBJECTIVES[name].link is not Link.LOG1P])
def test_the_unit_of_the_target_does_not_matter(name, factor):
    table = make_table()
    scaled = train(name, replace(table, target=table.target * factor))
    np.testing.assert_allclose(scaled / factor, train(name, table), rtol=1e-4)


@pytest.mark.parametrize("name", OURS)
def test_a_target_far_from_zero_is_learnt(name):
    table, signal = make_table(1000), make_frame(1000)[1][1::2]
    errors = train(name, replace(table, target=table.target + 1e8)) - 1e8 - signal
    assert errors.std() < 0.33 * signal.std()
    assert abs(errors.mean()) < 2.5


@pytest.mark.parametrize("name", OURS)
def test_gross_outliers_do_not_make_it_diverge(name):
    table, signal = make_table(1000), make_frame(1000)[1][1::2]
    target = table.target.copy()
    target[::50] *= 10_000
    prediction = train(name, replace(table, target=target))
    assert np.abs(prediction).max() < target.max()
    if name in ("pseudo_huber", "huber", "student_t", "relative_absolute_error"):
        assert np.abs(prediction - signal).mean() < 0.6
    if name == "absolute_error":  # from XGBoost 3.4 on, outliers this gross do steer its own objective
        x = Encoder(table, table.rows, 0).as_predicted()
        params = PARAMS | LEAF_WISE | {"objective": "reg:absoluteerror", "nthread": 1}
        theirs = xgboost.train(params, xgboost.DMatrix(x[::2], target[::2]), 100).inplace_predict(x[1::2])
        assert np.abs(prediction - signal).mean() < max(0.6, 1.1 * np.abs(theirs - signal).mean())


@pytest.mark.parametrize(
    ("name", "builtin", "metric"),
    [
        ("squared_error", {"objective": "reg:squarederror"}, "rmse"),
        ("absolute_error", {"objective": "reg:absoluteerror"}, "mae"),
        ("quantile:0.9", {"objective": "reg:quantileerror", "quantile_alpha": 0.9}, "pinball:0.9"),
        ("pseudo_huber", {"objective": "reg:pseudohubererror", "huber_slope": 8}, "mae"),
        ("poisson", {"objective": "count:poisson"}, "poisson_deviance"),
        ("gamma", {"objective": "reg:gamma"}, "gamma_deviance"),
        ("tweedie", {"objective": "reg:tweedie"}, "poisson_deviance"),
        ("log1p_squared_error", {"objective": "reg:squaredlogerror"}, "rmsle"),
    ],
)
@pytest.mark.filterwarnings("ignore:.*`reg.squaredlogerror` is now deprecated")  # XGBoost 3.2 has no other name
def test_it_is_no_straw_man_beside_the_built_in_one(name, builtin, metric):
    table = make_table(6000)
    x = Encoder(table, table.rows, 0).as_predicted()
    booster = xgboost.train(
        PARAMS | LEAF_WISE | builtin | {"nthread": 1, "max_bin": bin_count(3000, 3)},
        xgboost.DMatrix(x[::2], table.target[::2]),
        200,
    )
    actuals, score, steps = Actuals(table.target[1::2], None, 0.1), get_metric(metric).score, (50, 100, 200)
    theirs = min(score(actuals, booster.inplace_predict(x[1::2], iteration_range=(0, n))) for n in steps)
    assert min(score(actuals, train(name, table, n)) for n in steps) <= 1.01 * theirs


@pytest.mark.parametrize("learner", LEARNERS)
@pytest.mark.parametrize("name", [*OURS, "squared_error+linear", "poisson+linear", "absolute_error@log+linear"])
def test_monotone_constraints_hold(name, learner):
    table = make_table(400, monotone={"a": 1})
    features = table.features.copy()
    features.loc[1::2, ["b", "shop"]] = [0.3, "Bern"]
    prediction = train(name, replace(table, features=features), learner=learner)
    steps = np.diff(prediction[np.argsort(features["a"].to_numpy()[1::2])])
    assert steps.min() >= -1e-12
    assert steps.max() > 0


@pytest.mark.parametrize("name", [name for name in OURS if OBJECTIVES[name].domain is not Domain.REAL])
def test_a_target_outside_the_domain_is_refused(name):
    with pytest.raises(ValueError, match=f"{name} needs a target"):
        OBJECTIVES[name].bind([-1.0, 0.0, 2.0])
