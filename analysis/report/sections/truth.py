"""What only synthetic tables can show: whether the diagnosis is right, and the estimation loss itself."""

from collections import Counter

import numpy as np

from analysis.report import glossary, wording
from analysis.report.document import Block, Bullets, Figure, Figures, Section, Text, TextTable
from analysis.report.figures.grids import draw_grid, draw_ratios
from analysis.results import Dataset, Group, has_fitted_factor, mean_score
from analysis.statistics.contrasts import FIXED_METRICS
from analysis.statistics.ratios import log_ratio
from analysis.store import DISTANCE_TO_MEAN, DISTANCE_TO_MEDIAN
from benchmarks.records import Diagnosis
from benchmarks.summaries import Synthetic

_LEAST_ROWS, _NOISE_DOMINATES_BELOW, _AIM = 2_000, 0.25, 0.9
_DISTANCES = {DISTANCE_TO_MEAN: ("mean", "rmse"), DISTANCE_TO_MEDIAN: ("median", "mae")}
_WORKED_CASES = {
    "house_prices": "House prices: 2% of records carry an extra zero. What matters is a typical house, so read MAE "
    "and the distance to the median.",
    "trading": "Trading: a rare crash that one feature foretells. That error is the cost, so read RMSE and the "
    "distance to the mean.",
}

Case = tuple[Synthetic, Diagnosis]


def truth_section(group: Group, tie: float) -> list[Block]:
    """The diagnosis against the truth, each objective's distance from it, and the two worked cases."""
    drawn = [(each.summary.synthetic, each) for each in group.datasets if each.summary.synthetic]
    grid = [(truth, dataset) for truth, dataset in drawn if truth.right_objectives]
    cases = [(truth, found) for truth, dataset in grid for found in dataset.diagnoses.values()]
    blocks: list[Block] = []
    if cases:
        blocks.append(Section("Is the diagnosis right?", [Bullets(_accuracy(cases)), Figures([_confusion(cases)])]))
    if figures := [figure for measure in _DISTANCES if (figure := _distances(grid, measure))]:
        text = Text(
            "We made these tables, so the true function is known. A square is the change in a model's root mean "
            "squared distance from it, against squared error, by noise (row) and loss (column): the geometric mean "
            f"over sizes and signal-to-noise ratios. Blue is closer. {wording.FITTED_FACTOR}"
        )
        blocks.append(Section("Which loss comes closest to the truth?", [text, Figures(figures)]))
    for truth, dataset in drawn:
        if truth.noise in _WORKED_CASES:
            blocks.append(Section(dataset.name, [Text(_WORKED_CASES[truth.noise]), *_worked_case(dataset)]))
    return blocks


def _accuracy(cases: list[Case]) -> list[str]:
    def right(some: list[Case]) -> str:
        count = sum(found.objective in truth.right_objectives for truth, found in some)
        return f"{count} of {len(some)} ({count / len(some):.0%})" if some else "0 of 0"

    large = [(truth, found) for truth, found in cases if truth.train_rows >= _LEAST_ROWS]
    noisy = [(truth, found) for truth, found in large if (found.pilot_error_share or 0) < _NOISE_DOMINATES_BELOW]
    varying = [found.distribution for truth, found in cases if truth.noise == "heteroscedastic"]
    listed = {
        glossary.distribution(truth.noise): " or ".join(map(glossary.objective, truth.right_objectives))
        for truth, _ in cases
    }
    return [
        f"From {_LEAST_ROWS:,} rows up, where the first model's own error is under {_NOISE_DOMINATES_BELOW:.0%} of the "
        f"residuals' variance, it named a right loss in {right(noisy)} draws. The aim is {_AIM:.0%}.",
        f"From {_LEAST_ROWS:,} rows up, whatever that error: {right(large)}. In all draws: {right(cases)}.",
        *(
            [f"It mistook normal noise of varying spread for Laplace in {varying.count('laplace')} of {len(varying)}."]
            if varying
            else []
        ),
        f"The right losses, listed beforehand: {'; '.join(f'{noise}: {names}' for noise, names in listed.items())}.",
    ]


def _confusion(cases: list[Case]) -> Figure:
    counts = Counter((truth.noise, found.distribution) for truth, found in cases)
    right = {(truth.noise, found.distribution) for truth, found in cases if found.objective in truth.right_objectives}
    noises = list(dict.fromkeys(noise for noise, _ in counts))
    named = list(dict.fromkeys(name for _, name in sorted(counts, key=lambda pair: pair not in right)))
    grid = np.array([[counts[noise, name] for name in named] for noise in noises])
    signs = np.array([[-1 if (noise, name) in right else 1 for name in named] for noise in noises])
    labels = [[str(count or "") for count in row] for row in grid]
    title = "True noise (rows) and diagnosis, all draws\nblue: a right loss; red: a wrong one"
    rows, columns = ([glossary.distribution(name) for name in names] for names in (noises, named))
    return draw_grid(
        "diagnosis against true noise", title, rows, columns, signs * grid / grid.sum(axis=1, keepdims=True), labels
    )


def _distances(grid: list[tuple[Synthetic, Dataset]], measure: str) -> Figure | None:
    feature, tuned = _DISTANCES[measure]
    logs: dict[tuple[str, str], list[float]] = {}
    for truth, dataset in grid:
        means = dataset.cell_means(measure)
        if (reference := means.get(("squared_error", tuned))) is not None:
            for (objective, metric), mean in means.items():
                if metric == tuned and mean is not None:
                    logs.setdefault((truth.noise, objective), []).append(log_ratio(mean, reference))
    if not logs:
        return None
    noises, objectives = (list(dict.fromkeys(key[side] for key in logs)) for side in (0, 1))
    means_by_noise = [[np.mean(logs.get((noise, name), np.nan)) for name in objectives] for noise in noises]
    return draw_ratios(
        f"distance from true {feature}",
        f"Change in distance from the true {feature}, in %, tuned on {glossary.metric(tuned)}",
        [glossary.distribution(name) for name in noises],
        [wording.uncorrected(name) for name in objectives],
        np.array(means_by_noise),
    )


def _worked_case(dataset: Dataset) -> list[Block]:
    columns = [(metric, metric) for metric in FIXED_METRICS] + [(name, each[1]) for name, each in _DISTANCES.items()]
    objectives = dict.fromkeys(name for name, _ in dataset.cell_means(DISTANCE_TO_MEAN))
    found = {name: [dataset.cell((name, tuned), measure) for measure, tuned in columns] for name in objectives}
    rows = [
        [wording.uncorrected(name), *(wording.score(mean_score(each)) if each else "" for each in scores)]
        for name, scores in found.items()
    ]
    best = []
    for index, (measure, _) in enumerate(columns):
        means = {
            name: mean
            for name, scores in found.items()
            if not has_fitted_factor(name) and (mean := mean_score(scores[index])) is not None
        }
        best += (
            [f"{glossary.metric(measure)}: {glossary.objective(min(means, key=means.__getitem__))}"] if means else []
        )
    header = ("loss", *(f"{glossary.metric(measure)}, tuned on {glossary.metric(tuned)}" for measure, tuned in columns))
    return [TextTable(header, rows), Text(f"Lowest {'; '.join(best)}.")] if best else []
