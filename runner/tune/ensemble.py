"""A winner's model: half the mean of its inner models, half a refit on all training rows.

That measured about 2% better than either half alone. Where rows are in time order the refit stands alone,
since the inner models have not seen the latest rows.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from benchmarks.boosting import Boosting, Matrices
from benchmarks.datasets.encoding import Encoder
from benchmarks.datasets.table import Split, Table
from benchmarks.splits import Fold
from benchmarks.trees import Trees


@dataclass(frozen=True)
class FoldData:
    """A fold's matrices, each built once and only if needed."""

    table: Table
    fold: Fold
    seed: int
    threads: int

    @cached_property
    def encoder(self) -> Encoder:
        """Learnt from the fold's training rows."""
        return Encoder.fit(self.table.features, self.fold.train)

    @cached_property
    def inner(self) -> list[Matrices]:
        """One per inner split."""
        return [self._build(split, number) for number, split in enumerate(self.fold.inner, 1)]

    @cached_property
    def whole(self) -> Matrices:
        """All training rows."""
        return self._build(Split(self.fold.train, np.arange(0)), 0)

    def _build(self, split: Split, number: int) -> Matrices:
        # Each model samples in its own way, so that averaging them cancels more noise.
        return Matrices.build(self.table, self.encoder, split, (self.seed * 101 + number) % 2**31, self.threads)


def ensemble(fold: Fold, inner: Sequence[Boosting], refit: Boosting, rounds: int) -> list[Trees]:
    """The parts of the model at `rounds`, grown as far as that."""
    shares = [(refit, 1.0)] if fold.ordered else [(refit, 0.5), *((model, 0.5 / len(inner)) for model in inner)]
    return [Trees(model.grow(rounds).booster, rounds, model.scaling, share) for model, share in shares]
