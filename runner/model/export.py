"""Saving a model in MLflow's format."""

import shutil
import tempfile
import warnings
from importlib.metadata import version
from pathlib import Path

import mlflow.pyfunc
from mlflow.models import ModelSignature
from mlflow.types import ColSpec, Schema
from mlflow.types.schema import AnyType

import benchmarks
import lossbench_predictor
from benchmarks.errors import InputError
from runner.model import predictor as model_module
from runner.model.predictor import DATA_FOLDER, DESCRIPTION_FILE, FORMAT_VERSION, Model

_NEEDED_TO_PREDICT = (
    "chardet",
    "mlflow",
    "numpy",
    "pandas",
    "pyarrow",
    "pydantic",
    "python-calamine",
    "scipy",
    "xgboost",
)


def check_destination(folder: Path, overwrite: bool) -> None:
    """Refuse, before any work, a place where an export would destroy something."""
    if not folder.exists() or (folder.is_dir() and not any(folder.iterdir())):
        return
    if not (folder / DATA_FOLDER / DESCRIPTION_FILE).exists():
        raise InputError(f"{folder} exists and is not a lossbench model; give --export a new folder.")
    if not overwrite:
        raise InputError(f"{folder} already holds a model; give --export a new folder, or add --overwrite.")


def export(model: Model, folder: Path, overwrite: bool) -> None:
    """Write the model beside `folder`, then move it into place.

    The code that predicts goes with it, so that it loads where lossbench is not installed.
    """
    folder = folder.resolve()
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".export-") as name, warnings.catch_warnings():
        scratch = Path(name)
        model.save(scratch / DATA_FOLDER.name)
        skipped = shutil.ignore_patterns("__pycache__", "speed", "study")
        shutil.copytree(Path(benchmarks.__file__).parent, scratch / "benchmarks", ignore=skipped)
        shutil.copytree(Path(lossbench_predictor.__file__).parent, scratch / "lossbench_predictor", ignore=skipped)
        (scratch / "runner" / "model").mkdir(parents=True)
        (scratch / "runner" / "__init__.py").touch()
        shutil.copy(model_module.__file__, scratch / "runner" / "model")
        # Typed Any, since MLflow's own checks refuse categories, empty columns and numbers saved as text.
        inputs = Schema([ColSpec(AnyType(), name) for name in model.description.columns.names])
        # No input example, which MLflow would like: it would put the user's rows into the model.
        warnings.filterwarnings("ignore", ".*An input example was not provided")
        mlflow.pyfunc.save_model(
            str(scratch / "new"),
            loader_module=model_module.__name__,
            data_path=str(scratch / DATA_FOLDER.name),
            code_paths=[str(scratch / "benchmarks"), str(scratch / "lossbench_predictor"), str(scratch / "runner")],
            signature=ModelSignature(inputs, Schema([ColSpec("double", "prediction")])),
            pip_requirements=[f"{package}=={version(package)}" for package in _NEEDED_TO_PREDICT],
            metadata={"lossbench_format": FORMAT_VERSION},
        )
        check_destination(folder, overwrite)
        if folder.exists():
            folder.rename(scratch / "old")
        (scratch / "new").rename(folder)
