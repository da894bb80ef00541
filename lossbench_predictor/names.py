"""Finding a column by its name, however the name is spelt."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable

from .errors import InputError


def tidy(name: object) -> str:
    """A name without stray spaces."""
    return " ".join(unicodedata.normalize("NFC", str(name)).lstrip("\ufeff").split())


def name_key(name: object) -> str:
    """What two spellings of one name share.

    >>> name_key(" Weekly  Sales") == name_key("weekly_sales")
    True
    """
    return " ".join(unicodedata.normalize("NFKC", tidy(name)).casefold().replace("_", " ").split())


class Header:
    """Finds columns by name: as spelt if there is such a column, else in any letter case or spacing."""

    def __init__(self, names: Iterable[object]) -> None:
        self.names = [tidy(name) or f"Unnamed: {position}" for position, name in enumerate(names)]
        self._alike = defaultdict(list)
        for position, name in enumerate(self.names):
            self._alike[name_key(name)].append(position)

    def matches(self, name: str) -> list[int]:
        """The positions of the columns of this name."""
        alike = self._alike.get(name_key(name), [])
        return [position for position in alike if self.names[position] == tidy(name)] or alike

    def only(self, positions: list[int]) -> int:
        """The one position among `matches`."""
        first, *others = positions
        if others:
            raise InputError(
                f"Columns {first + 1} and {others[0] + 1} are both named {self.names[first]!r}; rename or remove one."
            )
        return first
