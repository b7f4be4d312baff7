"""Write a document's Markdown from the elements of its pages.

Running lines (headers and footers that repeat on many pages) are removed, and sentences and tables are joined across
page breaks. A page mark records where a page starts, and is written as `<!-- page 3 -->`.
"""

import re
from collections import defaultdict
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import batched, takewhile
from operator import is_not
from typing import NamedTuple
from urllib.parse import quote

from parseproof.document import elements as element_builders
from parseproof.document.hyphens import extract_vocabulary
from parseproof.document.markup.tables import read_parts
from parseproof.document.page import FLOAT_KINDS, HEADER_FOOTER_KINDS, Element, Kind
from parseproof.document.table import Table
from parseproof.document.text import Markup, Text
from parseproof.formats.documents import Bookmark
from parseproof.postprocess.conventions import Conventions
from parseproof.postprocess.headers_footers import arrange_margin_lines, find_running_lines
from parseproof.postprocess.headings import assign_heading_levels
from parseproof.postprocess.joins import PAGE_MARK, find_continuation_rows, format_page_mark, join_sentence
from parseproof.postprocess.lists import structure_lists
from parseproof.postprocess.writer import MarkdownWriter, split_lines

# The text that `_build_entry` adds to a picture, which is not part of the page.
_PICTURE_LINK_OR_LABEL = re.compile(
    r"^ *+(?:!\[[\w-]++\]\(\S++|> (?:Text in|Description of) the picture:)", re.MULTILINE
)
# A page mark, with the preceding `<tr><td>` if it starts a table row, so that its HTML comment can go before the row.
_PAGE_MARK_WITH_ROW_START = re.compile(f"(<tr><t[dh][^<>]*+>)?{PAGE_MARK.pattern}")


@dataclass(frozen=True, slots=True)
class DocumentPage:
    number: int  # from 1
    elements: Sequence[Element] = ()
    pictures: Mapping[int, str] = field(default_factory=dict)  # the path to link to, by index in `elements`
    notice: str = ""  # Markdown that says why the page is incomplete; no sentence or table is joined across it


@dataclass(slots=True)
class _Entry:
    """An item of the output: an element, and lines of Markdown that are written before it unchanged."""

    element: Element = field(default_factory=lambda: Element(Kind.OTHER, None))
    preceding_markdown: list[str] = field(default_factory=list)  # page marks, picture links and notices


class WrittenPage(NamedTuple):
    """One page's part of a document's Markdown."""

    markdown: str  # without the links and labels of pictures
    repeated_text: str  # intentionally omitted: running lines, page numbers and a continued table's header


def write_document(
    pages: Sequence[DocumentPage],
    conventions: Conventions,
    bookmarks: Sequence[Bookmark] = (),
    page_marks: bool = False,
    keep_headers_footers: bool = False,
    pipe_tables: bool = False,
) -> str:
    """Write `pages` with nested lists, heading levels and picture links, joining text across page breaks.

    `bookmarks` is the PDF's outline, which sets heading levels. `page_marks` adds a comment where each page starts, and
    `pipe_tables` writes pipe tables instead of HTML where possible.
    """
    entries, _ = _build_entries(pages, bookmarks, page_marks, keep_headers_footers)
    markdown = _write_entries(entries, MarkdownWriter(conventions, pipe_tables))
    return (
        _PAGE_MARK_WITH_ROW_START.sub(lambda mark: f"<!-- page {mark[2]} -->{mark[1] or ''}", markdown)
        if page_marks
        else markdown
    )


