"""Names that carry a quantile level, such as `pinball:0.9`."""

from benchmarks.errors import InputError


def parse_level(name: str, family: str) -> float | None:
    """The level in `family:level`, or None for a name of another family.

    >>> parse_level("pinball:0.9", "pinball"), parse_level("rmse", "pinball")
    (0.9, None)
    """
    prefix, _, text = name.partition(":")
    if prefix != family:
        return None
    if not (text.replace(".", "", 1).isdecimal() and 0 < float(text) < 1):
        raise InputError(f"{name!r} needs a level between 0 and 1, as in {family}:0.9.")
    return float(text)
