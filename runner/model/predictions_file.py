"""Writing predictions to a file."""

from pathlib import Path

import pandas as pd
import pyarrow as pa
from pyarrow import csv

from analysis.spreadsheet import as_text
from benchmarks.errors import InputError

_SEPARATORS = {".csv": ",", ".tsv": "\t"}


def check_format(path: Path) -> None:
    """Refuse a name that says no known format."""
    if path.suffix.lower() not in (*_SEPARATORS, ".parquet"):
        raise InputError(f"Cannot write {path.name}; end --out with .csv, .tsv or .parquet.")


def write_predictions(frame: pd.DataFrame, path: Path) -> None:
    """Write the whole file under another name, then put it in place."""
    path.parent.mkdir(parents=True, exist_ok=True)
    part = path.with_name(f".{path.name}.part")
    if separator := _SEPARATORS.get(path.suffix.lower()):
        table = pa.Table.from_pandas(as_text(frame), preserve_index=False)
        csv.write_csv(table, part, csv.WriteOptions(delimiter=separator))
    else:
        frame.to_parquet(part, index=False)
    part.replace(path)
