"""The files of a page's folder, and the check that none of them is the user's."""

import html
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from analysis.output import OutputFolder
from analysis.store import PREDICTIONS_FILE

CSV_FILES = ("cells.csv", "strategies.csv", "prescriptions.csv")
VERDICT_FILES = ("verdict.json", "train.py")
KEPT_FROM_0_1 = "from-lossbench-0.1"
"""Version 0.1 kept no checksums, so an edit to its files cannot be ruled out. They are moved into this subfolder."""

_HEAD_OF_0_1 = """img-src data:; style-src 'unsafe-inline'">\n<link rel="icon" href="data:,">\n<title>"""


@dataclass(frozen=True)
class PageFolder:
    """Holds `<purpose>.html`, `<purpose>.md`, `<purpose>_figures/` and the page's attachments."""

    output: OutputFolder
    attachments: Sequence[str] = ()
    """The other files that will be written."""
    optional: Sequence[str] = ()
    """The files that only some pages of this kind come with."""

    @classmethod
    def for_report(cls, path: Path, *, verdict: bool, predictions: bool = False) -> Self:
        """The folder of `lossbench run` and `lossbench report`."""
        attachments = [*CSV_FILES, *(VERDICT_FILES if verdict else ()), *([PREDICTIONS_FILE] if predictions else ())]
        return cls(OutputFolder(path, "report"), attachments, (*VERDICT_FILES, PREDICTIONS_FILE))

    @classmethod
    def for_diagnosis(cls, path: Path) -> Self:
        """The folder of `lossbench diagnose`."""
        return cls(OutputFolder(path, "diagnosis"))

    @property
    def html(self) -> str:
        return f"{self.output.purpose}.html"

    @property
    def markdown(self) -> str:
        return f"{self.output.purpose}.md"

    @property
    def figures(self) -> str:
        return f"{self.output.purpose}_figures"

    def check(self, inputs: Sequence[Path] = ()) -> None:
        """Raise InputError if writing the page would cost the user a file. Nothing is written."""
        names, old = [self.html, self.markdown, *self.attachments], self._written_by_0_1()
        ours = filter(self.output.is_ours, self.optional)
        self.output.check_apart([*names, *old, *ours, f"{self.figures}/any.svg"], inputs)
        self.output.check(name for name in names if name not in old)

    def prepare(self) -> None:
        """Check again, and move what version 0.1 wrote out of the way."""
        self.check()
        for name in self._written_by_0_1():
            kept = self.output.path / KEPT_FROM_0_1 / name
            kept.parent.mkdir(parents=True, exist_ok=True)
            (self.output.path / name).rename(kept)

    def write(self, files: Mapping[str, bytes]) -> None:
        """Write these files, and delete those of our figures that are not among them."""
        for name, content in files.items():
            self.output.write(name, content)
        for figure in (self.output.path / self.figures).glob("*.svg"):
            if (name := f"{self.figures}/{figure.name}") not in files:
                self.output.remove(name)

    def _written_by_0_1(self) -> list[str]:
        """The files of such a page, known by its head and by its HTML and Markdown still saying the same words."""
        folder = self.output.path
        if not ((folder / self.html).is_file() and (folder / self.markdown).is_file()):
            return []
        page, text = ((folder / name).read_text("utf-8", "replace") for name in (self.html, self.markdown))
        if _HEAD_OF_0_1 not in page or self.output.is_ours(self.html):
            return []
        shown = html.unescape(re.sub(r"(?s)<head>.*?</head>|<nav>.*?</nav>|<[^>]*>", " ", page))
        if _words(shown) != _words(re.sub(r"(?m)^!\[.*\)$", "", text)):
            return []
        figures = re.findall(rf"(?m)\]\(({self.figures}/\d+\.svg)\)$", text)
        names = [self.html, self.markdown, *figures, *(set(self.attachments) - set(VERDICT_FILES))]
        return [name for name in names if (folder / name).is_file() and not (folder / KEPT_FROM_0_1 / name).exists()]


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text)
