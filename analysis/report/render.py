"""Writing a document as one HTML file, and as Markdown beside its figures."""

import base64
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from analysis.report.document import Block, Bullets, Figures, Section, Table, Text
from analysis.report.folder import PageFolder

_MARKUP = re.compile(r"[\\`*\[\]<>|#~&$]|(?<![^\W_])_|_(?![^\W_])|:(?=//|\w+:)|(?<=www)\.|^[-+=](?![\d.])")


def write_page(document: Section, folder: PageFolder) -> Path:
    """Write the HTML, the Markdown and its figures, and return the first."""
    figures: dict[str, bytes] = {}
    markdown = "\n\n".join(_markdown(document, 1, folder.figures, figures))
    folder.write({**figures, folder.markdown: f"{markdown}\n".encode(), folder.html: _html(document).encode()})
    return folder.output.path / folder.html


def escape_markdown(text: object) -> str:
    r"""Text that Markdown shows as it is.

    >>> print(escape_markdown("a|b *c* squared_error <i>"))
    a\|b \*c\* squared_error \<i\>
    """
    return _MARKUP.sub(r"\\\g<0>", " ".join(str(text).split()))


def _html(document: Section) -> str:
    environment = Environment(
        loader=PackageLoader("analysis.report"), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    environment.filters["kind"] = lambda block: type(block).__name__
    environment.filters["base64"] = lambda data: base64.b64encode(data).decode()
    return environment.get_template("page.html").render(document=document)


def _markdown(block: Block, level: int, folder: str, figures: dict[str, bytes]) -> Iterator[str]:
    match block:
        case Text():
            yield escape_markdown(block.text)
        case Bullets():
            yield "\n".join(f"- {escape_markdown(item)}" for item in block.items)
        case Table():
            rule = "|" + "---|" * block.labels + "--:|" * (len(block.header) - block.labels)
            yield "\n".join([_row(block.header), rule, *map(_row, block.rows)])
        case Figures():
            links = []
            for figure in block.figures:
                name = f"{folder}/{len(figures) + 1:03}.svg"
                figures[name] = figure.svg
                links.append(f"![{escape_markdown(figure.description)}]({name})")
            yield "\n".join(links)
        case Section():
            yield f"{'#' * level} {escape_markdown(block.title)}"
            for child in block.blocks:
                yield from _markdown(child, level + 1, folder, figures)


def _row(cells: Sequence[object]) -> str:
    return f"| {' | '.join(map(escape_markdown, cells))} |"
