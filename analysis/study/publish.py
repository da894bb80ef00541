"""Writing the study small enough to commit."""

import gzip
from pathlib import Path

from analysis.numbers import TIE
from analysis.output import OutputFolder
from analysis.report.document import Section, Text
from analysis.report.folder import CSV_FILES, PageFolder
from analysis.report.pages import write_report
from analysis.report.render import write_page
from analysis.report.tables import write_tables
from analysis.study.baseline import baseline_section
from analysis.study.link import link_section
from analysis.study.rounds import rounds_section
from analysis.study.sharing import sharing_section
from analysis.study.subsets import subsets_section, tables_section
from analysis.study.sweeps import Study


def publish(study: Study, out: Path) -> None:
    """A folder per sweep, and the checks. Pages in HTML and tidy tables are gzipped."""
    folders = {results.experiment: out / results.manifest.suite for results in study.all}
    for results in (study.regression, study.noise):
        write_report(results, folders[results.experiment], predictions=False, tie=TIE)
    for results in study.repeats:
        write_tables(results, OutputFolder(folders[results.experiment], "report"))
    write_page(_checks(study), PageFolder(OutputFolder(out, "checks"))).unlink()
    for folder in folders.values():
        output = OutputFolder(folder, "report")
        for name in filter(output.is_ours, ("report.html", *CSV_FILES)):
            output.write(f"{name}.gz", gzip.compress((folder / name).read_bytes(), mtime=0))
            output.remove(name)


def _checks(study: Study) -> Section:
    return Section(
        "Checks on the study",
        [
            Text(
                "All of this is exploratory. A ratio is the geometric mean of the tables' loss ratios with its 95% "
                "interval; below 1 favours the first side. For a single table the interval is over its folds."
            ),
            Section("Each table", tables_section(study)),
            Section("Do a few tables carry the result?", subsets_section(study)),
            Section("Did the matched objective run out of rounds?", rounds_section(study)),
            Section("Is absolute error a fair baseline?", baseline_section(study)),
            Section("Do shared trials hide an effect of the tuning metric?", sharing_section(study)),
            Section("Is it the noise or the link?", link_section(study)),
        ],
    )
