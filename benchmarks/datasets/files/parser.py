"""From raw columns to typed ones, for training and for prediction alike."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype, is_datetime64_any_dtype, is_numeric_dtype, is_timedelta64_dtype

from benchmarks.datasets.files.amounts import is_currency, plain_numbers, read_amounts
from benchmarks.datasets.files.cells import Cells
from benchmarks.datasets.files.column import Column, Kind, Parsed
from benchmarks.datasets.files.conventions import Readings, sole
from benchmarks.datasets.files.dates import MOMENT, dates_from_numbers, read_clocks, read_dates
from benchmarks.datasets.files.options import ReadOptions
from benchmarks.datasets.files.raw import RawTable
from benchmarks.errors import InputError

SAMPLE_ROWS = 5_000
LARGEST = float(np.finfo(np.float32).max)
DATE_NAME = re.compile(r"(?i:(?<![a-z])(?<!to.)(date|datetime|timestamp)(?![a-z])|_at$|^day$)|[a-z]Date$")
MARKS, ORDERS = {".", ","}, {"dmy", "mdy"}


class Parser:
    """Types the columns of one table, each of which is evidence on how the others are written."""

    def __init__(
        self, raw: RawTable, options: ReadOptions, na_values: Sequence[str], trained: Sequence[Column] = ()
    ) -> None:
        self._options, self._separator, self._na_values = options, raw.separator, na_values
        self._trained: set[str] = {column.convention for column in trained if column.convention}
        self._samples = [_sample(column) for column in raw.columns if not is_numeric_dtype(column)]
        markers = read_amounts(Cells.of(pd.Series(na_values, dtype=object)).text)
        self._markers = markers.in_unit("").choose(options.decimal or ".")

    def infer(self, name: str, column: pd.Series, *, measured: bool = False) -> Parsed:
        """The column as what its values show it to be. A `measured` one is a number if it possibly can be."""
        if isinstance(column.dtype, pd.CategoricalDtype) and not measured:
            return self.parse(Column(name=name, kind="category"), column)
        if quick := self._quickly(name, column):
            if measured or quick.column.kind != "number" or np.isnan(quick.values).all():
                return quick
            dates = dates_from_numbers(np.asarray(quick.values), bool(DATE_NAME.search(name)))
            return quick if dates is None else Parsed(Column(name=name, kind="datetime"), dates)
        cells = Cells.of(column, self._na_values)
        sample = Cells.of(_sample(column), self._na_values) if len(cells.text) > SAMPLE_ROWS else cells
        kind, numeric_share = _kind(sample, measured)
        if kind != "category":
            return self._from_text(Column(name=name, kind=kind), cells, training=True)
        parsed = self._categories(Column(name=name, kind=kind), cells)
        if numeric_share < 0.3:
            return parsed
        warning = (
            f"{name!r} was read as categories, as only {numeric_share:.0%} of its values are numbers in one "
            "unit. If it is a measurement, correct the rest or name them in --na-values."
        )
        return replace(parsed, warnings=(warning,))

    def parse(self, spec: Column, column: pd.Series) -> Parsed:
        """The column as `spec` says."""
        if spec.kind == "category":
            return self._categories(spec, Cells.of(column, self._na_values))
        if parsed := self._quickly(spec.name, column):
            values = np.asarray(parsed.values)
            if (spec.kind == "datetime") == (parsed.column.kind == "datetime"):
                return Parsed(spec, values)
            if spec.kind == "datetime" and (dates := dates_from_numbers(values, counted=True)) is not None:
                return Parsed(spec, dates)
        return self._from_text(spec, Cells.of(column, self._na_values), training=False)

    def _categories(self, spec: Column, cells: Cells) -> Parsed:
        labels = cells.labels()
        markers = Cells.of(pd.Series(self._markers)).labels().categories
        return Parsed(spec, labels.remove_categories([m for m in markers if m in labels.categories]))

    def _quickly(self, name: str, column: pd.Series) -> Parsed | None:
        """A column that is typed already, or holds nothing but plainly written numbers."""
        if isinstance(column.dtype, pd.CategoricalDtype):
            column = column.astype(object)
        column = column.infer_objects()
        if is_datetime64_any_dtype(column):
            moments = pd.to_datetime(column, utc=True).dt.tz_localize(None)
            return Parsed(Column(name=name, kind="datetime"), moments.to_numpy(MOMENT))
        if is_timedelta64_dtype(column):
            return Parsed(Column(name=name, kind="hours"), column.dt.total_seconds().to_numpy(float) / 3600)
        if column.dtype.kind == "c":
            raise InputError(f"Complex data not supported: split {name!r} into two columns of real numbers.")
        content = infer_dtype(column)
        if is_numeric_dtype(column) or content in ("integer", "floating", "mixed-integer-float", "decimal"):
            values = column.to_numpy(float, na_value=np.nan)
            return Parsed(Column(name=name, kind="number"), self._checked(name, values))
        if content in ("string", "empty") and (plain := plain_numbers(column)):
            spec = Column(name=name, kind="number", convention="." if plain[1] else None)
            return Parsed(spec, self._checked(name, plain[0]))
        return None

    def _from_text(self, spec: Column, cells: Cells, training: bool) -> Parsed:
        unit, convention = spec.unit, None
        warnings: list[str] = []
        if spec.kind == "hours":
            values = read_clocks(cells.text)
            if not training:
                values = np.fmin(values, read_amounts(cells.text).in_unit("").choose("."))
        else:
            if spec.kind == "datetime":
                readings = read_dates(cells.text)
            else:
                amounts = read_amounts(cells.text)
                usual = amounts.usual_unit(cells)
                unit = usual if training or (not unit and is_currency(usual)) else unit
                readings = amounts.in_unit(unit)
            convention, warnings = self._settle(spec, cells, readings)
            values = readings.choose(convention)
        stray = np.isnan(values)
        if stray.any():
            meaning = Parsed(spec.model_copy(update={"unit": unit}), values).describe()
            problem = f"{spec.name!r} holds text that is not {meaning}, such as {cells.example(stray)}"
            if not training and (not spec.tolerant or (stray.sum() > 5 and cells.share(stray) > 0.5)):
                raise InputError(f"{problem}. Correct it, or leave the cell empty.")
            warnings.append(f"{problem}. Cells read as missing: {cells.counts[stray].sum():,}.")
        if training:
            spec = spec.model_copy(update={"unit": unit, "convention": convention, "tolerant": bool(stray.any())})
        values = cells.spread(values)
        values = self._checked(spec.name, values) if spec.kind == "number" else values
        return Parsed(spec, values, tuple(warnings))

    def _settle(self, spec: Column, cells: Cells, readings: Readings) -> tuple[str | None, list[str]]:
        """The convention for texts that read two ways, and a warning where the evidence is indirect."""
        if sole(readings.shown) or not readings.ambiguous.any():
            return sole(readings.shown), []
        is_date = spec.kind == "datetime"
        if flag := self._options.date_order if is_date else self._options.decimal:
            return flag, []
        either = ORDERS if is_date else MARKS
        example = f"{spec.name!r} holds {cells.example(readings.ambiguous)}"
        cure = "--date-order dmy or --date-order mdy" if is_date else "--decimal . or --decimal ,"
        if not readings.shown:
            shown, trained = self._shown & either, self._trained & either
            if trained == either and spec.convention:
                return spec.convention, []
            choice = sole(shown)
            first = cells.text[int(np.argmax(readings.ambiguous))].as_py()
            points = not is_date and "," not in first
            if not shown and points and self._separator == ",":
                choice = "."
            choice = choice or spec.convention or sole(trained)
            if not choice and not shown and not is_date and self._separator != ";":
                choice = "." if points or self._separator == "," else None
            if choice and (is_date or (choice == "." and (points or shown))):
                return choice, []
            if choice:
                value = readings.choose(choice)[np.argmax(readings.ambiguous)]
                return choice, [f"{example}, which was read as {value:g}. If that is wrong, give {cure}"]
        raise InputError(f"{example}, which can be read two ways. To settle it, give {cure}")

    @cached_property
    def _shown(self) -> set[str]:
        """The conventions that the table's columns show."""
        shown = set()
        for sample in self._samples:
            cells = Cells.of(sample, self._na_values)
            for readings in (read_amounts(cells.text).readings, read_dates(cells.text)):
                if cells.share(readings.readable) >= 0.8:
                    shown |= readings.shown
                    break
        return shown

    def _checked(self, name: str, values: np.ndarray) -> np.ndarray:
        if len(self._markers):
            values = np.where(np.isin(values, self._markers), np.nan, values)
        if (huge := np.abs(values) > LARGEST).any():
            row = int(np.argmax(huge))
            raise InputError(
                f"{name!r} holds an infinite or too large value, {values[row]:g} (data row {row + 1}). "
                f"Correct it, or read it as missing with --na-values={values[row]:g}"
            )
        return values


def _sample(column: pd.Series) -> pd.Series:
    """A copy of rows from all through the column."""
    return column.iloc[np.linspace(0, len(column) - 1, min(len(column), SAMPLE_ROWS)).astype(int)]


def _kind(cells: Cells, measured: bool) -> tuple[Kind, float]:
    """What most of the texts are, and the share of the values that are numbers."""
    amounts = read_amounts(cells.text)
    numbers = amounts.in_unit(amounts.usual_unit(cells)).readable
    share, strays = cells.share(numbers), (~numbers).sum()
    varied = numbers.sum() >= 10 and (share >= 0.8 or strays <= 5)
    if not strays or share >= 0.95 or varied or (measured and share >= 0.8):
        return "number", share
    dates, clocks = read_dates(cells.text).readable, ~np.isnan(read_clocks(cells.text))
    kind: Kind
    kind, fits = ("datetime", dates) if cells.share(dates) >= cells.share(clocks) else ("hours", clocks)
    if cells.share(fits) >= 0.8 or (fits.sum() >= 10 and (~fits).sum() <= 5):
        return kind, share
    return "category", share
