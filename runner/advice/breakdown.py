"""The shipped model taken apart: its test predictions by segment, and the columns that drive it."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from analysis.numbers import column_value
from benchmarks.datasets.table import Table
from benchmarks.summaries import Breakdown, Driver, Segment, Trace
from lossbench_predictor.model import Model
from lossbench_predictor.schema import Schema
from lossbench_predictor.series import Series
from runner.advice.drivers import Explainer
from runner.advice.tested import FEWEST_ROWS, Parts, Tested

_DRIVERS, _CURVES, _CATEGORIES, _LABELS, _PERIODS, _WORST = 10, 4, 3, 8, 12, 5
_CURVE_ROWS, _CURVE_POINTS = 40, 12
_SUSPECTS, _SERIES, _TRACED = 50, 15, 42
_WEEK = pd.Timedelta(weeks=1)


def break_down(
    features: pd.DataFrame, tested: Tested, schema: Schema, columns: Sequence[str], time: str | None
) -> Breakdown:
    """The tested rows by segment of their `features`, of which `columns` matter most. It holds no row."""
    inputs = [name for name in schema.names if not schema.series or name != schema.series.target]
    ranked = [name for name in dict.fromkeys([*columns, *inputs]) if name in inputs]
    by_series, traces = _series(schema.series, features, tested) if schema.series else ((), ())
    labelled = [name for name in ranked if _is_labelled(features[name])][:_CATEGORIES]
    time = time if time in features else next((name for name in ranked if features[name].dtype.kind == "M"), None)
    shown = list(dict.fromkeys(name for name in (*labelled, *ranked) if name != time))[:_CATEGORIES]
    overall, predicted = tested.segment("", "all", np.arange(len(features))), pd.Series(tested.prediction)
    by_column = {
        name: tested.segments(
            name, _labels(values, 50) if _is_labelled(values := features[name]) else _ranges(values, 5)
        )
        for name in dict.fromkeys([*ranked[:_DRIVERS], *labelled])
    }
    # Two columns can cut out the very same rows, which are then listed once, under the column that matters more.
    short = {
        (shortfall, each.rows, each.score): each
        for segments in reversed(by_column.values())
        for each in segments
        if 0.02 * overall.rows <= each.rows < overall.rows and (shortfall := tested.shortfall(each)) > -np.inf
    }
    return Breakdown(
        overall=overall,
        tenths=tested.segments("", _ranges(predicted, 10)),
        fifths=tested.segments("", _ranges(predicted, 5)) if tested.quantiles else (),
        periods=tested.segments(time, _ranges(features[time], _PERIODS)) if time else (),
        categories=tuple(by_column[name][:_LABELS] for name in shown if len(by_column[name]) > 1),
        series=by_series,
        traces=traces,
        worst=tuple(short[key] for key in sorted(short, reverse=True)[:_WORST]),
    )


def _series(series: Series, rows: pd.DataFrame, tested: Tested) -> tuple[tuple[Segment, ...], tuple[Trace, ...]]:
    """The series that fall furthest short; and the latest periods of the largest, a typical one and the worst."""
    ids, y, prediction = series.ids(rows), tested.actuals.y, tested.prediction
    by_time = np.lexsort([series.periods(rows[series.time]), ids])
    places = np.split(by_time, np.flatnonzero(np.diff(ids[by_time])) + 1)
    # Intervals are worked out only for those with the most errors beyond the rival's, and the most misses.
    excess = np.abs(y - prediction) - np.abs(y - (prediction if tested.rival is None else tested.rival))
    suspects = {int(n) for each in (excess, y > prediction) for n in np.argsort(-np.bincount(ids, each))[:_SUSPECTS]}
    labels = {series.label(rows, places[n][0]): places[n] for n in sorted(suspects)}
    found = sorted(tested.segments("series", iter(labels.items())), key=lambda each: -tested.shortfall(each))
    sizes = np.argsort(np.bincount(ids, np.abs(y)))
    shown = {series.label(rows, places[n][0]): places[n] for n in sizes[[-1, len(sizes) // 2]]}
    shown |= {each.label: labels[each.label] for each in found[:1]}
    traces = (
        Trace(
            label=label,
            times=rows[series.time].iloc[last := each[-_TRACED:]].astype(str).tolist(),
            actual=y[last].tolist(),
            predicted=prediction[last].tolist(),
        )
        for label, each in shown.items()
    )
    return tuple(found[:_SERIES]), tuple(traces)


def against_incumbent(tested: Tested) -> dict[str, object]:
    """The fields of a breakdown that say where the predictions differ from the rival's, which is the user's model."""
    ours, theirs = tested.prediction, tested.rival
    assert theirs is not None
    apart = pd.Series((ours - theirs) / np.maximum(np.abs(ours) + np.abs(theirs), 1e-300))
    moved = float(np.mean(np.abs(ours - theirs) > 0.1 * np.abs(theirs)))
    return {"by_difference": tested.segments("", _ranges(apart, 10)), "moved": moved}


def find_drivers(table: Table, model: Model) -> tuple[Driver, ...]:
    """The columns that move the model's predictions most, and for the first few how."""
    explainer, drivers = Explainer.of(model, table.features), list[Driver]()
    rows = table.features.iloc[np.random.default_rng(0).permutation(len(table))[:_CURVE_ROWS]]
    for position in np.argsort(-explainer.importances, kind="stable")[:_DRIVERS]:
        name, share = explainer.columns[position], explainer.importances[position]
        if share < 0.005:
            break
        values = _usual_values(table.features[name]) if len(drivers) < _CURVES else table.features[name].iloc[:0]
        curve = explainer.dependence(rows, values).tolist() if len(values) > 1 else []
        kind = "label" if _is_labelled(values) else "date" if values.dtype.kind == "M" else "number"
        shown = values.tolist() if kind == "number" else values.astype(str).tolist()
        drivers.append(Driver(column=name, share=share, kind=kind, values=shown[: len(curve)], predictions=curve))
    return tuple(drivers)


