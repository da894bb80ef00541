"""A dataset's own page."""

from collections import Counter

from analysis import store
from analysis.numbers import counted, number
from analysis.report import wording
from analysis.report.document import Block, Bullets, Text, TextTable
from analysis.report.figures.residuals import ResidualPainter
from analysis.report.sections.diagnosis import diagnosis_sentences
from analysis.results import Dataset, mean_score
from analysis.statistics.contrasts import strategy_contrast
from benchmarks.records import LEAF_WISE
from benchmarks.strategies import BASELINES, ORACLE, STRATEGIES
from benchmarks.summaries import Verdict


def dataset_page(dataset: Dataset, painter: ResidualPainter, tie: float) -> list[Block]:
    """Where it came from, its residuals, its strategies and its objectives."""
    summary = dataset.summary
    capped = f" of {summary.source_rows:,}" if summary.rows < summary.source_rows else ""
    blocks: list[Block] = [
        Text(
            f"Target {summary.target_name}; {summary.rows:,}{capped} rows and {counted(summary.features, 'feature')} "
            f"from {summary.source}. {len(summary.folds)} outer folds: {summary.split_rule}."
        )
    ]
    if diagnosis := dataset.diagnosis:
        by_fold = f"By fold: {wording.votes(each.distribution for each in dataset.diagnoses.values())}."
        blocks += [Text(" ".join([*diagnosis_sentences(diagnosis), by_fold])), painter.draw(dataset.name, diagnosis)]
    blocks += _strategies(dataset, tie) + _objectives(dataset)
    if remarks := [*(f"Warning: {each}" for each in summary.warnings), *summary.notes]:
        blocks += [Text("What loading did:"), Bullets(remarks)]
    return blocks


def advice_table(verdict: Verdict) -> list[Block]:
    """The advice's parameters, for training it without the runner."""
    names = list(dict.fromkeys(name for params in verdict.params for name in params))
    rows = [[name, *(number(each[name]) if name in each else "" for each in verdict.params)] for name in names]
    rows += [[name, *[str(value)] * len(verdict.params)] for name, value in LEAF_WISE.items()]
    return [
        Text("Tuned on all rows. A prediction is the model's output x factor + shift."),
        TextTable(("parameter", *(f"{each.label}, weight {each.weight:.2g}" for each in verdict.members)), rows),
    ]


def _strategies(dataset: Dataset, tie: float) -> list[Block]:
    rows = []
    for metric in dataset.summary.business_metrics:
        for name in (*STRATEGIES, ORACLE):
            if outcomes := dataset.outcomes(name, metric):
                used = Counter(
                    member.objective or "no diagnosis" for each in outcomes.values() for member in each.members
                )
                against = [
                    strategy_contrast(dataset, name, each, metric, tie) if each != name else None
                    for each in BASELINES[::-1]
                ]
                score = wording.score(mean_score(dataset.strategy(name, metric)))
                objectives = wording.names([each for each, _ in used.most_common()], most=2)
                rows.append((metric, wording.strategy_label(name), objectives, score, *map(wording.contrast, against)))
    header = (
        "business metric",
        "strategy",
        "objectives used",
        "score",
        *(f"ratio to {each}" for each in BASELINES[::-1]),
    )
    method = "independent draws" if dataset.summary.synthetic else "folds, with Nadeau and Bengio's correction"
    return [TextTable(header, rows, 3), Text(f"Intervals are 95%, paired over {method}.", note=True)] if rows else []


def _objectives(dataset: Dataset) -> list[Block]:
    tuned = list(dict.fromkeys(metric for _, metric in dataset.cells))
    columns = [(metric, metric) for metric in dataset.summary.business_metrics if metric in tuned]
    if dataset.summary.synthetic:
        columns += [
            (measure, metric) for measure in (store.DISTANCE_TO_MEAN, store.DISTANCE_TO_MEDIAN) for metric in tuned[:2]
        ]
    rows = []
    for objective in dict.fromkeys(name for name, _ in dataset.cells):
        scores = [dataset.cell((objective, metric), measure) for measure, metric in columns]
        floored = [mean_score(dataset.cell((objective, metric), store.FLOORED_SHARE)) for metric in tuned]
        share = max((each for each in floored if each is not None), default=None)
        rows.append(
            [
                objective,
                *(wording.score(mean_score(each)) if each else "" for each in scores),
                "" if share is None else f"{share:.1%}",
            ]
        )
    header = [
        "objective",
        *(name if name == metric else f"{name}, tuned on {metric}" for name, metric in columns),
        "floored",
    ]
    note = "Each objective's mean test score, tuned on the metric that it is judged by."
    if any(row[-1] for row in rows):
        note += " Floored is the largest share of a cell's predictions that a deviance or rmsle had to raise."
    else:
        header, rows = header[:-1], [row[:-1] for row in rows]
    return [TextTable(header, rows), Text(note, note=True)] if rows else []
