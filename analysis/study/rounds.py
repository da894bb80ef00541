"""Which objectives were still improving when their rounds ran out, and what that does to the comparisons."""

from statistics import fmean

from analysis.report import wording
from analysis.report.document import Block, Text, TextTable
from analysis.study.sweeps import Study, strategy
from benchmarks.metrics import get_metric

_PAIRS = (("recentred", "matched_recentred"), ("selected", "matched"), ("blend", "matched"))


def rounds_section(study: Study) -> list[Block]:
    """Per business metric, the tables on which `matched` mostly used every round, and the others."""
    results, rows = study.regression, []
    most = results.manifest.budget["max_rounds"]
    for metric in results.groups[0].metrics:
        matched = (str(get_metric(metric).matched), metric)
        rounds = {each.name: found for each in results.datasets if (found := results.rounds(each, matched))}
        ran_out = {name: fmean(count == most for count in counts) > 0.5 for name, counts in rounds.items()}
        for answer in (True, False):
            if tables := [name for name in ran_out if ran_out[name] is answer]:
                sides = [[strategy(results, name, metric) for name in pair] for pair in _PAIRS]
                ratios = [wording.ratio(study.tally(side, other, metric, tables).ratio) for side, other in sides]
                rows.append([metric, matched[0], "yes" if answer else "no", len(tables), *ratios])
    return [
        Text(
            f"An objective ran out on a table if, on most folds, its best validation score came at round {most}, the "
            "last. Such tables differ in other ways too, so the split shows where a gain is and not why."
        ),
        TextTable(("metric", "matched", "ran out", "tables", *(" against ".join(pair) for pair in _PAIRS)), rows, 3),
    ]
