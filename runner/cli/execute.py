"""`lossbench run`: from a checked request to a report."""

from collections import defaultdict
from contextlib import ExitStack, closing
from pathlib import Path

from analysis.command import report
from analysis.terminal import FAILED, INTERRUPTED, say
from benchmarks.datasets.openml.client import OpenMLClient
from benchmarks.datasets.source import LoadContext
from lossbench_predictor.schema import Schema
from runner.cli import options
from runner.cli.dry_run import print_plan
from runner.cli.progress import Progress
from runner.cli.request import Request
from runner.execute.pools import Pool, ProcessPool, core_count, share_cores
from runner.plan.comparison import Comparison
from runner.plan.suite import Plan, plan_suite

_RESUME = "Finished work is kept: run the same command to resume."


def carry_out(request: Request) -> int:
    """Run the request, and return the exit status."""
    try:
        if request.export:
            from runner.model.export import check_destination

            check_destination(request.export, request.overwrite)
        plan, schema = _plan(request)
        if not plan.comparisons or (plan.missing and request.require_all):
            say("Error: required datasets are missing. Check the network or --openml-server, and run again.", "red")
            return FAILED
        units = sum(len(comparison.units()) for comparison in plan.comparisons)
        largest = max(comparison.table.features.memory_usage().sum() for comparison in plan.comparisons)
        workers, threads = share_cores(core_count(request.jobs), units, largest)
        if request.dry_run:
            print_plan(plan, request.experiment, workers * threads)
            return 0
        return _sweep(request, plan, schema, _pool(request, workers, threads))
    except KeyboardInterrupt:
        say(f"Interrupted. {_RESUME}")
        return INTERRUPTED


def _plan(request: Request) -> tuple[Plan, Schema | None]:
    settings = request.settings
    if request.own_table:
        table = request.own_table.read(Path())
        options.describe(table)
        return Plan(settings, (Comparison.plan(table, request.question, settings.budget),), {}), table.schema
    with OpenMLClient(request.openml_server, request.cache_dir, request.offline) as client:
        budget = settings.budget
        context = LoadContext(client, settings.folder, budget.folds, budget.seed, budget.max_rows, budget.source_folds)
        say(f"Loading the datasets of {settings.name}.")
        plan = plan_suite(settings, request.question, context, request.datasets, options.warn)
    by_reason = defaultdict(list)
    for name, reason in plan.missing.items():
        by_reason[reason].append(name)
    for reason, names in by_reason.items():
        which = ", ".join(names) if len(names) <= 5 else f"{len(names)} datasets"
        if request.offline and not request.require_all:
            say(f"Left out: {which}. {reason}")
        else:
            say(f"Warning: {reason} Missing: {which}.", "yellow")
    return plan, None


def _pool(request: Request, workers: int, threads: int) -> Pool:
    if not request.scheduler:
        return ProcessPool(workers, threads)
    from runner.execute.cluster import ClusterPool

    return ClusterPool(request.scheduler)


def _sweep(request: Request, plan: Plan, schema: Schema | None, pool: Pool) -> int:
    with ExitStack() as stack:
        stack.enter_context(closing(pool))
        # Imported once the workers are starting, since MLflow takes seconds to load.
        from runner.execute.sweep import Sweep
        from runner.track.session import session

        ledger, spool = stack.enter_context(
            session(request.tracking_uri, request.experiment, plan.manifest, request.cache_dir, say)
        )
        with closing(Progress()) as progress, closing(pool):
            sweep = Sweep(ledger, spool, pool, progress, request.deadline)
            complete = sweep.run(plan.comparisons)
        if sweep.summaries:
            report(request.tracking_uri, request.experiment, request.out)
        comparison = plan.comparisons[0]
        summary = sweep.summaries.get(comparison.table.name)
        if request.export and request.own_table and schema and summary and summary.verdict:
            from runner.model.export import export
            from runner.model.refit import refit

            verdict, cores = summary.verdict, core_count(request.jobs)
            model = refit(comparison, verdict.members, verdict.params, schema, cores, request.own_table.exposure_column)
            export(model, request.export, request.overwrite)
            uri = ledger.log_model(comparison, request.export)
            say(f"Model: {request.export} (also logged as {uri})")
        elif request.export:
            say("No model was exported, as there is no verdict yet.", "yellow")
    if not complete:
        say(f"Stopped at the time limit. {_RESUME}")
    if any(summary.failures for summary in sweep.summaries.values()):
        say("Some fits failed. The same command tries them again.", "red")
        return FAILED
    return 0
