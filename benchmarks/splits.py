"""Outer folds and the inner splits within them. Nothing here reads the target to place a row."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import pandas as pd
lazy from sklearn.model_selection import GroupKFold

from benchmarks import weighted
from benchmarks.datasets.table import Split, Table
from benchmarks.errors import InputError
from benchmarks.metrics import Actuals, prediction_floor
from benchmarks.summaries import ALL_ROWS
from lossbench_predictor.scales import Bounds

HOLD_OUT_FROM = 20_000
"""From this many training rows up, one hold-out of a fifth replaces inner cross-validation."""
_BLOCKS, _TIME_BLOCKS, _STRETCHES = 6, 24, 100


@dataclass(frozen=True, eq=False)
class Fold:
    """The rows of one fit: those that train, the splits among them that validate, and those that test.

    All positions, the inner ones too, point into the table. Test rows steer no choice. The fold of a model that ships
    trains on every row, and has the number `ALL_ROWS`.
    """

    number: int
    train: np.ndarray
    test: np.ndarray
    inner: tuple[Split, ...]
    ordered: bool = False
    """Whether inner splits validate on the future, so that no inner model has seen the latest rows."""
    limits: Bounds = Bounds()
    """Training targets are winsorised at these: one beyond a limit is wild, and counts as lying on it."""
    test_blocks: np.ndarray | None = None
    """For a verdict: each test row's block. Intervals are taken over blocks, and not over folds."""

    @property
    def validation(self) -> np.ndarray:
        """The inner splits' held-out rows, one split after another."""
        return np.concatenate([split.test for split in self.inner])

    def actuals(self, table: Table, positions: np.ndarray) -> Actuals:
        """These rows, ready to score."""
        floor = prediction_floor(table.target[self.train], weighted.take(table.weights, self.train))
        costs = weighted.take(table.costs, positions)
        return Actuals(table.target[positions], weighted.take(table.weights, positions), floor, costs)


