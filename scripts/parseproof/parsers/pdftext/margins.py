"""Separate margin text from the body, so that it interrupts no sentence.

Margin text is line numbers, side notes, and rotated text such as a "Received" stamp. A line is a run of text on one
baseline, and a row is the lines that are side by side. A region is a group of lines that the layout detection model
found, with its class as `label`.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import chain, pairwise
from statistics import median

from parseproof.document.page import HEADER_FOOTER_KINDS, Kind
from parseproof.ocr.layout import LayoutRegion
from parseproof.ocr.lines import Line, Rect, get_overlap_area, group_lines_by_row
from parseproof.parsers.pdftext.layout_items import LayoutItem
from parseproof.parsers.pdftext.styled_lines import PageLines, StyledLine, get_monospace_fraction

_LINE_NUMBER = re.compile(r"[0-9]{1,5}")
_LINE_NUMBER_STEPS = (1, 5, 10)  # the possible differences between consecutive line numbers
_MIN_LINE_NUMBER_COUNT = 4
_MIN_IN_SEQUENCE_FRACTION = 0.7  # of a column's numbers: those that are one step below the next number
# The fraction of the rows beside line numbers whose sentence must continue in the next row. In a list or table, few do.
_MIN_WRAPPED_FRACTION = 0.3
_MIN_BODY_WORD_COUNT = 7  # in a line of body text
_MIN_BODY_LINE_COUNT = 3  # on a page with fewer, no margin note is extracted
# A line is split at a gap that exceeds these multiples of its font size and of its second widest gap.
_MIN_GAP_TO_FONT_SIZE_RATIO = 0.6
_MIN_GAP_TO_SECOND_GAP_RATIO = 1.15
_FULL_WIDTH_RATIO = 0.75  # of the longest line; a shorter line ends its paragraph
_SMALL_FONT_RATIO = 0.93  # of the body's font size
_MAX_NOTE_WIDTH_RATIO = 0.45  # of the longest line of body text
_SENTENCE_ENDS = (".", ";", ":", "?", "!")
_THREE_LETTERS = re.compile(r"[^\W\d_]{3}")
_NON_PROSE_KINDS = (Kind.TABLE, Kind.PICTURE, Kind.FORMULA, *HEADER_FOOTER_KINDS)


def split_merged_lines(page_lines: PageLines, regions: Sequence[LayoutRegion]) -> tuple[PageLines, list[LayoutRegion]]:
    """Split each line of prose at one unusually wide gap. MuPDF merges margin text that is close to the body."""
    styled_lines = dict(page_lines.styled_lines)
    result = []
    for region in regions:
        if region.label not in _NON_PROSE_KINDS:
            parts = [
                part
                for line in region.lines
                for part in _split_at_gap(styled_lines.pop(line, page_lines.styled_lines[line]))
            ]
            styled_lines |= {part.line: part for part in parts}
            result.append(replace(region, lines=[part.line for part in parts]))
        else:
            result.append(region)
    return replace(page_lines, styled_lines=styled_lines), result


def _split_at_gap(styled_line: StyledLine) -> list[StyledLine]:
    """Split `styled_line` in two at its widest gap, if that is clearly wider than its word spaces."""
    line, glyphs = styled_line.line, styled_line.glyphs
    if not len(line.text) == len(line.centers) == len(glyphs):
        return [styled_line]
    non_space_indices = [index for index, glyph in enumerate(glyphs) if not glyph.character.isspace()]
    # Each gap is (width, index of its first space, index of the next glyph). Two empty gaps are added as defaults.
    gaps = [
        (glyphs[right_index].left - glyphs[left_index].right, left_index + 1, right_index)
        for left_index, right_index in pairwise(non_space_indices)
        if right_index > left_index + 1
    ]
    gaps = sorted([(0.0, 0, 0), (0.0, 0, 0), *gaps])
    (second_max_width, _, _), (max_width, left_part_end, right_part_start) = gaps[-2:]
    font_size = glyphs[right_part_start].style.size
    if max_width <= max(_MIN_GAP_TO_FONT_SIZE_RATIO * font_size, _MIN_GAP_TO_SECOND_GAP_RATIO * second_max_width):
        return [styled_line]

    def get_part(span: slice) -> StyledLine:
        rect = line.rect._replace(left=glyphs[span][0].left, right=glyphs[span][-1].right)
        return styled_line._replace(line=Line(rect, line.text[span], line.centers[span]), glyphs=glyphs[span])

    return [get_part(slice(left_part_end)), get_part(slice(right_part_start, None))]


def split_rotated_text(page_lines: PageLines, regions: Sequence[LayoutRegion]) -> list[LayoutRegion]:
    """Give rotated lines their own region, where the layout model grouped them with horizontal text.

    Pictures and formulas keep all their lines, and tables keep their vertical lines, which are usually headers.
    """

    def is_rotated_text(line: Line, label: str) -> bool:
        rotation = page_lines.styled_lines[line].rotation
        # `rotation` is None for a slanted line, and 90 or 270 for a vertical one.
        return len(line.text) > 2 and (rotation is None if label == Kind.TABLE else rotation != 0)

    result = []
    for region in regions:
        rotated_lines = [line for line in region.lines if is_rotated_text(line, region.label)]
        if region.label in (Kind.PICTURE, Kind.FORMULA) or len(rotated_lines) in (0, len(region.lines)):
            result.append(region)
        else:
            result += [*_remove_lines([region], rotated_lines), _create_region(Kind.TEXT, rotated_lines)]
    return result


def extract_line_numbers(page_lines: PageLines, regions: Sequence[LayoutRegion]) -> list[LayoutRegion]:
    """Move each column of line numbers beside prose to a region labelled as a footer. Code keeps its numbers."""
    result = list(regions)
    lines = [line for region in regions if region.label != Kind.PICTURE for line in region.lines]
    table_lines = {line for region in regions if _is_multi_column_table(region) for line in region.lines}
    for numbers in _find_number_columns([line for line in lines if line not in table_lines], page_lines.line_height):
        if not (numbered_lines := _find_numbered_prose(page_lines, numbers, lines)):
            continue
        # The numbers make the layout model classify prose as a list or a table.
        numbered_regions = [
            region
            for region in result
            if not numbered_lines.isdisjoint(region.lines)
            and (
                region.label == Kind.TEXT
                or (region.label in (Kind.TABLE, Kind.LIST_ITEM) and not set(numbers).isdisjoint(region.lines))
            )
        ]
        result = _remove_lines([region for region in result if region not in numbered_regions], numbers)
        result += _merge_adjacent(_remove_lines(numbered_regions, numbers), page_lines.line_height)
        result.append(_create_region(Kind.PAGE_FOOTER, numbers))
    return result


def _is_multi_column_table(region: LayoutRegion) -> bool:
    """Return whether `region` is a table whose typical row has more than a number and one line of text."""
    return len(region.column_edges) > 1 and median(map(len, group_lines_by_row(region.lines))) > 2


def _find_number_columns(lines: Sequence[Line], line_height: float) -> Iterator[list[Line]]:
    """Yield each column of integers that increase by 1, 5 or 10 from top to bottom."""
    columns: list[list[Line]] = []
    for line in sorted(line for line in lines if _LINE_NUMBER.fullmatch(line.text)):
        if not columns or line.rect.left - columns[-1][0].rect.left > 1.5 * line_height:
            columns.append([])
        columns[-1].append(line)
    for column in columns:
        column.sort(key=lambda line: line.rect.top)
        pairs = [pair for pair in pairwise(column) if int(pair[1].text) - int(pair[0].text) in _LINE_NUMBER_STEPS]
        numbers = list(dict.fromkeys(chain.from_iterable(pairs)))
        if len(numbers) >= _MIN_LINE_NUMBER_COUNT and len(pairs) >= _MIN_IN_SEQUENCE_FRACTION * len(column):
            yield numbers


def _find_numbered_prose(page_lines: PageLines, numbers: Sequence[Line], lines: Sequence[Line]) -> set[Line]:
    """Return the nearest line in each row beside `numbers`, or an empty set if those lines are not prose."""
    number_column = Rect.from_rects(number.rect for number in numbers)
    top, bottom = number_column.top - page_lines.line_height, number_column.bottom + page_lines.line_height
    adjacent_lines = [line for line in lines if top < line.rect.center_y < bottom and line not in numbers]
    nearest_lines = [
        min(row, key=lambda line: max(line.rect.left - number_column.right, number_column.left - line.rect.right))
        for row in group_lines_by_row(adjacent_lines)
    ]
    if not nearest_lines or (
        get_monospace_fraction(page_lines.styled_lines[line] for line in nearest_lines) > 0.5
        and not page_lines.is_monospaced
    ):
        return set()
    max_width = max(line.rect.width for line in nearest_lines)
    wrapped_count = sum(_is_wrapped(above, below, max_width) for above, below in pairwise(nearest_lines))
    return set(nearest_lines) if wrapped_count >= _MIN_WRAPPED_FRACTION * len(nearest_lines) else set()


def _merge_adjacent(regions: Sequence[LayoutRegion], line_height: float) -> list[LayoutRegion]:
    """Merge `regions` into text regions, wherever a sentence continues from one into the next."""
    groups: list[list[Line]] = []
    bottom = float("-inf")
    for region in sorted(regions, key=lambda region: region.rect.top):
        if region.rect.top - bottom > 1.5 * line_height or groups[-1][-1].text.endswith(_SENTENCE_ENDS):
            groups.append([])
        groups[-1] += sorted(region.lines, key=lambda line: line.rect.center_y)
        bottom = max(bottom, region.rect.bottom)
    return [_create_region(Kind.TEXT, lines) for lines in groups]


def extract_margin_notes(
    page_lines: PageLines, regions: Sequence[LayoutRegion]
) -> tuple[list[LayoutRegion], list[LayoutRegion]]:
    """Return the body's regions and the notes: rotated text, and text to the left or right of all body text."""
    prose = [region for region in regions if region.label not in _NON_PROSE_KINDS]
    horizontal_lines = [
        line for region in prose for line in region.lines if page_lines.styled_lines[line].rotation == 0
    ]
    body_lines = [line for line in horizontal_lines if len(line.text.split()) >= _MIN_BODY_WORD_COUNT]
    if len(body_lines) < _MIN_BODY_LINE_COUNT:
        return list(regions), []
    max_width = max(line.rect.width for line in body_lines)
    body_lines = [line for line in body_lines if line.rect.width > _MAX_NOTE_WIDTH_RATIO * max_width]
    body = Rect.from_rects(line.rect for line in body_lines)
    gap = page_lines.line_height / 2
    margin_lines = {
        line
        for line in horizontal_lines
        if (line.rect.right < body.left - gap or line.rect.left > body.right + gap)
        and line.rect.width < _MAX_NOTE_WIDTH_RATIO * max_width
    }
    has_few_margin_lines = 2 * len(margin_lines) < len(horizontal_lines) - len(margin_lines)
    body_font_size = _get_median_font_size(page_lines, body_lines)
    pictures = [region.rect for region in regions if region.label == Kind.PICTURE]

    notes = []
    for region in prose:
        if region.label == Kind.TEXT and all(page_lines.styled_lines[line].rotation != 0 for line in region.lines):
            notes.append(region.lines)
            continue
        region_body_lines = [line for line in region.lines if line not in margin_lines]
        for note in _group_notes([line for line in region.lines if line in margin_lines], body.center_x):
            if not _THREE_LETTERS.search(" ".join(line.text for line in note)):  # a list marker or an amount
                continue
            is_small = _get_median_font_size(page_lines, note) < _SMALL_FONT_RATIO * body_font_size
            if region_body_lines:  # the layout model grouped the note with body text
                is_code = get_monospace_fraction(page_lines.styled_lines[line] for line in note) > 0.5
                looks_like_note = is_small or (has_few_margin_lines and not is_code)
                is_note = looks_like_note and _is_inside_sentence(note, region_body_lines)
            else:
                is_picture_label = any(get_overlap_area(region.rect, picture) for picture in pictures)
                is_note = is_small and region.label == Kind.TEXT and not is_picture_label
            notes += [note] * is_note
    remaining = _remove_lines(regions, [line for note in notes for line in note])
    return remaining, [_create_region(Kind.OTHER, note) for note in notes]


