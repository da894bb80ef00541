"""On synthetic tables: how much of a gain is the noise's shape, and how much the link."""

from dataclasses import replace

from analysis.numbers import TIE
from analysis.report import wording
from analysis.report.document import Block, Text, TextTable
from analysis.results import DEFAULT_CELL, Dataset
from analysis.statistics.contrasts import Tally, fixed_comparisons, tally_scores
from analysis.study.sweeps import Study, label
from benchmarks.objectives import get_objective
from lossbench_predictor.scales import Link


def link_section(study: Study) -> list[Block]:
    """The fixed comparisons by the truth's link and the signal-to-noise ratio."""
    (synthetic,) = study.noise.groups
    parts: dict[tuple[Link, float], list[Dataset]] = {}
    for dataset in synthetic.datasets:
        if (truth := dataset.summary.synthetic) and truth.right_objectives:
            link = get_objective(truth.right_objectives[0]).link
            parts.setdefault((link, truth.signal_to_noise), []).append(dataset)
    fixed = fixed_comparisons(synthetic, TIE)
    rows = [
        [
            link,
            f"{signal:g}",
            len(datasets),
            *(
                wording.ratio(replace(t, contrasts=[c for c in t.contrasts if c.dataset in datasets]).ratio)
                for t in fixed
            ),
            wording.ratio(_wrong_noise(datasets).ratio) if link is Link.LOG else "",
        ]
        for (link, signal), datasets in parts.items()
    ]
    return [
        Text(
            "Under Poisson, gamma, log-normal and Tweedie noise the true function adds up on the log scale, which "
            "helps any objective with a log link. The last column has that link and the wrong noise: tweedie, or "
            "poisson where the noise is Tweedie, against squared error. The two worked cases are left out."
        ),
        TextTable(("link", "signal to noise", "tables", *map(label, fixed), "wrong noise on rmse"), rows, 2),
    ]


def _wrong_noise(datasets: list[Dataset]) -> Tally:
    def wrong(dataset: Dataset) -> str:
        return "poisson" if dataset.summary.synthetic and dataset.summary.synthetic.noise == "tweedie" else "tweedie"

    pairs = ((each, each.cell((wrong(each), "rmse"), "rmse"), each.cell(DEFAULT_CELL, "rmse")) for each in datasets)
    return tally_scores("wrong noise", "default", "rmse", pairs, TIE)
