"""A diagnosis in three plots."""

from matplotlib.axes import Axes
from matplotlib.ticker import EngFormatter, MaxNLocator, StrMethodFormatter

from analysis.report import glossary
from analysis.report.document import Figures
from analysis.report.figures.canvas import BLUE, GREY, PALE, VERMILION, finish, new_axes
from benchmarks.records import Diagnosis

_LABELS = (
    ("residual / modelled spread", "density"),
    ("fitted quantile", "observed quantile"),
    ("prediction", "residual"),
)


class ResidualPainter:
    """Draws any number of diagnoses on the same three axes, since making axes is most of a drawing's time."""

    def __init__(self) -> None:
        self._axes = [new_axes(2.55, 1.9, left=0.68) for _ in _LABELS]
        for axes, (across, up) in zip(self._axes, _LABELS, strict=True):
            axes.set(xlabel=across, ylabel=up)
            for axis in (axes.xaxis, axes.yaxis):
                axis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))

    def draw(self, name: str, diagnosis: Diagnosis) -> Figures:
        """The histogram under the fitted densities, the Q-Q plot, and residuals against predictions."""
        for axes in self._axes:
            for artist in [*axes.lines, *axes.collections]:
                artist.remove()
            axes.ignore_existing_data_limits = True
        plots, (histogram, quantiles, bands) = diagnosis.plots, self._axes
        histogram.fill_between(plots.grid, plots.histogram, step="mid", color=PALE, linewidth=0)
        quantiles.plot(
            plots.quantiles[:: len(plots.quantiles) - 1], plots.quantiles[:: len(plots.quantiles) - 1], color=PALE
        )
        fits = [
            each
            for each in dict.fromkeys([diagnosis.distribution, diagnosis.runner_up, "normal"])
            if each in plots.densities
        ]
        for fit, colour, line in zip(fits, (BLUE, VERMILION, GREY), ("-", "--", ":"), strict=False):
            histogram.plot(plots.grid, plots.densities[fit], line, color=colour, label=glossary.distribution(fit))
            quantiles.plot(
                plots.fitted_quantiles[fit], plots.quantiles, line, color=colour, label=glossary.distribution(fit)
            )
        histogram.legend(loc="upper right")
        quantiles.legend(loc="lower right")

        lowest, low, median, high, highest = plots.bands
        bands.fill_between(plots.predictions, lowest, highest, color=BLUE, alpha=0.15, linewidth=0)
        bands.fill_between(plots.predictions, low, high, color=BLUE, alpha=0.3, linewidth=0)
        bands.plot(plots.predictions, [0] * len(median), color=GREY, linewidth=0.7)
        bands.plot(plots.predictions, median, ".-", color=BLUE)
        _shorten_ticks(bands)
        return Figures(
            [
                finish(axes, f"{name} {subject}", title, f"{name}: {subject}")
                for axes, subject, title in (
                    (histogram, "residual histogram", "Residuals under the fitted densities"),
                    (quantiles, "residual Q-Q plot", "Q-Q plot: a good fit is the diagonal"),
                    (bands, "residuals by prediction", "Residuals: median, middle 50% and 90%"),
                )
            ]
        )


def _shorten_ticks(axes: Axes) -> None:
    for axis, limits in ((axes.xaxis, axes.get_xlim()), (axes.yaxis, axes.get_ylim())):
        large = max(map(abs, limits)) >= 10_000
        axis.set_major_formatter(EngFormatter(sep="") if large else StrMethodFormatter("{x:g}"))