def _group_notes(lines: Sequence[Line], center_x: float) -> list[list[Line]]:
    """Group `lines` by their side of `center_x`, and split the groups at vertical gaps."""
    notes: list[list[Line]] = []
    for line in sorted(lines, key=lambda line: (line.rect.left < center_x, line.rect.top)):
        above = notes[-1][-1].rect if notes else None
        is_same_side = above and (above.left < center_x) == (line.rect.left < center_x)
        if not (above and is_same_side and line.rect.top - above.bottom < 0.8 * line.rect.height):
            notes.append([])
        notes[-1].append(line)
    return notes


def _is_inside_sentence(note: Sequence[Line], body_lines: Sequence[Line]) -> bool:
    """Return whether a line of `note`, read row by row, falls inside a wrapped sentence of `body_lines`."""
    rows = [
        Line(Rect.from_rects(line.rect for line in row), " ".join(line.text for line in row))
        for row in group_lines_by_row(body_lines)
    ]
    max_width = max(row.rect.width for row in rows)
    is_left = note[0].rect.left < rows[0].rect.left
    # A left note precedes the row that it is level with, and a right note follows that row.
    positions = [line.rect.top if is_left else line.rect.bottom for line in note]
    return any(
        _is_wrapped(above, below, max_width) and any(above.rect.center_y < y < below.rect.center_y for y in positions)
        for above, below in pairwise(rows)
    )


