"""Flags that several commands share."""

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from analysis.terminal import say
from benchmarks.errors import InputError

if TYPE_CHECKING:
    from benchmarks.datasets.files.source import FileSource
    from benchmarks.datasets.table import Table

Text = str | None

TimeColumn = Annotated[Text, Option(metavar="C", help="Train on the past and test on the future.")]
GroupColumn = Annotated[Text, Option(metavar="C", help="Keep each group on one side of every split.")]
WeightColumn = Annotated[Text, Option(metavar="C", help="Weigh rows in every objective and metric.")]
ExposureColumn = Annotated[Text, Option(metavar="C", help="Model the target per unit of this exposure.")]
Drop = Annotated[Text, Option(metavar="A,B", help="Columns to leave out.")]
Categorical = Annotated[Text, Option(metavar="A,B", help="Columns to read as categories.")]
NaValues = Annotated[Text, Option(metavar="A,B", help="More markers of a missing value, such as -200.")]
Encoding = Annotated[Text, Option(metavar="NAME", help="The file's text encoding, such as cp1252.")]
Separator = Annotated[Text, Option(metavar="CHAR", help="The character between fields.")]
Decimal = Annotated[Text, Option(metavar=".|,", help="The decimal mark.")]
DateOrder = Annotated[Text, Option(metavar="dmy|mdy", help="Whether 01/02 is day first or month first.")]
Sheet = Annotated[Text, Option(metavar="NAME", help="The sheet of a workbook.")]

_LISTS = ("drop", "categorical", "na_values")
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400}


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


def file_flags(flags: Mapping[str, Any]) -> dict[str, Any]:
    """Those of a command's flags that describe the file, where given."""
    from benchmarks.datasets.files.source import FileSource

    given = {key: flags[key] for key in FileSource.model_fields if flags.get(key) is not None}
    return given | {key: names(given[key]) for key in _LISTS if key in given}


def file_source(flags: Mapping[str, Any]) -> "FileSource":
    """The table that --data and its companion flags describe."""
    from benchmarks.datasets.files.source import FileSource
    from configs.load import checked

    if not flags["target"]:
        raise InputError("--data needs --target, the column to predict.")
    return checked(FileSource, {"file": flags["data"], **file_flags(flags)}, "the flags")


def describe(table: "Table", most: int = 60) -> None:
    """Say what was done with the table's rows and columns."""
    say(f"{table.name}: {len(table):,} rows, {table.features.shape[1]:,} features, target {table.target_name}", "bold")
    for note in table.notes[:most]:
        say(f"  {note}")
    if len(table.notes) > most:
        say(f"  ... and {len(table.notes) - most:,} more notes, which the report lists.")
    warn(table)


def warn(table: "Table") -> None:
    """Show what the user should know before time is spent."""
    for warning in table.warnings:
        say(f"Warning: {warning}", "yellow")
