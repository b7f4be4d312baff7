"""The ground truth of a sample page: a synthetic page that `pages.py` generates for the built-in benchmark."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from parseproof.document.box import Box

# The feature that a page tests. A "mixed" page has text beside a table or a chart.
PageFeature = Literal["table", "chart", "text", "columns", "formulas", "mixed"]


@dataclass(frozen=True)
class SampleTable:
    html: str
    grid: tuple[tuple[str, ...], ...]  # a spanning cell's text is repeated at every position that it covers
    header_rows: int  # the number of rows at the top that are headers


class ChartPoint(NamedTuple):
    """A value that is printed on a chart."""

    category: str
    series: str
    value: str


@dataclass(frozen=True)
class SampleElement:
    label: str  # the element's class, a value of `document.page.Kind` such as "Table"
    box: Box
    text: str  # as printed, on one line and without markup; a list item's has no bullet or number
    markdown: str  # HTML for a table and for a chart's data; `$$...$$` for a formula
    table: SampleTable | None = None
    points: tuple[ChartPoint, ...] = ()  # of a chart
    latex: str | None = None  # of a formula


@dataclass(frozen=True)
class SamplePage:
    name: str
    kind: PageFeature
    pdf: bytes
    elements: tuple[SampleElement, ...]  # in reading order, from the page header to the page footer
