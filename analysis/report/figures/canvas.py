"""What every drawing shares: its style, its colours and its way out as SVG."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure as Sheet

from analysis.report.document import Figure

# Okabe and Ito's palette, which readers with any common colour blindness can tell apart.
BLUE, VERMILION, GREY, PALE = "#0072b2", "#d55e00", "#666666", "#cfd6dc"


@contextmanager
def style() -> Iterator[None]:
    """Draw within this. Names stay text: a dollar sign starts no formula, and the browser picks the glyphs."""
    with matplotlib.rc_context(), warnings.catch_warnings():
        matplotlib.rcdefaults()
        matplotlib.rc("svg", fonttype="none", hashsalt="lossbench")
        matplotlib.rc("text", parse_math=False)
        matplotlib.rc("font", size=8.5, **{"sans-serif": ["DejaVu Sans", "Verdana"]})
        matplotlib.rc("axes", titlesize=9, titleweight="bold", edgecolor=GREY)
        matplotlib.rc("axes.spines", top=False, right=False)
        matplotlib.rc("legend", frameon=False, fontsize=8, handlelength=1.4, borderaxespad=0.1)
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def new_axes(width: float, height: float, left: float = 0.62, bottom: float = 0.45, top: float = 0.28) -> Axes:
    """A plot of this size within these margins, all in inches. Set margins draw three times faster than found ones."""
    total = (left + width + 0.15, bottom + height + top)
    axes = Sheet(total).add_axes((left / total[0], bottom / total[1], width / total[0], height / total[1]))
    axes.xaxis.set_label_coords(0.5, -0.26 / height)
    axes.yaxis.set_label_coords(-(left - 0.16) / width, 0.5)
    return axes


def finish(axes: Axes, name: str, title: str, description: str) -> Figure:
    """The drawing as it stands."""
    sheet, buffer = axes.get_figure(root=True), BytesIO()
    assert sheet
    heading = sheet.text(0.01, 1 - 0.05 / sheet.get_figheight(), title, va="top", weight="bold", size=9)
    sheet.savefig(buffer, format="svg", metadata={"Date": None, "Creator": None, "Type": None, "Format": None})
    heading.remove()
    return Figure(name, description, buffer.getvalue())
