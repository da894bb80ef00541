"""The flags of `lossbench run`, checked against each other."""

import math
import time
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from platformdirs import user_cache_path

from analysis import store, terminal
from analysis.report.folder import PageFolder
from benchmarks.datasets.files.source import FileSource
from benchmarks.errors import InputError, unknown_name
from configs.load import load_settings
from configs.models import Custom, Settings
from runner.cli import options
from runner.plan.question import ADVICE_STRATEGIES, Question, pose


@dataclass(frozen=True)
class Request:
    """What to run, where, and where the results go."""

    settings: Settings
    question: Question
    datasets: list[str]
    own_table: FileSource | None
    jobs: int | None
    scheduler: str | None
    deadline: float
    dry_run: bool
    tracking_uri: str
    experiment: str
    out: Path
    openml_server: str | None
    offline: bool
    require_all: bool
    cache_dir: Path
    export: Path | None
    overwrite: bool

    @classmethod
    def of(cls, flags: Mapping[str, Any]) -> Self:
        """Raises InputError for flags that make no sense together."""
        _check_combinations(flags)
        overrides = {key: flags[key] for key in ("trials", "folds", "max_rows", "seed", "under_cost", "over_cost")}
        stem = flags["data"].stem if flags["data"] else None
        settings = _with_business_metric(load_settings(flags["suite"], flags["preset"], overrides, stem), flags)
        own_table = None
        if flags["data"]:
            own_table = options.file_source({**flags, "monotone": settings.suite.monotone})
            if not settings.suite.business_metrics and not settings.suite.tuning_metrics:
                terminal.say(
                    "The business metric is rmse; --business-metric or --under-cost and --over-cost change it."
                )
        elif settings.suite.monotone:
            raise InputError("`monotone` at the top of a suite is for --data; put it in a `file:` dataset instead.")
        strategy = (flags["strategy"] or ADVICE_STRATEGIES[0]) if own_table else None
        experiment = flags["experiment"] or f"{settings.name}-{settings.preset}"
        out = flags["out"] or terminal.report_folder(experiment)
        files = [
            settings.folder / each.file.expanduser() for each in settings.suite.datasets if isinstance(each, FileSource)
        ]
        PageFolder.for_report(out, verdict=bool(own_table)).check([flags["data"]] if own_table else files)
        return cls(
            settings=settings,
            question=pose(
                settings, options.names(flags["objectives"]), options.names(flags["tuning_metrics"]), strategy
            ),
            datasets=options.names(flags["datasets"]),
            own_table=own_table,
            deadline=time.monotonic() + (options.seconds(flags["time_limit"]) if flags["time_limit"] else math.inf),
            tracking_uri=store.tracking_uri(flags["tracking_uri"]),
            experiment=experiment,
            out=out,
            cache_dir=flags["cache_dir"] or user_cache_path("lossbench"),
            **{key: flags[key] for key in _AS_GIVEN},
        )


_AS_GIVEN = ("jobs", "scheduler", "dry_run", "openml_server", "offline", "require_all", "export", "overwrite")


def _check_combinations(flags: Mapping[str, Any]) -> None:
    if not flags["suite"] and not flags["data"]:
        raise InputError("Name a suite, as in --suite regression, or a table, as in --data FILE --target COLUMN.")
    if flags["data"] and flags["datasets"]:
        raise InputError("--datasets picks from a suite; leave it out with --data.")
    for key in [*options.file_flags(flags), "strategy", "export"]:
        if flags[key] and not flags["data"]:
            raise InputError(f"--{key.replace('_', '-')} is for your own table; add --data FILE, or leave it out.")
    if flags["strategy"] not in (None, *ADVICE_STRATEGIES):
        raise unknown_name("strategy", flags["strategy"], ADVICE_STRATEGIES)
    if flags["jobs"] == 0:
        raise InputError("--jobs must be 1 or more; leave it out to use every core.")


def _with_business_metric(settings: Settings, flags: Mapping[str, Any]) -> Settings:
    """Put the metric that the flags or the costs name first among the business metrics."""
    suite, name = settings.suite, flags["business_metric"]
    if flags["under_cost"] or flags["over_cost"]:
        if name not in (None, "cost"):
            raise InputError(f"Give either --business-metric {name} or the two costs, not both.")
        name = "cost"
    elif not (name or suite.business_metrics) and (suite.under_cost or suite.over_cost):
        name = "cost"
    if name is None:
        return settings
    entries: tuple[str | Custom, ...] = (name, *(suite.business_metrics or suite.tuning_metrics))
    tuned = (*suite.tuning_metrics, name) if suite.tuning_metrics else ()
    suite = suite.model_copy(update={"business_metrics": entries, "tuning_metrics": tuned})
    return settings.model_copy(update={"suite": suite})
