from dataclasses import replace

import numpy as np
import pytest

from benchmarks.metrics import Actuals, get_metric
from benchmarks.records import Candidate, CellFold, Diagnosis, Failure, SearchRecord, Winner
from benchmarks.strategies import STRATEGIES, Evidence, score_strategies

ZEROS = Actuals(np.zeros(4), None, 0.0)


def record(validation, test=1.0):
    """A search whose every prediction is this far from a target of zero."""
    winner = Winner(
        trial=0,
        params={},
        rounds=1,
        validation_score=abs(validation),
        validation=np.full(4, validation),
        test=np.full(4, test),
    )
    return SearchRecord(cells=dict.fromkeys(["mae", "rmse"], CellFold(plain=winner, recentred=winner, trials=())))


def evidence(**searches):
    diagnosis = Diagnosis.model_construct(objective="pseudo_huber")
    return Evidence(get_metric("mae"), searches, ["mae", "rmse"], ZEROS, ZEROS, diagnosis)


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


def test_the_constant_is_chosen_only_where_no_model_beats_it():
    for level, chosen in ((1.0, "constant"), (1.01, "absolute_error")):
        constant = Candidate(validation_score=level, validation=np.full(4, level), test=np.zeros(4))
        found = replace(evidence(absolute_error=record(1.0)), others={"constant": constant})
        assert {STRATEGIES[name](found)[0].objective for name in ("selected", "blend")} == {chosen}
