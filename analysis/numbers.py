"""Numbers as people write them."""

TIE = 0.01
"""An interval within this share either way is called a tie."""


def number(value: float) -> str:
    """Four significant digits, or a whole number from 1,000 up.

    >>> number(0.012345), number(12345.6), number(3e15)
    ('0.01235', '12,346', '3e+15')
    """
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e12 else f"{value:.4g}"


def column_value(value: float) -> str:
    """The same, but a year keeps its four digits together."""
    return f"{value:.0f}" if 1000 <= abs(value) < 10_000 else number(value)


def counted(count: int, noun: str) -> str:
    """A count and its noun.

    >>> counted(1, "table"), counted(1200, "table")
    ('1 table', '1,200 tables')
    """
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