def split_document(
    pages: Sequence[DocumentPage],
    conventions: Conventions,
    bookmarks: Sequence[Bookmark] = (),
    keep_headers_footers: bool = False,
    pipe_tables: bool = False,
) -> list[WrittenPage]:
    """Return the output of `write_document`, split at its page marks, with one item for each of `pages`."""
    entries, repeated_texts = _build_entries(
        pages, bookmarks, page_marks=True, keep_headers_footers=keep_headers_footers
    )
    _, *numbers_and_texts = PAGE_MARK.split(_write_entries(entries, MarkdownWriter(conventions, pipe_tables)))
    markdown_by_page: dict[str, list[str]] = defaultdict(list)
    for number, markdown in batched(numbers_and_texts, 2, strict=True):
        markdown_by_page[number].append(markdown)
    return [
        WrittenPage(
            _PICTURE_LINK_OR_LABEL.sub("", "".join(markdown_by_page[str(page.number)])),
            "\n".join(repeated_texts[page.number]),
        )
        for page in pages
    ]


def _build_entries(
    pages: Sequence[DocumentPage], bookmarks: Sequence[Bookmark], page_marks: bool, keep_headers_footers: bool
) -> tuple[list[_Entry], dict[int, list[str]]]:
    """Return the document's entries in order, and the repeated texts that were omitted, by page number."""
    elements_by_page = {page.number: list(map(_prepare_element, page.elements)) for page in pages}
    links_by_element_id = {
        id(elements_by_page[page.number][index]): path for page in pages for index, path in page.pictures.items()
    }
    running_line_ids = (
        set() if keep_headers_footers else find_running_lines(elements_by_page) - links_by_element_id.keys()
    )
    repeated_texts = {
        number: [element.text for element in page if id(element) in running_line_ids]
        for number, page in elements_by_page.items()
    }
    if not keep_headers_footers:
        elements_by_page = {
            number: arrange_margin_lines([element for element in page if id(element) not in running_line_ids])
            for number, page in elements_by_page.items()
        }
    elements_by_page = assign_heading_levels(elements_by_page, bookmarks)
    vocabulary = (  # the document's words, which decide whether a hyphen at a page break is retained
        extract_vocabulary(" ".join(element.text for page in elements_by_page.values() for element in page))
        if pages[1:]
        else ()
    )
    # Elements of these kinds do not end a sentence at a page break. They are written after the joined sentence.
    skipped_kinds = (Kind.FOOTNOTE,) if keep_headers_footers else (Kind.FOOTNOTE, *HEADER_FOOTER_KINDS)

    entries: list[_Entry] = []
    open_entry: _Entry | None = None  # the previous page's last entry that the next page may continue
    for page in pages:
        page_entries = [
            _build_entry(element, links_by_element_id.get(id(element)))
            for element in structure_lists(elements_by_page[page.number])
        ]
        page_entries = [entry for entry in page_entries if entry.element.parts or entry.preceding_markdown]
        page_mark = format_page_mark(page.number) if page_marks else ""
        is_joined = False
        if open_entry and open_entry.element.parts and page_entries and page.number - 1 in elements_by_page:
            # Join tables only if the earlier table ends its page: a line between them, such as an account holder's
            # name, may show that they are separate.
            repeated_header = _join_table(open_entry, page_entries, page_mark) if open_entry is entries[-1] else None
            repeated_texts[page.number] += repeated_header or []
            is_joined = repeated_header is not None or _join_sentence(
                open_entry, page_entries, page_mark, vocabulary, skipped_kinds
            )
        if not is_joined:
            open_entry, page_entries = None, page_entries or [_Entry()]
            page_entries[0].preceding_markdown[:0] = [page_mark] * page_marks
        elif page_marks and open_entry is not entries[-1]:
            # This page's mark is now inside `open_entry`, and entries of the previous page, such as footnotes, follow
            # it. Mark those with the previous page's number, and then repeat this page's mark.
            *_, first_skipped = takewhile(partial(is_not, open_entry), reversed(entries))
            first_skipped.preceding_markdown = first_skipped.preceding_markdown or [format_page_mark(page.number - 1)]
            for entry in page_entries[:1]:
                entry.preceding_markdown.insert(0, page_mark)
        entries += page_entries
        open_entry = next(
            (entry for entry in reversed(page_entries) if entry.element.kind not in skipped_kinds), open_entry
        )
        if page.notice:
            entries.append(open_entry := _Entry(preceding_markdown=[page.notice]))
    return entries, repeated_texts


