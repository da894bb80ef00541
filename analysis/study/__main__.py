"""The last step of `make study`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from analysis import store
from analysis.study.publish import publish
from analysis.study.sweeps import Study
from analysis.terminal import run_command


def study(out: Annotated[Path, Option(metavar="DIR", help="Where the study goes.")] = Path("reports/study")) -> None:
    """Write the study's reports, tidy tables and checks from the store at MLFLOW_TRACKING_URI, else mlflow.db."""
    publish(Study.read(store.tracking_uri(None)), out)
    print(f"The study is in {out}.")


if __name__ == "__main__":
    run_command(study, "python -m analysis.study")