class Splitter:
    """Splits any rows of one table by its time, its groups, or its repeated rows."""

    def __init__(self, table: Table, seed: int, repeats_together: bool = True) -> None:
        self._table, self._seed = table, seed
        if table.times is not None:
            self._keys, self.rule = table.times, "by time" if table.groups is None else "by time and by group"
        elif table.groups is not None:
            self._keys, self.rule = table.groups, "by group"
        elif repeats_together and (repeats := unnatural_repeats(table.features)) is not None:
            self._keys, self.rule = repeats, "at random, identical rows together"
        else:
            self._keys, self.rule = np.arange(len(table)), "at random"

    @property
    def independent_units(self) -> int:
        """How many rows, or sets of rows that belong together, there are. In time order none is independent.

        A row of a series counts, since each is forecast afresh from its own history.
        """
        if self._table.series_ids is not None:
            return len(self._table)
        return 0 if self._table.times is not None else len(pd.unique(self._keys))

    def split(self, rows: np.ndarray, count: int) -> list[Split]:
        """`count` splits of these rows."""
        distinct, keys = np.unique(self._keys[rows], return_inverse=True)
        by_time = self._table.times is not None
        if len(distinct) < count + by_time:
            raise InputError(
                f"{self._table.name} is split {self.rule}, but some training rows hold only {len(distinct)} "
                f"distinct values for {count} splits. Use fewer --folds, more rows, or a finer column."
            )
        if by_time:
            return self._in_time(rows, keys, count)
        if len(distinct) == len(rows):
            tests = np.array_split(np.random.RandomState(self._seed).permutation(len(rows)), count)
        else:
            # Unshuffled, GroupKFold balances fold sizes; relabelling the groups lets the seed break its ties.
            labels = np.random.default_rng(self._seed).permutation(len(distinct))
            tests = [test for _, test in GroupKFold(count).split(rows, groups=labels[keys])]
        return [Split(np.delete(rows, test), rows[np.sort(test)]) for test in tests]

    def _in_time(self, rows: np.ndarray, keys: np.ndarray, count: int) -> list[Split]:
        """Splits that test equal stretches of the latest times, and train on all that is earlier.

        For series the stretches share the last quarter, and each trains on what its first order knew.
        """
        periods, gap = int(keys.max()) + 1, (self._table.roles.horizon or 1) - 1
        is_series = self._table.series_ids is not None
        tested = max(periods // 4, count) if is_series else periods // (count + 1) * count
        splits = [
            Split(rows[keys < max(start - gap, 1)], rows[(keys >= start) & (keys < end)])
            for start, end in pairwise(periods - tested + tested * np.arange(count + 1) // count)
        ]
        return (
            splits
            if is_series or self._table.groups is None
            else [*map(self._with_new_groups, splits, range(count), strict=True)]
        )

    def samples(self, size: int, count: int, most_test_rows: int) -> list[Split]:
        """Up to `count` training samples that share no row, and the same test rows for all: a third at most.

        A sample holds the one of any smaller size that has the same seed and first row. In time order the test rows
        are the latest, and samples are drawn from all earlier times, so that size is not mixed up with period.
        """
        whole, random = self.split(np.arange(len(self._table)), 3)[-1], np.random.default_rng(self._seed)
        pool, test = random.permutation(whole.train), np.sort(random.permutation(whole.test)[:most_test_rows])
        stride = len(pool) // count or 1
        starts = range(0, min(len(pool) - size + 1, stride * count), stride * -(-size // stride))
        return [Split(np.sort(pool[start : start + size]), test) for start in starts]

    def _with_new_groups(self, split: Split, turn: int) -> Split:
        """A split in time that tests only groups which it does not train on: every third of those on both sides."""
        assert self._table.groups is not None
        earlier, later = self._table.groups[split.train], self._table.groups[split.test]
        shared = np.random.default_rng(self._seed).permutation(np.intersect1d(earlier, later))
        held_out = shared[turn % min(3, len(shared) or 1) :: 3]
        train = split.train[~np.isin(earlier, held_out)]
        if not len(train):
            raise InputError(
                f"{self._table.name} has too few groups to test on later rows of new ones. If you will predict the "
                "same groups again, leave out --group-column, and the column becomes a feature."
            )
        return Split(train, split.test[~np.isin(later, self._table.groups[train])])

    def fold(self, number: int, split: Split, inner_folds: int) -> Fold:
        """The outer fold for `split`, with its inner splits."""
        distinct = len(np.unique(self._keys[split.train]))
        by_time, hold_out = self._table.times is not None, inner_folds == 1 or len(split.train) >= HOLD_OUT_FROM
        if self._table.series_ids is not None:
            # Series share their shocks, so one stretch of periods would teach a bias. Many stretches take turns.
            turns = (self.blocks(split.train, _STRETCHES) + 1) % (parts := 4 if hold_out else min(inner_folds, 3))
            sides = [Split(split.train[turns != each], split.train[turns == each]) for each in np.unique(turns)]
            return Fold(number, split.train, split.test, tuple(sides[: 1 if hold_out else parts]))
        # In time order only the later splits are kept: the early ones train on too little to resemble the fit.
        count = (4 if hold_out else 2 * inner_folds - 1) if by_time else (5 if hold_out else inner_folds)
        inner = self.split(split.train, max(min(count, distinct - by_time), 2 - by_time))
        return Fold(number, split.train, split.test, tuple(inner[-1 if hold_out else -inner_folds :]), by_time)

    def blocks(self, rows: np.ndarray, count: int = 0) -> np.ndarray:
        """Each row's block, one of `count`. Rows that belong together share one, and in time order blocks follow it.

        Without a `count` there are enough to cross-fit over, even if that parts the rows of an only group.
        """
        distinct, keys = np.unique(self._keys[rows], return_inverse=True)
        if len(distinct) < 2 and not count:
            distinct, keys = rows, np.arange(len(rows))
        if self._table.times is not None:
            return keys * (count or _TIME_BLOCKS) // len(distinct)
        return np.random.default_rng(self._seed).permutation(len(distinct))[keys] % (count or _BLOCKS)

    def tested(self, fold: Fold) -> Fold:
        """The fold, with its test rows in the blocks that a verdict's intervals need."""
        return replace(fold, test_blocks=self.blocks(fold.test, 20 if self._table.times is None else 8))

    def thirds(self, rows: np.ndarray) -> list[Split]:
        """Up to three splits for a small model, as positions among `rows`."""
        blocks, ordered = self.blocks(rows), self._table.times is not None
        ordered = ordered and self._table.series_ids is None  # for series, stretches take turns as in `fold`
        parts = blocks * 4 // _TIME_BLOCKS if ordered else blocks % 3
        sides = [(parts < part if ordered else parts != part, parts == part) for part in np.unique(parts)]
        return [Split(np.flatnonzero(train), np.flatnonzero(test)) for train, test in sides if train.any()]

    def all_rows(self, inner_folds: int) -> Fold:
        """The fold that trains on every row."""
        rows = np.arange(len(self._table))
        return self.fold(ALL_ROWS, Split(rows, rows[:0]), inner_folds)


def rows_without_each(blocks: np.ndarray) -> list[np.ndarray]:
    """For each block in turn, the positions outside it. There are none for an only block."""
    distinct = np.flatnonzero(np.bincount(blocks))
    return [np.flatnonzero(blocks != each) for each in distinct if len(distinct) > 1]


def cap_rows(table: Table, max_rows: int | None, seed: int) -> Table:
    """At most `max_rows` rows: the latest where there is a time, else a seeded sample."""
    if max_rows is None or len(table) <= max_rows or table.truth is not None:
        return table
    order = np.random.default_rng(seed).permutation(len(table))
    if table.times is not None:
        order = order[np.argsort(-table.times[order], kind="stable")]
    return table.take(np.sort(order[:max_rows]))


def unnatural_repeats(features: pd.DataFrame) -> np.ndarray | None:
    """A key per distinct row, or None where rows do not repeat or repeat only as coarse features must.

    Repeats are natural if shuffling each column on its own still leaves a quarter of them.
    """
    keys, distinct = pd.factorize(pd.util.hash_pandas_object(features, index=False))
    repeats = len(keys) - len(distinct)
    if repeats == 0:
        return None
    random, shuffled = np.random.default_rng(0), np.zeros(len(keys), dtype=np.uint64)
    for _, values in features.items():
        hashes = pd.util.hash_pandas_object(values, index=False).to_numpy()
        shuffled = shuffled * np.uint64(1_000_003) ^ random.permutation(hashes)
    return None if 4 * (len(keys) - len(pd.unique(shuffled))) >= repeats else keys
