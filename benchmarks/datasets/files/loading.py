"""From a file and the roles of its columns to a table."""

from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import pyarrow as pa

from benchmarks.datasets.files.cells import Cells
from benchmarks.datasets.files.column import Column, Parsed
from benchmarks.datasets.files.formats import read_raw
from benchmarks.datasets.files.parser import Parser
from benchmarks.datasets.files.schema import Schema
from benchmarks.datasets.files.screening import is_constant, is_identifier, leak_warning, spelling_warning
from benchmarks.datasets.table import MIN_ROWS, Table
from benchmarks.errors import InputError

if TYPE_CHECKING:
    from benchmarks.datasets.files.source import FileSource

TARGET, TIME, GROUP = "--target", "--time-column", "--group-column"
WEIGHT, EXPOSURE = "--weight-column", "--exposure-column"


class Loader:
    """Reads one file, and keeps account of what it does to the rows and columns."""

    def __init__(self, source: "FileSource", path: Path) -> None:
        self.source, self.path = source, path
        self.raw = read_raw(path, [source.target], source.options)
        self.names, header = self.raw.header.names, self.raw.header
        named = {
            TARGET: source.target,
            TIME: source.time_column,
            GROUP: source.group_column,
            WEIGHT: source.weight_column,
            EXPOSURE: source.exposure_column,
        }
        self.roles = {flag: header.find(name, flag) for flag, name in named.items() if name is not None}
        self.dropped = {position for name in source.drop for position in header.find_all(name, "--drop")}
        self.categorical = {header.find(name, "--categorical") for name in source.categorical}
        self.monotone = {
            header.find(name, "monotone"): 1 if direction == "increasing" else -1
            for name, direction in source.monotone.items()
        }
        self.parser = Parser(self.raw, source.options, source.na_values)
        self.notes, self.warnings = self.raw.notes, self.raw.warnings
        self.column_notes: dict[int, str] = {}
        self.conventions: dict[str | None, str] = {}
        self.keep = np.ones(len(self.raw), bool)

    def load(self) -> tuple[Table, Schema]:
        self._check_roles()
        self._check_rows()
        target = self._measure(TARGET)
        self._leave_out(np.isnan(target), "a missing target")
        weights, exposure = self._weights(WEIGHT), self._weights(EXPOSURE)
        time = self._time()
        self._check_rows()
        target = target[self.keep]
        weights, exposure = (None if values is None else values[self.keep] for values in (weights, exposure))
        groups = self._groups()
        features, columns = self._features(time)
        targets = [target]
        if exposure is not None:
            target, weights = target / exposure, exposure if weights is None else exposure * weights
            targets.append(target)
        for name, values in features.items():
            leak = next(filter(None, (leak_warning(name, values, goal) for goal in targets)), None)
            self.warnings += filter(None, [leak, spelling_warning(name, values)])
        if "." in self.conventions and "," in self.conventions:
            self.warnings.append(
                f"{self.conventions['.']!r} was read with a decimal point and {self.conventions[',']!r} "
                "with a decimal comma. If either mark separates thousands, remove it from that column."
            )
        notes = self._column_sentences()
        table = Table(
            name=self.source.label,
            source=f"file:{self.path.name}",
            features=pd.DataFrame(features, index=pd.RangeIndex(len(target)), copy=False),
            target=target,
            target_name=self.names[self.roles[TARGET]],
            rows=np.flatnonzero(self.keep),
            weights=weights,
            exposure=exposure,
            groups=groups,
            times=None if time is None else np.unique(time.values[self.keep], return_inverse=True)[1],
            time_name=None if time is None else time.column.name,
            exposure_name=self.names[self.roles[EXPOSURE]] if EXPOSURE in self.roles else None,
            monotone={self.names[i]: sign for i, sign in self.monotone.items() if self.names[i] in features},
            notes=(*self.notes, *notes),
            warnings=tuple(self.warnings),
        )
        return table.check(), Schema(columns=tuple(columns), na_values=self.source.na_values)

    def _check_roles(self) -> None:
        claims: dict[int, str] = {}
        others = [("--categorical", self.categorical - {self.roles.get(GROUP)}), ("monotone", self.monotone)]
        for flag, positions in [*((flag, [position]) for flag, position in self.roles.items()), *others]:
            for position in positions:
                earlier = claims.setdefault(position, flag)
                if earlier != flag and (earlier, flag) != (TIME, "monotone"):
                    raise InputError(f"{self.names[position]!r} is named by {earlier} and {flag}; keep one.")
                if position in self.dropped and flag in (TARGET, "monotone"):
                    raise InputError(f"{self.names[position]!r} is named by {flag} and --drop; keep one.")

    def _column_sentences(self) -> list[str]:
        """One per column, or per run of more than three columns that were treated alike."""
        sentences = []
        for note, run in groupby(sorted(self.column_notes), self.column_notes.get):
            names = [repr(self.names[position]) for position in run]
            subjects = names if len(names) <= 3 else [f"Each of the {len(names):,} columns {names[0]} to {names[-1]}"]
            sentences += [f"{subject} {note}." for subject in subjects]
        return sentences

    def _check_rows(self) -> None:
        if (usable := self.keep.sum()) < MIN_ROWS:
            problem = f"{self.path.name} has {usable} usable rows; give it at least {MIN_ROWS}."
            raise InputError(" ".join([problem, *self.notes]))

    def _leave_out(self, rows: np.ndarray, reason: str) -> None:
        if count := (rows & self.keep).sum():
            self.notes.append(f"Rows left out for {reason}: {count:,} of {len(rows):,}.")
            self.keep &= ~rows

    def _measure(self, flag: str) -> np.ndarray:
        position = self.roles[flag]
        parsed = self.parser.infer(self.names[position], self.raw.columns[position], measured=True)
        if parsed.column.kind not in ("number", "hours"):
            cells = Cells.of(self.raw.columns[position], self.source.na_values)
            examples = ", ".join(repr(text[:40]) for text in cells.text[:3].to_pylist())
            raise InputError(
                f"{flag} {self.names[position]!r} holds text or dates ({examples}), not numbers in one unit. "
                "Name a numeric column, or list the words that mean missing in --na-values."
            )
        self.warnings += parsed.warnings
        self.conventions.setdefault(parsed.column.convention, parsed.column.name)
        self.column_notes[position] = f"is the {flag[2:].removesuffix('-column')}: {parsed.describe()}"
        return np.asarray(parsed.values)

    def _weights(self, flag: str) -> np.ndarray | None:
        if flag not in self.roles:
            return None
        values = self._measure(flag)
        if (wrong := self.keep & ~(values >= 0)).any():
            row = int(np.argmax(wrong))
            problem = "missing" if np.isnan(values[row]) else f"negative ({values[row]:g})"
            raise InputError(
                f"{flag} {self.names[self.roles[flag]]!r} is {problem} in data row {row + 1}. "
                "Give every row a positive value, or 0 to leave it out."
            )
        self._leave_out(values == 0, f"zero {flag[2:].removesuffix('-column')}")
        return values

    def _time(self) -> Parsed | None:
        if (position := self.roles.get(TIME)) is None:
            return None
        column = self.raw.columns[position]
        if isinstance(column.dtype, pd.CategoricalDtype):
            column = column.astype(object)
        time = self.parser.infer(self.names[position], column)
        if isinstance(time.values, pd.Categorical):
            raise InputError(
                f"{TIME} {self.names[position]!r} holds text such as {time.values.categories[0]!r}. "
                "Name a column of numbers, or of dates written like 2024-01-31."
            )
        self._leave_out(np.isnan(time.values), "a missing time")
        return time

    def _groups(self) -> np.ndarray | None:
        if (position := self.roles.get(GROUP)) is None:
            return None
        labels = self._categories(position).values[self.keep]
        codes, groups = pd.factorize(labels, use_na_sentinel=False)
        gaps = f", one of them the {count:,} rows with none" if (count := pd.isna(labels).sum()) else ""
        self.column_notes[position] = f"is the group: {len(groups):,} groups{gaps}"
        return codes

    def _categories(self, position: int) -> Parsed:
        return self.parser.parse(Column(name=self.names[position], kind="category"), self.raw.columns[position])

    def _features(self, time: Parsed | None) -> tuple[dict[str, pd.Series], list[Column]]:
        features, columns = {}, []
        for position, name in enumerate(self.names):
            if position in self.dropped:
                role = "is the time, and no feature," if position == self.roles.get(TIME) else "is left out"
                self.column_notes.setdefault(position, f"{role} by --drop")
            if position in self.column_notes:
                continue
            self.raw.header.find(name)
            if time and position == self.roles[TIME]:
                parsed = time
            elif position in self.categorical:
                parsed = self._categories(position)
            else:
                parsed = self.parser.infer(name, self.raw.columns[position])
            self._release(position)
            if (values := self._screen(position, parsed)) is not None:
                features[name] = values
                columns.append(parsed.column)
                self.conventions.setdefault(parsed.column.convention, name)
        return features, columns

    def _release(self, position: int) -> None:
        """Gives back a column's text, so that text and numbers are never both held in full."""
        self.raw.columns[position] = self.raw.columns[position].iloc[[]]
        pa.default_memory_pool().release_unused()

    def _screen(self, position: int, parsed: Parsed) -> pd.Series | None:
        """The kept rows of a column, unless it is of no use as a feature."""
        name, is_time = self.names[position], position == self.roles.get(TIME)
        whole = pd.Series(parsed.values, copy=False)
        values = whole if self.keep.all() else whole[self.keep].reset_index(drop=True)
        if parsed.column.kind == "category":
            if position in self.monotone:
                raise InputError(f"{name!r} holds categories, which have no order; remove it from monotone.")
            values = values.cat.remove_unused_categories()
        asked_for = is_time or position in self.categorical or position in self.monotone
        if not (present := values.count()):
            reason = "empty"
        elif is_constant(values):
            reason = "constant"
        elif not asked_for and is_identifier(name, whole):
            reason = "an identifier or free text" if parsed.column.kind == "category" else "an identifier"
        else:
            role = "the time and a feature" if is_time else "a feature"
            gaps = f"; {len(values) - present:,} missing" if present < len(values) else ""
            self.column_notes[position] = f"is {role}: {Parsed(parsed.column, values.array).describe()}{gaps}"
            self.warnings += parsed.warnings
            return values
        self.column_notes[position] = f"is left out: it is {reason}"
        return None
