"""The verdict on one table: advice from validation rows, and what the outer folds say of that rule."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict

import numpy as np

from analysis.numbers import TIE, counted, number
from benchmarks import weighted
from benchmarks.bootstrap import TestRows, fewest_units, resampled_scores, resampling_unit
from benchmarks.datasets.table import Table
from benchmarks.metrics import LinearCost, Metric
from benchmarks.records import Diagnosis, Params
from benchmarks.splits import Fold
from benchmarks.strategies import BASELINES, STRATEGIES, Choice, Evidence
from benchmarks.summaries import ALL_ROWS, Gain, Verdict

_FEWEST_UNITS = 3


def member_params(evidence: Evidence, choice: Choice) -> tuple[Params, ...]:
    """Per member, all that is needed to train it again."""
    winners = [evidence.winner(member) for member in choice]
    return tuple({**winner.params, "rounds": winner.rounds, **asdict(winner.move)} for winner in winners)


def give_verdict(table: Table, evidence: Mapping[Fold, Evidence], strategy: str, seed: int) -> Verdict | None:
    """None where the strategy has no model on some fold."""
    choices = {
        name: {fold: STRATEGIES[name](each) for fold, each in evidence.items()} for name in (strategy, *BASELINES)
    }
    usable = [
        name
        for name, by_fold in choices.items()
        if all(choice and not evidence[fold].failed(choice) for fold, choice in by_fold.items())
    ]
    if strategy not in usable:
        return None
    (whole,) = (fold for fold in evidence if fold.number == ALL_ROWS)
    final, advice = evidence[whole], choices[strategy][whole]
    metric = final.metric
    folds = [
        TestRows(
            fold.test, fold.actuals(table, fold.test), {name: each.predict_test(choices[name][fold]) for name in usable}
        )
        for fold, each in evidence.items()
        if fold is not whole
    ]

    scores = {
        name: float(np.mean([metric.score(fold.actuals, fold.predictions[name]) for fold in folds])) for name in usable
    }
    resampled = resampled_scores(table, metric, folds, seed)
    gains = []
    for name in usable[1:]:
        low, high = np.quantile(resampled[name] - resampled[strategy], [0.025, 0.975])
        gains.append(
            Gain(baseline=name, baseline_score=scores[name], gain=scores[name] - scores[strategy], low=low, high=high)
        )

    positions = np.concatenate([fold.positions for fold in folds])
    y, weights = table.target[positions], weighted.take(table.weights, positions)
    prediction = np.concatenate([fold.predictions[strategy] for fold in folds])
    total = weighted.mean(prediction, weights) / weighted.mean(y, weights) if y.min() >= 0 < y.max() else None
    level = metric.level if isinstance(metric, LinearCost) and not metric.relative else None
    coverage = None if level is None else weighted.mean(y <= prediction, weights)

    unit = _unit(metric, table)
    enough = fewest_units(table, folds) >= _FEWEST_UNITS
    sentences = [
        _advice(final, advice),
        *_reasons(final, advice),
        f"On rows it had not seen, this rule ({strategy}) scored {metric.name} {number(scores[strategy])}{unit}.",
        *(_gain(gain, STRATEGIES[gain.baseline](final), enough) for gain in gains),
        _totals(metric, total, weighted.mean(prediction - y, weights)),
        *(
            []
            if level is None
            else [f"{coverage:.1%} of rows fell at or below their prediction; the aim is {level:.1%}."]
        ),
        f"Intervals are 95% paired bootstraps over {resampling_unit(table)}, conditional on the fitted models.",
    ]
    return Verdict(
        business_metric=metric.name,
        strategy=strategy,
        members=advice,
        params=member_params(final, advice),
        score=scores[strategy],
        gains=tuple(gains),
        total_ratio=total,
        coverage=coverage,
        sentences=tuple(sentences),
    )


def _advice(final: Evidence, choice: Choice) -> str:
    tuned = f"tuned on {final.metric.name}"
    if len(choice) > 1:
        return f"Train a blend, {tuned}: {', '.join(f'{each.weight:.0%} {each.label}' for each in choice)}."
    move = final.winner(choice[0]).move
    steps = [f"multiply its predictions by {move.factor:.4g}"] if move.factor != 1 else []
    steps += [f"{'add' if move.shift > 0 else 'subtract'} {number(abs(move.shift))}"] if move.shift else []
    return f"Train on {choice[0].objective}, {tuned}{', then ' if steps else ''}{' and '.join(steps)}."


def _reasons(final: Evidence, choice: Choice) -> Sequence[str]:
    matched = STRATEGIES["matched"](final)
    tried = f"{counted(len(final.tried), 'objective')} tried"
    if len(choice) > 1:
        why = f"this mix scored best on validation rows, of {tried}"
    elif choice == matched:
        why = f"it is the metric's own objective, and none of the {tried} beat it by enough on validation rows"
    else:
        why = f"it scored best on validation rows, of {tried}"
        if matched and not final.failed(matched) and (baseline := final.winner(matched[0]).validation_score):
            why += f", {1 - final.winner(choice[0]).validation_score / baseline:.1%} below plain {matched[0].objective}"
    diagnosis = final.diagnosis
    if not isinstance(diagnosis, Diagnosis):
        return [f"Why: {why}."]
    doubt = "" if diagnosis.clear else f" (a close call with {diagnosis.runner_up})"
    return [f"Why: {why}. The residuals look {diagnosis.distribution}{doubt}, which calls for {diagnosis.objective}."]


def _gain(gain: Gain, baseline: Choice, enough_units: bool) -> str:
    cell = f"{baseline[0].objective} tuned on {baseline[0].tuning_metric}"
    lead = f"Against {gain.baseline} ({cell}, {number(gain.baseline_score)})"
    if gain.low == gain.high == 0:
        return f"{lead}: a tie, since the rule chose that very model on every fold."
    share = abs(gain.gain) / gain.baseline_score if gain.baseline_score else 0.0
    figures = f"{number(abs(gain.gain))} {'lower' if gain.gain > 0 else 'higher'} ({share:.1%})"
    if not enough_units:
        return f"{lead}: cannot tell. The loss is {figures}, on too few groups or times for an interval."
    if max(abs(gain.low), abs(gain.high)) <= TIE * gain.baseline_score:
        word = "a tie"
    else:
        word = "better" if gain.low > 0 else "worse" if gain.high < 0 else "a tie on this evidence"
    return f"{lead}: {word}. The loss is {figures}; the gain lies between {number(gain.low)} and {number(gain.high)}."


def _totals(metric: Metric, ratio: float | None, bias: float) -> str:
    if ratio is None:
        return f"On average its predictions are {number(abs(bias))} too {'high' if bias > 0 else 'low'}."
    lead = f"Its predictions add up to {ratio:.1%} of the actual total"
    if abs(ratio - 1) <= 0.02 or metric.rewards == "the mean":
        return f"{lead}."
    return f"{lead}: {metric.name} rewards {metric.rewards}, so do not sum them to forecast a total."


def _unit(metric: Metric, table: Table) -> str:
    if metric.name == "cost":
        return f" in money per {'unit of exposure' if table.exposure is not None else 'row'}"
    in_target_units = metric.name == "rmse" or (isinstance(metric, LinearCost) and not metric.relative)
    return f", in units of {table.target_name}" if in_target_units else ""
