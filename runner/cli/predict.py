"""`lossbench predict`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from analysis.terminal import say
from benchmarks.errors import InputError
from runner.cli import options


def predict(
    model: Annotated[Path, Option(metavar="DIR", help="A folder that --export wrote.")],
    data: Annotated[Path, Option(metavar="FILE", help="The rows to predict.")],
    out: Annotated[Path, Option(metavar="FILE", help="A .csv, .tsv or .parquet file to write.")],
    keep: Annotated[options.Text, Option(metavar="A,B", help="Columns to copy beside the predictions.")] = None,
    encoding: options.Encoding = None,
    separator: options.Separator = None,
    decimal: options.Decimal = None,
    date_order: options.DateOrder = None,
    sheet: options.Sheet = None,
) -> None:
    """Predict each row of a file with an exported model."""
    reading = options.file_source({**locals(), "target": "none"}).options

    from benchmarks.datasets.files.prediction import read_for_prediction
    from runner.model.predictions_file import check_destination, write_predictions
    from runner.model.predictor import DATA_FOLDER, Model

    check_destination(out, data)
    loaded = Model.load(model / DATA_FOLDER)
    rows = read_for_prediction(data, loaded.description.columns, reading, options.names(keep))
    if "prediction" in rows.kept:
        raise InputError("--keep names a column called prediction, which the output needs; leave it out.")
    for note in rows.notes:
        say(note)
    for warning in rows.warnings:
        say(f"Warning: {warning}", "yellow")
    write_predictions(rows.kept.assign(prediction=loaded.predict_typed(rows.features)), out)
    exposure = loaded.description.exposure_column
    per = f" per unit of {exposure}" if exposure else ""
    say(f"Wrote {len(rows.features):,} predictions of {loaded.description.target}{per} to {out}.")
