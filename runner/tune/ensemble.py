"""A winner's model: half the mean of its inner models, half a refit on all training rows.

That measured about 2% better than either half alone. Where rows are in time order the refit stands alone,
since the inner models have not seen the latest rows.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from benchmarks.boosting import Boosting, Matrices
from benchmarks.datasets.encoding import Encoder
from benchmarks.datasets.table import Split, Table
from benchmarks.objectives import Objective
from benchmarks.records import Params
from benchmarks.splits import Fold
from benchmarks.trees import Trees


@dataclass(frozen=True)
class FoldData:
    """A fold's matrices and its winners' models, each built once and only if needed. It serves one objective."""

    table: Table
    fold: Fold
    encoder: Encoder
    """Learnt from the fold's training rows."""
    objective: Objective
    seed: int
    threads: int
    _winners: dict[frozenset[tuple[str, float]], tuple[Sequence[Boosting], Boosting]] = field(default_factory=dict)

    def inner_models(self, params: Params) -> list[Boosting]:
        """One per inner split, not yet grown."""
        return [Boosting(split, self.objective, params) for split in self._inner]

    def ensemble(self, params: Params, rounds: int, inner: Sequence[Boosting] | None) -> list[Trees]:
        """The parts of a trial's model, grown as far as `rounds`. `inner` saves training its inner models again."""
        if (trial := frozenset(params.items())) not in self._winners:
            self._winners[trial] = inner or self.inner_models(params), Boosting(self._whole, self.objective, params)
        inner, refit = self._winners[trial]
        shares = [(refit, 1.0)] if self.fold.ordered else [(refit, 0.5), *((each, 0.5 / len(inner)) for each in inner)]
        return [Trees(model.grow(rounds).booster, rounds, model.scaling, share) for model, share in shares]

    @cached_property
    def _inner(self) -> list[Matrices]:
        return [self._build(split, number) for number, split in enumerate(self.fold.inner, 1)]

    @cached_property
    def _whole(self) -> Matrices:
        return self._build(Split(self.fold.train, np.arange(0)), 0)

    def _build(self, split: Split, number: int) -> Matrices:
        # Each model samples in its own way, so that averaging them cancels more noise.
        return Matrices.build(self.table, self.encoder, split, (self.seed * 101 + number) % 2**31, self.threads)
