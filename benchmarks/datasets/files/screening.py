"""Columns that should not be features, and columns that deserve a second look."""

import re

import numpy as np
import pandas as pd

ID_NAME = re.compile(
    r"(^| )(id|uuid|guid|key|no|nr|num|number|code|serial)$|^id |^(index|idx|row|rowid|rownames)$"
    r"|^unnamed |^index level |^(user|customer|order|record)id$"
)
TIME_NAME = re.compile(r"\b(t|(time|second|minute|hour|day|week|month|quarter|year|period|age|step|cycle)s?)\b")
UNIQUE_SHARE = 0.95
LEAK_CORRELATION = 0.99
LEAK_ROWS = 10_000


def is_identifier(name: str, values: pd.Series) -> bool:
    """Unique text, a row counter, or unique whole numbers under a name like "customer_id"."""
    if isinstance(values.dtype, pd.CategoricalDtype):
        return len(values.cat.categories) >= max(UNIQUE_SHARE * values.count(), 20)
    words = " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()))
    if values.dtype != float or (TIME_NAME.search(words) and not words.endswith("id")):
        return False
    if values.iloc[0] in (0, 1) and (np.diff(values) == 1).all():
        return True
    if not ID_NAME.search(words):
        return False
    present = values.dropna()
    return bool((present % 1 == 0).all() and present.nunique() >= max(UNIQUE_SHARE * len(present), 20))


def is_constant(values: pd.Series) -> bool:
    """One value with gaps is not constant: the gaps may mean something."""
    return bool((values == values.iloc[0]).all())


def leak_warning(name: str, values: pd.Series, target: np.ndarray) -> str | None:
    """Rank correlation finds any monotone transform of the target. A category stands for its mean rank."""
    step = max(len(target) // LEAK_ROWS, 1)
    values = values.iloc[::step]
    present = values.notna().to_numpy()
    values, goal = values[present], pd.Series(target[::step][present], values.index[present]).rank()
    if isinstance(values.dtype, pd.CategoricalDtype):
        if values.nunique() > len(values) / 10:
            return None
        values = goal.groupby(values.cat.codes).transform("mean")
    ranks = values.rank()
    if len(ranks) < 20 or np.ptp(ranks.to_numpy()) == 0 or np.ptp(goal.to_numpy()) == 0:
        return None
    correlation = np.corrcoef(ranks, goal)[0, 1]
    if abs(correlation) < LEAK_CORRELATION:
        return None
    return (
        f"{name!r} all but equals the target (rank correlation {correlation:.3f}). "
        "If it is not known when you predict, leave it out with --drop."
    )


def spelling_warning(name: str, values: pd.Series) -> str | None:
    """Labels that differ only in letter case, character width or a final period."""
    if not isinstance(values.dtype, pd.CategoricalDtype) or len(values.cat.categories) > 1000:
        return None
    labels = values.cat.categories
    keys = labels.str.normalize("NFKC").str.lower().str.rstrip(".")
    if keys.is_unique:
        return None
    first, second, *_ = labels[keys == keys[keys.duplicated()][0]]
    return f"{name!r} has both {first!r} and {second!r}. They are two categories unless spelled alike."
