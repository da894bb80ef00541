"""The objectives against each other, like for like."""

import numpy as np

from analysis.report import glossary
from analysis.report.document import Block, Figures, Text
from analysis.report.figures.grids import draw_ratios
from analysis.report.sections.fits import DIVERGED
from analysis.results import Dataset, Group, has_fitted_factor, mean_score
from analysis.statistics.ratios import log_ratio, typical_ratio

_REFERENCE = "squared_error"


def losses_section(group: Group, tie: float) -> list[Block]:
    """A heat map of objective x business metric, each objective tuned on the metric that judges it."""
    corrected = all(each.has_recentred_scores for each in group.datasets if each.summary.outcomes)
    found = dict.fromkeys(name for each in group.datasets for name in each.objectives if name != _REFERENCE)
    objectives = [name for name in found if corrected or not has_fitted_factor(name)]
    metrics = [each for each in group.metrics if any((_REFERENCE, each) in one.cells for one in group.datasets)]
    logs, marked = np.full((len(objectives), len(metrics)), np.nan), np.zeros((len(objectives), len(metrics)), bool)
    for row, column in np.ndindex(logs.shape):
        ratios = []
        for dataset in group.datasets:
            cell = objectives[row], metrics[column]
            ours, theirs = (_score(dataset, name, cell[1], corrected) for name in (cell[0], _REFERENCE))
            ratios += [] if ours is None or theirs is None else [log_ratio(ours, theirs)]
            marked[row, column] |= dataset.diverged(cell) or None in dataset.cell(cell, cell[1]).values()
        logs[row, column] = typical_ratio(ratios).log if ratios else np.nan
    if np.isnan(logs).all():
        return []
    left_out = [glossary.objective(name) for name in found if name not in objectives]
    footing = (
        "Every loss is corrected for bias in the same way."
        if corrected
        else "None is corrected for bias"
        + "".join(f", so {name}, which always is, is left out" for name in left_out)
        + "."
    )
    rows, columns = [glossary.objective(name) for name in objectives], [glossary.metric(name) for name in metrics]
    title = "Change in error against squared error, in %"
    return [
        Text(
            f"Each loss (row) is tuned on the metric that judges it (column). {footing} A square is the typical change "
            "over the tables where the loss applies, and blue is better."
        ),
        Figures([draw_ratios(f"losses like for like {group.kind}", title, rows, columns, logs, marked)]),
        *([Text(f"† marks a loss that failed or diverged on some table. {DIVERGED}", True)] if marked.any() else []),
    ]


def _score(dataset: Dataset, objective: str, metric: str, corrected: bool) -> float | None:
    return mean_score(dataset.recentred(objective, metric) if corrected else dataset.cell((objective, metric), metric))
