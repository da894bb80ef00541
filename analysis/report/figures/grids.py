"""Grids of coloured, labelled squares."""

from collections.abc import Sequence

import numpy as np

from analysis.report.document import Figure
from analysis.report.figures.canvas import finish, new_axes

_CHARACTER = 0.068
"""Inches."""


def draw_grid(
    name: str,
    title: str,
    rows: Sequence[str],
    columns: Sequence[str],
    shades: np.ndarray,
    labels: Sequence[Sequence[str]],
) -> Figure:
    """Shades run from -1 (blue) through 0 (white) to 1 (red); NaN is left blank."""
    left, bottom = 0.15 + _CHARACTER * max(map(len, rows)), 0.2 + 0.72 * _CHARACTER * max(map(len, columns))
    width = max(0.46 * len(columns), 0.083 * max(map(len, title.split("\n"))) - left)
    axes = new_axes(width, 0.22 * len(rows), left, bottom, top=0.28 + 0.15 * title.count("\n"))
    axes.pcolormesh(np.ma.masked_invalid(shades), cmap="RdBu_r", vmin=-1.25, vmax=1.25, edgecolors="white", lw=0.5)
    axes.set_axis_off()
    axes.invert_yaxis()
    for column, heading in enumerate(columns):
        axes.text(
            column + 0.6, len(rows) + 0.2, heading, ha="right", va="top", rotation=45, rotation_mode="anchor", size=8
        )
    for row, heading in enumerate(rows):
        axes.text(-0.05 * len(columns) / width, row + 0.5, heading, ha="right", va="center", size=8)
        for column, label in enumerate(labels[row]):
            colour = "white" if abs(shades[row, column]) > 0.75 else "black"
            axes.text(column + 0.5, row + 0.5, label, ha="center", va="center", color=colour, size=7.5)
    return finish(axes, name, title, title)


def draw_ratios(
    name: str,
    title: str,
    rows: Sequence[str],
    columns: Sequence[str],
    logs: np.ndarray,
    failed: np.ndarray | None = None,
) -> Figure:
    """Loss ratios as changes in percent. The colour is full from 20% either way; `failed` squares get a dagger."""
    marks = np.where(failed if failed is not None else np.zeros(logs.shape), "†", "")
    labels = [
        [("" if np.isnan(log) else _short(np.exp(log))) + mark for log, mark in zip(*row, strict=True)]
        for row in zip(logs, marks, strict=True)
    ]
    return draw_grid(name, title, rows, columns, np.clip(logs / np.log(1.2), -1, 1), labels)


def _short(ratio: float) -> str:
    return f"{100 * (ratio - 1):+.1f}" if ratio < 2 else f"{100 * (ratio - 1):+.0f}" if ratio < 10.9 else ">990"
