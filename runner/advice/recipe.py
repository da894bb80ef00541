"""The recipe that a strategy gives on all rows."""

from benchmarks.records import PlugIn
from benchmarks.strategies import PLUG_IN, STRATEGIES, UNTUNED, Evidence
from benchmarks.summaries import Recipe, TunedMember
from lossbench_predictor.scales import Adjustment
from runner.plan.question import Advice


def recipe_of(strategy: str, evidence: Evidence, advice: Advice) -> Recipe | None:
    """None where the strategy does not apply, or needs a fit that failed."""
    if strategy == UNTUNED:
        metric = evidence.metric.name
        members = (TunedMember(objective=UNTUNED, tuning_metric=metric, params={}, rounds=0, adjustment=Adjustment()),)
    elif (choice := STRATEGIES[strategy](evidence)) and not evidence.failed(choice):
        members = evidence.settings(choice)  # type: ignore[assignment]
    else:
        return None
    if not advice.quantiles and all(member.objective != PLUG_IN for member in members):
        return Recipe(members=members)
    plug_in = evidence.others.get(PLUG_IN)
    return Recipe(members=members, centre=evidence.settings(plug_in.centre)) if isinstance(plug_in, PlugIn) else None
