"""Putting the report together."""

from collections.abc import Callable, Mapping
from pathlib import Path

from analysis.report.document import Block, Bullets, Section, Text
from analysis.report.figures.canvas import style
from analysis.report.figures.residuals import ResidualPainter
from analysis.report.folder import VERDICT_FILES, PageFolder
from analysis.report.render import write_page
from analysis.report.sections import answer
from analysis.report.sections.claim import claim_section
from analysis.report.sections.dataset import dataset_page, each_dataset_section
from analysis.report.sections.diagnosis import diagnosis_page
from analysis.report.sections.fits import fits_section
from analysis.report.sections.gaps import gaps_section, method_section
from analysis.report.sections.losses import losses_section
from analysis.report.sections.strategies import exploratory_section, fixed_section
from analysis.report.sections.truth import truth_section
from analysis.report.sections.tuning import tuning_section
from analysis.report.sections.when import when_section
from analysis.report.tables import write_predictions, write_tables
from analysis.report.verdict import sentences
from analysis.results import Group, Results
from benchmarks.records import Diagnosis
from benchmarks.summaries import Verdict

_PLANNED = {"The planned comparisons": fixed_section}
_EXPLORATORY = {
    "When does the loss that fits the noise win?": when_section,
    "Every approach": exploratory_section,
    "The losses, like for like": losses_section,
    "Which matters more: the loss or the tuning metric?": tuning_section,
    "Against the known truth": truth_section,
    "The 30% claim": claim_section,
}


def write_report(results: Results, path: Path, *, predictions: bool, tie: float) -> Path:
    """Write the report folder, and return its page."""
    verdict = results.datasets[0].summary.verdict if results.datasets else None
    folder = PageFolder.for_report(path, verdict=bool(verdict), predictions=predictions)
    folder.prepare()
    with style():
        title, blocks = _on_one_table(results, verdict, tie) if verdict else _on_a_suite(results, tie)
    closing = [
        Section("Fits that were cut short or diverged", fits_section(results)),
        Section("Missing, failed or does not apply", gaps_section(results)),
        Section("Method", method_section(results)),
    ]
    page = write_page(Section(title, [*blocks, *closing]), folder)
    write_tables(results, folder.output)
    write_predictions(results, folder.output, predictions)
    for name in () if verdict else VERDICT_FILES:
        folder.output.remove(name)
    return page


def write_diagnosis(name: str, diagnosis: Diagnosis, folder: PageFolder) -> Path:
    """Write one table's diagnosis, and return its page."""
    folder.prepare()
    with style():
        return write_page(Section(f"The residuals of {name}", diagnosis_page(name, diagnosis)), folder)


def _on_one_table(results: Results, verdict: Verdict, tie: float) -> tuple[str, list[Block]]:
    (dataset,) = results.datasets
    return f"Which loss to train on for {dataset.name}", [
        Text(answer.scope(results), note=True),
        Bullets(sentences(dataset.summary, tie), findings=True),
        *(Text(f"Warning: {each}") for each in dataset.summary.warnings),
        Section("The table, its residuals and every strategy", dataset_page(dataset, ResidualPainter(), tie)),
        Section("Objective or tuning metric?", tuning_section(results.groups[0], tie)),
    ]


def _on_a_suite(results: Results, tie: float) -> tuple[str, list[Block]]:
    def sections(builders: Mapping[str, Callable[[Group, float], list[Block]]]) -> list[Block]:
        return [
            Section(f"{title} ({group.kind})" if len(results.groups) > 1 else title, blocks)
            for group in results.groups
            for title, build in builders.items()
            if (blocks := build(group, tie))
        ]

    return "Does a loss that fits the noise beat training on the metric itself?", [
        *(Bullets(answer.findings(group, tie), findings=True) for group in results.groups),
        Text(answer.scope(results), note=True),
        Text(answer.HOW_TO_READ, note=True),
        *sections(_PLANNED),
        Section("Each table", each_dataset_section(results, tie)),
        *sections(_EXPLORATORY),
    ]
