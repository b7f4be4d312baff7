"""Generate the sample pages, which are synthetic pages with a known ground truth.

Each TOML file in `assets` is laid out as a one-page PDF, and every element's box is recorded.
"""

from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, Literal

import msgspec
import pymupdf
from pymupdf import Rect

from parseproof.document.box import Box
from parseproof.sample.charts import draw_chart, extract_points
from parseproof.sample.ground_truth import PageFeature, SampleElement, SamplePage
from parseproof.sample.tables import build_table, draw_table, parse_cells
from parseproof.sample.typesetting import GREY, LINE_COLOUR, SANS, SERIF, Colour, TextStyle, draw_text, strip_markdown

WIDTH, HEIGHT = 420, 595  # A5, in points
_BODY_RECT = Rect(40, 62, WIDTH - 40, HEIGHT - 50)
_COLUMN_GAP_POINTS = 18
_HEADING_GAP_ABOVE_POINTS = 5
_DEFAULT_GAP_BELOW_POINTS = 12
_GAP_BELOW_POINTS_BY_LABEL = {"List-item": 7, "Caption": 8, "Section-header": 8, "Table": 16, "Chart": 16}
_HEADING_PREFIXES = {"Title": "# ", "Section-header": "## "}


class ElementSpec(msgspec.Struct, forbid_unknown_fields=True):
    """An element in a TOML file. `text` is inline Markdown, or the rows of a table or chart."""

    label: str  # a value of `document.page.Kind`
    text: str
    # The column of the page that it is drawn in. None spans both.
    column: Literal["left", "right"] | None = None
    marker: str = "•"  # of a list item
    header_rows: int = 1  # the number of header rows of a table
    ruled: bool = False  # a table with a full grid, instead of horizontal lines only
    is_line_chart: bool = msgspec.field(default=False, name="lines")  # instead of a bar chart
    latex: str | None = None  # the ground truth of a formula


class PageSpec(msgspec.Struct, forbid_unknown_fields=True):
    """The content of one TOML file."""

    kind: PageFeature  # its main content, such as "table" or "formulas"
    accent: Colour  # the colour of headings, table headers and a chart's first series
    header: str
    footer: str
    parts: list[ElementSpec]  # the body's elements, in reading order
    serif: bool = False  # use a serif font for the body


def build_sample_pages() -> list[SamplePage]:
    """Build the sample pages, sorted by name. The PDF bytes are deterministic for one PyMuPDF version."""
    return [_build_page(path) for path in sorted(Path(__file__).with_name("assets").glob("*.toml"))]


@cache
def _build_page(path: Path) -> SamplePage:
    page_spec = msgspec.toml.decode(path.read_bytes(), type=PageSpec)
    with pymupdf.open() as document:
        page = document.new_page(width=WIDTH, height=HEIGHT)
        # Decoration, which is not in the ground truth: a bar along the top edge, and a line above the footer.
        page.draw_rect((0, 0, WIDTH, 7), color=None, fill=page_spec.accent)
        page.draw_line((_BODY_RECT.x0, HEIGHT - 38), (_BODY_RECT.x1, HEIGHT - 38), color=LINE_COLOUR, width=0.5)
        elements = (
            _draw_header_or_footer(page, "Page-header", page_spec.header, top=26),
            *_draw_body(page, page_spec),
            _draw_header_or_footer(page, "Page-footer", page_spec.footer, top=HEIGHT - 31),
        )
        return SamplePage(
            path.stem, page_spec.kind, document.tobytes(garbage=3, deflate=True, no_new_id=True), elements
        )


def _draw_header_or_footer(page: pymupdf.Page, label: str, text: str, top: float) -> SampleElement:
    return _build_element(
        label, draw_text(page, text, TextStyle(size=7.5, colour=GREY), _BODY_RECT.x0, top, _BODY_RECT.x1), text, text
    )