def _prepare_element(element: Element) -> Element:
    """Drop `element.source`, the parser's original text, and parse a table given as Markdown into a `Table`."""
    element, parts = replace(element, source=None), element.parts
    if element.kind is not Kind.TABLE or len(parts) != 1:
        return element
    if isinstance(parts[0], Text) and parts[0].markup is Markup.MARKDOWN:
        parts = read_parts(parts[0].text, ("html", "pipes"), skip_code_and_maths=False)
    if len(parts) == 1 and isinstance(parts[0], Table):
        return element_builders.table(element.box, parts[0]._replace(rows=list(parts[0].rows)))
    return replace(element, parts=parts)


def _build_entry(element: Element, picture: str | None) -> _Entry:
    """Return the entry for `element`, with a link to the image file `picture`. A picture's text gets a label."""
    link = [f"![{element.kind.value}]({quote(picture, errors='surrogateescape')})"] if picture else []
    if element.kind is not Kind.PICTURE or not element.parts:
        return _Entry(element, link)
    label = "Description of the picture:" if element.described else "Text in the picture:"
    first, *rest = element.parts
    if isinstance(first, Text) and not ("\n" in first.text and (element.described or "|" in first.text)):
        parts = (first._replace(text=" ".join([label, *first.text.split()])), *rest)
    else:
        parts = (Text(f"{label}\n\n"), first, *rest)
    return _Entry(replace(element, parts=parts), link)


def _join_table(open_entry: _Entry, page_entries: list[_Entry], page_mark: str) -> list[str] | None:
    """Append a page's first table to the table in `open_entry`, and return the texts of its repeated header cells.

    Returns None, and changes nothing, if the two are separate tables.
    """
    if not (rows := find_continuation_rows(open_entry.element, page_entries[0].element, page_mark)):
        return None
    continuation = page_entries.pop(0).element
    table, continued_table = open_entry.element.parts[0], continuation.parts[0]
    assert isinstance(table, Table)
    assert isinstance(table.rows, list)
    assert isinstance(continued_table, Table)
    table.rows.extend(rows)  # in place, as a table may run over thousands of pages
    open_entry.element = replace(open_entry.element, box=continuation.box)
    return [cell.text for row in continued_table.rows[: -len(rows)] for cell in row]


def _join_sentence(
    open_entry: _Entry,
    page_entries: list[_Entry],
    page_mark: str,
    vocabulary: Container[str],
    skipped_kinds: Sequence[Kind],
) -> bool:
    """Move a page's first paragraph into `open_entry` if the sentence there continues. Return whether it was moved."""
    index = next(  # floats, such as pictures, tables and captions, can interrupt the sentence
        (index for index, entry in enumerate(page_entries) if entry.element.kind not in (*FLOAT_KINDS, *skipped_kinds)),
        0,
    )
    joined_element = (
        join_sentence(open_entry.element, page_entries[index].element, page_mark, vocabulary)
        if page_entries[index].element.parts
        else None
    )
    if joined_element:
        del page_entries[index]
        open_entry.element = joined_element
    return joined_element is not None


def _write_entries(entries: Sequence[_Entry], writer: MarkdownWriter) -> str:
    paragraphs = []
    for entry, body in zip(entries, writer.write_elements([entry.element for entry in entries]), strict=True):
        if entry.element.kind is Kind.PICTURE and body:
            body = "\n".join(f"> {line}".rstrip() for line in split_lines(body))
        indent = body[: len(body) - len(body.lstrip(" "))]  # an unindented page mark would end the enclosing list
        paragraphs += [indent + line for line in entry.preceding_markdown] + ([body] if body else [])
    return "\n\n".join(paragraphs) + "\n" * bool(paragraphs)
