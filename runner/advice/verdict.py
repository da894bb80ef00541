"""The verdict on one table: advice from validation rows, and what the outer folds say of that rule."""

import numpy as np

from analysis.statistics.verdict import WORSE, compare_with_baselines
from benchmarks import weighted
from benchmarks.metrics import LinearCost, QuantileAt
from benchmarks.records import PlugIn
from benchmarks.strategies import PLUG_IN, STRATEGIES
from benchmarks.summaries import DatasetSummary, Verdict
from lossbench_predictor.model import Model
from runner.advice.other_uses import other_uses
from runner.advice.recipe import recipe_of
from runner.findings import Findings
from runner.model.refit import refit


def give_verdict(findings: Findings, summary: DatasetSummary, cores: int) -> tuple[Verdict, Model] | None:
    """The verdict and the model that it describes; None unless the advice has a model on every fold."""
    comparison, advice = findings.comparison, findings.comparison.question.advice
    if advice is None or not findings.complete:
        return None
    table, metric, whole = comparison.table, advice.metric, comparison.folds[-1]
    final, judged = findings.evidence(whole, metric), compare_with_baselines(summary, advice.strategy, metric.name)
    if judged is None or recipe_of(advice.strategy, final, advice) is None:
        return None
    better = sorted((each for each in judged.comparisons if each.result == WORSE), key=lambda each: each.score)
    shipped, recipe = next(
        (name, recipe)
        for name in (*(each.baseline for each in better), advice.strategy)
        if (recipe := recipe_of(name, final, advice))
    )
    model = refit(comparison, recipe, cores, final)

    folds = [findings.evidence(fold, metric) for fold in findings.tested_folds]
    positions = np.concatenate([fold.test for fold in findings.tested_folds])
    y, weights = table.target[positions], weighted.take(table.weights, positions)
    prediction = np.concatenate([each.predict_test(STRATEGIES[shipped](each), shipped) for each in folds])
    plug_ins = [plug_in for each in folds if isinstance(plug_in := each.others.get(PLUG_IN), PlugIn)]
    quantiles = {
        level: np.concatenate([each.quantiles[level] for each in plug_ins])
        for level in (advice.quantiles if len(plug_ins) == len(folds) else ())
    }
    is_quantile = isinstance(metric.rewards, QuantileAt) and not metric.rewards.relative
    values, counts = np.unique(table.target, return_counts=True)
    verdict = Verdict(
        **dict(recipe),
        business_metric=metric.name,
        costs=(metric.under, metric.over) if metric.name == "cost" and isinstance(metric, LinearCost) else None,
        strategy=advice.strategy,
        shipped=shipped,
        total_ratio=weighted.mean(prediction, weights) / weighted.mean(y, weights) if y.min() >= 0 < y.max() else None,
        bias=weighted.mean(prediction - y, weights),
        coverage=weighted.mean(y <= prediction, weights) if is_quantile else None,
        quantile_coverage={level: weighted.mean(y <= each, weights) for level, each in quantiles.items()},
        commonest=(values[counts.argmax()], counts.max() / len(table)),
        wild_rows=int((whole.learnt_from(table).target != table.target).sum()),
        other_uses=other_uses(comparison, recipe, cores),
        exposure_name=table.exposure_name,
        monotone=table.monotone,
    )
    return verdict, model
