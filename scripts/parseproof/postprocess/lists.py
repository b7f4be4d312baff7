"""Split text into list items, and assign each item a marker and a nesting depth."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from parseproof.document.page import Element, Kind
from parseproof.document.text import Markup, Text

# The last two are the private-use characters of Word's bullets in the Wingdings and Symbol fonts.
_BULLET_PATTERN = "[•◦▪▫●○■□‣⁃∙➢➤►\uf0a7\uf0b7]"
_INDENT_PATTERN = r"^(?P<indent>[ \t]*+)"
# A dash before a digit may be a minus sign, so it is not a marker.
_MARKER_PATTERN = rf"{_BULLET_PATTERN}[^\S\n]*+|(?P<number>[0-9]{{1,9}}[.)])[^\S\n]++|[–—·*-][^\S\n]++(?![0-9])"
_BULLETED_ITEM = re.compile(rf"{_INDENT_PATTERN}{_BULLET_PATTERN}[^\S\n]*+", re.MULTILINE)
# In plain text, a continuation line can start with a number or a dash. In Markdown, that starts an item.
_PLAIN_ITEM = re.compile(rf"(?:\A|^(?=[ \t]*+{_BULLET_PATTERN})){_INDENT_PATTERN}(?:{_MARKER_PATTERN})", re.MULTILINE)
_MARKDOWN_ITEM = re.compile(rf"{_INDENT_PATTERN}(?:[*+-][^\S\n]++|{_MARKER_PATTERN})", re.MULTILINE)
# The range of horizontal offsets between two items that changes the depth, in fractions of the page width. A smaller
# offset is the same depth, and a larger one is another column.
_MIN_INDENT, _MAX_INDENT = 0.015, 0.15
_SPACE_WIDTH_FRACTION = 0.01  # the indent of one leading space, as a fraction of the page width


def structure_lists(elements: Sequence[Element]) -> list[Element]:
    """Split each of a page's `elements` that contains several list items, and convert indents to depths."""
    items = [item for element in elements for item in _split_items(element)]
    result: list[Element] = []
    for is_list, group in groupby(items, lambda item: item[0].kind is Kind.LIST_ITEM):
        group_items = list(group)
        needs_no_depths = not is_list or any(element.depth for element, _ in group_items)  # set by the parser
        result += [element for element, _ in group_items] if needs_no_depths else _assign_depths(group_items)
    return result


def _split_items(element: Element) -> Iterator[tuple[Element, int]]:
    """Yield each item, and the space count before its marker. A paragraph that starts with a bullet is split too."""
    first_part = element.parts[0] if element.parts else None
    is_list_item = element.kind is Kind.LIST_ITEM
    if element.marker or not isinstance(first_part, Text) or not (is_list_item or element.kind is Kind.TEXT):
        yield element, 0
        return
    pattern = (
        _BULLETED_ITEM if not is_list_item else _MARKDOWN_ITEM if first_part.markup is Markup.MARKDOWN else _PLAIN_ITEM
    )
    if not pattern.match(first_part.text):
        yield replace(element, marker="-") if is_list_item else element, 0
        return
    markers = list(pattern.finditer(first_part.text))
    if "```" in first_part.text or len(element.parts) > 1:
        del markers[1:]  # an item with a code block or further parts is not split
    for marker, end in zip(
        markers, [*(next_marker.start() for next_marker in markers[1:]), len(first_part.text)], strict=True
    ):
        body = first_part.text[marker.end() : end].strip()
        parts = (first_part._replace(text=body),) * bool(body) + element.parts[1:]
        number = marker.groupdict().get("number")
        yield (
            replace(element, kind=Kind.LIST_ITEM, parts=parts, marker=number or "-"),
            len(marker["indent"].expandtabs(4)),
        )


def _assign_depths(items: list[tuple[Element, int]]) -> Iterator[Element]:
    """Yield consecutive list `items`, each given with its leading space count, with `depth` set from the indent."""
    open_indents: list[float] = []  # the indent of each list that encloses the current item, outermost first
    previous_top = 0.0
    for element, space_count in items:
        indent = _measure_indent(element) + space_count * _SPACE_WIDTH_FRACTION
        if (
            open_indents
            and element.box
            and (element.box.y1 < previous_top or abs(indent - open_indents[-1]) > _MAX_INDENT)
        ):
            open_indents.clear()  # the list continues in a new column
        while open_indents and indent < open_indents[-1] - _MIN_INDENT:
            open_indents.pop()
        if not open_indents or indent > open_indents[-1] + _MIN_INDENT:
            open_indents.append(indent)
        previous_top = element.box.y1 if element.box else previous_top
        yield replace(element, depth=len(open_indents) - 1)


def _measure_indent(element: Element) -> float:
    """Return the distance from the left edge of the page, or from the right edge for right-to-left text."""
    if not element.box:
        return 0.0
    first_letter = next(filter(str.isalpha, element.text), "a")  # text without letters is left-to-right
    is_right_to_left = unicodedata.bidirectional(first_letter) in ("R", "AL")
    return 1 - element.box.x2 if is_right_to_left else element.box.x1
