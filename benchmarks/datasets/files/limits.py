"""How large a file may be."""

from pathlib import Path

from benchmarks.errors import InputError

MAX_ROWS = 50_000_000
MAX_COLUMNS = 10_000
MAX_CELLS = 1_000_000_000
MAX_BYTES = 10_000_000_000
MAX_EXCEL_BYTES = 500_000_000


def check_bytes(path: Path, limit: int) -> None:
    size = path.stat().st_size
    if size > limit:
        raise InputError(
            f"{path.name} is {size / 1e6:,.0f} MB and the limit for its format is {limit / 1e6:,.0f} MB; "
            "save fewer rows or columns, or save it as Parquet."
        )


def check_shape(path: Path, rows: int, columns: int) -> None:
    sizes = {"rows": (rows, MAX_ROWS), "columns": (columns, MAX_COLUMNS), "cells": (rows * columns, MAX_CELLS)}
    for unit, (size, limit) in sizes.items():
        if size > limit:
            raise InputError(f"{path.name} has over {limit:,} {unit}, the limit; save a part of the table.")
