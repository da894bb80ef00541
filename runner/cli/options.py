"""Flags that several commands share, and how a command gets its flags as one object."""

import inspect
import re
from collections.abc import Callable
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Annotated, Any, get_type_hints

from typer import Option

from analysis.terminal import say
from benchmarks.errors import InputError
lazy from benchmarks.datasets.files.source import FileSource
lazy from benchmarks.datasets.table import Table

Text = str | None

_LISTS = ("series_columns", "drop", "categorical", "na_values")
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400}


def command(function: Callable[[Any], None]) -> Callable[..., None]:
    """A Typer command whose options are the fields of the dataclass that `function` takes, its own fields first."""
    flags_class = get_type_hints(function)["flags"]
    depth = {name: n for n, each in enumerate(flags_class.__mro__) for name in inspect.get_annotations(each)}
    parameters = sorted(inspect.signature(flags_class).parameters.values(), key=lambda each: depth[each.name])

    def run(**values: Any) -> None:
        function(flags_class(**values))

    run.__name__, run.__doc__ = function.__name__, function.__doc__
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {each.name: each.annotation for each in parameters}
    return run


@dataclass(frozen=True, kw_only=True)
class FormatFlags:
    """How a file is written."""

    encoding: Annotated[Text, Option(metavar="NAME", help="The file's text encoding, such as cp1252.")] = None
    separator: Annotated[Text, Option(metavar="CHAR", help="The character between fields.")] = None
    decimal: Annotated[Text, Option(metavar=".|,", help="The decimal mark.")] = None
    date_order: Annotated[Text, Option(metavar="dmy|mdy", help="Whether 01/02 is day first or month first.")] = None
    sheet: Annotated[Text, Option(metavar="NAME", help="The sheet of a workbook.")] = None

    def about_file(self) -> dict[str, Any]:
        """Those of the flags that describe the file, where given."""
        given = {each.name: getattr(self, each.name, None) for each in fields(TableFlags)}
        return {key: names(value) if key in _LISTS else value for key, value in given.items() if value is not None}

    def file_source(self, file: Path, target: Text, **more: Any) -> FileSource:
        """The table that these flags describe."""
        from configs.load import checked

        if not target:
            raise InputError("--data needs --target, the column to predict.")
        return checked(FileSource, {"file": file, "target": target, **self.about_file(), **more}, "the flags")


@dataclass(frozen=True, kw_only=True)
class TableFlags(FormatFlags):
    """What a file's columns are for."""

    time_column: Annotated[Text, Option(metavar="C", help="Train on the past and test on the future.")] = None
    group_column: Annotated[Text, Option(metavar="C", help="Keep each group on one side of every split.")] = None
    series_columns: Annotated[Text, Option(metavar="A,B", help="The labels that say which rows form a series.")] = None
    horizon: Annotated[int | None, Option(metavar="N", help="How many periods ahead series are predicted.")] = None
    weight_column: Annotated[Text, Option(metavar="C", help="Weigh rows in every objective and metric.")] = None
    exposure_column: Annotated[Text, Option(metavar="C", help="Model the target per unit of this exposure.")] = None
    drop: Annotated[Text, Option(metavar="A,B", help="Columns to leave out.")] = None
    categorical: Annotated[Text, Option(metavar="A,B", help="Columns to read as categories.")] = None
    na_values: Annotated[Text, Option(metavar="A,B", help="More markers of a missing value, such as -200.")] = None


def names(text: Text) -> list[str]:
    """The items of a comma-separated flag."""
    return [name.strip() for name in (text or "").split(",") if name.strip()]


def seconds(text: str) -> float:
    """A duration; a bare number is seconds.

    >>> seconds("30m"), seconds("1h30m"), seconds("45")
    (1800.0, 5400.0, 45.0)
    """
    spelt, part = text.lower().replace(" ", ""), r"(\d+(?:\.\d+)?)([smhd]|$)"
    total = sum(float(number) * _SECONDS[unit or "s"] for number, unit in re.findall(part, spelt))
    if not total or not re.fullmatch(f"({part})+", spelt):
        raise InputError(f"--time-limit {text} is not a duration; write it as 90s, 30m or 2h.")
    return total


def describe(table: Table, most: int = 60) -> None:
    """Say what was done with the table's rows and columns."""
    say(f"{table.name}: {len(table):,} rows, {table.features.shape[1]:,} features, target {table.roles.target}", "bold")
    for note in table.notes[:most]:
        say(f"  {note}")
    if len(table.notes) > most:
        say(f"  ... and {len(table.notes) - most:,} more notes, which the report lists.")
    warn(table)


def warn(table: Table) -> None:
    """Show what the user should know before time is spent."""
    for warning in table.warnings:
        say(f"Warning: {warning}", "yellow")
