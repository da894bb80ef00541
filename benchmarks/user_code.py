"""Functions that a suite names by import path."""

import hashlib
import importlib
import inspect
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import cloudpickle

from benchmarks.errors import InputError


@dataclass(frozen=True)
class UserFunction:
    """A user's function, and a hash of the whole file that defines it."""

    call: Callable[..., Any]
    fingerprint: str

    @classmethod
    def load(cls, path: str, folder: Path) -> Self:
        """Import `module:function`, looking in `folder` and the working directory first."""
        module_name, _, attribute = path.rpartition(":" if ":" in path else ".")
        places = [str(folder.resolve()), str(Path.cwd())]
        sys.path[:0] = [place for place in places if place not in sys.path]
        try:
            module = importlib.import_module(module_name)
            function = getattr(module, attribute)
        except Exception as error:
            raise InputError(
                f"Cannot import {path!r} ({type(error).__name__}: {error}). "
                "Write it as module:function, with the module installed or beside the suite file."
            ) from error
        if not callable(function):
            raise InputError(f"{path!r} is not a function; name one that takes (y_true, y_pred).")
        digest = hashlib.sha256(attribute.encode())
        for owner in dict.fromkeys([module, inspect.getmodule(function)]):
            if file := getattr(owner, "__file__", None):
                digest.update(Path(file).read_bytes())
                if Path(file).resolve().parents[module_name.count(".")] in map(Path, places):
                    cloudpickle.register_pickle_by_value(owner)  # a remote worker cannot import it
        return cls(function, digest.hexdigest())

    def __reduce__(self) -> tuple[Any, ...]:
        # Dask tries plain pickle first, which would send the module's name alone.
        return _received, (cloudpickle.dumps(self.call), self.fingerprint)


def _received(call: bytes, fingerprint: str) -> UserFunction:
    return UserFunction(cloudpickle.loads(call), fingerprint)
