"""CSV and TSV. DuckDB finds the separator; Arrow splits regular files, and `csv` the ragged ones."""

import csv
import io
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import chardet
import duckdb
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from benchmarks.datasets.files.header import HEADER_ROWS, find_header
from benchmarks.datasets.files.limits import check_shape
from benchmarks.datasets.files.options import ReadOptions
from benchmarks.datasets.files.records import Records
from benchmarks.errors import InputError

ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
ENCODING_SAMPLE_BYTES = 1 << 24
BLOCK_BYTES = 1 << 23
SNIFF_CHARACTERS = 1 << 17


def read_delimited(path: Path, wanted: Sequence[str], options: ReadOptions) -> Records:
    encoding = options.encoding or _encoding(path)
    try:
        raw = _read(path, wanted, encoding, options)
    except UnicodeError as error:
        raise InputError(
            f"{path.name} is not {encoding} text; name its encoding, such as --encoding cp1252."
        ) from error
    if not options.encoding and not encoding.startswith("utf"):
        raw.warnings.append(f"{path.name} was read as {encoding}; if letters look wrong, give --encoding.")
    return raw


def _encoding(path: Path) -> str:
    with path.open("rb") as file:
        sample = file.read(ENCODING_SAMPLE_BYTES)
    found = chardet.detect(sample, max_bytes=ENCODING_SAMPLE_BYTES, include_encodings=ENCODINGS)["encoding"]
    return "utf-8" if found in (None, "ascii") else str(found).lower()


def _read(path: Path, wanted: Sequence[str], encoding: str, options: ReadOptions) -> Records:
    try:
        with path.open(encoding=encoding) as file:
            lines = list(islice(file, 2 * HEADER_ROWS))
    except LookupError as error:
        raise InputError(f"Unknown --encoding {encoding!r}; give one such as utf-8 or cp1252.") from error
    if not "".join(lines).strip():
        raise InputError(f"{path.name} is empty; give a file with a header and rows.")
    separator = _given_separator(options.separator) if options.separator else _sniff_separator(lines, wanted)
    names, start, end = _header(lines, separator, wanted)
    check_shape(path, 0, len(names))
    raw = Records(pd.DataFrame(columns=names), replace(options, separator=separator))
    if start:
        raw.notes.append(f"The header is on line {start + 1}; the lines above it were skipped.")
    table = _split_regular(path, encoding, separator, end, len(names))
    if table is None:
        table = _split_ragged(path, encoding, separator, end, raw)
    raw.frame = table.to_pandas(types_mapper=pd.ArrowDtype).set_axis(names, axis=1)
    return raw


def _given_separator(separator: str) -> str:
    separator = {"tab": "\t", r"\t": "\t"}.get(separator.lower(), separator)
    if len(separator) != 1 or not separator.isascii() or separator in '"\r\n':
        raise InputError(f"--separator {separator!r} cannot be used; give one character, such as ';', or tab.")
    return separator


def _sniff_separator(lines: list[str], wanted: Sequence[str]) -> str:
    """Titles mislead one of DuckDB's modes and decimal commas the other, so the header picks between them.

    DuckDB sees only a copy of the first lines, never the user's path, which it would expand as a glob.
    """
    text = "".join(lines)
    config = {"autoinstall_known_extensions": False, "autoload_known_extensions": False, "threads": 1}
    candidates = []
    with TemporaryDirectory() as folder, duckdb.connect(config=config) as connection:  # type: ignore[arg-type]
        sample = Path(folder, "sample.csv")
        sample.write_bytes(text[: text.rfind("\n", 0, SNIFF_CHARACTERS) + 1 or None].encode())
        for mode in ("null_padding", "ignore_errors"):
            query = f"SELECT Delimiter FROM sniff_csv(?, all_varchar=true, comment='', {mode}=true)"
            with suppress(duckdb.InvalidInputException):
                candidates.append(connection.execute(query, [str(sample)]).fetchall()[0][0][0])

    def fit(separator: str) -> tuple[bool, int]:
        names = _header(lines, separator, wanted)[0]
        return find_header([names], wanted)[1], len(names)

    return max(dict.fromkeys([*candidates, ","]), key=fit)


def _header(lines: list[str], separator: str, wanted: Sequence[str]) -> tuple[list[str], int, int]:
    """The names, and the range of lines that holds them."""
    reader = csv.reader(io.StringIO("".join(lines)), delimiter=separator, skipinitialspace=True)
    rows, ends = [], [0]
    with suppress(csv.Error):
        for row in islice(reader, HEADER_ROWS):
            rows.append(row)
            ends.append(reader.line_num)
    if not rows:
        raise InputError("The first line is too long to be a header; give a CSV, TSV, Parquet or Excel file.")
    position = find_header(rows, wanted)[0]
    return rows[position], ends[position], ends[position + 1]


def _split_regular(path: Path, encoding: str, separator: str, skip: int, width: int) -> pa.Table | None:
    """None for rows of unequal length, and for the cells that a misplaced quote would produce."""
    names = [str(position) for position in range(width)]
    batches, rows = [], 0
    try:
        with pa.OSFile(str(path)) as file:
            reader = pyarrow.csv.open_csv(
                file,
                pyarrow.csv.ReadOptions(column_names=names, skip_rows=skip, encoding=encoding, block_size=BLOCK_BYTES),
                pyarrow.csv.ParseOptions(delimiter=separator, newlines_in_values=True),
                pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
            )
            for batch in reader:
                rows += len(batch)
                check_shape(path, rows, width)
                texts = (column.buffers()[2].to_pybytes() for column in batch.columns)
                if any(b"\n" in t or b"\r" in t or (t[:1] == b" " and b' "' in t) for t in texts):
                    return None
                batches.append(batch)
    except pa.ArrowInvalid:
        return None
    return pa.Table.from_batches(batches, reader.schema)


def _split_ragged(path: Path, encoding: str, separator: str, skip: int, raw: Records) -> pa.Table:
    width = raw.frame.shape[1]
    schema = pa.schema([(str(position), pa.string()) for position in range(width)])
    batches, rows, short, total = [], [], [], 0
    line = skip + 1
    with path.open(encoding=encoding) as file:
        reader = csv.reader(islice(file, skip, None), delimiter=separator, skipinitialspace=True, strict=True)
        try:
            for row in reader:
                if any(cell.strip() for cell in row[width:]):
                    raise InputError(
                        f"Line {line} of {path.name} has {len(row)} fields and its header has {width}. "
                        f"Put quotes around values that hold {separator!r}, or give --separator."
                    )
                if "".join(row).strip():
                    if len(row) < width:
                        short.append(line)
                    rows.append(row[:width] + [""] * (width - len(row)))
                if len(rows) * width > 1_000_000:
                    total += len(rows)
                    check_shape(path, total, width)
                    batches.append(pa.record_batch(list(zip(*rows, strict=True)), schema=schema))
                    rows = []
                line = skip + reader.line_num + 1
        except csv.Error as error:
            raise InputError(
                f"Line {line} of {path.name} has a misplaced quote or an overlong value ({error}). "
                'Close the quote, and write a quote inside a value as "".'
            ) from error
    if rows:
        batches.append(pa.record_batch(list(zip(*rows, strict=True)), schema=schema))
    if short:
        raw.warnings.append(
            f"Lines with fewer fields than the header: {len(short):,}, from line {short[0]}. "
            "Their last columns were read as missing."
        )
    return pa.Table.from_batches(batches, schema)
