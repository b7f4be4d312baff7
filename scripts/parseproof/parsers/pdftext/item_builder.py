"""Convert the layout model's regions to layout items, the blocks of `pdftext`'s response.

The regions' lines come from the PDF's text layer or from OCR. A line is a run of text on one baseline, and a row is one
or more lines side by side.
"""

import re
from collections.abc import Container, Iterator, Sequence
from functools import partial
from html import escape

from parseproof.document.box import Box
from parseproof.document.page import Kind
from parseproof.ocr.layout import LayoutRegion
from parseproof.ocr.lines import Line, Rect, group_lines_by_row, has_side_by_side_lines
from parseproof.ocr.reading_order import compute_reading_order
from parseproof.ocr.table_grid import fill_grid
from parseproof.parsers.pdftext.drawn_rules import STRIKE_MARK, convert_strike_marks_to_html
from parseproof.parsers.pdftext.layout_items import LayoutItem, is_right_to_left, sort_items
from parseproof.parsers.pdftext.margins import (
    extract_line_numbers,
    extract_margin_notes,
    insert_margin_notes,
    split_merged_lines,
    split_rotated_text,
)
from parseproof.parsers.pdftext.prose import BULLET, format_code_rows, format_paragraph, split_paragraphs
from parseproof.parsers.pdftext.region_corrections import (
    classify_headers_footers,
    merge_code_blocks,
    split_interleaved_regions,
)
from parseproof.parsers.pdftext.rows import SpanStyle, TextRow, combine_accents, get_script_tag, make_row
from parseproof.parsers.pdftext.styled_lines import PageLines, StyledLine, normalize_text
from parseproof.parsers.pdftext.tables import count_table_header_rows, parse_contents_entries, replace_leaders

