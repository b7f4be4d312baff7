"""Assign a level to every heading of a document."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from html import escape

from parseproof.document.page import MAX_HEADING_LEVEL, Element, Kind
from parseproof.document.text import Markup, Text
from parseproof.formats.documents import Bookmark

_DEFAULT_LEVELS = {Kind.TITLE: 1, Kind.HEADING: 2}
_HEADING_MARKER = re.compile(r"(#{1,6})[ \t]++")
# A line break inside a heading, with the spaces around it. It is followed by neither a blank line nor a `#`.
_SINGLE_LINE_BREAK = re.compile(r"(?<!\s)[^\S\n]*+\n(?![\n#])[^\S\n]*+")
# A number such as `3`, `3.2.1` or `A.1`, after any style markup. The groups are its first component, its remaining
# components, and the first character of the text after it.
_SECTION_NUMBER = re.compile(
    r"[*_]*+(?:<[bi]>)*+([0-9]{1,2}|[A-Z](?=\.[0-9]))((?:\.[0-9]{1,2}){0,5})[.)]?[ \t]++(?=(\S))"
)
# `0.3.1` or `1.2.0`, as in a changelog. Sections are not numbered with zeros.
_VERSION_NUMBER = re.compile(r"0\.[0-9]+\.[0-9]+|[0-9]+\.[0-9]+\.0")
_ADMONITION_TITLES = frozenset(["note", "tip", "hint", "important", "attention", "caution", "warning", "danger"])
_STYLE_MARKUP = re.compile(r"</?[a-z]++>|[*_]")
_TAG_OR_NON_WORD = re.compile(r"</?[a-z]++>|[\W_]")


def assign_heading_levels(pages: dict[int, list[Element]], bookmarks: Sequence[Bookmark]) -> dict[int, list[Element]]:
    """Set the level of each heading in `pages` (elements by page number), and return the new elements.

    A level comes from the matching PDF bookmark, else from the section number, else from the parser. The document's
    title has level 1, and section `2.1` has level 3.
    """
    pages = _promote_bookmarked_text(pages, bookmarks)
    locations = [
        (page_number, element_index)
        for page_number, elements in pages.items()
        for element_index, element in enumerate(elements)
        if element.kind in _DEFAULT_LEVELS and element.parts and isinstance(element.parts[0], Text)
    ]
    headings = [_normalize_heading(pages[page_number][element_index]) for page_number, element_index in locations]
    bookmark_levels = _find_bookmark_levels(headings, [page_number for page_number, _ in locations], bookmarks)
    # Each heading's level from a bookmark or a section number, or 0 if it has neither.
    outline_levels = [
        level or _get_numbering_level(heading.text) for heading, level in zip(headings, bookmark_levels, strict=True)
    ]

    has_outline = any(outline_levels)
    top_section_level = min((level for level in outline_levels if level > 1), default=0)
    # For each heading, the first nonzero outline level from that heading on.
    next_outline_levels = [0] * (len(outline_levels) + 1)
    for index in reversed(range(len(outline_levels))):
        next_outline_levels[index] = outline_levels[index] or next_outline_levels[index + 1]
    result, section_level = {page_number: list(elements) for page_number, elements in pages.items()}, 0
    for (page_number, element_index), heading, level, next_level in zip(
        locations, headings, outline_levels, next_outline_levels, strict=False
    ):
        section_level = level or section_level
        if (
            has_outline
            and not level
            and heading.kind is Kind.HEADING
            and _get_title_key(heading.text) in _ADMONITION_TITLES
        ):
            result[page_number][element_index] = _convert_to_bold_text(heading)
            continue
        if not level:  # no bookmark or number: nest it in the current section if the next outline entry is a subsection
            level = (
                max(section_level + 1, next_level)
                if section_level and next_level > top_section_level
                else heading.level or _DEFAULT_LEVELS[heading.kind]
            )
        result[page_number][element_index] = replace(heading, level=min(MAX_HEADING_LEVEL, level))
    return result


def _convert_to_bold_text(heading: Element) -> Element:
    """Convert the title of an admonition, such as "Note", to bold text, because it does not start a section."""
    label = _STYLE_MARKUP.sub("", heading.text)
    return replace(heading, kind=Kind.TEXT, level=0, parts=(Text(f"<b>{escape(label, quote=False)}</b>", Markup.HTML),))


def _promote_bookmarked_text(
    pages: dict[int, list[Element]], bookmarks: Sequence[Bookmark]
) -> dict[int, list[Element]]:
    """Convert text to a heading if it is the only element of its page that matches a bookmark to that page."""
    titles: dict[int, set[str]] = defaultdict(set)
    for bookmark in bookmarks:
        titles[bookmark.page].add(_get_title_key(bookmark.title))
    result = dict(pages)
    for page_number in titles.keys() & pages.keys():
        keys = [_get_title_key(element.text) for element in pages[page_number]]
        promoted_keys = {title for title, count in Counter(keys).items() if title and count == 1} & titles[page_number]
        result[page_number] = [
            replace(element, kind=Kind.HEADING) if element.kind is Kind.TEXT and key in promoted_keys else element
            for element, key in zip(pages[page_number], keys, strict=True)
        ]
    return result


def _normalize_heading(heading: Element) -> Element:
    """Join the lines of `heading`, and convert its leading `#` marks to its `level`."""
    first_part = heading.parts[0]
    assert isinstance(first_part, Text)
    text, level = first_part.text, heading.level
    text = text if first_part.markup is Markup.PLAIN else text.replace("<br>", " ")
    if first_part.markup is Markup.MARKDOWN and (hashes := _HEADING_MARKER.match(text)):
        text, level = text[hashes.end() :], len(hashes[1])
    return replace(
        heading, parts=(first_part._replace(text=_SINGLE_LINE_BREAK.sub(" ", text)), *heading.parts[1:]), level=level
    )


def _get_numbering_level(text: str) -> int:
    """Return the level of a section number, or 0 for no number, a quantity (`1.5 million`) or a version (`2.1.0`)."""
    match = _SECTION_NUMBER.match(text)
    is_section = match and not match[3].islower() and not _VERSION_NUMBER.fullmatch(match[1] + match[2])
    return 2 + match[2].count(".") if match and is_section else 0


def _find_bookmark_levels(
    headings: Sequence[Element], page_numbers: Sequence[int], bookmarks: Sequence[Bookmark]
) -> list[int]:
    """Return a level for each of `headings` from the bookmark with the same page and text, or 0 if there is none."""
    levels_by_page_and_title: dict[tuple[int, str], list[int]] = defaultdict(list)
    for bookmark in reversed(bookmarks):
        levels_by_page_and_title[bookmark.page, _get_title_key(bookmark.title)].append(bookmark.level)
    level_stacks = (
        levels_by_page_and_title[page_number, _get_title_key(heading.text)]
        for page_number, heading in zip(page_numbers, headings, strict=True)
    )
    matched_levels = [stack.pop() if stack else 0 for stack in level_stacks]
    top_level_bookmarks = [bookmark for bookmark in bookmarks if bookmark.level == 1]
    root_is_title = len(top_level_bookmarks) == 1 and not _get_numbering_level(top_level_bookmarks[0].title)
    starts_with_title = bool(headings) and headings[0].kind is Kind.TITLE and not _get_numbering_level(headings[0].text)
    # Level 1 is reserved for the document's title, so a heading's level is its bookmark's level plus one. Nothing is
    # added for the title itself, or for any heading if the title is the only top-level bookmark.
    return [
        level and (1 if level == 1 and starts_with_title and not heading_index else level + (not root_is_title))
        for heading_index, level in enumerate(matched_levels)
    ]


def _get_title_key(title: str) -> str:
    """Normalize `title` for matching. Its section number is removed, since a bookmark often omits it."""
    numbering = _SECTION_NUMBER.match(title)
    return _TAG_OR_NON_WORD.sub("", title[numbering.end() if numbering else 0 :]).casefold()
