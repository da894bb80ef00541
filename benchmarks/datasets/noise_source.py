"""Synthetic tables whose true function is known."""

import zlib
from itertools import product
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, PositiveFloat

from benchmarks.datasets.roles import Roles
from benchmarks.datasets.source import LoadContext, Source
from benchmarks.errors import unknown_name
lazy from benchmarks.datasets.table import Table

TEST_ROWS = 20_000

_FEATURES = 8
_FRIEDMAN_MEAN, _FRIEDMAN_DEVIATION = 14.413, 4.881


def _listed(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


class NoiseSource(Source):
    """Friedman's first function plus noise. Each field takes one value, or a list to cross with the others."""

    noise: Annotated[tuple[str, ...], BeforeValidator(_listed)]
    rows: Annotated[tuple[Annotated[int, Field(ge=30)], ...], BeforeValidator(_listed)] = (2_000,)
    signal_to_noise: Annotated[tuple[PositiveFloat, ...], BeforeValidator(_listed)] = (1.0,)

    @property
    def default_name(self) -> str:
        return f"{self.noise[0]}-n{self.rows[0]}-snr{self.signal_to_noise[0]:g}"

    def grid(self) -> list[Source]:
        """One source per combination."""
        combinations = list(product(self.noise, self.rows, self.signal_to_noise))
        if len(combinations) == 1:
            return [self]
        return [
            NoiseSource(noise=(noise,), rows=(rows,), signal_to_noise=(ratio,)) for noise, rows, ratio in combinations
        ]

    def load(self, context: LoadContext) -> Table:
        """Each fold is a draw of its own: `rows` to train on, and fresh rows to test on."""
        import numpy as np
        import pandas as pd

        from benchmarks.datasets.noises import NOISES
        from benchmarks.datasets.table import Split, Table, Truth

        (name,), (train_rows,), (ratio,) = self.noise, self.rows, self.signal_to_noise
        if name not in NOISES:
            raise unknown_name("noise", name, NOISES)
        random = np.random.default_rng([context.seed, zlib.crc32(self.default_name.encode())])
        rows = np.arange(context.folds * (train_rows + TEST_ROWS))
        x = random.random((len(rows), _FEATURES), dtype=np.float32)
        a, b, c, d, e = x[:, :5].astype(np.float64).T
        friedman = 10 * np.sin(np.pi * a * b) + 20 * (c - 0.5) ** 2 + 10 * d + 5 * e
        y, mean, median = NOISES[name].draw(random, ratio * (friedman - _FRIEDMAN_MEAN) / _FRIEDMAN_DEVIATION, x)
        return Table(
            name=self.label,
            source=f"synthetic:{self.default_name}",
            features=pd.DataFrame(x, columns=[f"x{index}" for index in range(_FEATURES)]),
            target=y.astype(np.float64),
            roles=Roles(target="y"),
            rows=rows,
            source_folds=tuple(Split(draw[:train_rows], draw[train_rows:]) for draw in np.split(rows, context.folds)),
            truth=Truth(name, train_rows, ratio, NOISES[name].right_objectives, mean, median),
        )
