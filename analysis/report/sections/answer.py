"""The first screen: the verdict on a user's table, or the answer that the fixed comparisons give."""

from analysis.numbers import counted
from analysis.report import wording
from analysis.results import Group, Results
from analysis.statistics.contrasts import Tally, fixed_comparisons, tally_strategies, tested
from analysis.statistics.ratios import Call

_SIDES = {
    "prescribed": ("the objective that the residuals call for", "the metric's own objective"),
    "recentred": ("that objective, recentred,", "the metric's own, recentred alike"),
}


def scope(results: Results) -> str:
    """What was run, and how far it can be trusted."""
    manifest, budget = results.manifest, results.manifest.budget
    tables = " and ".join(counted(len(group.datasets), f"{group.kind} table") for group in results.groups)
    rows = (
        f", at most {budget['max_rows']:,} rows a real table"
        if budget["max_rows"] and results.groups and results.groups[0].kind == "real"
        else ""
    )
    sentences = [
        f"{tables or 'No results yet'}; preset {manifest.preset}: {counted(budget['trials'], 'trial')} a search{rows}."
    ]
    if manifest.first_look:
        sentences.append("This is a first look, too small to cite: --preset standard does more work.")
    unfinished = len(manifest.datasets) - sum(each.summary.complete for each in results.datasets)
    failures = sum(len(each.summary.failures) for each in results.datasets)
    gaps = {"missing": len(manifest.missing), "unfinished": unfinished}
    sentences += [f"{counted(count, 'dataset')} {word}." for word, count in gaps.items() if count]
    return " ".join([*sentences, *([f"{counted(failures, 'fit')} failed."] if failures else [])])


def findings(group: Group, tie: float) -> list[str]:
    """The answer in sentences; the first is the headline."""
    if verdict := group.datasets[0].summary.verdict:
        return list(verdict.sentences)
    fixed = fixed_comparisons(group, tie)
    if not fixed:
        return [
            "The fixed comparisons were not run: they need mae or rmse, with its matched and prescribed objectives."
        ]
    sentences = [f"On the {group.kind} tables, {_headline(fixed)}"]
    sentences += [wording.finding(tally, *_SIDES[tally.side]) for tally in fixed]
    chosen = tested([tally_strategies(group, "selected", "default", metric, tie) for metric in group.metrics])
    gains = [f"{each.metric} {wording.change(each.overall.log)}" for each in chosen if each.overall]
    if gains:
        sentences.append(
            "Exploratory: against squared error tuned on rmse, choosing the objective on validation rows "
            f"changed the loss by: {', '.join(gains)}."
        )
    return sentences


def _headline(fixed: list[Tally]) -> str:
    counts = {call: sum(each.call is call for each in fixed) for call in Call}
    if counts[Call.CANNOT_TELL] == len(fixed):
        return "this run cannot tell whether the estimation loss beats the business metric."
    verbs = {Call.WIN: "won", Call.LOSS: "lost", Call.TIE: "tied"}
    parts = [f"{verb} {counts[call]}" for call, verb in verbs.items() if counts[call]]
    undecided = f"; the other {counts[Call.CANNOT_TELL]} cannot tell" if counts[Call.CANNOT_TELL] else ""
    comparisons = counted(len(fixed), "fixed comparison")
    return f"the estimation loss {' and '.join(parts)} of {comparisons} with the business metric{undecided}."
