"""Decode DocTags, the output format of granite-docling.

An element is `<tag><loc_X1><loc_Y1><loc_X2><loc_Y2>plain text</tag>`. Tables are in OTSL, a notation in which a token
such as `<fcel>` starts each cell and `<nl>` ends each row.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from parseproof.document import elements
from parseproof.document.box import Box
from parseproof.document.markup.otsl import CELL_TOKEN, has_stray_text, read_otsl, read_positions
from parseproof.document.page import BAD_COORDINATE_ERROR, Chart, Element, Kind, Page
from parseproof.document.table import Cell, Table
from parseproof.migrations.doctags import read_legacy_chart, read_legacy_table

_CHECKBOX_PREFIX_BY_TAG = {"checkbox_selected": "[x] ", "checkbox_unselected": "[ ] "}
# The tags of levels 0 and 1 are not listed, so those headings get the default level.
_HEADING_LEVEL_BY_TAG = {f"section_header_level_{level}": min(6, level + 1) for level in range(2, 7)}
_KIND_BY_TAG = {  # "smiles" is a chemical structure in SMILES notation
    **dict.fromkeys(["text", "paragraph", "handwritten_text", "form", "key_value_region", "smiles"], Kind.TEXT),
    **dict.fromkeys(_CHECKBOX_PREFIX_BY_TAG, Kind.TEXT),
    **{f"section_header_level_{level}": Kind.HEADING for level in range(7)},
    "title": Kind.TITLE,
    "list_item": Kind.LIST_ITEM,
    "document_index": Kind.CONTENTS,
    "reference": Kind.BIBLIOGRAPHY,
    "footnote": Kind.FOOTNOTE,
    "caption": Kind.CAPTION,
    "page_header": Kind.PAGE_HEADER,
    "page_footer": Kind.PAGE_FOOTER,
    "picture": Kind.PICTURE,
    "formula": Kind.FORMULA,
    "code": Kind.CODE,
    "otsl": Kind.TABLE,
    "chart": Kind.CHART,
}
# These elements can contain others, such as a caption.
_CONTAINER_TAGS = ("otsl", "picture", "chart", "code", "document_index", "form", "list_item")
_LIST_TAGS = ("ordered_list", "unordered_list")
_LIST_OPENING_TAGS = [f"<{name}>" for name in _LIST_TAGS]
_MAX_LIST_DEPTH = 8
_GRID_SIZE = 500  # the page's width and height in `<loc_N>` units

_COORDINATE_PATTERN = r"<loc_([0-9]{1,9}(?:\.[0-9]++)?)>"
_BOX_TOKENS = re.compile(rf"\s*+{_COORDINATE_PATTERN * 4}")
_ELEMENT_TAG = re.compile(rf"<(/?)({'|'.join((*_KIND_BY_TAG, *_LIST_TAGS))})>")
_IGNORED_TOKEN = re.compile(
    r"<loc_[^<>]*+>|</?(?:doctag|(?:un)?ordered_list|inline|page_break|(?:key|value|link)_[0-9]++)>"
    r"|</list_item>|<end_of_utterance>|<\|end_of_text\|>"
)
# The leading tags that classify a figure, such as `<bar_chart>`, but not OTSL's cell tokens. Captures the last tag.
_FIGURE_TYPE_TAGS = re.compile(r"(?:\s*+<(?!fcel|ecel|ched|rhed|srow|lcel|ucel|xcel)([a-z_]++)>)*+")
_CODE_LANGUAGE_TAG = re.compile(r"\s*+<_([^<>\s`]+)_>")  # such as `<_Python_>`
_ITEM_NUMBER = re.compile(r"(([0-9]{1,4})[.)])\s")  # groups: the marker, such as "3.", and its number
# Any other marker that an item's text starts with, such as "•", "(a)", "iv.", "[12]" or "1.2.".
_LIST_MARKER = re.compile(
    r"(?:[-*•◦▪●‣⁃–—]|\(?(?:[0-9]{1,4}|\w[0-9]{0,3}|[ivx]{2,4}|[IVX]{2,4})[.)]|\[\w{1,4}\]"
    r"|[0-9]{1,3}(?:\.[0-9]{1,3})++\.)(?:\s|$)"
)


@dataclass(slots=True)
class _ListState:
    """An open list, which numbers its items."""

    is_ordered: bool = False
    depth: int = 0
    last_number: int = 0

    def build_item(self, box: Box | None, text: str) -> Element:
        """Build the next item. A marker at the start of `text` overrides the list's marker."""
        self.last_number += 1
        marker = f"{self.last_number}." if self.is_ordered else "-"
        if number := _ITEM_NUMBER.match(text):
            self.last_number, marker, text = int(number[2]), number[1], text[number.end() :]
        elif _LIST_MARKER.match(text):
            marker = ""  # the text keeps its own marker
        return elements.plain(Kind.LIST_ITEM, box, text, marker=marker, depth=self.depth)


