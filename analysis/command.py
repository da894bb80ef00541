"""`lossbench report`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from analysis import store, terminal
from analysis.numbers import TIE


def report(
    tracking_uri: Annotated[
        str | None, Option(metavar="URI", help="Default: MLFLOW_TRACKING_URI, else sqlite:///mlflow.db.")
    ] = None,
    experiment: Annotated[str | None, Option(metavar="NAME", help="Needed if the store holds several.")] = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="Default: reports/<experiment>.")] = None,
    predictions: Annotated[bool, Option("--predictions", help="Also write predictions.parquet.")] = False,
    tie: Annotated[float, Option(min=0, max=0.5, help="An interval within this share either way is a tie.")] = TIE,
) -> None:
    """Write the report from what MLflow holds."""
    from analysis.read import read_results
    from analysis.report.pages import write_report
    from analysis.report.terminal import print_results

    results = read_results(store.tracking_uri(tracking_uri), experiment)
    page = write_report(results, out or terminal.report_folder(results.experiment), predictions=predictions, tie=tie)
    console = terminal.console()
    print_results(results, console, tie)
    console.print(f"Report: {page}", soft_wrap=True)
