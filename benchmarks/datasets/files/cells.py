"""A column as its distinct texts, so that each is parsed once."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from benchmarks.datasets.files.raw import TEXT

MISSING = (
    *("", "na", "n/a", "n.a.", "<na>", "nan", "-nan", "nat", "null", "none", "\\n"),
    *("-", "--", "\u2013", "\u2014", ".", "?"),
    *("#n/a", "#na", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"),
)


@dataclass(frozen=True, eq=False)
class Cells:
    text: pa.Array
    """Trimmed, and never a spelling of "missing"."""
    codes: np.ndarray
    """Each row's position in `text`, or -1 where it is missing."""

    @classmethod
    def of(cls, column: pd.Series, na_values: Sequence[str] = ()) -> "Cells":
        try:
            codes, distinct = pd.factorize(column)
        except (TypeError, NotImplementedError):
            codes, distinct = pd.factorize(column.map(str, na_action="ignore"))
        if isinstance(column.dtype, pd.StringDtype) or column.dtype == pd.ArrowDtype(pa.string()):
            text = pa.array(distinct.astype(TEXT), pa.large_string())
        else:
            text = pa.array([_spell(value) for value in distinct.to_numpy(object)], pa.large_string())
        if isinstance(text, pa.ChunkedArray):
            text = text.combine_chunks()
        text = pc.utf8_trim(normalise(text, "NFC"), " \t\r\n\0\xa0\u202f\u3000\u200b\ufeff")
        markers = pa.array([*MISSING, *(value.strip().lower() for value in na_values)], text.type)
        present = ~np.asarray(pc.is_in(pc.utf8_lower(text), markers))
        positions = np.append(np.where(present, np.cumsum(present) - 1, -1), -1)
        return cls(text.filter(present), positions[codes])

    @cached_property
    def counts(self) -> np.ndarray:
        """How many rows hold each text."""
        return np.bincount(self.codes + 1, minlength=len(self.text) + 1)[1:]

    def share(self, chosen: np.ndarray) -> float:
        """The share of the rows with a value that hold one of the chosen texts."""
        return float(self.counts[chosen].sum() / max(self.counts.sum(), 1))

    def spread(self, values: np.ndarray) -> np.ndarray:
        """From one float or datetime for each text to one for each row."""
        return np.append(values, np.array([None], values.dtype))[self.codes]

    def example(self, chosen: np.ndarray) -> str:
        """The first of the chosen texts, and where it stands."""
        position = int(np.argmax(chosen))
        return f"{self.text[position].as_py()[:60]!r} (data row {np.argmax(self.codes == position) + 1})"

    def labels(self) -> pd.Categorical:
        """Categories in which 1, 1.0 and "01" are one label, as are True and "TRUE"."""
        text = pc.replace_substring_regex(self.text, r"[\s\p{Zs}]+", " ")
        for pattern, replacement in (
            (r"^0+(\d+)$", r"\1"),
            (r"^(-?\d+)(?:\.0+|,00?)$", r"\1"),
            (r"^(-?\d+\.\d*[1-9])0+$", r"\1"),
            (r"(?i)^true$", "True"),
            (r"(?i)^false$", "False"),
        ):
            text = pc.replace_substring_regex(text, pattern, replacement)
        codes, labels = pd.factorize(text.to_pandas(), sort=True)
        return pd.Categorical.from_codes(np.append(codes, -1)[self.codes], labels)


def _spell(value: object) -> str:
    """A typed value as text. The float 1.234 gets a fourth decimal, so that it cannot pass for 1234."""
    if not isinstance(value, float | np.floating):
        return str(value)
    text = str(value)
    return text + "0" if text[-4:-3] == "." and "e" not in text else text


def normalise(text: pa.Array, form: str) -> pa.Array:
    foreign = pc.invert(pc.string_is_ascii(text))
    normal = [unicodedata.normalize(form, value) for value in text.filter(foreign).to_pylist()]  # type: ignore[arg-type]
    return pc.replace_with_mask(text, foreign, pa.array(normal, text.type)) if normal else text


def matches(text: pa.Array, pattern: str) -> np.ndarray:
    return np.asarray(pc.match_substring_regex(text, pattern))


def extract(text: pa.Array, pattern: str) -> dict[str, pa.Array]:
    """The named groups of `pattern`; they are empty where it does not match."""
    found = pc.extract_regex(text, pattern)
    return {field.name: group.fill_null("") for field, group in zip(found.type, found.flatten(), strict=True)}


def is_filled(text: pa.Array) -> np.ndarray:
    return np.asarray(pc.binary_length(text)) > 0


def to_floats(text: pa.Array) -> np.ndarray:
    """Plainly written numbers; empty text gives NaN."""
    return np.array(pc.cast(pc.if_else(is_filled(text), text, None), pa.float64()), float)
