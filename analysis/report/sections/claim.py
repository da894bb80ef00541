"""The claim that pseudo-Huber tuned on MAE cuts MAE by 30% and lowers RMSE too."""

from analysis.numbers import counted
from analysis.report import glossary, wording
from analysis.report.document import Block, Bullets, Figures, Section, Text, TextTable
from analysis.report.figures.ratios import draw_claim
from analysis.results import DEFAULT_CELL, Cell, Group
from analysis.statistics.contrasts import FIXED_METRICS, Tally, tally_cells

CLAIMED_RATIO = 0.7
CLAIMED_CELL = ("pseudo_huber", "mae")

_CELLS = [
    (name, metric) for name in ("squared_error", "pseudo_huber", "stock_pseudo_huber") for metric in ("rmse", "mae")
]


def claim_section(group: Group, tie: float) -> list[Block]:
    """Where it holds and where it fails, with XGBoost's stock pseudo-Huber beside it."""
    tallies = {
        cell: both
        for cell in _CELLS
        if (both := [tally_cells(group, cell, DEFAULT_CELL, metric, tie) for metric in FIXED_METRICS])
        and all(each.contrasts for each in both)
    }
    if CLAIMED_CELL not in tallies:
        return []
    points = {
        mae.dataset: (mae.ratio.value, rmse.ratio.value)
        for mae, rmse in zip(*(tally.contrasts for tally in tallies[CLAIMED_CELL]), strict=True)
        if mae.ratio and rmse.ratio
    }
    outcomes = {
        "It holds in full": [each for each, (mae, rmse) in points.items() if mae <= CLAIMED_RATIO and rmse < 1],
        "Both fall, MAE by less than 30%": [
            each for each, (mae, rmse) in points.items() if CLAIMED_RATIO < mae < 1 > rmse
        ],
        "MAE falls and RMSE does not": [each for each, (mae, rmse) in points.items() if mae < 1 <= rmse],
        "MAE does not fall": [each for each, (mae, _) in points.items() if mae >= 1],
        "A fit failed": [each.dataset for each in tallies[CLAIMED_CELL][0].contrasts if not each.ratio],
    }
    sentences = [
        f"{label} on {counted(len(some), 'table')}"
        + (f": {wording.names([each.name for each in some])}." if some else ".")
        for label, some in outcomes.items()
        if some or label == "It holds in full"
    ]
    laplace = [
        f"{each.name} (MAE {mae - 1:+.1%}, RMSE {rmse - 1:+.1%})"
        for each, (mae, rmse) in points.items()
        if each.diagnosis and each.diagnosis.distribution == "laplace"
    ]
    return [
        Text(
            "The claim is not ours: it comes from the practitioner's article that prompted lossbench. Its author "
            "reported that, with Laplace-like residuals, pseudo-Huber tuned on MAE cut MAE by 30% against squared "
            "error tuned on RMSE, and lowered RMSE too. Every change here is against that baseline. Our pseudo-Huber "
            "is scaled to the residuals; XGBoost's own has its default slope of 1 on the raw target."
        ),
        Bullets([*sentences, f"Tables whose residuals look Laplace: {wording.names(laplace)}."]),
        TextTable(
            ("loss", "change in MAE, geometric mean", "change in RMSE", "tables where it diverged or failed"),
            [
                (glossary.cell(*cell), *(wording.margin(each.overall) for each in both), _diverged(cell, both[0]))
                for cell, both in tallies.items()
                if cell != DEFAULT_CELL
            ],
        ),
        *([Figures([draw_claim(list(points.values()), CLAIMED_RATIO)])] if points else []),
        Section("Each table: change in MAE / change in RMSE", [_each_table(group, tallies)], folded=True),
    ]


def _diverged(cell: Cell, tally: Tally) -> str:
    count = sum(each.ratio is None or each.dataset.diverged(cell) for each in tally.contrasts)
    return f"{count} of {len(tally.contrasts)}"


def _each_table(group: Group, tallies: dict[Cell, list[Tally]]) -> TextTable:
    cells = [cell for cell in tallies if cell != DEFAULT_CELL]
    rows = [
        [dataset.name]
        + [
            " / ".join(
                wording.change(each.ratio.log) if each.ratio else "failed"
                for tally in tallies[cell]
                for each in tally.contrasts
                if each.dataset is dataset
            )
            + " (diverged)" * dataset.diverged(cell)
            for cell in cells
        ]
        for dataset in group.datasets
    ]
    return TextTable(("table", *(glossary.cell(*cell) for cell in cells)), rows)
