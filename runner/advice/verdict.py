"""The verdict on one table: a model from validation rows, and what the outer folds say of that way of choosing."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from analysis.statistics.verdict import WORSE, compare_with_baselines
from benchmarks import weighted
from benchmarks.datasets.table import Table
from benchmarks.metrics import Metric, QuantileAt
from benchmarks.records import Share
from benchmarks.rules_of_thumb import rules_of_thumb
from benchmarks.splits import Splitter
from benchmarks.strategies import ADVICE, CONSTANT, HALF_AND_HALF, PLUG_IN, SINGLE
from benchmarks.summaries import DatasetSummary, Form, Promise, Verdict
from lossbench_predictor import storage
from lossbench_predictor.model import Model
from runner.advice.breakdown import against_incumbent, break_down, find_drivers
from runner.advice.other_uses import other_uses
from runner.advice.script import plain_script
from runner.advice.tested import BLOCKS, Tested
from runner.fit.fit import Fit
from runner.plan.table_plan import TablePlan
from runner.scores import predicted_by, rows_tested, scored

_TIMED_ROWS = 2_000


class Advice(NamedTuple):
    """A table's summary with its verdict, the model that ships, and its predictions for the test rows."""

    summary: DatasetSummary
    model: Model | None = None
    predictions: pd.DataFrame | None = None


def give_verdict(
    plan: TablePlan, fits: Sequence[Fit], summary: DatasetSummary, cores: int, step: Callable[[str], object] = str
) -> Advice:
    """Decide what ships, score that very model on each outer fold, and describe it.

    Parameters
    ----------
    plan : TablePlan
    fits : sequence of Fit
        One for each of the plan's folds. The last trained on all rows.
    summary : DatasetSummary
        With every strategy's scores.
    cores : int
    step : callable, optional
        Hears what is about to be done.

    Returns
    -------
    Advice
        It has no verdict and no model unless the strategy has a model on every fold.
    """
    table, metric, (*outer, final) = plan.table, plan.spec.metric, fits
    if not (decided := _decide(summary, final)) or not all(decided[1] in each.choices for each in outer):
        return Advice(summary)
    (picked, shipped), parts = decided, []
    outcomes = {(each.fold, each.strategy, each.business_metric): each for each in summary.outcomes}
    rows = table.features
    if table.exposure is not None:
        rows = rows.assign(**{str(table.roles.exposure_column): table.exposure})
    for fit in outer:
        step(f"Scoring the chosen model on fold {(fold := fit.data.fold).number + 1} of {len(outer)}.")
        parts.append(fit.model(shipped, cores).predict_typed(rows.iloc[fold.test]))
        sides = {shipped: parts[-1][:, 0]}
        if table.incumbent is not None:
            sides[HALF_AND_HALF] = (sides[shipped] + table.incumbent[fold.test]) / 2
        for name, side in sides.items():
            found = scored(name, fit.choices.get(name, ()), metric, fold, fold.actuals(table, fold.test), side)
            outcomes[fold.number, name, metric.name] = found
    summary = summary.model_copy(update={"outcomes": tuple(outcomes.values())})
    positions = np.concatenate([each.data.fold.test for each in outer])
    (prediction, *quantiles), model = np.concatenate(parts).T, final.model(shipped, cores)
    judged = compare_with_baselines(summary, shipped, metric.name)
    tested = Tested(
        actuals=final.data.fold.actuals(table, positions),
        prediction=prediction,
        quantiles=dict(zip(model.levels, quantiles, strict=True)),
        metric=metric,
        blocks=Splitter(table, plan.spec.budget.seed).blocks(positions, BLOCKS),
        ordered=summary.ordered,
        rival=_predicted(outer, judged.rival.baseline) if judged and judged.rival else None,
        exposure=weighted.take(table.exposure, positions),
    )
    step("Finding the columns that drive it, and where it does worst.")
    drivers = find_drivers(table, model)
    assert table.schema
    facts = break_down(
        table.features.iloc[positions], tested, table.schema, [each.column for each in drivers], table.time_feature
    )
    facts = facts.model_copy(
        update={"drivers": drivers} | ({} if table.incumbent is None else against_incumbent(tested))
    )
    y, overall, (values, counts) = tested.actuals.y, facts.overall, np.unique(table.target, return_counts=True)
    centres = final.choices[PLUG_IN] if model.levels else final.choices[shipped]
    step("Checking later dates and new labels, and scoring train.py.")
    verdict = Verdict(
        members=tuple(each.brief(settings=True) for each in final.choices[shipped]),
        centre=tuple(share for each in centres for share in each.built_on),
        roles=table.roles,
        split_by=("time",) * (table.times is not None) + ("group",) * (table.groups is not None),
        business_metric=metric.name,
        costs=metric.costs,
        strategy=str(plan.spec.strategy),
        shipped=shipped,
        overruled=None if picked == shipped else picked,
        total_ratio=overall.predicted / overall.actual if y.min() >= 0 < y.max() else None,
        bias=overall.predicted - overall.actual,
        coverage=overall.covered if tested.level else None,
        level=tested.level,
        constant=final.choices[CONSTANT][0].adjustment.shift,
        smallest_weight=_smallest_weight(table, metric),
        commonest=(values[counts.argmax()], counts.max() / len(table)),
        wild_rows=int((final.data.fold.limits.apply(table.target) != table.target).sum()),
        other_uses=other_uses(table.seen_by(final.data.fold.train, final.data.fold.limits), plan.spec, cores),
        breakdown=facts,
        script=plain_script(plan, fits, cores) if table.series_ids is None else None,
        forms=tuple(_form(final, name) for name in (ADVICE[0], SINGLE) if name in final.choices),
    )
    folds = [
        pd.DataFrame({"fold": fold.number, **rows_tested(table, fold), "y_pred": part[:, 0]})
        for fold, part in zip(plan.folds, parts, strict=False)
    ]
    return Advice(summary.model_copy(update={"verdict": verdict}), model, pd.concat(folds))


