"""From a path to its records."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from benchmarks.datasets.files import limits
from benchmarks.datasets.files.delimited import read_delimited
from benchmarks.datasets.files.options import ReadOptions
from benchmarks.datasets.files.records import HEADER_ROWS, Records, find_header
from benchmarks.errors import InputError, unknown_name

EXCEL = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
PARQUET = {".parquet", ".pq"}
UNREAD = {".gz", ".bz2", ".xz", ".zip", ".zst", ".json", ".jsonl", ".xml", ".pdf", ".pkl", ".feather"}
TOTAL = re.compile(r"\s*(grand )?(totals?|sum):?\s*", re.IGNORECASE)


def read_file(path: Path, wanted: Sequence[str], options: ReadOptions) -> Records:
    """The records of a file. The `wanted` column names help to find its sheet and its header."""
    suffix = path.suffix.lower()
    if suffix in UNREAD:
        raise InputError(f"{path.name} is not CSV, TSV, Parquet or Excel; unpack it or save it as one of them.")
    try:
        "".encode(options.encoding or "utf-8")
    except LookupError as error:
        raise InputError(f"Unknown --encoding {options.encoding!r}; give one such as utf-8 or cp1252.") from error
    try:
        if not path.is_file():
            raise InputError(f"There is no file at {path}; check the path.")
        limits.check_bytes(path, limits.MAX_EXCEL_BYTES if suffix in EXCEL else limits.MAX_BYTES)
        if suffix in PARQUET:
            return Records(_read_parquet(path), options)
        records = (_read_excel if suffix in EXCEL else read_delimited)(path, wanted, options)
    except UnicodeError as error:
        raise InputError(f"{path.name} cannot be decoded ({error}); name its --encoding, such as cp1251.") from error
    except (OSError, pa.ArrowException, pd.errors.ParserError, CalamineError) as error:
        raise InputError(
            f"{path.name} cannot be read ({error}); check that it is whole and that its extension is right."
        ) from error
    _drop_empty_rows(records)
    _drop_total_row(records)
    return records


def _read_parquet(path: Path) -> pd.DataFrame:
    with pa.OSFile(str(path)) as file:
        parquet = pyarrow.parquet.ParquetFile(file)
        limits.check_shape(path, parquet.metadata.num_rows, len(parquet.schema_arrow))
        table = parquet.read()
    return table.to_pandas(integer_object_nulls=True, ignore_metadata=True, split_blocks=True)


def _read_excel(path: Path, wanted: Sequence[str], options: ReadOptions) -> Records:
    with CalamineWorkbook.from_path(path) as book:
        sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        names = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
        if options.sheet is not None:
            names = [sheet.name for sheet in sheets if sheet.name.casefold() == options.sheet.casefold()]
        if not names:
            raise unknown_name("--sheet", options.sheet or "", [sheet.name for sheet in sheets])
        grids = {name: book.get_sheet_by_name(name, load_merged_cells=False) for name in names}
    headers = {
        name: find_header(grid.to_python(skip_empty_area=False, nrows=HEADER_ROWS), wanted)
        for name, grid in grids.items()
    }
    most = max(found for _, found in headers.values())
    fitting = [name for name in names if headers[name][1] == most]
    name = max(fitting, key=lambda name: grids[name].height * grids[name].width)
    grid, start = grids[name], headers[name][0]
    limits.check_shape(path, grid.height, grid.width)
    if not (rows := grid.to_python(skip_empty_area=False)[start:]):
        raise InputError(f"Sheet {name!r} of {path.name} is empty; give a sheet with a header and rows.")
    header, *body = ([_whole(cell) for cell in row] for row in rows)
    records = Records(pd.DataFrame(body, columns=list(map(str, header)), dtype=object), options)
    records.notes.append(f"Sheet {name!r} was read, with its header on row {start + 1}.")
    if most and len(fitting) > 1:
        records.warnings.append(
            f"Sheets {', '.join(fitting)} hold the columns asked for. "
            f"Only the largest, {name!r}, was read; --sheet names another."
        )
    return records


def _whole(cell: object) -> object:
    """Excel keeps every number as a float."""
    return int(cell) if isinstance(cell, float) and cell.is_integer() and abs(cell) < 2**53 else cell


def _drop_empty_rows(records: Records) -> None:
    empty = np.arange(len(records.frame))
    for _, column in records.frame.items():
        cells = column if len(empty) == len(column) else column.iloc[empty]
        empty = empty[(cells.astype("string[pyarrow]").fillna("").str.strip() == "").to_numpy(bool)]
        if not len(empty):
            return
    records.frame = records.frame.drop(empty).reset_index(drop=True)
    records.notes.append(f"Empty rows skipped: {len(empty):,}.")


def _drop_total_row(records: Records) -> None:
    """A last row that starts with "Total", unless that is one of its column's usual values."""
    if len(records.frame) < 3:
        return
    column = next(column for _, column in records.frame.items() if str(column.iloc[-1]).strip())
    label = column.iloc[-1]
    if TOTAL.fullmatch(str(label)) and (column == label).sum() == 1:
        records.frame = records.frame.iloc[:-1]
        records.warnings.append(f"The last row is labelled {label!r}, and was left out as a row of totals.")
