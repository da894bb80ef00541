"""The verdict on one table: advice from validation rows, and what the outer folds say of that rule."""

import numpy as np

from analysis.statistics.verdict import WORSE, compare_with_baselines
from benchmarks import weighted
from benchmarks.datasets.table import Table
from benchmarks.metrics import LinearCost, Metric, QuantileAt
from benchmarks.records import PlugIn
from benchmarks.strategies import CONSTANT, PLUG_IN, STRATEGIES, Evidence
from benchmarks.summaries import DatasetSummary, Recipe, Verdict
from lossbench_predictor.model import Model
from runner.advice.breakdown import Tested, break_down
from runner.advice.other_uses import other_uses
from runner.advice.recipe import recipe_of
from runner.advice.script import plain_script
from runner.findings import Findings
from runner.model.refit import refit
from runner.plan.question import Advice


def give_verdict(findings: Findings, summary: DatasetSummary, cores: int) -> tuple[Verdict, Model] | None:
    """The verdict and the model that it describes; None unless the advice has a model on every fold."""
    comparison, advice = findings.comparison, findings.comparison.question.advice
    if advice is None or not findings.complete:
        return None
    table, metric, whole = comparison.table, advice.metric, comparison.folds[-1]
    final = findings.evidence(whole, metric)
    if (decided := _decide(summary, final, advice)) is None:
        return None
    picked, shipped, recipe = decided
    model, tested = refit(comparison, recipe, cores, final), _tested(findings, advice, shipped)
    y, weights, prediction = tested.actuals.y, tested.actuals.weights, tested.prediction
    level = metric.rewards.level if isinstance(metric.rewards, QuantileAt) and not metric.rewards.relative else None
    values, counts = np.unique(table.target, return_counts=True)
    verdict = Verdict(
        **dict(recipe),
        business_metric=metric.name,
        costs=(metric.under, metric.over) if metric.name == "cost" and isinstance(metric, LinearCost) else None,
        strategy=advice.strategy,
        shipped=shipped,
        overruled=None if picked == shipped else picked,
        total_ratio=weighted.mean(prediction, weights) / weighted.mean(y, weights) if y.min() >= 0 < y.max() else None,
        bias=weighted.mean(prediction - y, weights),
        coverage=weighted.mean(y <= prediction, weights) if level else None,
        level=level,
        constant=final.candidate(final.only(CONSTANT)[0]).adjustment.shift,
        smallest_weight=_smallest_weight(table, metric),
        commonest=(values[counts.argmax()], counts.max() / len(table)),
        wild_rows=int((whole.learnt_from(table).target != table.target).sum()),
        other_uses=other_uses(comparison, recipe, cores),
        time_name=table.time_name,
        group_name=table.group_name,
        weight_name=table.weight_name,
        exposure_name=table.exposure_name,
        monotone=table.monotone,
        breakdown=break_down(table, tested, model),
        script=plain_script(comparison, final, cores),
    )
    return verdict, model


def _decide(summary: DatasetSummary, final: Evidence, advice: Advice) -> tuple[str, str, Recipe] | None:
    """The strategy that validation rows picked, the one that ships, and its recipe."""
    metric = advice.metric.name
    if (recipe := recipe_of(advice.strategy, final, advice)) is None:
        return None
    # Where the rule picks a baseline's very model, that baseline's scores are the ones that describe it.
    same = [name for name in (CONSTANT, "matched", "default") if recipe_of(name, final, advice) == recipe]
    for picked in (*same, advice.strategy):
        if judged := compare_with_baselines(summary, picked, metric):
            for better in sorted((each for each in judged.comparisons if each.result == WORSE), key=lambda c: c.score):
                if other := recipe_of(better.baseline, final, advice):
                    return picked, better.baseline, other
            return picked, picked, recipe
    return None


def _tested(findings: Findings, advice: Advice, shipped: str) -> Tested:
    folds = [findings.evidence(fold, advice.metric) for fold in findings.tested_folds]
    positions = np.concatenate([fold.test for fold in findings.tested_folds])
    plug_ins = [plug_in for each in folds if isinstance(plug_in := each.others.get(PLUG_IN), PlugIn)]
    return Tested(
        positions,
        findings.comparison.folds[-1].actuals(findings.comparison.table, positions),
        np.concatenate([each.predict_test(STRATEGIES[shipped](each), balanced=True) for each in folds]),
        {
            level: np.concatenate([each.quantiles[level] for each in plug_ins])
            for level in (advice.quantiles if len(plug_ins) == len(folds) else ())
        },
        advice.metric,
    )


def _smallest_weight(table: Table, metric: Metric) -> float | None:
    if not (isinstance(metric.rewards, QuantileAt) and metric.rewards.relative):
        return None
    sizes = np.abs(table.target)
    weights = weighted.product(table.weights, 1 / sizes)[sizes.argsort()]
    return float(weights[: -(-len(weights) // 50)].sum() / weights.sum())
