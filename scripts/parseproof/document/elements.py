"""Build the `Element`s that a parser's `decode` function returns for a model's response.

Parser plugins call these as `elements.plain(...)`, so each is named after its input format or its result. `**structure`
sets the `Element` fields for a heading's `level`, a list item's `marker` and `depth`, and `described`, which marks text
as the model's description of a picture.
"""

from typing import Any

from parseproof.document.block import Status
from parseproof.document.box import Box
from parseproof.document.markup.html import read_inline
from parseproof.document.markup.tables import read_parts
from parseproof.document.page import Element, Kind, Page
from parseproof.document.table import Table, count_columns
from parseproof.document.text import Markup, Text


def plain(kind: Kind, box: Box | None, text: str, **structure: Any) -> Element:
    """Build an element from plain text, in which `*`, `#` and `$` are literal characters."""
    return Element(kind, box, _build_text_parts(text.strip(), Markup.PLAIN), **structure)


def markdown(kind: Kind, box: Box | None, text: str, **structure: Any) -> Element:
    """Build an element from Markdown that includes its own `#`, bullet or code fence. Parses HTML and LaTeX tables."""
    if kind in (Kind.PAGE, Kind.CODE):
        return Element(kind, box, _build_text_parts(text.strip(), Markup.MARKDOWN), **structure)
    parts = read_parts(text.strip(), table_formats=("latex", "html"), skip_code_and_maths=kind is not Kind.TABLE)
    if len(parts) == 1 and isinstance(parts[0], Table):
        return table(box, parts[0], kind)
    return Element(kind, box, parts, **structure)


def html(kind: Kind, box: Box | None, text: str, **structure: Any) -> Element:
    """Build an element from an HTML paragraph. Removes all tags except styles, links, line breaks and `<math>`."""
    return Element(kind, box, _build_text_parts(read_inline(text), Markup.HTML), **structure)


def formula(box: Box | None, latex: str) -> Element:
    """Build a display formula from `latex`, with or without delimiters."""
    latex = latex.strip()
    has_delimiters = latex.startswith(("$", "\\[", "\\("))
    return Element(Kind.FORMULA, box, _build_text_parts(latex, Markup.MARKDOWN if has_delimiters else Markup.LATEX))


def code(box: Box | None, text: str, language: str = "") -> Element:
    """Build a code block from `text`, with or without a fence."""
    if text.startswith("```") and text.rstrip().endswith("```"):
        return markdown(Kind.CODE, box, text)
    return Element(Kind.CODE, box, _build_text_parts(text.rstrip().lstrip("\r\n"), Markup.PLAIN), language=language)


def table(box: Box | None, grid: Table, kind: Kind = Kind.TABLE) -> Element:
    """Build a table element from `grid`, as parsed by `document.markup`. Pass `Kind.CHART` for chart data."""
    column_count = count_columns(grid)
    return Element(kind, box, (grid,) if grid.rows else (), is_valid=column_count is not None, columns=column_count)


def whole_page(text: str, status: Status = "ok") -> Page:
    """Build a page from the Markdown of a whole page, without boxes. A blank `text` gets the status "empty"."""
    return Page((markdown(Kind.PAGE, None, text),), status) if text.strip() else Page((), "empty")


def _build_text_parts(text: str, markup: Markup) -> tuple[Text, ...]:
    return (Text(text, markup),) if text else ()
