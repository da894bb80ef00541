"""`lossbench list`."""

import textwrap

from typer import echo


def list_names() -> None:
    """Show the suites, presets, datasets, objectives and metrics."""
    from benchmarks.metrics import METRIC_NAMES, get_metric
    from benchmarks.objectives import OBJECTIVES
    from configs.load import load_settings, presets, suite_files

    suites = {name: load_settings(name, "standard").suite for name in suite_files()}
    metrics = [get_metric(name, under_cost=3, over_cost=1) for name in METRIC_NAMES]
    sections = {
        "Suites": {name: suite.description for name, suite in suites.items()},
        "Presets": {
            name: f"{preset.description}: {preset.budget.folds} folds, {preset.budget.trials} trials, "
            f"{preset.budget.max_rounds} rounds, {preset.budget.max_rows or 'all'} rows"
            for name, preset in presets().items()
        },
        "Datasets": {name: ", ".join(source.label for source in suite.datasets) for name, suite in suites.items()},
        "Objectives": {
            name: "XGBoost's own at slope 1, for reference" if objective.reference else f"for {objective.domain.value}"
            for name, objective in OBJECTIVES.items()
        },
        "Metrics": {metric.name: f"rewards {metric.rewards}; matched by {metric.matched}" for metric in metrics}
        | {"cost": "money per unit under and over; matched by the quantile at under / (under + over)"},
    }
    for title, entries in sections.items():
        echo(title)
        for name, text in entries.items():
            echo(
                textwrap.fill(
                    text, 110, initial_indent=f"  {name:<25}", subsequent_indent=" " * 27, break_on_hyphens=False
                )
            )
