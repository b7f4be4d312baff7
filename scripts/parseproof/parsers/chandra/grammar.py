"""Decode the Chandra model's response: a list of `<div data-bbox="x1 y1 x2 y2" data-label="Label">HTML</div>` blocks.

Each block becomes one element, whatever HTML it contains, because it has one box.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from html import escape
from itertools import groupby
from typing import NamedTuple

from parseproof.document import elements
from parseproof.document.box import Box
from parseproof.document.markup.fences import format_code_block
from parseproof.document.markup.html import decode_entities, read_html_table, read_inline
from parseproof.document.page import Element, Kind, Page, Part
from parseproof.document.table import Table
from parseproof.document.text import Markup, Text
from parseproof.formats.response_text import strip_outer_fence, strip_reasoning
from parseproof.parsers.layout.blocks import (
    PAGE_SIZE_IN_THOUSANDTHS,
    build_box,
    build_element_from_parts,
    build_page,
    get_kind,
    parse_numbers,
    strip_truncated_tag,
)
from parseproof.postprocess.inline import convert_to_markdown

_ATTRIBUTES_PATTERN = r"[^<>]*+"

_MATH_ELEMENT_PATTERN = r"<math\b[^<>]*+>(?:[^<]++|<(?!/?math\b))*+</math>"
_REGEX_FLAGS = re.IGNORECASE | re.ASCII
# A block-level HTML tag. It also matches a whole `<math>` element, so that a `<` in LaTeX is not read as a tag.
_BLOCK_TAG = re.compile(
    rf"{_MATH_ELEMENT_PATTERN}|<(?P<closing>/?)(?P<name>p|div|h[1-6]|hr|[ou]l|li|table|pre)(?=[\s/>])"
    rf"(?P<attributes>{_ATTRIBUTES_PATTERN})>",
    _REGEX_FLAGS,
)
_DIV_TAG = re.compile(rf"<(?P<closing>/?)div(?=[\s>])(?P<attributes>{_ATTRIBUTES_PATTERN})>", _REGEX_FLAGS)
_UNCLOSED_MATH = re.compile(r"<math\b[^<>]*+>(?:[^<]++|<(?!/?math\b))*+\Z", _REGEX_FLAGS)
_IMG_TAG = re.compile(r"""<img(?=[\s/>])((?:"[^"]*+"|[^<>"]++)*+)>""", _REGEX_FLAGS)  # `alt` may contain `>`
_INLINE_TAG_IN_CODE = re.compile(r"</?(?:code|b|i|u|span|strong|br)(?=[\s/>])[^<>]*+>", _REGEX_FLAGS)
_CODE_LANGUAGE_CLASS = re.compile(r"""class=["'](?:language-([\w+#-]++)|(mermaid))""")
# A number, a bullet or a dash at the start of an item's text. A dash before a digit is a minus sign.
_PRINTED_LIST_MARKER = re.compile(r"(?P<number>[0-9]{1,9}[.)]) |[•◦▪●‣⁃] ?|[-–] (?![0-9])")
_MAX_LIST_DEPTH = 8
_PARAGRAPH_BREAK = Text("\n\n")


def _make_attribute_getter(name: str) -> Callable[[str], str]:
    """Return a function that extracts the value of the attribute `name` from a tag's attribute string."""
    pattern = re.compile(rf"""(?<![\w-]){name}\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|([^\s"']++))""", _REGEX_FLAGS)
    return lambda attributes: match[match.lastindex or 0] if (match := pattern.search(attributes)) else ""


_get_alt, _get_list_start = _make_attribute_getter("alt"), _make_attribute_getter("start")
_get_label, _get_bbox = _make_attribute_getter("data-label"), _make_attribute_getter("data-bbox")


class _Segment(NamedTuple):
    """A paragraph, heading, list item, table or code block inside a block's HTML."""

    tag_type: str  # "p", "h", "li", "table" or "pre"
    html: str
    prefix: str = ""  # the Markdown prefix of a heading or a list item


