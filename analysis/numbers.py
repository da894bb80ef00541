"""Numbers as people write them."""

import math

TIE = 0.01
"""An interval within this share either way is called a tie."""


def number(value: float) -> str:
    """Four significant digits, or a whole number from 1,000 up.

    >>> number(0.012345), number(12345.6), number(3e15)
    ('0.01235', '12,346', '3e+15')
    """
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e12 else f"{value:.4g}"


def difference(value: float, whole: float) -> str:
    """A difference between numbers the size of `whole`, with no more decimals than they are shown with.

    >>> difference(0.00108, 2.267), difference(-0.0001, 2.267), difference(12.34, 5000)
    ('0.001', '0', '12')
    """
    return number(round(value, max(0, 3 - math.floor(math.log10(abs(whole))))) + 0.0 if whole else value)


def column_value(value: float) -> str:
    """A number, but a year keeps its four digits together."""
    return f"{value:.0f}" if 1000 <= abs(value) < 10_000 else number(value)


def counted(count: int, noun: str) -> str:
    """A count and its noun.

    >>> counted(1, "table"), counted(1200, "table")
    ('1 table', '1,200 tables')
    """
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
