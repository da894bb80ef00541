"""Finished records, held on disk until MLflow has them."""

import os
from collections.abc import Iterator, MutableMapping
from pathlib import Path

from pydantic import TypeAdapter

from benchmarks.errors import StoreError
from benchmarks.records import Failure, PlugInRecord, SearchRecord
from runner.execute.tasks import Result

_CODEC: TypeAdapter[Result] = TypeAdapter(Result)


class Spool(MutableMapping[str, Result]):
    """Results by task identity. Failures are held in memory alone, so that a rerun tries them again.

    A record that holds trained models is kept in memory too, since they do not go to disk.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._in_memory: dict[str, Result] = {}
        for unfinished in folder.glob("*.part"):
            unfinished.unlink()

    def __setitem__(self, identity: str, result: Result) -> None:
        if isinstance(result, Failure):
            self._in_memory[identity] = result
            return
        part = self._path(identity).with_suffix(".part")
        try:
            with part.open("wb") as file:
                file.write(result.model_dump_json().encode())
                file.flush()
                os.fsync(file.fileno())
            part.replace(self._path(identity))
        except OSError as error:
            part.unlink(missing_ok=True)
            raise StoreError(f"Cannot write to {self._folder} ({error.strerror}).") from error
        if _holds_models(result):
            self._in_memory[identity] = result

    def __getitem__(self, identity: str) -> Result:
        if identity not in self:
            raise KeyError(identity)
        return self._in_memory.get(identity) or _CODEC.validate_json(self._path(identity).read_bytes())

    def __contains__(self, identity: object) -> bool:
        return identity in self._in_memory or self._path(str(identity)).exists()

    def __delitem__(self, identity: str) -> None:
        self._in_memory.pop(identity, None)
        self._path(identity).unlink(missing_ok=True)

    def __iter__(self) -> Iterator[str]:
        return iter({*self._in_memory, *(path.stem for path in self._folder.glob("*.json"))})

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def _path(self, identity: str) -> Path:
        return self._folder / f"{identity}.json"


def _holds_models(result: Result) -> bool:
    if isinstance(result, SearchRecord):
        return any(cell.plain.trained for cell in result.cells.values())
    return isinstance(result, PlugInRecord) and any(point.trained for point in result.points.values())