def _build_element_from_html(kind: Kind, box: Box | None, html: str) -> Element:
    """Build the element for a block's `html`. `kind` comes from its label, and is corrected to match the content."""
    if "<img" in html:
        html = _IMG_TAG.sub(_format_description if kind is Kind.PICTURE else "", html)
    segments = list(_split_segments(html + "</math>" * bool(_UNCLOSED_MATH.search(html))))
    tag_types = [segment.tag_type for segment in segments]
    if kind is Kind.CODE and tag_types == ["pre"]:
        return elements.code(box, *_read_code(segments[0].html))
    if tag_types == ["h"] and kind is not Kind.CODE:
        return Element(kind, box, (Text(segments[0].html, Markup.HTML),), level=len(segments[0].prefix) - 1)
    if kind is Kind.CODE or (kind is Kind.PICTURE and "table" in tag_types):
        kind = Kind.TEXT if kind is Kind.CODE else Kind.CHART
    parts = [part for content in _build_parts(segments) for part in (_PARAGRAPH_BREAK, content)][1:]
    element = build_element_from_parts(kind, box, parts)
    # `described` marks the text as the model's description of the picture, and not as text that it shows.
    return replace(element, described=True) if kind is Kind.PICTURE else element


def _format_description(img_tag: re.Match[str]) -> str:
    """Return the `alt` text of an `<img>` tag as an HTML paragraph."""
    return f"<p>{escape(decode_entities(_get_alt(img_tag[1])), quote=False)}</p>"


def _build_parts(segments: list[_Segment]) -> Iterator[Part]:
    for tag_type, group in groupby(segments, lambda segment: segment.tag_type):
        if tag_type == "li":
            yield Text("\n".join(map(_format_list_item, group)))
            continue
        for segment in group:
            if tag_type == "table":
                yield from _read_table(segment.html)
            elif tag_type == "pre":
                yield Text(format_code_block(*_read_code(segment.html)))
            else:
                text = Text(segment.html, Markup.HTML)
                yield Text(segment.prefix + convert_to_markdown(text).replace("\n", " ")) if segment.prefix else text


def _read_table(html: str) -> Iterator[Table | Text]:
    """Yield the table in `html`, or only its caption if it has no rows."""
    table = read_html_table(html)
    yield from [table] if table.rows else [Text(table.caption, Markup.HTML)] * bool(table.caption)


def _format_list_item(segment: _Segment) -> str:
    """Format a list item. A bullet or number at the start of its text replaces the one in `segment.prefix`."""
    text, prefix = convert_to_markdown(Text(segment.html, Markup.HTML)), segment.prefix
    if prefix.strip() and (marker := _PRINTED_LIST_MARKER.match(text)):
        prefix, text = (
            prefix[: len(prefix) - len(prefix.lstrip())] + f"{marker['number'] or '-'} ",
            text[marker.end() :],
        )
    return prefix + text.replace("\n", "\n" + " " * len(prefix))


def _read_code(html: str) -> tuple[str, str]:
    """Return the code in a `<pre>` element, and its language."""
    opening, _, content = html.partition(">")
    # The class is on the `<pre>` tag, or on a `<code>` tag at the start of its content.
    language = _CODE_LANGUAGE_CLASS.search(opening + content[:80])
    content = _INLINE_TAG_IN_CODE.sub(lambda tag: "\n" * tag[0].lower().startswith("<br"), content)
    return decode_entities(content).strip("\n"), (language[1] or language[2]) if language else ""


@dataclass(slots=True)
class _OpenList:
    number: int | None  # the next item's number; None for a bullet list
    indent: int  # the indentation of its markers
    marker_length: int = 0  # of its latest item's marker, such as "10. "


class _NestingState:
    """Track the open headings and lists while HTML is split into segments."""

    def __init__(self) -> None:
        self._lists: list[_OpenList] = []
        self._prefix = ""  # the prefix of the next segment

    def enter(self, name: str, attributes: str) -> None:
        """Update the state for the opening tag `name`."""
        if name in ("ul", "ol"):
            start = _get_list_start(attributes)
            number = int(start) if start.isdecimal() and len(start) < 9 else 1
            is_numbered = name == "ol" and "none" not in attributes  # such as `list-style-type: none`
            self._lists.append(_OpenList(number if is_numbered else None, self._get_indent()))
        elif name == "li":
            self._lists = self._lists or [_OpenList(number=None, indent=0)]
            current_list = self._lists[-1]
            marker = "- " if current_list.number is None else f"{current_list.number}. "
            current_list.number, current_list.marker_length = (
                None if current_list.number is None else current_list.number + 1,
                len(marker),
            )
            self._prefix = " " * current_list.indent + marker
        elif name[1:].isdigit() and not self._lists:  # h1 to h6
            self._prefix = "#" * int(name[1]) + " "

    def leave(self, name: str) -> None:
        """Update the state for the closing tag `name`."""
        if name in ("ul", "ol"):
            del self._lists[-1:]
        if name in ("ul", "ol", "li") or (name[1:].isdigit() and not self._lists):
            self._prefix = ""

    def build_segments(self, html: str) -> list[_Segment]:
        """Return the segment for the `html` between two block-level tags, or an empty list if it has no text."""
        if not (text := html.strip() and read_inline(html)):
            return []
        prefix, self._prefix = self._prefix, ""
        if self._lists:
            return [_Segment("li", text, prefix or " " * self._get_indent())]
        return [_Segment("h" if prefix else "p", text, prefix)]

    def _get_indent(self) -> int:
        current_list = self._lists[min(len(self._lists), _MAX_LIST_DEPTH) - 1] if self._lists else None
        return current_list.indent + current_list.marker_length if current_list else 0


