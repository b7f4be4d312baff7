"""Write elements as Markdown according to `Conventions`, the style that a benchmark or `convert` requires.

`conventions.published` reproduces the output of NVIDIA's published Nemotron runs. `conventions.escape_html` escapes
text that would render as HTML, a link or an image.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import TypeGuard

from parseproof.document.markup.fences import format_code_block
from parseproof.document.markup.tables import READER_BY_FORMAT, split_tables
from parseproof.document.page import HEADER_FOOTER_KINDS, MAX_HEADING_LEVEL, Chart, Element, Kind, Part
from parseproof.document.table import Table
from parseproof.document.text import Markup, Text
from parseproof.postprocess.charts import can_write_as_html, pair_captions, write_chart
from parseproof.postprocess.conventions import Conventions
from parseproof.postprocess.escaping import escape_cell_links, escape_code, escape_prose, escape_table
from parseproof.postprocess.inline import convert_to_escaped_markdown, convert_to_markdown, escape_inline
from parseproof.postprocess.joins import join_columns
from parseproof.postprocess.maths import delimit_formula, normalize_dollar_maths, restyle_maths
from parseproof.postprocess.tables import fits_pipe_syntax, write_escaped_pipe_table, write_html, write_pipe_table

BULLETS = "•◦▪●‣⁃–—"

_PROSE_KINDS = {Kind.TEXT, Kind.LIST_ITEM, Kind.CAPTION, Kind.HEADING, Kind.TITLE, Kind.FOOTNOTE, *HEADER_FOOTER_KINDS}
_DEFAULT_HEADING_PREFIXES = {Kind.TITLE: "# ", Kind.HEADING: "## "}
_LEADING_BULLET = re.compile(rf"\A[{BULLETS}][^\S\n]++")
_NUMBERED_LIST_MARKER = re.compile(r"[0-9]{1,9}[.)]")
_SOFT_HYPHEN = re.compile(r"(?<=[^\W\d_])\u00ad(?=[^\W\d_])")
_CODE_OR_MATHS = re.compile(r"[`$]|\\[(\[]")
# Literal text that Markdown would parse as a heading or a quotation: "# of crates", "> 40 kg".
_FALSE_BLOCK_MARKER = re.compile(r"# |> ?[0-9=]")
_CLOSING_HASHES = re.compile(r"(?<=[ \t])(?=#++\Z)")  # a renderer would strip these from a heading


class MarkdownWriter:
    """Write elements as Markdown. Create one per page or document, since it caches the HTML of each table."""

    def __init__(self, conventions: Conventions, pipe_tables: bool = False) -> None:
        """With `pipe_tables`, each table that pipe syntax can represent is written in that syntax."""
        self._conventions = conventions
        self._pipe_tables = pipe_tables
        self._html_cache: dict[int, tuple[Table, str]] = {}

    def write_markdown(self, elements: Sequence[Element]) -> str:
        return "\n\n".join(filter(None, self.write_elements(elements)))

    def write_elements(self, elements: Sequence[Element]) -> Iterator[str]:
        """Yield the Markdown of each of `elements`, or an empty string if the conventions omit it."""
        elements = join_columns(elements)  # rejoins a sentence that a column break splits
        # NVIDIA's published runs move a caption that is directly above a chart into that chart's tables.
        caption_index_by_chart = pair_captions(elements, _has_convertible_table) if self._conventions.published else {}
        caption_indices = set(caption_index_by_chart.values())
        list_formatter = _ListFormatter()
        for index, element in enumerate(elements):
            body = ""
            if element.parts and index not in caption_indices and self._is_included(element.kind):
                body = self._write_element(
                    element, elements[caption_index_by_chart[index]].text if index in caption_index_by_chart else ""
                )
            yield list_formatter.format_item(element, body) if body else ""

    def write_standalone_text(self, element: Element) -> str:
        """Return the text that is stored with the box of `element`: as the parser wrote it, but with tables in HTML."""
        parts = element.parts
        if element.source and element.kind is not Kind.TABLE:
            return element.source.text
        if element.source and any(isinstance(part, Chart) for part in parts):
            parts = (Text(element.source.text),)
        if element.kind is Kind.CODE:
            return _format_code(parts, element.language)
        texts = [self._write_standalone_part(part, element.kind) for part in parts]
        prefix = "".join(_convert_list_marker(element.marker)) if element.marker else _get_heading_prefix(element)
        return (prefix if texts and not element.source else "") + "".join(texts)

    def _write_standalone_part(self, part: Part, kind: Kind) -> str:
        if isinstance(part, Table):
            return self._write_cached_html(part)
        if isinstance(part, Chart):
            return write_chart(part)
        if kind is not Kind.TABLE:
            return convert_to_markdown(part)
        segments = split_tables(convert_to_markdown(part), ("latex", "pipes"), skip_code_and_maths=False)
        return "".join(
            text if table_format == "prose" else self._write_cached_html(READER_BY_FORMAT[table_format](text))
            for table_format, text in segments
        )

    def _is_included(self, kind: Kind) -> bool:
        conventions = self._conventions
        if kind in HEADER_FOOTER_KINDS:
            return conventions.page_furniture  # whether to keep headers and footers
        if kind is Kind.PICTURE:
            return conventions.picture_text
        if kind is Kind.CODE:
            return not conventions.tables_only
        return kind is not Kind.CHART or conventions.charts != "omit"

    def _write_element(self, element: Element, caption: str) -> str:
        """Return the Markdown of `element`. `caption` is the text of a caption that is moved into a chart, or empty."""
        conventions, kind = self._conventions, element.kind
        if kind is Kind.CODE:
            code = _format_code(element.parts, element.language)
            return escape_code(code) if conventions.escape_html else code

        first_part = element.parts[0]
        # Fast path for most elements: a single Markdown text with no table and no soft hyphen.
        if len(element.parts) == 1 and self._is_prose(first_part, kind) and "\u00ad" not in first_part.text:
            prefix = _get_heading_prefix(element) or _DEFAULT_HEADING_PREFIXES.get(kind, "")
            return self._write_prose(
                self._add_block_markers(first_part.text, element, prefix, is_only_part=True)
            ).strip()
        segments: list[str] = []
        for part in self._prepare_parts(element, caption):
            if isinstance(part, str):
                segments += self._write_prose_and_tables(part, kind)
            else:
                segments.append(self._write_table(part) if isinstance(part, Table) else part.text)
        if conventions.tables_only or conventions.html_tables or conventions.escape_html:
            return "\n\n".join(filter(None, map(str.strip, segments)))  # so that each table is an HTML block
        return "".join(segments).strip()

    def _is_prose(self, part: Part, kind: Kind) -> TypeGuard[Text]:
        """Return whether `part` is Markdown that need not be searched for tables."""
        if not isinstance(part, Text) or part.markup is not Markup.MARKDOWN or kind is Kind.PAGE:
            return False
        return not (self._conventions.tables_only or (self._conventions.html_tables and "|" in part.text))

    def _prepare_parts(self, element: Element, caption: str) -> list[str | Text | Table]:
        """Return the parts of `element`, with its heading or list marker.

        A `str` is Markdown whose maths delimiters must still be converted, and which must be escaped. A `Text` is
        Markdown that needs neither.
        """
        parts: list[str | Text | Table] = []
        for is_markdown, group in groupby(
            self._convert_parts(element.parts, caption), lambda part: isinstance(part, str)
        ):
            run = list(group)
            parts += ["".join(map(str, run))] if is_markdown else run
        if not parts or isinstance(parts[0], Table):
            parts.insert(0, "")

        kind, first = element.kind, parts[0]
        prefix = _get_heading_prefix(element) or _DEFAULT_HEADING_PREFIXES.get(kind, "")
        if isinstance(first, Text):
            parts[0] = Text(prefix + _CLOSING_HASHES.sub(r"\\", first.text)) if prefix else first
        elif isinstance(first, str):
            parts[0] = self._add_block_markers(first, element, prefix, is_only_part=len(parts) == 1)
        if kind in _PROSE_KINDS and "\u00ad" in (text := element.text) and not _CODE_OR_MATHS.search(text):
            return [_remove_soft_hyphens(part) for part in parts]
        return parts

    def _add_block_markers(self, text: str, element: Element, prefix: str, is_only_part: bool) -> str:
        """Return the first `text` of `element` with its heading `prefix`, list marker or formula delimiters."""
        if prefix:
            return text if text.startswith("#") and not element.level else prefix + text
        if element.kind is Kind.LIST_ITEM and not element.marker:
            return _LEADING_BULLET.sub("- ", text)
        if element.kind is Kind.FORMULA and is_only_part:
            return delimit_formula(text, self._conventions.maths)
        if self._conventions.escape_html and element.box and _FALSE_BLOCK_MARKER.match(text):
            return f"\\{text}"
        return text

    def _convert_parts(self, parts: Sequence[Part], caption: str) -> Iterator[str | Text | Table]:
        """Yield `parts` with text and charts converted to Markdown. `_prepare_parts` explains `str` and `Text`."""
        conventions = self._conventions
        for part in parts:
            if isinstance(part, Table):
                yield part
            elif isinstance(part, Text):
                is_literal = conventions.escape_html and part.markup in (Markup.PLAIN, Markup.HTML)
                yield Text(convert_to_escaped_markdown(part)) if is_literal else convert_to_markdown(part)
            elif conventions.published:
                yield write_chart(part, caption)
            elif conventions.charts != "omit":
                yield "\n\n"
                yield from (
                    convert_to_markdown(chart_part)
                    if isinstance(chart_part, Text)
                    else self._convert_chart_table(chart_part)
                    for chart_part in part.parts
                )
                yield "\n\n"

    def _convert_chart_table(self, table: Table) -> str | Text | Table:
        if table.markup is not Markup.PLAIN:
            return table
        return (
            Text(write_pipe_table(table, escape_inline)) if self._conventions.escape_html else write_pipe_table(table)
        )

    def _write_prose_and_tables(self, text: str, kind: Kind) -> Iterator[str]:
        """Yield the Markdown of `text` in segments. Each table that is converted or escaped is one segment."""
        conventions = self._conventions
        splits_pipe_tables = conventions.tables_only or conventions.html_tables
        splits_other_tables = conventions.tables_only or (
            kind is Kind.PAGE and (splits_pipe_tables or conventions.escape_html)
        )
        table_formats = ("latex", "html") * splits_other_tables + ("pipes",) * splits_pipe_tables
        for table_format, source in split_tables(
            text, table_formats, skip_code_and_maths=kind is not Kind.TABLE and not conventions.tables_only
        ):
            if table_format == "html" and not (
                self._pipe_tables and fits_pipe_syntax(READER_BY_FORMAT[table_format](source))
            ):
                yield escape_cell_links(escape_table(source)) if conventions.escape_html else source
            elif table_format != "prose":
                yield self._write_table(READER_BY_FORMAT[table_format](source))
            elif not conventions.tables_only:
                yield self._write_prose(source)

    def _write_prose(self, text: str) -> str:
        conventions = self._conventions
        if not conventions.escape_html:
            return restyle_maths(text, conventions.maths)
        text = text.strip()
        return escape_prose(
            normalize_dollar_maths(text) if conventions.maths == "dollars" else restyle_maths(text, conventions.maths)
        )

    def _write_table(self, table: Table) -> str:
        if self._pipe_tables and fits_pipe_syntax(table):
            return write_escaped_pipe_table(table, self._conventions)
        return (
            escape_cell_links(self._write_cached_html(table))
            if self._conventions.escape_html
            else self._write_cached_html(table)
        )

    def _write_cached_html(self, table: Table) -> str:
        if id(table) not in self._html_cache:  # the cache references the table, so its id is not reused
            self._html_cache[id(table)] = table, write_html(table, self._conventions)
        return self._html_cache[id(table)][1]


def split_lines(markdown: str) -> list[str]:
    """Split `markdown` into lines, with tabs expanded so that the lines can be indented or quoted."""
    return re.split(r"\r\n?|\n", markdown.expandtabs(4))


class _ListFormatter:
    """Add markers and indents to list items. An item is at most one level deeper than the previous item."""

    def __init__(self) -> None:
        self._markers: list[str] = []  # of the last item of each open list, outermost first

    def format_item(self, element: Element, body: str) -> str:
        if not element.marker:
            self._markers.clear()
            return body
        marker, text_prefix = _convert_list_marker(element.marker)  # `marker` is like "- ", "3. " or "3) "
        previous_markers = self._markers[element.depth : element.depth + 1]  # the previous sibling's, if there is one
        self._markers[element.depth :] = [marker]
        indent = " " * sum(map(len, self._markers[:-1]))
        first, *rest = split_lines(text_prefix + body)
        item = "\n".join([indent + marker + first, *(line and indent + " " * len(marker) + line for line in rest)])
        # A renderer numbers a list from its first item, so a gap in the numbers must start a new list.
        has_number_gap = (
            previous_markers
            and previous_markers[0][0].isdigit()
            and marker[0].isdigit()
            and int(marker[:-2]) != int(previous_markers[0][:-2]) + 1
        )
        return f"{indent}<!-- -->\n\n{item}" if has_number_gap else item


def _convert_list_marker(marker: str) -> tuple[str, str]:
    """Return the Markdown list marker, and a prefix for the item's text: `(b)` gives `- ` and `(b) `."""
    if _NUMBERED_LIST_MARKER.fullmatch(marker):
        return f"{marker} ", ""
    return "- ", f"{escape_inline(marker)} " if any(map(str.isalnum, marker)) else ""


def _get_heading_prefix(element: Element) -> str:
    return "#" * min(MAX_HEADING_LEVEL, element.level) + " " if element.level else ""


def _remove_soft_hyphens(part: str | Text | Table) -> str | Text | Table:
    if isinstance(part, Text):
        return Text(_SOFT_HYPHEN.sub("", part.text))
    return _SOFT_HYPHEN.sub("", part) if isinstance(part, str) else part


def _format_code(parts: Sequence[Part], language: str) -> str:
    texts = [part for part in parts if isinstance(part, Text)]
    return "".join(format_code_block(text, language) if markup is Markup.PLAIN else text for text, markup in texts)


def _has_convertible_table(chart: Element, _caption: str) -> bool:
    """Return whether `chart` has a table that can be written as HTML, and so can take a caption."""
    tables = [
        chart_part
        for part in chart.parts
        if isinstance(part, Chart)
        for chart_part in part.parts
        if isinstance(chart_part, Table)
    ]
    return any(map(can_write_as_html, tables))
