"""Correct the layout model's regions: interleaved regions, code blocks, headers and footers, cells and form fields."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, dropwhile, groupby, pairwise
from statistics import median

from parseproof.document.page import HEADER_FOOTER_KINDS, Kind
from parseproof.ocr.layout import LayoutRegion
from parseproof.ocr.lines import Line, Rect, get_overlap_area, group_lines_by_row
from parseproof.parsers.pdftext.prose import BULLET
from parseproof.parsers.pdftext.styled_lines import PageLines, StyledLine, get_monospace_fraction

_CODE_SYNTAX = re.compile(r"[{}=;_<>\\#$\u2500-\u257f]|\w\(|\+--")  # also box-drawing characters
_URL_OR_EMAIL = re.compile(r"\S*(?:://|@|www\.)\S*")
_COMMENT_MARKER = re.compile(r"(?<!\S)(?:#+|//+|/\*+|%+|--|;+)(?= )")
_UNSPLITTABLE_KINDS = (Kind.TABLE, Kind.PICTURE, Kind.FORMULA)

_MIN_CODE_MONOSPACE_FRACTION = 0.85  # of a region's characters
# In line heights, between two parts of one code block:
_MAX_CODE_VERTICAL_GAP, _MAX_CODE_HORIZONTAL_GAP = 2.5, 8

# Distances from the page's edge, as fractions of its height or width:
_MARGIN_FRACTION = 0.1  # the top and bottom margins, in which text can be relabelled as a header or footer
_SMALL_FONT_TOP_MARGIN_FRACTION = 0.14  # the top margin for text in a small font
_SIDE_MARGIN_FRACTION = 0.08  # the left and right margins
_MAX_HEADER_FOOTER_EXTENT = 0.25  # a header or footer that reaches further into the page is relabelled as text
_MIN_VERTICAL_ASPECT_RATIO = 4  # height over width, of text that runs along the page's side
# In line heights, between a line in the margin and the body:
_MIN_MARGIN_GAP, _MIN_SMALL_FONT_MARGIN_GAP = 1.5, 0.5
_SMALL_FONT_RATIO = 0.9  # of the page's median line height
_MIN_BODY_LINE_COUNT = 5  # on a page with fewer lines between the margins, no text becomes a header or footer
_FOOTNOTE_OR_CAPTION_START = re.compile(r"[*†‡§]|\d{1,2}[.)]? ?[^\W\d].{30}|(?:Notes?|Sources?|Fig\w*|Table)\b")

_CELL_KINDS = (Kind.TEXT, Kind.HEADING, Kind.LIST_ITEM)  # the labels that a table cell can get by mistake
_FIELD_KINDS = (*_CELL_KINDS, Kind.CAPTION)  # the labels that a form field's name or value can get
_MAX_FIELD_LENGTH = 40  # in characters, of a field's name or value
_MIN_FIELD_COUNT = 2  # a page with fewer name-value pairs is not a form


def split_interleaved_regions(regions: Sequence[LayoutRegion]) -> list[LayoutRegion]:
    """Split each region wherever another region lies entirely between two of its rows."""
    rects = [Rect.from_rects(line.rect for line in region.lines) for region in regions if region.lines]
    return [part for region in regions for part in _split_region(region, rects)]


def _split_region(region: LayoutRegion, others: Sequence[Rect]) -> Iterator[LayoutRegion]:
    if region.label in _UNSPLITTABLE_KINDS or len(region.lines) < 2:
        yield region
        return
    outline = Rect.from_rects(line.rect for line in region.lines)
    enclosed = [
        other
        for other in others
        if get_overlap_area(outline, other) > other.width * other.height / 2 and other != outline
    ]
    rows = group_lines_by_row(region.lines) if enclosed else [region.lines]
    parts = [list(rows[0])]
    for above, row in pairwise(rows):
        top, bottom = max(line.rect.center_y for line in above), min(line.rect.center_y for line in row)
        if any(top < other.top and other.bottom < bottom for other in enclosed):
            parts.append([])
        parts[-1] += row
    if len(parts) == 1:
        yield region
    else:
        yield from (LayoutRegion(region.label, Rect.from_rects(line.rect for line in lines), lines) for lines in parts)


def merge_code_blocks(page_lines: PageLines, regions: Sequence[LayoutRegion]) -> list[LayoutRegion]:
    """Label the code regions, and merge adjacent ones. The model splits code wherever its indentation changes."""
    regions = [part for region in regions for part in _split_off_code(page_lines, region)]
    other_regions = [region for region in regions if not _is_code(page_lines, region)]
    code_blocks: list[LayoutRegion] = []
    for region in sorted((block for block in regions if _is_code(page_lines, block)), key=lambda block: block.rect.top):
        rect = Rect.from_rects(line.rect for line in region.lines)
        above = next(
            (
                block
                for block in code_blocks
                if _is_same_code_block(block.rect, rect, page_lines.line_height, other_regions)
            ),
            None,
        )
        if above:
            above.rect, above.lines = Rect.from_rects([above.rect, rect]), above.lines + region.lines
        else:
            code_blocks.append(LayoutRegion(Kind.CODE.value, rect, list(region.lines)))
    return other_regions + code_blocks


def _split_off_code(page_lines: PageLines, region: LayoutRegion) -> list[LayoutRegion]:
    """Split a text region around each indented block of code that follows the last line of a paragraph."""
    if region.label != Kind.TEXT or len(region.lines) < 2 or page_lines.is_monospaced or _is_code(page_lines, region):
        return [region]
    bounds = Rect.from_rects(line.rect for line in region.lines)

    def is_indented_code(row: list[Line]) -> bool:
        is_indented = row[0].rect.left > bounds.left + page_lines.line_height
        return is_indented and _is_code(page_lines, replace(region, lines=row))

    parts: list[list[Line]] = []
    is_after_code = False
    for is_code, rows in groupby(group_lines_by_row(region.lines), is_indented_code):
        # After a full-width line that does not end a sentence, the monospaced text is inline code that has wrapped.
        is_wrapped = bool(parts) and parts[-1][-1].rect.right > bounds.right - page_lines.line_height
        is_block = is_code and not (is_wrapped and not parts[-1][-1].text.endswith((":", ".")))
        if is_block or is_after_code or not parts:
            parts.append([])
        parts[-1] += chain.from_iterable(rows)
        is_after_code = is_block
    if len(parts) == 1:
        return [region]
    return [LayoutRegion(region.label, Rect.from_rects(line.rect for line in lines), lines) for lines in parts]


def _is_same_code_block(above: Rect, below: Rect, line_height: float, others: Sequence[LayoutRegion]) -> bool:
    """Return whether the code in `below` is near that in `above`, with no text of the `others` between them."""
    bounds = Rect.from_rects([above, below])
    is_near = (
        below.top - above.bottom < _MAX_CODE_VERTICAL_GAP * line_height
        and bounds.width < above.width + below.width + _MAX_CODE_HORIZONTAL_GAP * line_height
    )
    inner = bounds.inset(line_height / 2)
    return is_near and not any(get_overlap_area(inner, line.rect) for other in others for line in other.lines)


def _is_code(page_lines: PageLines, region: LayoutRegion) -> bool:
    """Return whether `region` is monospaced code. If the whole page is monospaced, `_CODE_SYNTAX` must match too."""
    lines = [page_lines.styled_lines[line] for line in region.lines]
    code_lines = lines if region.label == Kind.TABLE else _strip_comments(page_lines, region.lines)
    if region.label in HEADER_FOOTER_KINDS or get_monospace_fraction(code_lines) < _MIN_CODE_MONOSPACE_FRACTION:
        return False
    text = " ".join(line.text for line in region.lines)
    is_list = BULLET.match(text) and not lines[0].glyphs[0].style.mono
    if is_list or _URL_OR_EMAIL.fullmatch(text) or any(styled_line.rotation != 0 for styled_line in lines):
        return False
    return not page_lines.is_monospaced or len(_CODE_SYNTAX.findall(text)) > len(lines) / 2


def _strip_comments(page_lines: PageLines, lines: Sequence[Line]) -> Iterator[StyledLine]:
    """Yield each row without its line number and its comment, which manuals often set in the body font."""
    for row in group_lines_by_row(lines):
        first, *others = (page_lines.styled_lines[line] for line in row)
        glyphs = list(first.glyphs)
        for other in others:
            glyphs += [glyphs[-1]._replace(character=" "), *other.glyphs]
        styled_line = _strip_line_number(first._replace(glyphs=glyphs))
        text = "".join(glyph.character[:1] or " " for glyph in styled_line.glyphs)
        marker = _COMMENT_MARKER.search(text)
        # A row that starts with a marker and ends with a period is a sentence with inline code, not a comment.
        if marker and styled_line.glyphs[marker.start()].style.mono and (marker.start() or not text.endswith(".")):
            styled_line = styled_line._replace(glyphs=styled_line.glyphs[: marker.end()])
        yield styled_line


def _strip_line_number(line: StyledLine) -> StyledLine:
    """Remove the leading digits that are not monospaced, which are a code block's line number."""
    return line._replace(
        glyphs=list(dropwhile(lambda glyph: glyph.character.isdigit() and not glyph.style.mono, line.glyphs))
    )


