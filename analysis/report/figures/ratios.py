"""Loss ratios, a dot per dataset."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axis import Axis
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator, StrMethodFormatter

from analysis.report.document import Figure
from analysis.report.figures.canvas import BLUE, GREY, VERMILION, finish, new_axes
from analysis.statistics.contrasts import Tally

_SERIES = ((BLUE, "o"), (VERMILION, "^"))


def draw_tallies(kind: str, labels: Sequence[str], tallies: Sequence[Tally]) -> Figure:
    """Each dataset on which the sides differ, and over them the typical effect with its interval."""
    axes = new_axes(3.6, 0.45 * len(tallies), left=1.05)
    ends = [1 / 1.02, 1.02]
    for row, tally in enumerate(tallies):
        ratios = [each.ratio.value for each in tally.differing if each.ratio]
        axes.plot(ratios, row + np.linspace(-0.25, 0.25, len(ratios)), "o", color=BLUE, alpha=0.45, ms=4, mew=0)
        if found := tally.effect:
            axes.plot(
                np.exp(np.clip([found.low, found.high], -9, 9)),
                [row, row],
                color="black",
                lw=1.8 * (found.high < math.inf),
            )
            axes.plot(found.value, row, "D", color="black", ms=5)
        ends += ratios
    axes.axvline(1, color=GREY, lw=0.8)
    axes.set_yticks(range(len(tallies)), [label.replace(", ", ",\n") for label in labels])
    axes.set(
        xscale="log",
        xlim=_padded(ends),
        ylim=(len(tallies) - 0.5, -0.5),
        xlabel="ratio of test errors; left of 1 is better",
    )
    _plain_log_ticks(axes.xaxis, ends)
    return finish(
        axes,
        f"planned comparisons {kind}",
        "A dot is a table; the bar is the overall effect",
        f"The ratio of test errors on each {kind} table, and overall",
    )


def draw_gains(trait: str, series: Mapping[str, Sequence[tuple[float, float]]], log: bool) -> Figure:
    """Per business metric: points of (the trait's value, the loss ratio)."""
    axes = new_axes(2.55, 1.9, left=0.68)
    for (metric, points), (colour, marker) in zip(series.items(), _SERIES, strict=False):
        axes.plot(*np.transpose(points), marker, color=colour, alpha=0.7, ms=4.5, mew=0, label=metric)
    values, ratios = np.transpose([point for points in series.values() for point in points]).tolist()
    axes.axhline(1, color=GREY, lw=0.8)
    axes.set(xlabel=trait, ylabel="ratio of test errors", yscale="log", ylim=_padded([*ratios, 1 / 1.02, 1.02]))
    _plain_log_ticks(axes.yaxis, [*ratios, 1])
    if log and min(values) > 0:
        axes.set(xscale="log", xlim=_padded(values))
        _plain_log_ticks(axes.xaxis, values)
    axes.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=2, columnspacing=0.5, handletextpad=0)
    return finish(
        axes, f"gain by {trait}", f"By {trait}", f"The gain from the loss that fits the noise, against {trait}"
    )


def draw_claim(points: Sequence[tuple[float, float]], claimed: float) -> Figure:
    """Each dataset's (MAE ratio, RMSE ratio), and the corner in which the claim holds."""
    axes = new_axes(3.2, 2.3, left=0.68)
    mae, rmse = np.transpose(points).tolist()
    across, up = _padded([*mae, claimed * 0.9, 1.02]), _padded([*rmse, 0.9, 1.02])
    axes.fill_between([across[0], claimed], up[0], 1, color=VERMILION, alpha=0.2, lw=0)
    axes.text(0.01, 0.02, "the claim", transform=axes.transAxes, color="#8a3c00")
    axes.axvline(1, color=GREY, lw=0.8)
    axes.axhline(1, color=GREY, lw=0.8)
    axes.plot(mae, rmse, "o", color=BLUE, alpha=0.6, ms=5, mew=0)
    axes.set(xscale="log", yscale="log", xlim=across, ylim=up, xlabel="MAE ratio", ylabel="RMSE ratio")
    _plain_log_ticks(axes.xaxis, across)
    _plain_log_ticks(axes.yaxis, up)
    return finish(
        axes, "30 percent claim", "Pseudo-Huber against squared error, by table", "MAE and RMSE ratios of each table"
    )


def _padded(values: Sequence[float]) -> tuple[float, float]:
    pad = max((max(values) / min(values)) ** 0.06, 1.005)
    return min(values) / pad, max(values) * pad


def _plain_log_ticks(axis: Axis, values: Sequence[float]) -> None:
    span = max(values) / min(values)
    wide = LogLocator(subs=(1, 2, 5) if span < 60 else (1,), numticks=6)
    axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]) if span < 6 else wide)
    axis.set_minor_locator(NullLocator())
    axis.set_major_formatter(StrMethodFormatter("{x:g}"))
