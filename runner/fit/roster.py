"""Which members a fold fits, and the identity of each one's task."""

from collections.abc import Collection

import numpy as np

from benchmarks.datasets.table import Table
from benchmarks.metrics import Mean
from benchmarks.splits import Fold
from benchmarks.strategies import CONSTANT, PLUG_IN, UNTUNED
from runner.fit.baselines import Constant, Untuned
from runner.fit.kinds import get_member
from runner.fit.member import Member
from runner.fit.plug_in import PlugIn
from runner.fit.spec import Spec
from runner.identity import engine_versions, identity

WITH_MODELS = "models-"
"""Starts the identity of a task whose result holds its models."""
_SKEWED = 0.7
_SAID_BY_THE_SPLITS = {"max_rows", "folds", "source_folds", "one_split_from", "train_rows", "test_rows"}


def searched_members(table: Table, fold: Fold, spec: Spec) -> list[Member]:
    """The members that were named, or the shortlist. The fold's training rows alone decide which of them apply."""
    y = fold.limits.apply(table.target[fold.train])
    wanted = spec.members or (shortlist(spec, y, table.series_ids is not None) if spec.strategy else ())
    return [each for each in wanted if each.metrics(spec) and not each.objection(table, y, spec.budget.learner)]


def shortlist(spec: Spec, y: np.ndarray, of_series: bool = False) -> tuple[Member, ...]:
    """The two tuned baselines, and the centres that suit these training targets.

    They were chosen to differ, as a blend gains from that: small trees on a line, large trees (the search `~4`),
    trees on the log scale, and the network.
    """
    metric, centred = spec.metric, y - y.mean()
    network = "squared_error+network" if isinstance(metric.rewards, Mean) else "pseudo_huber+network"
    skewed = y.min() >= 0 and np.mean(centred**3) > _SKEWED * np.mean(centred**2) ** 1.5
    on_log = "log_squared_error" if y.min() > 0 else "poisson"  # Poisson's loss allows zeros
    if of_series:  # their history does the work of a line, and further members gained nothing
        names = []
    elif isinstance(metric.rewards, Mean) and metric.matched != "squared_error":
        # Where events are rare, models with no line learn too little, and a mix with them prices the top too low.
        others = [f"{metric.matched}+linear~3"] if np.mean(y == 0) > 0.5 else [f"{metric.matched}~4", network]
        names = [f"{metric.matched}+linear", *others]
    else:
        if metric.rewards == Mean():  # Poisson's loss estimates the mean without a correction
            on_a_line = "poisson" if skewed else "squared_error"
        else:
            on_a_line = on_log if skewed else "pseudo_huber"
        names = [f"{on_a_line}+linear", "squared_error~4", *([on_log] if y.min() >= 0 else []), network]
    return tuple(dict.fromkeys([spec.matched, *map(get_member, ["squared_error", *names])]))


def roster(table: Table, fold: Fold, spec: Spec, failed: Collection[str | None] = ()) -> dict[Member, str]:
    """Every member of the fold, with the identity of its task. None builds on a centre that `failed`."""
    members, objective, shared = (
        searched_members(table, fold, spec),
        spec.matched.objective,
        fold_identity(table, fold, spec),
    )
    if spec.strategy:
        members += [Constant(CONSTANT, objective), *([Untuned(UNTUNED, objective)] if spec.untuned else [])]

    def task(member: Member, *more: object) -> str:
        metrics = [each.fingerprint for each in member.metrics(spec)]
        return WITH_MODELS * bool(spec.strategy) + identity(shared, member.fingerprint, metrics, more)

    if spec.plug_in and any(each.is_centre for each in members):
        members.append(PlugIn(PLUG_IN, objective))
    centres = sorted(task(each) for each in members if each.is_centre and each.name not in failed)
    return {each: task(each, *(centres, spec.quantiles) * each.builds_on_centres) for each in members}


def fold_identity(table: Table, fold: Fold, spec: Spec) -> str:
    """A hash of what all of a fold's tasks share: the rows, the splits, the budget and the libraries' versions."""
    splits = fold.number, fold.train, fold.test, [(each.train, each.test) for each in fold.inner], fold.limits
    budget, versions = spec.budget.model_dump(exclude=_SAID_BY_THE_SPLITS), engine_versions(spec.budget.learner)
    return identity(table.name, table.source, table.checksum, table.time_feature, splits, budget, versions)
