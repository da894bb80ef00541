from dataclasses import replace

import numpy as np
import pytest
import xgboost

from benchmarks.datasets.frame import Roles, table_from_frame
from benchmarks.datasets.table import Split
from benchmarks.metrics import get_metric
from benchmarks.objectives import get_objective
from benchmarks.objectives.custom import CustomObjective
from benchmarks.strategies import STRATEGIES
from benchmarks.user_code import UserFunction
from examples.my_losses import my_squared_error
from runner.execute.tasks import run_unit
from runner.findings import Findings
from runner.model.refit import refit
from runner.plan.comparison import Comparison
from runner.plan.question import Advice, Question
from runner.verdict import member_params
from tests.tables import TINY, make_table

METRICS = (get_metric("mae"), get_metric("rmse"))
NAMES = ("squared_error", "absolute_error", "pseudo_huber", "student_t", "gamma", "log_squared_error")


def plan(table=None, objectives=NAMES, metrics=METRICS, advice=None, **budget):
    objectives = tuple(get_objective(each) if isinstance(each, str) else each for each in objectives)
    question = Question(objectives, metrics, metrics, advice)
    return Comparison.plan(make_table() if table is None else table, question, TINY.model_copy(update=budget))


def first_search(comparison, threads=1):
    return run_unit(comparison.units()[0], comparison.table, threads)


def first_fold(comparison):
    units = [unit for unit in comparison.units() if unit.fold is comparison.folds[0]]
    results = {unit.identity: run_unit(unit, comparison.table, 1) for unit in units}
    return results, Findings(comparison, results).evidence(comparison.folds[0], METRICS[0])


def custom(function, fingerprint=""):
    return CustomObjective("mine", UserFunction(function, fingerprint))


def test_test_targets_change_no_choice_and_no_prediction():
    before = plan(trials=4)
    target = before.table.target.copy()
    target[before.folds[0].test] = np.random.default_rng(0).lognormal(5, 3, len(before.folds[0].test))
    (ours, seen), (theirs, other) = first_fold(before), first_fold(plan(make_table(target=target), trials=4))
    assert [each.model_dump_json() for each in ours.values()] == [each.model_dump_json() for each in theirs.values()]
    for strategy in STRATEGIES.values():
        assert strategy(seen) == strategy(other) != ()
        np.testing.assert_array_equal(seen.predict_test(strategy(seen)), other.predict_test(strategy(other)))


def test_test_features_change_no_choice():
    before = plan(objectives=["huber"])
    features = before.table.features.copy()
    features.loc[before.folds[0].test, "a"] += 1e9
    ours, theirs = first_search(before), first_search(plan(make_table(features=features), ["huber"]))
    assert ours.cells["mae"].trials == theirs.cells["mae"].trials


@pytest.mark.parametrize("factor", [0.001, 1e6])
def test_the_unit_of_the_target_changes_no_conclusion(factor):
    (_, ours), (_, theirs) = (first_fold(plan()), first_fold(plan(make_table(target=make_table().target * factor))))
    for strategy in STRATEGIES.values():
        assert strategy(ours) == strategy(theirs)
        np.testing.assert_allclose(
            theirs.predict_test(strategy(theirs)) / factor, ours.predict_test(strategy(ours)), 1e-4
        )


def test_threads_change_nothing():
    one, two = (first_search(plan(trials=8), threads).model_dump_json(exclude={"seconds"}) for threads in (1, 2))
    assert one == two


def test_studies_take_turns_and_hear_of_every_trial():
    trials = first_search(plan(trials=10)).cells["mae"].trials
    assert [trial.proposed_by for trial in trials[-4:]] == ["mae", "rmse", "mae", "rmse"]
    assert all(trial.scores.keys() == {"mae", "rmse"} for trial in trials)
    assert len({str(trial.params) for trial in trials}) == 10
    assert any(trial.pruned for trial in trials)