@dataclass(slots=True)
class _Node:
    """An element of the response. `content` has the text fragments between its children."""

    tag: str
    parent_list: _ListState = field(default_factory=_ListState)
    content: list[str] = field(default_factory=list)
    children: list[_Node] = field(default_factory=list)
    is_closed: bool = False  # whether its closing tag was found, or a list item's sublist


def decode(raw_out: str) -> Page:
    """Decode the closed elements of the response `raw_out`. A caption in a table or picture is a separate element."""
    nodes, outside_text = _read_nodes(raw_out)
    stray_text = _strip_tokens(outside_text)
    if not nodes:  # the status "raw_fallback" means that the response is not DocTags, and is used as plain text
        return Page((elements.plain(Kind.TEXT, None, stray_text),), "raw_fallback") if stray_text else Page((), "empty")
    page_elements = tuple(element for node in nodes for element in _flatten_node(node))
    has_error_by_message = {
        "an unclosed block was left out": not all(
            descendant.is_closed for node in nodes for descendant in (node, *node.children)
        ),
        BAD_COORDINATE_ERROR: any(element.box is None for element in page_elements),
        "text outside any block was left out": bool(stray_text),
        "text outside any cell was left out": any(map(_has_text_outside_cells, nodes)),
    }
    errors = tuple(message for message, has_failed in has_error_by_message.items() if has_failed)
    return Page(page_elements, "partial" if errors else "ok", errors)


def _read_nodes(response_text: str) -> tuple[list[_Node], str]:
    """Return the element nodes, nested at most one level deep, and the text outside them."""
    root = _Node("doctag")
    stack = [root]
    open_lists = [_ListState()]  # the first is for items outside any list
    position = 0
    for tag in _ELEMENT_TAG.finditer(response_text):
        is_closing, name = tag.groups()
        if name in _LIST_TAGS:
            if not is_closing:
                open_lists.append(_ListState(name == "ordered_list", min(len(open_lists) - 1, _MAX_LIST_DEPTH)))
                if stack[-1].tag == "list_item":  # the text of an item ends where its sublist starts
                    stack[-1].is_closed = True
            elif len(open_lists) > 1:
                open_lists.pop()
            continue
        open_tags = [node.tag for node in stack]
        # Inside an element, a tag that neither closes an element nor has a location is literal text.
        if name not in open_tags if is_closing else len(stack) > 1 and not response_text.startswith("<loc_", tag.end()):
            continue
        stack[-1].content.append(response_text[position : tag.start()])
        position = tag.end()
        if is_closing:
            depth = len(stack) - 1 - open_tags[::-1].index(name)
            stack[depth].is_closed = True
            del stack[depth:]
        else:
            is_nested = len(stack) > 1 and stack[1].tag in _CONTAINER_TAGS and name not in _CONTAINER_TAGS
            del stack[2 if is_nested else 1 :]
            stack[-1].children.append(_Node(name, open_lists[-1]))
            stack.append(stack[-1].children[-1])
    stack[-1].content.append(response_text[position:])
    return root.children, " ".join(root.content)