def with_promise(model: Model, table: Table, verdict: Verdict) -> Model:
    """The model, holding what its verdict measured."""
    assert verdict.breakdown
    promise = Promise(
        **verdict.model_dump(include={"business_metric", "costs", "level"}),
        cost_columns=(table.roles.under_cost_column, table.roles.over_cost_column),
        time=table.time_feature,
        overall=verdict.breakdown.overall,
        columns=tuple(each.column for each in verdict.breakdown.drivers),
    )
    return replace(model, promise=promise.model_dump_json())


def _predicted(outer: Sequence[Fit], baseline: str) -> np.ndarray:
    """A baseline's predictions for the test rows of every fold."""
    parts = [
        predicted_by(
            fit.out_of_fold(fit.spec.metric), baseline, fit.choices[baseline], fit.table.level(fit.data.fold.test)
        )
        if baseline in fit.choices
        else rules_of_thumb(fit.table, fit.data.fold, fit.spec.metric)[baseline]
        for fit in outer
    ]
    return np.concatenate(parts)  # type: ignore[arg-type]


def _form(final: Fit, strategy: str) -> Form:
    model, rows = final.model(strategy, threads=1), final.data.train_matrix[:_TIMED_ROWS]
    files, start = storage.pack(model), time.thread_time()
    model.predict_encoded(rows)
    seconds = (time.thread_time() - start) * 1e6 / len(rows)
    return Form(strategy=strategy, boosters=len(files) - 1, bytes=sum(map(len, files.values())), seconds=seconds)


def _decide(summary: DatasetSummary, final: Fit) -> tuple[str, str] | None:
    """The strategy that validation rows picked, and the one that ships."""
    strategy, models = (
        str(final.spec.strategy),
        {name: [*map(Share.brief, each)] for name, each in final.choices.items()},
    )
    if strategy not in models:
        return None
    if strategy == SINGLE:  # asked for because of its form, which no baseline has
        return strategy, strategy
    # Where the rule picks a baseline's very model, that baseline's scores are the ones that describe it.
    same = [name for name in (CONSTANT, "matched", "default") if models.get(name) == models[strategy]]
    for picked in (*same, strategy):
        if judged := compare_with_baselines(summary, picked, final.spec.metric.name):
            better = [each for each in judged.comparisons if each.result == WORSE and each.baseline in models]
            return picked, min(better, key=lambda each: each.score).baseline if better else picked
    return None


def _smallest_weight(table: Table, metric: Metric) -> float | None:
    if not (isinstance(metric.rewards, QuantileAt) and metric.rewards.relative):
        return None
    sizes = np.abs(table.target)
    weights = weighted.product(table.weights, 1 / sizes)[sizes.argsort()]
    return float(weights[: -(-len(weights) // 50)].sum() / weights.sum())