def test_independent_studies_without_pruning():
    record = first_search(plan(trials=4, share_trials=False, prune=False))
    for name, cell in record.cells.items():
        assert [(list(trial.scores), trial.pruned) for trial in cell.trials] == [([name], False)] * 4
        assert cell.plain.validation_score == min(trial.scores[name] for trial in cell.trials)


@pytest.mark.parametrize("weights", [None, np.arange(300.0) % 3 + 1])
def test_a_hand_written_squared_error_is_the_built_in_one(weights):
    both = [
        first_search(plan(make_table(weights=weights), [each])) for each in ("squared_error", custom(my_squared_error))
    ]
    np.testing.assert_allclose(*(record.cells["rmse"].plain.test for record in both), rtol=1e-6)


@pytest.mark.parametrize(
    ("function", "reason"),
    [
        (lambda y, p: 1 / 0, "ZeroDivisionError"),
        (lambda y, p: (y * np.nan, y), "NaN"),
        (lambda y, p: (y[:3], y[:3]), "wrong shape"),
        (lambda y, p: p - y, "wrong shape"),
        (lambda y, p: (p - y, -y), "negative"),
    ],
)
def test_a_bad_objective_fails_with_its_reason(function, reason):
    assert reason in first_search(plan(objectives=[custom(function)])).reason


def test_validation_treats_repeated_rows_as_the_outer_folds_do():
    table, rows = make_table().take(np.arange(300) % 150), np.arange(300)
    given = tuple(Split(rows[rows % 4 != fold], rows[rows % 4 == fold]) for fold in range(4))
    for source_folds in (False, True):
        fold = plan(replace(table, source_folds=given), source_folds=source_folds).folds[0]
        straddles = [bool(set(table.rows[each.train]) & set(table.rows[each.test])) for each in (fold, *fold.inner)]
        assert set(straddles) == {source_folds}


def test_an_xgboost_error_reads_the_same_on_every_fold():
    broken = custom(lambda y, p: xgboost.DMatrix(np.ones((1, 1)), label=[np.nan]))
    reason = first_search(plan(objectives=[broken])).reason
    assert reason.startswith("XGBoostError: Check failed") and "[bt]" not in reason


def test_what_does_not_apply_is_set_aside_with_its_reason():
    comparison = plan(make_table(target=np.arange(300.0)), metrics=(*METRICS, get_metric("mape")))
    assert list(comparison.not_applicable) == ["gamma", "log_squared_error", "mape"]
    assert "1 of 300 rows" in comparison.not_applicable["mape"]


def test_all_that_changes_a_result_changes_the_identity():
    plans = [
        plan(),
        plan(make_table(seed=1)),
        plan(make_table(weights=np.arange(300.0) + 1)),
        plan(make_table(monotone={"a": 1})),
        plan(replace(make_table(), source="elsewhere")),
        plan(metrics=METRICS[:1]),
        plan(objectives=[custom(my_squared_error, "one")]),
        plan(objectives=[custom(my_squared_error, "two")]),
        *(plan(**{key: 100}) for key in ("trials", "max_rounds", "seed", "max_rows")),
        *(plan(**{key: 3}) for key in ("folds", "inner_folds")),
        *(plan(**{key: False}) for key in ("prune", "share_trials")),
    ]
    assert len({each.units()[0].identity for each in plans}) == len(plans)
    assert plan(objectives=NAMES[:1]).units()[0].identity == plans[0].units()[0].identity


@pytest.mark.parametrize("times", [None, np.arange(300)])
def test_the_exported_model_is_the_one_that_the_folds_scored(times):
    comparison = plan(make_table(times=times), advice=Advice(METRICS[0], "blend", shortlist=False))
    (_, evidence), fold, features = first_fold(comparison), comparison.folds[0], comparison.table.features
    choice = STRATEGIES["blend"](evidence)
    schema = table_from_frame(features, Roles(comparison.table.target), name="toy", source="test").schema
    model = refit(replace(comparison, folds=(fold,)), choice, member_params(evidence, choice), schema, 2)
    np.testing.assert_allclose(model.predict(features.iloc[fold.test]), evidence.predict_test(choice), rtol=1e-12)
