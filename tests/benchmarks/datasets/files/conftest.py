import pytest

from benchmarks.datasets.files.source import FileSource


@pytest.fixture
def read(tmp_path):
    """Writes a file, and reads it with `y` as the target."""

    def read(content, file="table.csv", target="y", **fields):
        if content is not None:
            (tmp_path / file).write_bytes(content.encode() if isinstance(content, str) else content)
        return FileSource(file=file, target=target, **fields).read(tmp_path)

    return read


@pytest.fixture
def csv_text():
    """A file of 40 rows, with each column's values repeated to fill it. Has `y` and `z` unless given."""

    def csv_text(separator=",", **columns):
        columns = {**columns}
        columns.setdefault("y", [row * 7 % 40 + 1 for row in range(40)])
        columns.setdefault("z", [3, 1, 2])
        rows = [[str(values[row % len(values)]) for values in columns.values()] for row in range(40)]
        quoted = [[f'"{cell}"' if separator in cell else cell for cell in row] for row in [columns, *rows]]
        return "".join(separator.join(row) + "\n" for row in quoted)

    return csv_text
