"""`lossbench diagnose`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from analysis import terminal
from analysis.report.folder import PageFolder
from runner.cli import options


def diagnose(
    data: Annotated[Path, Option(metavar="FILE", help="Your table: CSV, TSV, Parquet or Excel.")],
    target: Annotated[str, Option(metavar="COLUMN", help="The column to predict.")],
    out: Annotated[Path | None, Option(metavar="DIR", help="Default: reports/<file stem>-diagnosis.")] = None,
    time_column: options.TimeColumn = None,
    group_column: options.GroupColumn = None,
    weight_column: options.WeightColumn = None,
    exposure_column: options.ExposureColumn = None,
    drop: options.Drop = None,
    categorical: options.Categorical = None,
    na_values: options.NaValues = None,
    encoding: options.Encoding = None,
    separator: options.Separator = None,
    decimal: options.Decimal = None,
    date_order: options.DateOrder = None,
    sheet: options.Sheet = None,
) -> None:
    """Fit a pilot to one table, and say which objective its residuals call for."""
    table = options.file_source(locals()).read(Path())
    folder = PageFolder.for_diagnosis(out or terminal.report_folder(f"{table.name}-diagnosis"))
    folder.check([data])
    options.describe(table)

    import numpy as np

    from analysis.report.pages import write_diagnosis
    from analysis.report.sections.diagnosis import diagnosis_sentences
    from benchmarks import diagnosis

    found = diagnosis.diagnose(table, np.arange(len(table)), seed=0)
    console = terminal.console()
    console.print("\n".join(diagnosis_sentences(found)), soft_wrap=True)
    page = write_diagnosis(table.name, found, folder)
    console.print(f"Plots: {page}", soft_wrap=True)