def classify_headers_footers(
    regions: Sequence[LayoutRegion], width: float, height: float, line_height: float
) -> list[LayoutRegion]:
    """Correct the header and footer labels of `regions`. `width`, `height` and the median `line_height` are the page's.

    Headers and footers can be omitted from the Markdown, so an ambiguous region is labelled as text.
    """
    text_regions = [region for region in regions if region.lines]
    if all(region.label in HEADER_FOOTER_KINDS for region in text_regions) and not any(
        _is_page_number(region) for region in text_regions
    ):
        return [replace(region, label=Kind.TEXT.value) if region.lines else region for region in regions]
    top, bottom = _MARGIN_FRACTION * height, (1 - _MARGIN_FRACTION) * height
    body_rects = [line.rect for region in text_regions for line in region.lines if top < line.rect.center_y < bottom]

    def choose_label(region: LayoutRegion) -> str:
        """Keep a header or footer label only near an edge. Give one to short margin text set apart from the body."""
        rect = Rect.from_rects(line.rect for line in region.lines)
        margin_kind = Kind.PAGE_HEADER if rect.center_y < height / 2 else Kind.PAGE_FOOTER
        runs_along_side = (
            rect.height > _MIN_VERTICAL_ASPECT_RATIO * rect.width
            and min(rect.right, width - rect.left) < _SIDE_MARGIN_FRACTION * width
        )
        if top < rect.center_y < bottom and not runs_along_side and _is_inside_body(rect, text_regions, height):
            return Kind.TEXT.value if region.label in HEADER_FOOTER_KINDS else region.label
        if region.label in HEADER_FOOTER_KINDS:
            distance_from_edge = min(
                rect.bottom / height, 1 - rect.top / height, rect.right / width, 1 - rect.left / width
            )
            return margin_kind.value if distance_from_edge < _MAX_HEADER_FOOTER_EXTENT else Kind.TEXT.value
        if region.label not in (Kind.TEXT, Kind.CAPTION) or len(body_rects) < _MIN_BODY_LINE_COUNT:
            return region.label
        if runs_along_side and any(
            line.rect.height > _MIN_VERTICAL_ASPECT_RATIO * line.rect.width for line in region.lines
        ):
            return margin_kind.value
        is_small = median(line.rect.height for line in region.lines) < _SMALL_FONT_RATIO * line_height
        top_margin = _SMALL_FONT_TOP_MARGIN_FRACTION * height if is_small else top
        if top_margin < rect.bottom and rect.top < bottom:  # not entirely inside a margin
            return region.label
        if len(group_lines_by_row(region.lines)) > 2 or _FOOTNOTE_OR_CAPTION_START.match(region.lines[0].text):
            return region.label
        others = (line.rect for other in text_regions if other.label not in HEADER_FOOTER_KINDS for line in other.lines)
        gaps = (
            max(other.top - rect.bottom, rect.top - other.bottom)
            for other in others
            if not _overlaps_vertically(other, rect)
        )
        min_gap = (_MIN_SMALL_FONT_MARGIN_GAP if is_small or _is_page_number(region) else _MIN_MARGIN_GAP) * line_height
        return margin_kind.value if all(gap > min_gap for gap in gaps) else region.label

    return [replace(region, label=choose_label(region)) if region.lines else region for region in regions]


