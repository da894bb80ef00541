"""The verdict on a user's table, in words."""

from analysis.numbers import number
from analysis.report import glossary
from analysis.statistics.verdict import compare_with_baselines
from benchmarks.summaries import DatasetSummary


def sentences(summary: DatasetSummary, tie: float) -> list[str]:
    """The first is the advice."""
    verdict = summary.verdict
    assert verdict
    judged = compare_with_baselines(summary, verdict.shipped, verdict.business_metric, tie)
    assert judged
    parts = ", ".join(f"{each.weight:.0%} {glossary.objective(each.objective)}" for each in verdict.members)
    return [
        f"Use the exported model: {parts}.",
        f"On rows that it had not seen, its {glossary.metric(verdict.business_metric)} was {number(judged.score)}.",
        *(
            f"Vs {glossary.strategy(each.baseline, verdict.business_metric)} ({number(each.score)}): {each.result}."
            for each in judged.comparisons
        ),
    ]
