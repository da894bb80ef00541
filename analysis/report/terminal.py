"""Results in the terminal."""

from rich.console import Console
from rich.table import Table

from analysis.report import wording
from analysis.report.sections import answer, gaps
from analysis.results import Dataset, Group, Results, mean_score
from analysis.statistics.ratios import log_ratio

_COLUMN_WIDTH = 31


def print_results(results: Results, console: Console, tie: float) -> None:
    """The winners, what is missing or failed, and then the answer."""
    for group in results.groups:
        if not group.datasets[0].summary.verdict:
            _print_winners(group, console)
    for label, lines in (("Missing", gaps.missing(results)), ("Failed", gaps.failed(results))):
        for line in lines:
            console.print(f"{label}: {line}", style="yellow", soft_wrap=True)
    for group in results.groups:
        headline, *rest = answer.findings(group, tie)
        console.print(f"\n{headline}", style="bold", soft_wrap=True)
        for sentence in rest:
            console.print(f"  {sentence}", soft_wrap=True)
    console.print(f"\n{answer.scope(results)}", soft_wrap=True)


def _print_winners(group: Group, console: Console) -> None:
    console.print(
        "\nWinners: the objective of the best cell on test rows (an oracle bound, not advice), "
        "and its loss against matched.",
        style="bold",
    )
    across = max(1, (console.width - max(len(each.name) for each in group.datasets) - 2) // _COLUMN_WIDTH)
    for start in range(0, len(group.metrics), across):
        metrics = group.metrics[start : start + across]
        table = Table("dataset", *metrics, box=None, pad_edge=False)
        for dataset in group.datasets:
            table.add_row(dataset.name, *(_winner(dataset, metric) for metric in metrics))
        console.print(table)
        console.print()


def _winner(dataset: Dataset, metric: str) -> str:
    if metric in dataset.summary.not_applicable:
        return "does not apply"
    means = {cell: mean for cell, mean in dataset.cell_means(metric).items() if mean is not None}
    if not means:
        return "no result"
    best, matched = min(means, key=means.__getitem__), mean_score(dataset.strategy("matched", metric))
    return best[0] if matched is None else f"{best[0]} {wording.change(log_ratio(means[best], matched))}"
