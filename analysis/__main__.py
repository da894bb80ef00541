"""`python -m analysis` is `lossbench report`."""

from analysis.command import report
from analysis.terminal import run_command

if __name__ == "__main__":
    run_command(report, "python -m analysis")
