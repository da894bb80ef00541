"""OpenML's tasks, datasets and suites, by id."""

from io import BytesIO

from pydantic import PositiveInt

from benchmarks.datasets.roles import Roles
from benchmarks.datasets.source import LoadContext, Source
from benchmarks.errors import InputError
lazy from benchmarks.datasets.openml.cache import CachedItem
lazy from benchmarks.datasets.table import Table


class OpenMLTask(Source):
    """`{openml_task: 361234}`: a regression task, with its target and folds."""

    openml_task: PositiveInt

    @property
    def default_name(self) -> str:
        return f"openml_task_{self.openml_task}"

    def load(self, context: LoadContext) -> Table:
        entry = context.openml.get("unsplit-task", self.openml_task)
        source = f"OpenML {context.openml.server.url}, task {self.openml_task}, data {entry.meta['data_id']}"
        table = _table(entry, self.label, source, entry.meta["target"])
        if table.source_folds or not context.uses_source_folds(len(table), entry.meta["fold_count"]):
            return table
        return _table(context.openml.get("task", self.openml_task), self.label, source, entry.meta["target"])


class OpenMLDataset(Source):
    """`{openml_dataset: 44956}`: a table with no folds, and by default the target that OpenML names."""

    openml_dataset: PositiveInt
    target: str | None = None
    drop: tuple[str, ...] = ()

    @property
    def default_name(self) -> str:
        return f"openml_dataset_{self.openml_dataset}"

    def load(self, context: LoadContext) -> Table:
        entry = context.openml.get("dataset", self.openml_dataset)
        target = self.target or entry.meta["target"]
        if not target or (not self.target and "," in target):
            raise InputError(
                f"OpenML dataset {self.openml_dataset} has no single default target; name one with `target:`."
            )
        source = f"OpenML {context.openml.server.url}, data {self.openml_dataset}"
        return _table(entry, self.label, source, target, self.drop)


class OpenMLSuite(Source):
    """`{openml_suite: 353}`: every task of a benchmark suite."""

    openml_suite: PositiveInt

    @property
    def default_name(self) -> str:
        return f"openml_suite_{self.openml_suite}"

    def expand(self, context: LoadContext) -> list[Source]:
        tasks = context.openml.get("suite", self.openml_suite).meta["tasks"]
        return [OpenMLTask(openml_task=task) for task in tasks]

    def load(self, context: LoadContext) -> Table:
        raise TypeError("A suite is several tables; load each source that `expand` returns.")


def _table(entry: CachedItem, name: str, source: str, target: str, drop: tuple[str, ...] = ()) -> Table:
    import pandas as pd

    from benchmarks.datasets.files.records import Records
    from benchmarks.datasets.frame import table_from_frame
    from benchmarks.datasets.table import Split

    frame = pd.read_parquet(BytesIO(entry.files["data.parquet"]))
    folds = []
    if "folds.parquet" in entry.files:
        parts = pd.read_parquet(BytesIO(entry.files["folds.parquet"]))
        folds = [Split(train, test) for train, test in zip(parts["train"], parts["test"], strict=True)]
    dropped = (*drop, *entry.meta["ignored"])
    notice = f"OpenML has deactivated the data of {name}, often a sign of a fault in it. Look for a newer version."
    records = Records(frame, warnings=[notice] * entry.meta.get("deactivated", False))
    return table_from_frame(
        records, Roles(target=target, drop=dropped), name=name, source=source, folds=folds, curated=True
    )
