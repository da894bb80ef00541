"""The claim that pseudo-Huber tuned on MAE cuts MAE by 30% and lowers RMSE too."""

from analysis.numbers import counted
from analysis.report import wording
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
        "Both fall, mae by less than 30%": [
            each for each, (mae, rmse) in points.items() if CLAIMED_RATIO < mae < 1 > rmse
        ],
        "mae falls and rmse does not": [each for each, (mae, rmse) in points.items() if mae < 1 <= rmse],
        "mae does not fall": [each for each, (mae, _) in points.items() if mae >= 1],
        "A fit failed": [each.dataset for each in tallies[CLAIMED_CELL][0].contrasts if not each.ratio],
    }
    sentences = [
        f"{label} on {counted(len(some), 'table')}"
        + (f": {wording.names([each.name for each in some])}." if some else ".")
        for label, some in outcomes.items()
        if some or label == "It holds in full"
    ]
    laplace = [
        f"{each.name} (mae {mae:.3f}, rmse {rmse:.3f})"
        for each, (mae, rmse) in points.items()
        if each.diagnosis and each.diagnosis.distribution == "laplace"
    ]
    return [
        Text(
            "Exploratory. The claim: on a table with Laplace-like residuals, pseudo-Huber tuned on mae cuts mae by 30% "
            "against squared error tuned on rmse, and lowers rmse too. Ratios here are to that default. "
            "stock_pseudo_huber is XGBoost's own at slope 1, on the raw target."
        ),
        Bullets([*sentences, f"Tables whose residuals look Laplace: {wording.names(laplace)}."]),
        TextTable(
            ("objective", "tuned on", "mae ratio", "rmse ratio", "tables with mae over twice the default's, or failed"),
            [
                (*cell, *(wording.ratio(each.overall) for each in both), _diverged(both[0]))
                for cell, both in tallies.items()
            ],
            2,
        ),
        *([Figures([draw_claim(list(points.values()), CLAIMED_RATIO)])] if points else []),
        Section("Each table: mae ratio / rmse ratio", [_each_table(group, tallies)], folded=True),
    ]


def _diverged(tally: Tally) -> str:
    count = sum(each.ratio is None or each.ratio.value > 2 for each in tally.contrasts)
    return f"{count} of {len(tally.contrasts)}"


def _each_table(group: Group, tallies: dict[Cell, list[Tally]]) -> TextTable:
    cells = [cell for cell in tallies if cell != DEFAULT_CELL]
    rows = [
        [dataset.name]
        + [
            " / ".join(
                wording.times(each.ratio.log) if each.ratio else "failed"
                for tally in tallies[cell]
                for each in tally.contrasts
                if each.dataset is dataset
            )
            for cell in cells
        ]
        for dataset in group.datasets
    ]
    return TextTable(("table", *(" on ".join(cell) for cell in cells)), rows)
