"""Features that give the target away, alone or together."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

RANK_CORRELATION = 0.99
FORMULA_ERROR = 0.01
"""A formula gives the target if it misses by under this share of the target's mean deviation."""
_ROWS, _FEWEST_ROWS, _CANDIDATES, _TERMS = 5_000, 20, 100, 6


def leak_warnings(features: Mapping[str, pd.Series], targets: list[np.ndarray], times: np.ndarray | None) -> list[str]:
    """A warning for each feature that all but equals one of `targets`, and for features whose sum or product does."""
    rows = np.unique(np.linspace(0, len(targets[0]) - 1, _ROWS).astype(int))
    columns = {name: values.iloc[rows] for name, values in features.items() if values.dtype.kind != "M"}
    cure = "not known when you predict, leave {} out of the features (--drop on the command line)."
    warnings: dict[str | None, str] = {}
    for target in targets:
        for name, values in columns.items():
            correlation = _rank_correlation(values, target[rows], None if times is None else times[rows])
            if abs(correlation) >= RANK_CORRELATION:
                finding = f"{name!r} all but equals the target (rank correlation {correlation:.3f})."
                warnings.setdefault(name, f"{finding} If it is {cure.format('it')}")
        numbers = {name: each.to_numpy() for name, each in columns.items() if each.dtype == float}
        numbers = {name: values for name, values in numbers.items() if name not in warnings}
        for formula, scale in (("sum or difference", np.asarray), ("product or ratio", _log_size)):
            if terms := _terms({name: scale(values) for name, values in numbers.items()}, scale(target[rows])):
                finding = f"The target is a {formula} of {' and '.join(map(repr, terms))}, almost exactly."
                warnings.setdefault(None, f"{finding} If any of them is {cure.format('that one')}")
    return list(warnings.values())


def _rank_correlation(values: pd.Series, target: np.ndarray, times: np.ndarray | None) -> float:
    """Finds any monotone transform of the target. A category stands for its mean rank. A shared trend is taken out."""
    present = values.notna().to_numpy()
    values = values[present]
    if len(values) < _FEWEST_ROWS:
        return 0.0
    goal = pd.Series(target[present], values.index).rank()
    if isinstance(values.dtype, pd.CategoricalDtype):
        if values.nunique() > len(values) / 10:
            return 0.0
        values = goal.groupby(values.cat.codes).transform("mean")
    trend = np.empty((len(values), 0)) if times is None else pd.Series(times[present]).rank().to_numpy()[:, None]
    ours, theirs = (_fit(trend, ranks.to_numpy())[1] for ranks in (values.rank(), goal))
    return float(np.corrcoef(ours, theirs)[0, 1]) if min(ours.std(), theirs.std()) > 1e-6 else 0.0


def _terms(numbers: dict[str, np.ndarray], target: np.ndarray) -> list[str]:
    """The few columns of which the target is a weighted sum, if there are such."""
    frame, goal = pd.DataFrame(numbers), pd.Series(target)
    with np.errstate(all="ignore"):
        likeliest = frame.corrwith(goal).abs().dropna().nlargest(_CANDIDATES).index if numbers else []
    names: list[str] = []
    rows = ~np.isnan(target)
    for name in likeliest:
        if (complete := rows & ~np.isnan(numbers[name])).sum() >= max(_FEWEST_ROWS, 5 * len(names), len(rows) / 20):
            names, rows = [*names, name], complete
    if len(names) < 2:
        return []
    matrix, target = frame.loc[rows, names].to_numpy(), target[rows]
    order = np.argsort(-np.abs(_fit(matrix, target)[0]))
    for count in range(1, min(len(names), _TERMS) + 1):
        missed = np.abs(_fit(matrix[:, order[:count]], target)[1]).mean()
        if missed < FORMULA_ERROR * np.abs(target - np.median(target)).mean() and len(np.unique(target)) > count + 1:
            return [name for name in numbers if name in {names[i] for i in order[:count]}] if count > 1 else []
    return []


def _fit(matrix: np.ndarray, target: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Least squares on standardised columns: the coefficients and the residuals."""
    spread = matrix.std(axis=0)
    matrix, target = (matrix - matrix.mean(axis=0)) / np.where(spread > 0, spread, 1), target - target.mean()
    coefficients = np.linalg.lstsq(matrix, target)[0]
    return coefficients, target - matrix @ coefficients


def _log_size(values: np.ndarray) -> np.ndarray:
    """Turns a product into a sum. Zeros become missing."""
    return np.log(np.where(values == 0, np.nan, np.abs(values)))
