"""The parser-independent model of a decoded page. `elements.py` has the element builders."""

from dataclasses import dataclass, replace
from enum import StrEnum
from typing import NamedTuple

from parseproof.document.block import Block, Status
from parseproof.document.box import Box
from parseproof.document.table import Table
from parseproof.document.text import Text


class Kind(StrEnum):
    """The class of an element. Its value is the `label` of a `Block`, the stored form of an element."""

    TEXT = "Text"
    TITLE = "Title"
    HEADING = "Section-header"
    LIST_ITEM = "List-item"
    CONTENTS = "TOC"  # a table of contents
    BIBLIOGRAPHY = "Bibliography"
    FOOTNOTE = "Footnote"
    CAPTION = "Caption"
    PAGE_HEADER = "Page-header"
    PAGE_FOOTER = "Page-footer"  # page numbers too
    PICTURE = "Picture"
    FORMULA = "Formula"
    CODE = "Code"
    TABLE = "Table"
    CHART = "Chart"
    PAGE = "Page"  # the final Markdown of a whole page; stored with the label Text
    OTHER = "Other"

    @classmethod
    def _missing_(cls, value: object) -> Kind:
        """Map an unknown label to `OTHER`."""
        return cls.OTHER


HEADER_FOOTER_KINDS = (Kind.PAGE_HEADER, Kind.PAGE_FOOTER)
# Floats, in the typesetting sense: the classes that can interrupt a sentence at a column or page break. A margin note
# has the class OTHER.
FLOAT_KINDS = (Kind.PICTURE, Kind.CHART, Kind.TABLE, Kind.CAPTION, Kind.OTHER)
# The classes whose regions are cropped and sent to the parser in a second pass.
CROPPED_KINDS = (Kind.TABLE, Kind.CHART)

MAX_HEADING_LEVEL = 6  # in Markdown and HTML

# The only entry of `Page.errors` that implies no loss of text.
BAD_COORDINATE_ERROR = "a block has a bad or missing coordinate"


class Chart(NamedTuple):
    """The text and data tables extracted from a chart."""

    type: str  # such as "bar"
    parts: tuple[Text | Table, ...]


Part = Text | Table | Chart


@dataclass(frozen=True, slots=True)
class Element:
    """A page element, such as a paragraph, heading or table. `parts` are concatenated without a separator."""

    kind: Kind
    box: Box | None
    parts: tuple[Part, ...] = ()

    # Structure that the text does not encode. Leave these unset if the text already has its Markdown marker: a `#`, a
    # bullet or a code fence.
    level: int = 0  # of a heading, from 1 to 6
    marker: str = ""  # of a list item, as printed: "•", "3." or "(b)"
    depth: int = 0  # of a list item: its nesting depth, 0 in the outermost list
    language: str = ""  # of code
    described: bool = False  # the text is the model's description of a picture, not text that the picture shows
    starts_column: bool = False  # first in a page column, so it may continue the previous paragraph's sentence

    # A table or chart may be parsed twice, from the page and from a crop. These two fields decide which is used.
    is_valid: bool = True  # False for a malformed table, or a chart that has no usable data table
    columns: int | None = None  # a table's column count; None if its rows differ in width

    # The parser's original label, box and text. If set, `label`, `original_box` and `text` return them.
    source: Block | None = None

    @property
    def label(self) -> str:
        """The class name that this element has in a prediction's `blocks`."""
        return self.source.label if self.source else (Kind.TEXT if self.kind is Kind.PAGE else self.kind).value

    @property
    def original_box(self) -> Box | None:
        """The parser's original box, whose corners may be inverted."""
        return self.source.box if self.source else self.box

    @property
    def text(self) -> str:
        """The text of all parts, for comparisons. `postprocess` generates the Markdown."""
        return self.source.text if self.source else " ".join(map(_extract_text, self.parts))

    def replace_box(self, box: Box | None) -> Element:
        """Return a copy with `box` as its box and as the box of its `source`."""
        return replace(self, box=box, source=self.source and Block(self.source.label, box, self.source.text))


@dataclass(frozen=True, slots=True)
class Page:
    """A decoded response: its elements in reading order, and the decoding errors."""

    elements: tuple[Element, ...]
    status: Status = "ok"
    errors: tuple[str, ...] = ()
    unfinished: bool = False  # the response is truncated inside the last element
    layout: tuple[Block, ...] = ()  # boxes returned apart from the Markdown; if set, the prediction's `blocks`


def _extract_text(part: Part) -> str:
    if isinstance(part, Text):
        return part.text
    if isinstance(part, Chart):
        return " ".join(map(_extract_text, part.parts))
    return "\n".join(" ".join(cell.text for cell in row) for row in part.rows)
