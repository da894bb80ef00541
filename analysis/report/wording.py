"""Numbers and comparisons in words."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence

from analysis.numbers import counted, number
from analysis.statistics.contrasts import Contrast, Tally
from analysis.statistics.ratios import Call, Ratio
from benchmarks.strategies import ORACLE

_VERBS = {Call.WIN: "beat", Call.LOSS: "lost to", Call.TIE: "tied with", Call.CANNOT_TELL: "cannot be told apart from"}


def strategy_label(name: str) -> str:
    """The oracle is always labelled as a bound."""
    return f"{name} (a bound)" if name == ORACLE else name


def score(value: float | None) -> str:
    """A mean score."""
    return "failed" if value is None else number(value)


def times(log: float) -> str:
    """A ratio, from its logarithm."""
    value = math.exp(min(log, 700))
    return f"{value:.3f}" if value < 10 else number(value)


def ratio(found: Ratio | None) -> str:
    """A ratio and its interval.

    >>> ratio(Ratio(-0.1, -0.2, 0.0))
    '0.905 (0.819 to 1.000)'
    """
    if found is None:
        return "none"
    return times(found.log) + (
        f" ({times(found.low)} to {times(found.high)})" if found.low < found.high < math.inf else ""
    )


def change(log: float) -> str:
    """A ratio as a change.

    >>> change(-0.1), change(2.0)
    ('-9.5%', '7.39 times')
    """
    return f"{math.expm1(log):+.1%}" if log < 1 else f"{math.exp(min(log, 700)):.3g} times"


def contrast(found: Contrast | None) -> str:
    """One dataset's comparison, for a table."""
    if found is None:
        return ""
    if found.same:
        return "same model"
    return f"{ratio(found.ratio) if found.ratio else 'a fit failed'}: {found.call}"


def p_value(value: float) -> str:
    """A p-value."""
    return "<0.001" if value < 0.001 else f"{value:.3f}"


def names(some: Sequence[str], most: int = 12) -> str:
    """A list of names, cut short."""
    return ", ".join(some[:most]) + (f" and {len(some) - most} more" if len(some) > most else "") or "none"


def votes(some: Iterable[str]) -> str:
    """Names with their counts, commonest first.

    >>> votes(["gamma", "normal", "normal"])
    'normal 2, gamma 1'
    """
    return ", ".join(f"{name} {count}" for name, count in Counter(some).most_common())


def finding(tally: Tally, side: str, baseline: str) -> str:
    """A tally as a sentence."""
    lead, total, differing = f"On {tally.metric}, {side}", len(tally.contrasts), len(tally.differing)
    if not differing:
        return f"{lead} was the same model as {baseline} on {counted(total, 'table')}."
    sentence = f"{lead} {_VERBS[tally.call]} {baseline}"
    if found := tally.ratio:
        sentence += f": loss {change(found.log)}"
        sentence += f" ({change(found.low)} to {change(found.high)})" if found.high < math.inf else ""
    if total > 1:
        sentence += (
            f" on the {differing} of {total} tables where they differ" if differing < total else f" on {total} tables"
        )
    if tally.call is Call.CANNOT_TELL and found and found.call(tally.tie) in (Call.WIN, Call.LOSS):
        sentence += f", but the corrected test does not confirm it (p = {tally.p_value:.2f})"
    return sentence + (f"; a fit failed on {counted(tally.failed, 'table')}." if tally.failed else ".")
