"""Writing predictions to a file."""

from pathlib import Path

import pandas as pd
import pyarrow as pa
from pyarrow import csv

from analysis.output import OutputFolder
from analysis.spreadsheet import as_text
from benchmarks.errors import InputError

_SEPARATORS = {".csv": ",", ".tsv": "\t"}


def check_destination(path: Path, data: Path) -> None:
    """Refuse a name that says no known format, the input file `data`, and any file that is not ours to replace."""
    if path.suffix.lower() not in (*_SEPARATORS, ".parquet"):
        raise InputError(f"Cannot write {path.name}; end --out with .csv, .tsv or .parquet.")
    _folder(path).check_apart([path.name], [data])
    # Version 0.1 kept no checksums. Its file passes here, and is replaced only by the very same bytes.
    if not _names_a_prediction(path):
        _folder(path).check([path.name])


def write_predictions(frame: pd.DataFrame, path: Path) -> None:
    """Write the whole file, or nothing."""
    with _folder(path).writing(path.name) as part:
        if separator := _SEPARATORS.get(path.suffix.lower()):
            table = pa.Table.from_pandas(as_text(frame), preserve_index=False)
            csv.write_csv(table, part, csv.WriteOptions(delimiter=separator))
        else:
            frame.to_parquet(part, index=False)


def _folder(path: Path) -> OutputFolder:
    return OutputFolder(path.parent, "predictions")


def _names_a_prediction(path: Path) -> bool:
    """Whether the column is named in the file's header, or for Parquet in its footer."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        if path.suffix.lower() not in _SEPARATORS:
            file.seek(max(0, path.stat().st_size - 65_536))
        return b'"prediction"' in file.read(65_536)