def _is_inside_body(rect: Rect, regions: Sequence[LayoutRegion], height: float) -> bool:
    """Return whether body text is between `rect` and the nearer of the page's top and bottom edges."""
    body = [line.rect for region in regions if region.label not in HEADER_FOOTER_KINDS for line in region.lines]
    aligned = [other for other in body if other.left < rect.right and rect.left < other.right]
    if rect.center_y < height / 2:
        return any(other.center_y < rect.top for other in aligned)
    return any(other.center_y > rect.bottom for other in aligned)


def _overlaps_vertically(rect: Rect, other: Rect) -> bool:
    return rect.top < other.bottom and other.top < rect.bottom


def _is_page_number(region: LayoutRegion) -> bool:
    return len(region.lines) == 1 and region.lines[0].text.strip("-–— ").isdecimal()


def merge_stray_cells(regions: Sequence[LayoutRegion]) -> list[LayoutRegion]:
    """Move each one-line region that lies within a table's grid into that table."""
    tables = [region for region in regions if region.label == Kind.TABLE and region.column_edges]
    remaining = []
    for region in regions:
        is_cell = region.label in _CELL_KINDS and len(region.lines) == 1
        table = next((table for table in tables if is_cell and _is_table_cell(table, region.lines[0].rect)), None)
        if table:
            table.lines += region.lines
        else:
            remaining.append(region)
    return remaining