def _draw_body(page: pymupdf.Page, page_spec: PageSpec) -> list[SampleElement]:
    """Draw the elements from top to bottom, each below the previous one in its column."""
    middle = WIDTH / 2
    x_range_by_column = {
        "left": (_BODY_RECT.x0, middle - _COLUMN_GAP_POINTS / 2),
        "right": (middle + _COLUMN_GAP_POINTS / 2, _BODY_RECT.x1),
    }
    next_top_by_column = dict.fromkeys(x_range_by_column, _BODY_RECT.y0)
    elements = []
    for element_spec in page_spec.parts:
        columns = [element_spec.column] if element_spec.column else list(x_range_by_column)
        gap_above = _HEADING_GAP_ABOVE_POINTS if element_spec.label == "Section-header" else 0
        top = max(next_top_by_column[column] for column in columns) + gap_above
        frame = Rect(x_range_by_column[columns[0]][0], top, x_range_by_column[columns[-1]][1], _BODY_RECT.y1)
        elements.append(_draw_element(page, element_spec, page_spec, frame))
        gap_below = _GAP_BELOW_POINTS_BY_LABEL.get(element_spec.label, _DEFAULT_GAP_BELOW_POINTS)
        next_top_by_column |= dict.fromkeys(columns, elements[-1].box.y2 * HEIGHT + gap_below)
    return elements


def _draw_element(page: pymupdf.Page, element_spec: ElementSpec, page_spec: PageSpec, frame: Rect) -> SampleElement:
    if element_spec.label in ("Table", "Chart"):
        cells = parse_cells(element_spec.text)
        table = build_table(cells, element_spec.header_rows)
        if element_spec.label == "Table":
            bounds = draw_table(page, cells, element_spec.header_rows, element_spec.ruled, page_spec.accent, frame)
            return _build_element("Table", bounds, " ".join(cell.text for cell in cells), table.html, table=table)
        bounds = draw_chart(page, table.grid, element_spec.is_line_chart, page_spec.accent, frame)
        visible_text = " ".join(cell.text for cell in cells[1:])  # a chart does not show the top left cell
        return _build_element("Chart", bounds, visible_text, table.html, points=extract_points(table.grid))
    style = _get_style(element_spec.label, page_spec)
    if element_spec.label == "List-item":
        bounds = draw_text(page, element_spec.marker, style, frame.x0 + 4, frame.y0, frame.x1)
        bounds |= draw_text(page, element_spec.text, style, frame.x0 + 18, frame.y0, frame.x1)
        return _build_element(
            element_spec.label,
            bounds,
            element_spec.text,
            f"{element_spec.marker.replace('•', '-')} {element_spec.text}",
        )
    top = frame.y1 - 10 if element_spec.label == "Footnote" else frame.y0
    bounds = draw_text(page, element_spec.text, style, frame.x0, top, frame.x1)
    markdown = (
        f"$${element_spec.latex}$$"
        if element_spec.latex
        else _HEADING_PREFIXES.get(element_spec.label, "") + element_spec.text
    )
    return _build_element(element_spec.label, bounds, element_spec.text, markdown, latex=element_spec.latex)


def _get_style(label: str, page_spec: PageSpec) -> TextStyle:
    body = TextStyle(10.5, SERIF) if page_spec.serif else TextStyle(9.5, SANS)
    return {
        "Title": replace(body, size=20, bold=True, colour=page_spec.accent),
        "Section-header": replace(body, size=12.5, bold=True, colour=page_spec.accent),
        "Caption": replace(body, size=body.size - 1, colour=GREY),
        "Footnote": replace(body, size=body.size - 2, colour=GREY),
        "Formula": TextStyle(13, SERIF, align=0.5),
        "Text": body,
        "List-item": body,
    }[label]


def _build_element(label: str, bounds: Rect, text: str, markdown: str, **ground_truth_fields: Any) -> SampleElement:
    """Build the ground truth of an element. `bounds` is in points, and `text` is stored without its markup."""
    corners = (bounds.x0 / WIDTH, bounds.y0 / HEIGHT, bounds.x1 / WIDTH, bounds.y1 / HEIGHT)
    return SampleElement(
        label, Box(*(round(corner, 4) for corner in corners)), strip_markdown(text), markdown, **ground_truth_fields
    )
