"""`--dry-run`: the plan, and how long it would take."""

from rich.table import Table

from analysis import terminal
from runner.cli.progress import duration
from runner.plan.effort import estimate_seconds
from runner.plan.suite import Plan


def print_plan(plan: Plan, experiment: str, cores: int) -> None:
    """Show the plan. Nothing is written."""
    console, budget = terminal.console(), plan.settings.budget
    table = Table("dataset", "rows", "features", "folds", "cells", "does not apply", box=None)
    cells = tasks = 0
    for comparison in plan.comparisons:
        count = sum(len(comparison.cells(objective)) for objective in comparison.objectives)
        cells, tasks = cells + count, tasks + len(comparison.tasks)
        sizes = (
            len(comparison.table),
            comparison.table.features.shape[1],
            sum(len(f.test) > 0 for f in comparison.folds),
        )
        table.add_row(
            comparison.table.name, *(f"{size:,}" for size in (*sizes, count)), ", ".join(comparison.not_applicable)
        )
    console.print(table)
    for label, names in {
        "Objectives": [each.name for c in plan.comparisons for fold in c.candidates.values() for each in fold],
        "Tuning metrics": [each.name for comparison in plan.comparisons for each in comparison.question.tuning_metrics],
        "Missing": list(plan.missing),
    }.items():
        if names:
            console.print(f"{label}: {', '.join(dict.fromkeys(names))}")
    rounds = f"of up to {budget.max_rounds:,} rounds" if budget.max_rounds else "that run until they stop improving"
    console.print(
        f"Experiment {experiment}: {cells:,} cells from {tasks:,} tasks. "
        f"Each search has {budget.trials} trials {rounds}."
    )
    needed = duration(estimate_seconds(plan.comparisons, cores))
    console.print(f"Estimated time from a fresh start: about {needed} on {cores} cores.")