def pair_form_fields(regions: Sequence[LayoutRegion]) -> list[LayoutRegion]:
    """Put each field name that ends in a colon into one region with the value to its right, if the page has several."""
    candidates = [
        region
        for region in regions
        if region.label in _FIELD_KINDS and all(len(line.text) <= _MAX_FIELD_LENGTH for line in region.lines)
    ]
    names = {line for region in candidates if all(map(_is_field_name, region.lines)) for line in region.lines}
    values = {line for region in candidates for line in region.lines if not _is_field_name(line)}
    lines = [line for region in regions for line in region.lines]
    pairs = []
    for name in filter(names.__contains__, lines):
        to_right = (line for line in lines if _is_right_of(line.rect, name.rect))
        value = min(to_right, key=lambda line: line.rect.left, default=None)
        if value and value in values:
            values.remove(value)
            pairs.append([name, value])
    if len(pairs) < _MIN_FIELD_COUNT:
        return list(regions)

    paired = {line for pair in pairs for line in pair}
    result = [LayoutRegion(Kind.TEXT.value, Rect.from_rects(line.rect for line in pair), pair) for pair in pairs]
    for region in regions:
        unpaired = [line for line in region.lines if line not in paired]
        if len(unpaired) == len(region.lines):
            result.append(region)
        elif unpaired:
            result.append(replace(region, rect=Rect.from_rects(line.rect for line in unpaired), lines=unpaired))
    return result


def _is_table_cell(table: LayoutRegion, rect: Rect) -> bool:
    """Return whether `rect` is inside `table`, level with one of the table's lines."""
    is_inside = (
        table.rect.left < rect.center_x < table.rect.right and table.rect.top < rect.center_y < table.rect.bottom
    )
    return is_inside and any(line.rect.top < rect.center_y < line.rect.bottom for line in table.lines)


def _is_field_name(line: Line) -> bool:
    return line.text.endswith((":", "："))


def _is_right_of(rect: Rect, other: Rect) -> bool:
    return rect.left >= other.right and other.top < rect.center_y < other.bottom
