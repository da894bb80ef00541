import subprocess
import sys

import pytest

from benchmarks.errors import InputError


def test_roles(read, csv_text):
    content = csv_text(
        y=[4, "", 6, 8], e=[2, 1, 0, 0.5, 1], w=[3], g=["a", "b"], t=["2024-03-01", "2024-01-01"], k=[1, 2], d=[1, 2]
    )
    table = read(
        content + content.split("\n", 1)[1],
        exposure_column="E",
        weight_column="w",
        group_column="g",
        time_column="t",
        categorical=["k"],
        drop=["d"],
        monotone={"Z": "decreasing"},
    )
    assert table.rows[:3].tolist() == [0, 3, 4]
    assert table.target[:3].tolist() == [2, 16, 4]
    assert table.weights[:3].tolist() == [6, 1.5, 3]
    assert table.groups[:3].tolist() == [0, 1, 0]
    assert table.times[:3].tolist() == [1, 0, 1]
    assert table.monotone == {"z": -1}
    assert table.schema.names == list(table.features) == ["t", "k", "z"]
    assert table.features["k"][:2].tolist() == ["1", "2"]
    assert table.notes[:2] == (
        "Left out 20 of 80 rows for a missing target.",
        "Left out 12 of 80 rows for zero exposure.",
    )
    assert [note.split("'")[1] for note in table.notes[2:]] == list("yewgtkdz")


def test_identifiers_go_and_measurements_stay(read, csv_text):
    gone = {
        "n": range(40),
        "OrderID": range(900, 500, -10),
        "ref": [f"R-{i}" for i in range(40)],
        "same": [5],
        "blank": [""],
    }
    kept = {"day": range(1, 41), "area": range(50, 90), "price_index": range(100, 180, 2), "shop_id": [1, 2]}
    assert list(read(csv_text(**gone, **kept)).features) == [*kept, "z"]


def test_labels_that_differ_in_case_are_called_out(read, csv_text):
    assert "'Ely' and 'ely'" in read(csv_text(town=["Ely", "ely", "Rye"])).warnings[0]


@pytest.mark.parametrize(
    ("columns", "fields", "message"),
    [
        ({"y": ["low", "high"]}, {}, "--target 'y' holds text"),
        ({"y": [3]}, {}, "3 in every row"),
        ({"y": [1, "", 2, ""]}, {}, "20 usable rows.*missing target"),
        ({"y": [1, "inf"]}, {}, "'y' holds an infinite.*row 2"),
        ({"x": [1, "-Infinity"]}, {}, "'x' holds an infinite"),
        ({"w": [1, -1]}, {"weight_column": "w"}, "negative"),
        ({"w": [1, ""]}, {"exposure_column": "w"}, "missing in data row 2"),
        ({"t": ["early", "late"]}, {"time_column": "t"}, "--time-column 't' holds text"),
        ({"size": [1, 2]}, {"drop": ["sise"]}, "Unknown --drop column 'sise'. Did you mean 'size'"),
        ({}, {"weight_column": "y"}, "named by --target and --weight-column"),
        ({}, {"drop": ["z"]}, "no usable feature"),
        ({"k": ["a", "b"]}, {"monotone": {"k": "increasing"}}, "no order"),
    ],
)
def test_bad_input_names_the_cause(read, csv_text, columns, fields, message):
    with pytest.raises(InputError, match=message):
        read(csv_text(**columns), **fields)


def test_the_source_imports_no_heavy_library():
    code = "import sys, benchmarks.datasets.files.source; assert not {'pandas', 'pyarrow'} & {*sys.modules}"
    subprocess.run([sys.executable, "-c", code], check=True)
