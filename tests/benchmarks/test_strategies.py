from dataclasses import replace

import numpy as np
import pytest

from benchmarks.bootstrap import TestRows, resampled_scores
from benchmarks.metrics import Actuals, get_metric
from benchmarks.recentring import Move
from benchmarks.records import CellFold, Diagnosis, Failure, SearchRecord, Winner
from benchmarks.strategies import STRATEGIES, Evidence, score_strategies
from tests.tables import make_table

ZEROS = Actuals(np.zeros(4), None, 0.0)


def record(validation, test=1.0):
    """A search whose every prediction is this far from a target of zero."""
    winner = Winner(
        trial=0,
        params={},
        rounds=1,
        move=Move(),
        validation_score=abs(validation),
        validation=np.full(4, validation),
        test=np.full(4, test),
    )
    return SearchRecord(cells=dict.fromkeys(["mae", "rmse"], CellFold(plain=winner, recentred=winner, trials=())))


def evidence(**searches):
    diagnosis = Diagnosis.model_construct(objective="pseudo_huber")
    return Evidence(get_metric("mae"), searches, ["mae", "rmse"], diagnosis, ZEROS)


@pytest.mark.parametrize(("rival", "chosen"), [(0.995, "absolute_error"), (0.985, "pseudo_huber")])
def test_matched_stays_unless_beaten_by_one_percent(rival, chosen):
    (member,) = STRATEGIES["selected"](evidence(absolute_error=record(1.0), pseudo_huber=record(rival)))
    assert member.objective == chosen


def test_a_blend_weighs_opposite_errors_so_that_they_cancel():
    choice = STRATEGIES["blend"](evidence(absolute_error=record(1.0), pseudo_huber=record(-3.0)))
    assert {member.objective: member.weight for member in choice} == {"absolute_error": 0.75, "pseudo_huber": 0.25}


def test_a_failure_is_shown_and_a_strategy_without_its_objective_does_not_apply():
    found = evidence(absolute_error=record(1.0, test=5), huber=record(2.0, test=3), pseudo_huber=Failure(reason=""))
    assert {each.strategy: each.score for each in score_strategies(found, 0, ZEROS)} == {
        "matched": 5,
        "matched_recentred": 5,
        "prescribed": None,
        "recentred": None,
        "selected": 5,
        "blend": 5,
        "oracle": 3,
    }


def test_a_shortlist_binds_the_strategies_and_not_the_oracle():
    found = replace(
        evidence(absolute_error=record(1.0, test=5), huber=record(0.5, test=3)), shortlist={"absolute_error"}
    )
    scores = {each.strategy: each.score for each in score_strategies(found, 0, ZEROS)}
    assert (scores["selected"], scores["blend"], scores["oracle"]) == (5, 5, 3)


@pytest.mark.parametrize("role", [None, "groups", "times"])
def test_the_bootstrap_has_the_standard_error_of_its_units(role):
    """Rows repeat within ten units, so only a resampling of whole units is as wide as it should be."""
    units = np.arange(400) // 40
    errors, table = 1.0 + units, make_table(400, **({role: units} if role else {}))
    fold = TestRows(np.arange(400), Actuals(np.zeros(400), None, 0), {"a": errors, "b": errors + 1})
    scores = resampled_scores(table, get_metric("mae"), [fold], seed=0)
    assert scores["a"].std() == pytest.approx(errors.std() / np.sqrt(10 if role else 400), rel=0.1)
    np.testing.assert_allclose(scores["b"] - scores["a"], 1)
