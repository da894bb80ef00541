"""Column names, and the row that holds them."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence

from benchmarks.errors import InputError, unknown_name

HEADER_ROWS = 100
"""The header is looked for in this many rows."""


def tidy(name: object) -> str:
    return " ".join(unicodedata.normalize("NFC", str(name)).lstrip("\ufeff").split())


def name_key(name: object) -> str:
    """What two spellings of one name share.

    >>> name_key(" Weekly  Sales") == name_key("weekly_sales")
    True
    """
    return " ".join(unicodedata.normalize("NFKC", str(name)).casefold().replace("_", " ").split())


class Header:
    """Finds columns by name: as spelled if there is such a column, else in any case or spacing."""

    def __init__(self, names: Iterable[object]) -> None:
        self.names = [tidy(name) or f"Unnamed: {position}" for position, name in enumerate(names)]
        self._alike = defaultdict(list)
        for position, name in enumerate(self.names):
            self._alike[name_key(name)].append(position)

    def matches(self, name: str) -> list[int]:
        alike = self._alike.get(name_key(name), [])
        return [position for position in alike if self.names[position] == tidy(name)] or alike

    def find_all(self, name: str, flag: str = "") -> list[int]:
        if positions := self.matches(name):
            return positions
        raise unknown_name(f"{flag} column".strip(), name, self.names)

    def find(self, name: str, flag: str = "") -> int:
        first, *others = self.find_all(name, flag)
        if others:
            raise InputError(f"Columns {first + 1} and {others[0] + 1} are both named {name!r}; rename or remove one.")
        return first


def find_header(rows: Sequence[Sequence[object]], wanted: Iterable[str]) -> tuple[int, bool]:
    """The position of the header among a file's first rows, and whether it holds a wanted name.

    Titles and group headings above the header fill fewer cells than it does.

    >>> find_header([["Price", "", ""], [], ["size", "town", "price"], ["1", "Ely", "2"]], ["price"])
    (2, True)
    """
    keys = {name_key(name) for name in wanted}
    filled = [[key for cell in row if (key := name_key(cell).lstrip("\ufeff"))] for row in rows[:HEADER_ROWS]]
    named = [position for position, row in enumerate(filled) if keys.intersection(row)]
    candidates = named or range(len(filled))
    widest = max((len(filled[position]) for position in candidates), default=0)
    return next((i for i in candidates if 3 * len(filled[i]) > 2 * widest), 0), bool(named)
