"""MLflow's entry point."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from mlflow.exceptions import MlflowException

from .errors import InputError
from .storage import load


class RefusedRows(MlflowException, InputError):
    """MLflow's server tells a client the reason only for errors of its own kind."""


class ServedModel:
    """What `mlflow.pyfunc.load_model` wraps."""

    def __init__(self, folder: Path) -> None:
        self.model = load(folder)

    def predict(self, model_input: pd.DataFrame, params: dict[str, Any] | None = None) -> np.ndarray | pd.DataFrame:
        """Predictions for raw rows."""
        try:
            return self.model.predict(model_input)
        except InputError as error:
            raise RefusedRows.invalid_parameter_value(str(error)) from None


def _load_pyfunc(path: str) -> ServedModel:
    return ServedModel(Path(path))