def _split_segments(html: str) -> Iterator[_Segment]:
    state, position = _NestingState(), 0
    verbatim_tag, depth = "", 0  # the open `table` or `pre`, whose content is not split
    for tag in _BLOCK_TAG.finditer(html):
        name = (tag["name"] or "").lower()
        if depth:
            depth += (name == verbatim_tag) * (-1 if tag["closing"] else 1)
            if not depth:
                yield _Segment(verbatim_tag, html[position : tag.start()])
                position = tag.end()
        elif name:
            yield from state.build_segments(html[position : tag.start()])
            position = tag.end()
            if tag["closing"]:
                state.leave(name)
            elif name in ("table", "pre"):
                verbatim_tag, depth, position = name, 1, tag.start()
            else:
                state.enter(name, tag["attributes"])
    yield from [_Segment(verbatim_tag, html[position:])] if depth else state.build_segments(html[position:])


class _DivBlock(NamedTuple):
    """An outermost `<div>` of the response, or the text between two of them."""

    attributes: str | None  # None for text outside any block
    html: str
    is_closed: bool


def decode(raw_out: str) -> Page:
    """Decode the model's response text `raw_out` into a page, with one element per block."""
    response_text = strip_truncated_tag(strip_outer_fence(strip_reasoning(raw_out).strip()))
    blocks = list(_split_blocks(response_text))
    block_elements = [
        (block, _build_element(block)) for block in blocks if _get_label(block.attributes or "") != "Blank-Page"
    ]
    block_elements = [
        (block, element) for block, element in block_elements if block.attributes is not None or element.parts
    ]
    page_elements = [element for _, element in block_elements]
    if page_elements and all(block.attributes is None for block in blocks):
        return Page(tuple(page_elements), status="raw_fallback")  # the response is not in the block format
    errors = ["a block is not closed"] * any(not block.is_closed for block in blocks[:-1])
    return build_page(  # `unfinished`: the last element is truncated
        page_elements,
        errors,
        unfinished=bool(block_elements) and block_elements[-1][0] is blocks[-1] and not blocks[-1].is_closed,
    )


def _build_element(block: _DivBlock) -> Element:
    attributes = block.attributes or ""
    box = build_box(parse_numbers(_get_bbox(attributes)), PAGE_SIZE_IN_THOUSANDTHS)
    return _build_element_from_html(get_kind(_get_label(attributes)), box, block.html)


def _split_blocks(response_text: str) -> Iterator[_DivBlock]:
    """Yield the outermost divs and the text between them. An unclosed div ends at the next div with a label."""
    tags = list(_DIV_TAG.finditer(response_text))
    closing_tags = _match_closing_tags(tags)
    position, open_attributes = 0, None
    for index, tag in enumerate(tags):
        if (
            tag["closing"]
            or tag.start() < position
            or (open_attributes is not None and not _get_label(tag["attributes"]))
        ):
            continue
        if open_attributes is not None or response_text[position : tag.start()].strip():
            yield _DivBlock(open_attributes, response_text[position : tag.start()], is_closed=open_attributes is None)
        if end := closing_tags.get(index):
            yield _DivBlock(tag["attributes"], response_text[tag.end() : end.start()], is_closed=True)
        position, open_attributes = (end.end(), None) if end else (tag.end(), tag["attributes"])
    if open_attributes is not None or response_text[position:].strip():
        yield _DivBlock(open_attributes, response_text[position:], is_closed=open_attributes is None)


def _match_closing_tags(tags: list[re.Match[str]]) -> dict[int, re.Match[str]]:
    """Map the index in `tags` of each opening tag to its closing tag."""
    closing_tags, open_indices = {}, []
    for index, tag in enumerate(tags):
        if not tag["closing"]:
            open_indices.append(index)
        elif open_indices:
            closing_tags[open_indices.pop()] = tag
    return closing_tags
