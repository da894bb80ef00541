"""Fits that are not to be taken at face value: those cut short by the cap on rounds, and those that diverged."""

from collections import defaultdict

from analysis.report import glossary, wording
from analysis.report.document import Block, Text, TextTable
from analysis.results import DIVERGED_FROM, Results

DIVERGED = f"A fit diverged if its error was over {DIVERGED_FROM} times that of squared error on the same fold."


def cap_warning(results: Results) -> list[str]:
    """A sentence if any fit met the cap."""
    capped = [flag for each in results.datasets for objective in each.objectives for flag in each.capped(objective)]
    most = results.manifest.budget["max_rounds"]
    cap = f"the cap of {most:,} rounds" if most else "the cap on rounds"
    return [f"{sum(capped):,} of {len(capped):,} fits were still improving at {cap}."] if any(capped) else []


def fits_section(results: Results) -> list[Block]:
    """Each by objective, with the tables where it happened."""
    capped, diverged = defaultdict[str, dict[str, list[bool]]](dict), defaultdict(list)
    for dataset in results.datasets:
        for objective in dataset.objectives:
            if flags := dataset.capped(objective):
                capped[objective][dataset.name] = flags
            if any(dataset.diverged(cell) for cell in dataset.cells if cell[0] == objective):
                diverged[objective].append(dataset.name)
    blocks: list[Block] = []
    if warning := cap_warning(results):
        rows = [
            (
                glossary.objective(objective),
                wording.names([name for name, flags in tables.items() if any(flags)], most=len(tables)),
                f"{count} of {sum(map(len, tables.values()))}",
            )
            for objective, tables in capped.items()
            if (count := sum(map(sum, tables.values())))
        ]
        blocks += [
            Text(f"{warning[0]} With more rounds they might score better; cells.csv marks each one."),
            TextTable(("loss", "tables", "fits at the cap"), rows, 2),
        ]
    elif capped:
        blocks.append(Text("Every fit stopped improving before it met a cap on rounds."))
    else:
        blocks.append(Text("These results do not record which fits met the cap on rounds."))
    if diverged:
        lists = [(glossary.objective(objective), ", ".join(tables)) for objective, tables in diverged.items()]
        blocks += [Text(DIVERGED), TextTable(("loss", "tables on which it diverged"), lists, 2)]
    return blocks
