"""The drawings of a shipped model: its test rows by segment, and its drivers."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import EngFormatter, MaxNLocator, PercentFormatter

from analysis.report.document import Figure
from analysis.report.figures.canvas import BLUE, GREY, VERMILION, finish, new_axes
from benchmarks.summaries import Driver, Segment

_LONGEST_NAME = 18


def draw_tenths(tenths: Sequence[Segment], target: str) -> Figure:
    """Mean actual and predicted targets, from the lowest predictions to the highest."""
    axes = _actual_and_predicted(tenths)
    axes.set_xticks(range(len(tenths)), [str(place + 1) for place in range(len(tenths))])
    axes.set_xlabel("from lowest predictions to highest")
    return finish(axes, "actual against predicted", _cut(f"Mean {target}", 40), "Actual against predicted")


def draw_periods(periods: Sequence[Segment], target: str, metric: str) -> list[Figure]:
    """Bias and error over time."""
    bias, error = _actual_and_predicted(periods), _axes()
    error.plot([each.score for each in periods], "o-", color=BLUE, markersize=4)
    error.set_ylim(0, 1.1 * max(each.score for each in periods) or 1)
    for axes in (bias, error):
        _name_some(axes, [each.label.partition(" to ")[0] for each in periods])
        axes.set_xlabel(_cut(periods[0].column, 40))
    return [
        finish(bias, "bias over time", _cut(f"Mean {target}", 40), "Actual and predicted over time"),
        finish(error, "error over time", _cut(f"Error: {metric}", 40), "Error over time"),
    ]


def draw_shares(drivers: Sequence[Driver]) -> Figure:
    """A bar for each driver."""
    axes = new_axes(1.9, 0.15 + 0.21 * len(drivers), left=1.35, bottom=0.25)
    axes.barh(range(len(drivers)), [each.share for each in drivers], 0.7, color=BLUE)
    axes.set_yticks(range(len(drivers)), [_cut(each.column) for each in drivers])
    axes.invert_yaxis()
    axes.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
    axes.xaxis.set_major_formatter(PercentFormatter(1, 0))
    return finish(axes, "drivers", "Share of the movement in predictions", "The columns that drive the model")


def draw_dependence(driver: Driver) -> Figure:
    """The mean prediction as one column changes."""
    if driver.kind == "label":
        axes, order = new_axes(1.9, 1.7, left=1.35), np.argsort(driver.predictions)
        axes.plot(np.array(driver.predictions)[order], range(len(order)), "o", color=BLUE)
        axes.set_yticks(range(len(order)), [_cut(str(driver.values[place])) for place in order])
        axes.grid(axis="y", color=GREY, alpha=0.2)
        axes.set_xlabel("mean prediction")
        _short_ticks(axes.xaxis)
    else:
        axes, numeric = _axes(), driver.kind == "number"
        places = np.array(driver.values) if numeric else np.arange(len(driver.values))
        axes.plot(places, driver.predictions, "o-", color=BLUE, markersize=4)
        axes.set_xlabel(_cut(driver.column, 40))
        if numeric:
            _short_ticks(axes.xaxis)
        else:
            _name_some(axes, [str(each)[:10] for each in driver.values])
    title = f"Prediction by {driver.column}"
    return finish(axes, title, _cut(title, 40), title)


def _axes() -> Axes:
    return new_axes(2.6, 1.7, left=0.65)


def _actual_and_predicted(segments: Sequence[Segment]) -> Axes:
    axes = _axes()
    axes.plot([each.actual for each in segments], "o-", color=BLUE, markersize=4, label="actual")
    axes.plot([each.predicted for each in segments], "s--", color=VERMILION, markersize=3, label="predicted")
    axes.legend()
    _short_ticks(axes.yaxis)
    return axes


def _name_some(axes: Axes, labels: Sequence[str]) -> None:
    places = range(0, len(labels), -(-len(labels) // 3))
    axes.set_xticks(places, [labels[place] for place in places])


def _short_ticks(axis: Axis) -> None:
    axis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
    if np.abs(axis.get_data_interval()).max() >= 100_000:
        axis.set_major_formatter(EngFormatter(sep=""))


def _cut(name: str, longest: int = _LONGEST_NAME) -> str:
    return name if len(name) <= longest else f"{name[: longest - 1]}…"
