"""A report as blocks of plain text, before it becomes HTML or Markdown."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Text:
    """A paragraph. A note is set smaller."""

    text: str
    note: bool = False


@dataclass(frozen=True)
class Bullets:
    """A list. Findings are set off from the page."""

    items: Sequence[str]
    findings: bool = False


@dataclass(frozen=True)
class Table:
    """The first `labels` columns hold names, and the rest figures."""

    header: Sequence[str]
    rows: Sequence[Sequence[object]]
    labels: int = 1


@dataclass(frozen=True)
class Figure:
    """One drawing, narrow enough for a phone."""

    description: str
    svg: bytes


@dataclass(frozen=True)
class Figures:
    """Drawings side by side, as far as the page is wide."""

    figures: Sequence[Figure]


@dataclass(frozen=True)
class Section:
    """A titled part. A folded one opens on a click."""

    title: str
    blocks: Sequence["Block"]
    folded: bool = False


Block = Text | Bullets | Table | Figures | Section
