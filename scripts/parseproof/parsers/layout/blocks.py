"""Split a response into labelled blocks, and build elements and pages from them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from parseproof.document import elements
from parseproof.document.block import Block
from parseproof.document.box import Box
from parseproof.document.markup.tables import read_parts
from parseproof.document.page import BAD_COORDINATE_ERROR, Element, Kind, Page, Part
from parseproof.document.table import Table
from parseproof.document.text import Text

PAGE_SIZE_IN_THOUSANDTHS = (1000, 1000)  # the page's (width, height) for coordinates from 0 to 1000

_NUMBER = re.compile(r"-?[0-9]++(?:\.[0-9]++)?")
_MATH_DELIMITER = re.compile(r"(?<!\\)(?:\$|\\[(\[])")  # an unescaped `$`, `\(` or `\[`
_TRUNCATED_TAG = re.compile(r"<(?:/?[a-zA-Z][^<>\n]*+|/)?\Z")
_CJK_IDEOGRAPH = re.compile("[\u3400-\u4dbf\u4e00-\u9fff]")  # such text has no spaces between words


# The labels that document parsing models emit for each kind of element, separated by spaces.
_LABELS_BY_KIND = {
    Kind.TITLE: "title doc_title",
    Kind.HEADING: "section section_header sub_title paragraph_title",
    Kind.LIST_ITEM: "list list_item list_group",
    Kind.CONTENTS: "index table_of_contents",
    Kind.BIBLIOGRAPHY: "bibliography ref_text",
    Kind.FOOTNOTE: "footnote page_footnote table_footnote figure_footnote image_footnote",
    Kind.CAPTION: "caption figure_title table_text "
    "table_caption figure_caption image_caption formula_caption code_caption",
    Kind.PAGE_HEADER: "header page_header",
    Kind.PAGE_FOOTER: "footer page_footer page_number",
    Kind.PICTURE: "picture image figure diagram signature",
    Kind.FORMULA: "formula equation equation_block",
    Kind.CODE: "code code_block",
    Kind.TABLE: "table",
    Kind.CHART: "chart",
}
_KINDS_BY_LABEL = {name: kind for kind, names in _LABELS_BY_KIND.items() for name in names.split()}


def parse_numbers(text: str) -> list[float]:
    return list(map(float, _NUMBER.findall(text)))


def build_box(corners: Sequence[float], size: tuple[int, int]) -> Box | None:
    """Return the box around one or more (x1, y1, x2, y2) groups in `corners`, normalized by the image `size`."""
    if not corners or len(corners) % 4:
        return None
    xs, ys, (width, height) = corners[::2], corners[1::2], size
    edges = min(xs) / width, min(ys) / height, max(xs) / width, max(ys) / height
    return Box._make([round(min(1.0, max(0.0, edge)), 6) for edge in edges])


def build_element(kind: Kind, box: Box | None, text: str, described: bool = False) -> Element:
    """Build an element from a block's Markdown `text`. Formulas need no delimiters, and code no fence.

    `described` means that a picture's `text` is the model's description of it, and is not printed on the page.
    """
    if kind is Kind.CODE:
        return elements.code(box, text.strip("\n"))
    if kind is Kind.FORMULA and not _MATH_DELIMITER.search(text):
        return elements.formula(box, text)
    if kind in (Kind.TABLE, Kind.CHART):
        # Parse LaTeX, HTML and Markdown ("pipes") tables, even those inside code or maths.
        parts = read_parts(text.strip(), table_formats=("latex", "html", "pipes"), skip_code_and_maths=False)
        return build_element_from_parts(kind, box, parts)
    return elements.markdown(kind, box, text, described=described and kind is Kind.PICTURE)


def build_element_from_parts(kind: Kind, box: Box | None, parts: Sequence[Part]) -> Element:
    if len(parts) == 1 and isinstance(parts[0], Table):
        return elements.table(box, parts[0], kind)
    return Element(kind, box, tuple(parts))


def strip_truncated_tag(text: str) -> str:
    """Remove an incomplete HTML tag from the end of the truncated `text`."""
    return _TRUNCATED_TAG.sub("", text)


def build_page(page_elements: Sequence[Element], errors: Sequence[str] = (), unfinished: bool = False) -> Page:
    """Build a page. `unfinished` means that the last element is truncated; it is retained if it has any text."""
    if unfinished:
        errors = [*errors, "the last block is unfinished"]
        if not (page_elements and page_elements[-1].parts):
            page_elements, unfinished = page_elements[:-1], False
    if any(element.box is None for element in page_elements):
        errors = [*errors, BAD_COORDINATE_ERROR]
    return Page(
        tuple(page_elements), "partial" if errors else "ok" if page_elements else "empty", tuple(errors), unfinished
    )


def build_raw_text_page(text: str) -> Page:
    """Build the page for a response that contains no block."""
    return elements.whole_page(text, "raw_fallback")


def merge_continued_paragraphs(page_elements: Sequence[Element], continuation_flags: Sequence[bool]) -> list[Element]:
    """Append each element whose flag in `continuation_flags` is set to the paragraph that it continues.

    The appended element stays in the list with no `parts`, so that its `source` keeps the original box and text.
    """
    merged_elements, paragraph_index = list(page_elements), None
    added_parts_by_index: dict[int, list[Part]] = {}
    for index, (element, is_continuation) in enumerate(zip(page_elements, continuation_flags, strict=True)):
        if element.kind is not Kind.TEXT or not element.parts:
            continue
        if is_continuation and paragraph_index is not None:
            separator = [] if _CJK_IDEOGRAPH.search(element.text) else [Text(" ")]
            added_parts_by_index.setdefault(paragraph_index, []).extend([*separator, *element.parts])
            merged_elements[index] = _replace_parts(element, ())
        else:
            paragraph_index = index
    for index, parts in added_parts_by_index.items():
        merged_elements[index] = _replace_parts(
            page_elements[index], _join_texts([*page_elements[index].parts, *parts])
        )
    return merged_elements


def _join_texts(parts: list[Part]) -> tuple[Part, ...]:
    texts = [part.text for part in parts if isinstance(part, Text)]
    return (Text("".join(texts)),) if len(texts) == len(parts) else tuple(parts)


def _replace_parts(element: Element, parts: tuple[Part, ...]) -> Element:
    """Return `element` with the content `parts`, and with its original label, box and text as its `source`."""
    return replace(element, parts=parts, source=Block(element.label, element.box, element.text))


def get_kind(label: str) -> Kind:
    """Return the kind for `label`, or text if it is unknown: models emit labels that their prompts do not list."""
    return _KINDS_BY_LABEL.get(label.strip().lower().replace("-", "_"), Kind.TEXT)


class MarkedBlock(NamedTuple):
    """A block of a response: the label and box from its marker, and the text up to the next marker."""

    label: str  # empty for text before the first marker
    box: Box | None
    text: str


@dataclass(frozen=True)
class MarkerSyntax:
    """The syntax of the marker, with a label and a box, that precedes each block of Markdown."""

    pattern: re.Pattern[str]  # matches a marker; its groups are the label and the corners
    truncated_pattern: re.Pattern[str]  # matches an incomplete marker at the end of a response
    size: tuple[int, int]  # the page's width and height, in the marker's coordinates

    def split(self, response_text: str, is_truncated: bool) -> tuple[list[MarkedBlock], bool]:
        """Return the blocks of `response_text`, and whether the last one is truncated."""
        leading_text, *fields = self.pattern.split(response_text)
        labels, corner_texts, block_texts = fields[::3], fields[1::3], fields[2::3]
        boxes = (build_box(parse_numbers(corners), self.size) for corners in corner_texts)
        blocks = [MarkedBlock("", None, leading_text), *map(MarkedBlock, labels, boxes, block_texts, strict=True)]
        text, removed_count = self.truncated_pattern.subn("", blocks[-1].text)
        unfinished = is_truncated and not removed_count
        blocks[-1] = blocks[-1]._replace(text=strip_truncated_tag(text) if unfinished else text)
        return blocks if blocks[0].text.strip() else blocks[1:], unfinished
