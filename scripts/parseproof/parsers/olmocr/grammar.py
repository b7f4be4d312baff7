"""Decode olmOCR's response: front matter between two `---` lines, then a page of Markdown. It has no boxes."""

import re
from typing import NamedTuple

from parseproof.document import elements
from parseproof.document.markup.patterns import CODE_PATTERN
from parseproof.document.page import Element, Kind, Page
from parseproof.parsers.layout.blocks import build_raw_text_page

_BOOLEAN_KEYS = ("is_rotation_valid", "is_table", "is_diagram")
_FRONT_MATTER_KEYS = ("primary_language", "rotation_correction", *_BOOLEAN_KEYS)
# Also matches front matter that is truncated, in which case the group `closed` is None.
_FRONT_MATTER = re.compile(
    rf"\s*+---[ \t\r]*+(?P<fields>(?:\n(?:{'|'.join(_FRONT_MATTER_KEYS)}):[^\n]*+)*+)"
    r"(?:\n(?P<closed>---)[ \t\r]*+(?:\n|\Z)|\n[a-z_-]*+\Z)?"
)
# A figure is an image link on its own line. The box that its file name encodes is ignored, as in olmOCR's own code.
# The pattern also matches Markdown code, with no `description`, so that a link inside code is skipped.
_FIGURE_LINK = re.compile(rf"{CODE_PATTERN}|(?m:^!\[(?P<description>[^\n\[\]]*+)\]\(page_\w*+\.png\)[ \t]*+$)")


class Orientation(NamedTuple):
    is_upright: bool
    correction: int  # the anticlockwise rotation in degrees that sets the page upright


def parse_orientation(response_text: str) -> Orientation | None:
    """Return the orientation in the front matter, or None if that is incomplete or invalid."""
    front_matter = _FRONT_MATTER.match(response_text)
    if not (front_matter and front_matter["closed"]):
        return None
    lines = (line.partition(":") for line in front_matter["fields"].split("\n")[1:])
    fields = {key: value.strip().lower() for key, _, value in lines}
    if len(fields) < len(_FRONT_MATTER_KEYS) or not {fields[flag] for flag in _BOOLEAN_KEYS} <= {"true", "false"}:
        return None
    if fields["rotation_correction"] not in ("0", "90", "180", "270"):
        return None
    return Orientation(fields["is_rotation_valid"] == "true", int(fields["rotation_correction"]))


def decode(response_text: str) -> Page:
    """Decode `response_text` into the page's Markdown and its figures. The front matter is validated and dropped."""
    front_matter = _FRONT_MATTER.match(response_text)
    if not (front_matter and front_matter["fields"]):
        return build_raw_text_page(response_text)  # the whole response as one element
    page_elements = _split_figures(response_text[front_matter.end() :])
    errors = () if parse_orientation(response_text) else ("the front matter is damaged",)
    return Page(page_elements, "partial" if errors else "ok" if page_elements else "empty", errors)


def _split_figures(markdown: str) -> tuple[Element, ...]:
    """Split `markdown` into picture elements, which contain the figures' descriptions, and the text between them.

    `Kind.PAGE` marks Markdown that is not divided into elements, and `described` text that the page does not show.
    """
    page_elements, position = [], 0
    for figure in _FIGURE_LINK.finditer(markdown) if "](page_" in markdown else ():
        if figure["description"] is not None:
            page_elements.append(elements.markdown(Kind.PAGE, None, markdown[position : figure.start()]))
            page_elements.append(elements.markdown(Kind.PICTURE, None, figure["description"], described=True))
            position = figure.end()
    page_elements.append(elements.markdown(Kind.PAGE, None, markdown[position:]))
    return tuple(element for element in page_elements if element.parts)