def insert_margin_notes(items: Sequence[LayoutItem], notes: Sequence[LayoutItem]) -> list[LayoutItem]:
    """Insert each note before the nearest paragraph, or after it if that paragraph starts in mid-sentence."""
    body_indices = [index for index, item in enumerate(items) if item.kind not in HEADER_FOOTER_KINDS]
    notes_by_index: dict[int, list[LayoutItem]] = defaultdict(list)
    for note in sorted(notes, key=lambda note: note.box.y1):
        index = min(body_indices, key=lambda index: _measure_distance(note, items[index]), default=0)
        notes_by_index[index + bool(body_indices and items[index].text[:1].islower())].append(note)
    result = [result_item for index, item in enumerate(items) for result_item in (*notes_by_index[index], item)]
    return result + notes_by_index[len(items)]


def _measure_distance(note: LayoutItem, item: LayoutItem) -> float:
    """Return the distance from the first line of `note` to `item`. Horizontal distance has a weight of 1/10."""
    # Boxes are in fractions of the page, so 0.005 is about half a line.
    y = note.box.y1 + min(0.005, note.box.height / 2)
    horizontal = max(0, item.box.x1 - note.box.x2, note.box.x1 - item.box.x2)
    return max(0, item.box.y1 - y, y - item.box.y2) + horizontal / 10


def _is_wrapped(above: Line, below: Line, max_width: float) -> bool:
    """Return whether the sentence in `above` fills its line and continues in `below`."""
    is_full = above.rect.width > _FULL_WIDTH_RATIO * max_width and len(above.text.split()) >= _MIN_BODY_WORD_COUNT
    return is_full and not above.text.endswith(_SENTENCE_ENDS) and below.text[:1].islower()


def _get_median_font_size(page_lines: PageLines, lines: Sequence[Line]) -> float:
    return median(page_lines.styled_lines[line].glyphs[-1].style.size for line in lines)


def _create_region(kind: Kind, lines: Sequence[Line]) -> LayoutRegion:
    return LayoutRegion(kind.value, Rect.from_rects(line.rect for line in lines), list(lines))


def _remove_lines(regions: Sequence[LayoutRegion], lines: Collection[Line]) -> list[LayoutRegion]:
    """Return `regions` without `lines`. A region that loses all its lines is dropped."""
    removed = set(lines)
    result = []
    for region in regions:
        if removed.isdisjoint(region.lines):
            result.append(region)
        elif remaining := [line for line in region.lines if line not in removed]:
            result.append(replace(region, rect=Rect.from_rects(line.rect for line in remaining), lines=remaining))
    return result
