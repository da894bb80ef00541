"""Trained boosters, in their libraries' own formats. A library is imported only if a model uses it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np

from .network import Network


@dataclass(frozen=True, eq=False)
class XGBoostBooster:
    """The first `rounds` trees of an `xgboost.Booster`."""

    native: Any
    rounds: int
    suffix: ClassVar[str] = ".ubj"

    def margin(self, matrix: np.ndarray) -> np.ndarray:
        """The sum of the trees, for each row."""
        return self.native.inplace_predict(
            matrix, iteration_range=(0, self.rounds), predict_type="margin", validate_features=False
        )

    def detached(self, threads: int) -> Self:
        """A copy without later trees and training data, which predicts on this many threads (0: all)."""
        native = self.native[: self.rounds].reset()
        native.set_param({"nthread": threads})
        return type(self)(native, self.rounds)

    def save(self, path: Path) -> None:
        """Write it to a file."""
        path.write_bytes(self.detached(0).native.save_raw("ubj"))

    @classmethod
    def load(cls, path: Path) -> Self:
        """Read what `save` wrote."""
        import xgboost

        native = xgboost.Booster(model_file=bytearray(path.read_bytes()))
        return cls(native, native.num_boosted_rounds())


@dataclass(frozen=True, eq=False)
class LightGBMBooster:
    """The first `rounds` trees of a `lightgbm.Booster`. The methods are those of `XGBoostBooster`."""

    native: Any
    rounds: int
    threads: int = 0
    suffix: ClassVar[str] = ".txt"

    def margin(self, matrix: np.ndarray) -> np.ndarray:
        return self.native.predict(matrix, num_iteration=self.rounds, raw_score=True, num_threads=self.threads)

    def detached(self, threads: int) -> Self:
        return self._read(self.native.model_to_string(self.rounds), threads)

    def save(self, path: Path) -> None:
        path.write_bytes(self.native.model_to_string(self.rounds).encode())

    @classmethod
    def load(cls, path: Path) -> Self:
        return cls._read(path.read_bytes().decode(), 0)

    @classmethod
    def _read(cls, text: str, threads: int) -> Self:
        import lightgbm

        try:
            native = lightgbm.Booster(model_str=text)
        except lightgbm.basic.LightGBMError as error:
            raise ValueError(str(error)) from error
        return cls(native, native.current_iteration(), threads)


Booster = XGBoostBooster | LightGBMBooster | Network
BOOSTERS: tuple[type[Booster], ...] = (XGBoostBooster, LightGBMBooster, Network)
