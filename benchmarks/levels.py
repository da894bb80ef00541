"""Names that carry a number, such as `pinball:0.9`."""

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


def parse_power(name: str, family: str) -> float | None:
    """The Tweedie power in `family:power`, or None for a name of another family.

    >>> parse_power("tweedie_deviance:1.5", "tweedie_deviance")
    1.5
    """
    prefix, _, text = name.partition(":")
    if prefix != family:
        return None
    if not text.removeprefix("-").replace(".", "", 1).isdecimal() or 0 < float(text) < 1:
        raise InputError(f"{name!r} needs a power of 1 or more, or of 0 or less, as in {family}:1.5.")
    return float(text)
