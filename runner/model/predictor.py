"""The advice as a model: trained on all rows, and stored as JSON and XGBoost's own format."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Self

import numpy as np
import pandas as pd
import xgboost
from pydantic import BaseModel, BeforeValidator, ValidationError

from benchmarks import trees
from benchmarks.datasets.encoding import Encoder
from benchmarks.errors import InputError
from benchmarks.objectives.base import Scaling
from benchmarks.recentring import Move
from benchmarks.trees import Trees
from lossbench_predictor.schema import Schema

FORMAT_VERSION = 1
DESCRIPTION_FILE = "model.json"
DATA_FOLDER = Path("data", "lossbench")
"""Where an export keeps the description and the boosters."""

_BATCH_ROWS = 100_000


class Format(BaseModel):
    """What every version of the description starts with."""

    format_version: int = FORMAT_VERSION


class Part(BaseModel):
    """One booster of a member."""

    scaling: Scaling
    share: float


class Component(BaseModel):
    """One member: `weight * max(floor, move(sum(share * scaling(margin))))`."""

    objective: str
    params: dict[str, int | float]
    weight: float
    move: Move
    parts: tuple[Part, ...]


class Description(Format):
    """All of a model but its boosters."""

    target: str
    business_metric: str
    exposure_column: str | None
    floor: float | None
    columns: Annotated[Schema, BeforeValidator(lambda each: Schema.from_dict(each) if isinstance(each, dict) else each)]
    encoder: Encoder
    components: tuple[Component, ...]


@dataclass(frozen=True, eq=False)
class Model:
    """Predicts from raw rows."""

    description: Description
    boosters: tuple[tuple[xgboost.Booster, ...], ...]
    """Per component, per part."""

    def predict(self, model_input: pd.DataFrame, params: dict[str, Any] | None = None) -> np.ndarray:
        """Predictions for raw rows. This is the method that MLflow calls."""
        return self.predict_typed(self.description.columns.apply(model_input))

    def predict_typed(self, features: pd.DataFrame) -> np.ndarray:
        """Predictions for rows whose columns already have their types."""
        description, total = self.description, np.zeros(len(features))
        floor = -np.inf if description.floor is None else description.floor
        for start in range(0, len(features), _BATCH_ROWS):
            rows = slice(start, start + _BATCH_ROWS)
            matrix = description.encoder.encode(features, rows)
            for component, boosters in zip(description.components, self.boosters, strict=True):
                parts = [
                    Trees(booster, booster.num_boosted_rounds(), part.scaling, part.share)
                    for booster, part in zip(boosters, component.parts, strict=True)
                ]
                total[rows] += component.weight * np.maximum(component.move.apply(trees.predict(parts, matrix)), floor)
        return total

    def save(self, folder: Path) -> None:
        """Write the description and the boosters into a new folder."""
        folder.mkdir()
        (folder / DESCRIPTION_FILE).write_text(self.description.model_dump_json(indent=1), encoding="utf-8")
        for component, boosters in enumerate(self.boosters):
            for part, booster in enumerate(boosters):
                booster.save_model(_booster_file(folder, component, part))

    @classmethod
    def load(cls, folder: Path) -> Self:
        """Read what `save` wrote."""
        try:
            text = (folder / DESCRIPTION_FILE).read_bytes()
            if Format.model_validate_json(text).format_version > FORMAT_VERSION:
                raise InputError(f"A newer lossbench exported the model in {folder}; upgrade to read it.")
            description = Description.model_validate_json(text)
            boosters = tuple(
                tuple(xgboost.Booster(model_file=_booster_file(folder, index, part)) for part in range(len(each.parts)))
                for index, each in enumerate(description.components)
            )
        except (OSError, ValidationError, xgboost.core.XGBoostError) as error:
            raise InputError(f"{folder} holds no whole lossbench model; name a folder that --export wrote.") from error
        return cls(description, boosters)


def _booster_file(folder: Path, component: int, part: int) -> Path:
    return folder / f"booster-{component}-{part}.ubj"


def _load_pyfunc(path: str) -> Model:
    """MLflow's entry point."""
    return Model.load(Path(path))