# Maps digits and signs to Unicode superscripts and subscripts, by HTML tag. "" is for text on the baseline.
_TRANSLATION_BY_SCRIPT_TAG = {
    "sup": str.maketrans("0123456789+-−()", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁽⁾"),
    "sub": str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉"),
    "": {},
}
_LEADING_MINUS = re.compile(r"[-−] ?\d|-\w")  # a negative number, or a program's option
_LEADING_DASH = re.compile("[–—] ")
_MIN_FOOTNOTE_TOP_FRACTION = 0.66  # of the page's height
_HEADING_KINDS = (Kind.TITLE, Kind.HEADING)


def build_items(page_lines: PageLines, regions: Sequence[LayoutRegion]) -> list[LayoutItem]:
    """Correct `regions`, split them into paragraphs, tables and other items, and return those in reading order."""
    page_lines, regions = split_merged_lines(page_lines, split_rotated_text(page_lines, regions))
    regions = classify_headers_footers(
        split_interleaved_regions(regions), page_lines.width, page_lines.height, page_lines.line_height
    )
    regions, notes = extract_margin_notes(page_lines, extract_line_numbers(page_lines, regions))
    regions = merge_code_blocks(page_lines, regions)
    list_markers = {
        line.text[0] for region in regions if region.label == Kind.LIST_ITEM for line in region.lines[:1] if line.text
    }
    groups = [list(_build_region_items(page_lines, region, list_markers)) for region in regions]
    # To keep a region's items together, sort one placeholder item per region, which has their bounding box.
    # Placeholders are looked up by `id`, since two can be equal.
    placeholders = {
        id(placeholder := LayoutItem(group[0].kind, _get_bounding_box(group), group[0].text)): (placeholder, group)
        for group in groups
        if group
    }
    ordered = sort_items(
        [placeholder for placeholder, _ in placeholders.values()], page_lines.line_height / page_lines.height
    )
    items = [item for placeholder in ordered for item in placeholders[id(placeholder)][1]]
    return insert_margin_notes(
        items, [item for note in notes for item in _build_region_items(page_lines, note, list_markers)]
    )


def _get_bounding_box(items: Sequence[LayoutItem]) -> Box:
    return Box(*Rect.from_rects(Rect(*item.box) for item in items))


def _build_region_items(
    page_lines: PageLines, region: LayoutRegion, list_markers: Container[str]
) -> Iterator[LayoutItem]:
    """Yield the items of `region`. `list_markers` are the first characters of the page's list items."""
    kind, lines = Kind(region.label), region.lines
    box = page_lines.normalize_rect(Rect.from_rects([region.rect, *(line.rect for line in lines)]))
    # A code block and a table of contents are plain text, which cannot represent strikethrough.
    has_strikethrough = any(glyph.style.strike for line in lines for glyph in page_lines.styled_lines[line].glyphs)
    kind = Kind.TEXT if has_strikethrough and kind in (Kind.CODE, Kind.FORMULA) else kind
    if kind is Kind.CODE:
        yield LayoutItem(
            kind.value,
            box,
            format_code_rows([[page_lines.styled_lines[line] for line in row] for row in group_lines_by_row(lines)]),
        )
    elif not has_strikethrough and (entries := parse_contents_entries(page_lines, lines)):
        yield from (LayoutItem(Kind.LIST_ITEM.value, page_lines.normalize_rect(rect), text) for rect, text in entries)
    elif kind is Kind.TABLE and lines and (region.row_edges or region.column_edges):
        cells = [_build_cell_line(page_lines.styled_lines[line]) for line in lines]
        count_headers = partial(count_table_header_rows, page_lines, region)
        grid = fill_grid(cells, region.row_edges, region.column_edges, count_headers, page_lines.vocabulary)
        # A leader is a run of dots that fills the gap between two texts, as in a table of contents.
        rows = [[cell._replace(text=replace_leaders(normalize_text(cell.text))) for cell in row] for row in grid.rows]
        if has_strikethrough:
            rows = [[cell._replace(text=convert_strike_marks_to_html(cell.text)) for cell in row] for row in rows]
        yield LayoutItem(kind.value, box, rows=rows, styled=has_strikethrough)
    elif kind is Kind.PICTURE and has_strikethrough:
        picture_rows = (
            format_paragraph([row], page_lines.vocabulary, SpanStyle()) for row in _build_rows(page_lines, lines)
        )
        yield LayoutItem(
            kind.value,
            box,
            "<br>".join(text if is_html else escape(text) for text, is_html in picture_rows),
            styled=True,
        )
    elif kind in (Kind.PICTURE, Kind.FORMULA):
        text = "\n".join(row.text for row in _build_rows(page_lines, lines))
        yield LayoutItem(kind.value, box, text)
    elif lines:
        yield from _build_prose_items(
            page_lines, Kind.TEXT if kind is Kind.TABLE else kind, _build_rows(page_lines, lines), list_markers
        )


def _build_prose_items(
    page_lines: PageLines, kind: Kind, rows: list[TextRow], list_markers: Container[str]
) -> Iterator[LayoutItem]:
    is_heading = kind in _HEADING_KINDS
    # A heading's emphasis, and the font of a page that is all monospaced, get no markup.
    implicit_style = SpanStyle(bold=is_heading, italic=is_heading, mono=is_heading or page_lines.is_monospaced)
    for paragraph_rows in [rows] if is_heading else split_paragraphs(rows, kind is Kind.LIST_ITEM):
        box = page_lines.normalize_rect(Rect.from_rects(row.rect for row in paragraph_rows))
        yield LayoutItem(
            _correct_kind(page_lines, kind, paragraph_rows[0], list_markers).value,
            box,
            *format_paragraph(paragraph_rows, page_lines.vocabulary, implicit_style),
        )


def _correct_kind(page_lines: PageLines, kind: Kind, first_row: TextRow, list_markers: Container[str]) -> Kind:
    """Correct `kind` using the text and fonts of `first_row`. The layout model does not read the words."""
    text, span_styles = first_row.text, [style for span_text, style in first_row.runs if span_text.strip()]
    starts_with_superscript = span_styles and span_styles[0].script_tag == "sup"
    is_small_and_near_bottom = (
        page_lines.body_style
        and first_row.size < page_lines.body_style.size
        and first_row.rect.top > _MIN_FOOTNOTE_TOP_FRACTION * page_lines.height
    )
    if kind is Kind.TEXT and (BULLET.match(text) or (_LEADING_DASH.match(text) and text[0] in list_markers)):
        return Kind.LIST_ITEM
    if starts_with_superscript and (kind is Kind.LIST_ITEM or (kind is Kind.TEXT and is_small_and_near_bottom)):
        return Kind.FOOTNOTE
    if kind is Kind.LIST_ITEM and _LEADING_MINUS.match(text):
        return Kind.TEXT
    is_emphasized = (
        any(span_style.bold or span_style.italic for span_style in span_styles) or text.isupper() or text[:1].isdigit()
    )
    has_body_style = (
        page_lines.body_style
        and not is_emphasized
        and first_row.font == page_lines.body_style.font
        and first_row.size <= page_lines.body_style.size
    )
    if kind is Kind.HEADING and has_body_style:
        return Kind.LIST_ITEM if BULLET.match(text) or _LEADING_DASH.match(text) else Kind.TEXT
    return kind


def _build_rows(page_lines: PageLines, lines: Sequence[Line]) -> list[TextRow]:
    """Group `lines` into rows in reading order. Each rotated line is a separate row, after the others."""
    horizontal_lines = [line for line in lines if page_lines.styled_lines[line].rotation == 0]
    if has_side_by_side_lines(horizontal_lines):  # the layout model merged several columns
        by_row = [
            [horizontal_lines[index]]
            for index in compute_reading_order([line.rect for line in horizontal_lines], page_lines.line_height)
        ]
    else:
        by_row = group_lines_by_row(horizontal_lines)
    by_row += [[line] for line in lines if page_lines.styled_lines[line].rotation != 0]
    return [make_row([page_lines.styled_lines[line] for line in row]) for row in by_row]


def _build_cell_line(styled_line: StyledLine) -> Line:
    """Return a line for a plain-text table cell, with Unicode superscript and subscript digits."""
    line, glyphs = styled_line.line, styled_line.glyphs
    if not line.centers or not glyphs[0].style.font:  # from OCR, whose glyphs have no positions
        return line
    if is_right_to_left(line.text):
        return Line(line.rect, make_row([styled_line]).text)
    base_style = max((glyph.style for glyph in glyphs), key=lambda style: style.size)
    characters = [
        (character, (glyph.left + glyph.right) / 2)
        for glyph in combine_accents(glyphs)
        for character in glyph.character.translate(_TRANSLATION_BY_SCRIPT_TAG[get_script_tag(glyph.style, base_style)])
        + STRIKE_MARK * (glyph.style.strike and not glyph.character.isspace())  # a combining character
    ]
    return Line(line.rect, "".join(character for character, _ in characters), tuple(center for _, center in characters))
