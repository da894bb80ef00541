"""The command line in a process forked from one that has done its imports, which take most of a small run's time.

Only that parent imports this module. Tests of signals and of start-up use `Workspace.start`, which starts afresh.
"""

import os
import sys

from analysis.store import configure_command

configure_command()  # MLflow reads some of its settings as it is imported

import mlflow.pyfunc  # noqa: E402
import mlflow.store.tracking.sqlalchemy_store  # noqa: E402, F401
import sklearn.model_selection  # noqa: E402, F401

import analysis.report.pages  # noqa: E402, F401
import runner.cli.execute  # noqa: E402
import runner.sweep  # noqa: E402

runner.sweep.STORE_PATIENCE = 2


def run(arguments, folder, variables, output, before):
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(variables)
    for stream in (1, 2):
        os.dup2(os.open(output, os.O_WRONLY | os.O_APPEND), stream)
    sys.argv = ["lossbench", *arguments]
    before()
    runner.cli.main()