def _has_text_outside_cells(node: _Node) -> bool:
    if not node.is_closed or _KIND_BY_TAG[node.tag] not in (Kind.TABLE, Kind.CONTENTS, Kind.PICTURE, Kind.CHART):
        return False
    return has_stray_text(_FIGURE_TYPE_TAGS.sub("", _strip_tokens("".join(node.content)), count=1))


def _flatten_node(node: _Node) -> Iterator[Element]:
    """Yield the elements for `node` and its children. Children that start above it precede it."""
    children = [_build_element(child) for child in node.children if child.is_closed]
    is_sublist_wrapper = node.tag == "list_item" and "".join(node.content).strip() in _LIST_OPENING_TAGS
    if not node.is_closed or is_sublist_wrapper:
        yield from children
        return
    parent = _build_element(node)
    is_above_flags = [bool(child.box and parent.box and child.box.y1 < parent.box.y1) for child in children]
    yield from (child for child, is_above in zip(children, is_above_flags, strict=True) if is_above)
    yield parent
    yield from (child for child, is_above in zip(children, is_above_flags, strict=True) if not is_above)


def _build_element(node: _Node) -> Element:
    kind, content = _KIND_BY_TAG[node.tag], "".join(node.content)
    corners = _BOX_TOKENS.match(content)
    box = Box.from_corners(*(round(float(number) / _GRID_SIZE, 6) for number in corners.groups())) if corners else None
    text = _strip_tokens(content)
    if kind in (Kind.PICTURE, Kind.CHART):
        return _build_figure(kind, box, text)
    if kind in (Kind.TABLE, Kind.CONTENTS) and CELL_TOKEN.search(text):
        return elements.table(box, read_otsl(text), kind)
    # Release 0.2 stored responses with tables rewritten in LaTeX, and charts in Markdown.
    if kind in (Kind.TABLE, Kind.CONTENTS) and (legacy_table := read_legacy_table(kind, box, text)):
        return legacy_table
    if kind is Kind.FORMULA:
        return elements.formula(box, text)
    if kind is Kind.CODE:
        language_tag = _CODE_LANGUAGE_TAG.match(text)
        language, text = (
            (language_tag[1].lower(), text[language_tag.end() :].strip()) if language_tag else ("unknown", text)
        )
        return elements.code(box, text, "" if language == "unknown" else language)
    if kind is Kind.LIST_ITEM:
        return node.parent_list.build_item(box, text)
    text = text and _CHECKBOX_PREFIX_BY_TAG.get(node.tag, "") + text
    return elements.plain(kind, box, text, level=_HEADING_LEVEL_BY_TAG.get(node.tag, 0))


def _build_figure(kind: Kind, box: Box | None, content: str) -> Element:
    """Build a chart if `content` has a data table, or else a picture. A chart without data is marked as invalid."""
    type_match = _FIGURE_TYPE_TAGS.match(content)
    assert type_match
    text, figure_type = content[type_match.end() :].strip(), type_match[1] or "unknown"
    if CELL_TOKEN.search(text):
        values = Table([[Cell(" ".join(cell.split())) for _, cell in row] for row in read_positions(text)])
        return Element(Kind.CHART, box, (Chart(figure_type.removesuffix("_chart"), (values,)),))
    if legacy_chart := read_legacy_chart(box, text):
        return legacy_chart
    figure = elements.plain(Kind.CHART if figure_type.endswith("_chart") else kind, box, text)
    return replace(figure, is_valid=False) if figure.kind is Kind.CHART else figure


def _strip_tokens(content: str) -> str:
    return _IGNORED_TOKEN.sub(" ", content).strip()
