"""The boosting libraries, by name. Each is a module of that name with a class `LEARNER`."""

from importlib import import_module
from importlib.metadata import PackageNotFoundError, version

from benchmarks.errors import InputError, unknown_name
lazy from benchmarks.learners.base import Learner

LEARNERS = {"xgboost": ("xgboost", "xgboost-cpu"), "lightgbm": ("lightgbm",)}
"""The distributions that may provide each."""


def learner_version(name: str) -> str:
    """Raises InputError for a learner that is unknown or not installed."""
    if name not in LEARNERS:
        raise unknown_name("learner", name, LEARNERS)
    for distribution in LEARNERS[name]:
        try:
            return version(distribution)
        except PackageNotFoundError:
            continue
    raise InputError(f"The learner {name} is not installed. Run: pip install {name}")


def get_learner(name: str) -> type[Learner]:
    """The learner of that name."""
    learner_version(name)
    return import_module(f"{__name__}.{name}").LEARNER