def _usual_values(column: pd.Series) -> pd.Series:
    """The commonest labels, or evenly spaced quantiles."""
    if _is_labelled(column):
        return column.iloc[[rows[0] for _, rows in _labels(column, _LABELS, False) if len(rows) >= FEWEST_ROWS]]
    levels: Sequence[float] = np.linspace(0.02, 0.98, _CURVE_POINTS).tolist()
    values = column.quantile(levels, interpolation="nearest").dropna()
    if column.dtype.kind == "M" and values.max() - values.min() > 8 * _WEEK:
        # Whole weeks apart, so that the weekday and the hour do not pass for a trend.
        values = values.min() + (values - values.min()) // _WEEK * _WEEK
    return values.drop_duplicates()


def _labels(values: pd.Series, count: int, blanks: bool = True) -> Parts:
    """The commonest labels."""
    codes = values.cat.codes.to_numpy()
    for code in pd.Series(codes if blanks else codes[codes >= 0]).value_counts().index[:count]:
        yield "(blank)" if code < 0 else str(values.cat.categories[code]), np.flatnonzero(codes == code)


def _ranges(values: pd.Series, count: int) -> Parts:
    """Up to `count` ranges with about as many rows each, from the lowest. Equal values stay together."""
    count = max(1, min(count, values.count() // (2 * FEWEST_ROWS)))
    places = ((values.rank() - 0.5) * count // max(values.count(), 1)).to_numpy()
    for place in np.unique(places[~np.isnan(places)]):
        inside = values.iloc[rows := np.flatnonzero(places == place)]
        ends = (
            f"{end:%Y-%m-%d}" if values.dtype.kind == "M" else column_value(end) for end in (inside.min(), inside.max())
        )
        yield " to ".join(dict.fromkeys(ends)), rows


def _is_labelled(column: pd.Series) -> bool:
    return isinstance(column.dtype, pd.CategoricalDtype)
