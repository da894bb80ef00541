"""The objective x tuning metric heat maps, and which of the two matters."""

import numpy as np
import pandas as pd

from analysis.numbers import counted
from analysis.report import glossary, wording
from analysis.report.document import Block, Figure, Figures, Text, TextTable
from analysis.report.figures.grids import draw_ratios
from analysis.results import DEFAULT_CELL, Cell, Dataset, Group, has_fitted_factor
from analysis.statistics.ratios import log_ratio, variation_shares

_OFF_CENTRE = ("quantile:", "pinball:", "relative_absolute_error", "mape", "cost")

Means = dict[Cell, float | None]


def tuning_section(group: Group, tie: float) -> list[Block]:
    """A heat map per business metric, and the shares of variation."""
    figures, rows = [], []
    for metric in group.metrics:
        by_dataset = {dataset: means for dataset in group.datasets if (means := dataset.cell_means(metric))}
        if figure := _heat_map(metric, by_dataset):
            figures.append(figure)
            tables = [
                {cell: mean for cell, mean in each.items() if not has_fitted_factor(cell[0])}
                for each in by_dataset.values()
            ]
            central = [{cell: mean for cell, mean in each.items() if _central(cell)} for each in tables]
            rows.append((glossary.metric(metric), *_shares(tables), *_shares(central)))
    if not figures:
        return []
    several = len(group.datasets) > 1
    parts = ("loss", "tuning metric", "their interplay")
    return [
        Text(
            "A row is the loss that the model trained on, and a column the metric that tuning minimised. A square is "
            "the change in test error against the pair in the title, and blue is better. "
            + ("It is a geometric mean over tables; a number in brackets says that fewer apply. " if several else "")
            + f"† marks a fit that failed or diverged. {wording.FITTED_FACTOR} It is left out of the table below."
        ),
        Figures(figures),
        Text(
            "How much of the variation in log error between those squares each choice explains"
            f"{', averaged over tables' if several else ''}. The last three columns leave out quantile and relative "
            "losses and metrics, which aim away from the middle of the target and so dominate the first three."
        ),
        TextTable(("judged by", *parts, *(f"{part}, without those" for part in parts)), rows),
    ]


def _central(cell: Cell) -> bool:
    return not any(name.startswith(_OFF_CENTRE) for name in cell)


def _heat_map(metric: str, by_dataset: dict[Dataset, Means]) -> Figure | None:
    tables = list(by_dataset.values())
    widest = sorted(tables, key=len, reverse=True)
    cells = list(dict.fromkeys(cell for means in widest for cell in means))
    usable = {cell: sum(means.get(cell) is not None for means in tables) for cell in [DEFAULT_CELL, *cells]}
    reference = max(usable, key=usable.__getitem__)
    if not usable[reference]:
        return None
    objectives, tuned = (list(dict.fromkeys(cell[side] for cell in cells)) for side in (0, 1))
    logs = np.full((len(objectives), len(tuned)), np.nan)
    failed, counts = np.zeros(logs.shape, bool), np.zeros(logs.shape, int)
    for cell in cells:
        square = objectives.index(cell[0]), tuned.index(cell[1])
        pairs = [(means[cell], means.get(reference)) for means in tables if cell in means]
        ratios = [log_ratio(ours, theirs) for ours, theirs in pairs if ours is not None and theirs is not None]
        logs[square], counts[square] = np.mean(ratios or np.nan), len(ratios)
        failed[square] = any(ours is None for ours, _ in pairs) or any(each.diverged(cell) for each in by_dataset)
    rows, columns = (
        [
            name if count == counts.max() else f"{name} ({count})"
            for name, count in zip(names, counts.max(axis), strict=True)
        ]
        for names, axis in ((map(wording.uncorrected, objectives), 1), (map(glossary.metric, tuned), 0))
    )
    title = f"Change in {glossary.metric(metric)}, in %" + f", on {counted(counts.max(), 'table')}" * (len(tables) > 1)
    title += f"\nagainst {glossary.cell(*reference)}"
    return draw_ratios(f"loss and tuning metric {metric}", title, rows, columns, logs, failed)


def _shares(tables: list[Means]) -> list[str]:
    grids = [pd.Series(means, dtype=float).unstack().dropna().to_numpy() for means in tables if means]
    found = [variation_shares(np.log(grid)) for grid in grids if min(grid.shape) > 1 and grid.min() > 0]
    shares = [each for each in found if each is not None]
    return [f"{share:.0%}" for share in np.mean(shares, axis=0)] if shares else [""] * 3
