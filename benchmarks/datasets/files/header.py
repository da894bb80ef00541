"""The row that holds the column names."""

from collections.abc import Iterable, Sequence

from lossbench_predictor.names import name_key

HEADER_ROWS = 100
"""The header is looked for in this many rows."""


def find_header(rows: Sequence[Sequence[object]], wanted: Iterable[str]) -> tuple[int, bool]:
    """The position of the header among a file's first rows, and whether it holds a wanted name.

    Titles and group headings above the header fill fewer cells than it does.

    >>> find_header([["Price", "", ""], [], ["size", "town", "price"], ["1", "Ely", "2"]], ["price"])
    (2, True)
    """
    keys = {name_key(name) for name in wanted}
    filled = [[key for cell in row if (key := name_key(cell))] for row in rows[:HEADER_ROWS]]
    named = [position for position, row in enumerate(filled) if keys.intersection(row)]
    candidates = named or range(len(filled))
    widest = max((len(filled[position]) for position in candidates), default=0)
    return next((i for i in candidates if 3 * len(filled[i]) > 2 * widest), 0), bool(named)
