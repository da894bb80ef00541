"""Identities: hashes of all that can change a result."""

import hashlib
import json
from functools import cache
from importlib.metadata import version
from typing import Any

import numpy as np

from benchmarks.learners import learner_version

ENGINE_VERSION = 6
"""Raise this with any change to the code that can change a result, so that old runs are not reused."""


def identity(*parts: Any) -> str:
    """A hash of JSON-like values and arrays."""

    def plain(value: Any) -> str:
        return (
            hashlib.sha256(value.astype(np.int64).tobytes()).hexdigest()
            if isinstance(value, np.ndarray)
            else repr(value)
        )

    return hashlib.sha256(json.dumps(parts, default=plain, sort_keys=True).encode()).hexdigest()[:32]


@cache
def engine_versions(learner: str) -> dict[str, str]:
    """The versions that are part of every identity."""
    return {"engine": str(ENGINE_VERSION), learner: learner_version(learner), "optuna": version("optuna")}
