"""Count a table's header rows, and recognize tables of contents, which the layout model classifies as tables."""

import re
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise

from parseproof.document.hyphens import join_lines
from parseproof.ocr.layout import LayoutRegion, count_header_rows
from parseproof.ocr.lines import Line, Rect, group_lines_by_row
from parseproof.parsers.pdftext.rows import make_row
from parseproof.parsers.pdftext.styled_lines import PageLines

Font = tuple[str, int]  # name, size in points

_NUMBER = re.compile(r"[-−+(]?[$€£]? ?\d[\d,. ]*+[%)€]?")  # with an optional sign, currency and percent sign
_MONEY_AMOUNT = re.compile(r"[$€£]|\d[.,]\d\d\b")  # a currency sign, or two decimal places
_YEAR = re.compile(r"(?:19|20)\d\d")

# A dot leader: five or more dots between a label and its page number or value.
_DOT_LEADER = re.compile(r"(?<! ) *+(?:[.·] *+){5,}+")
_MIN_CONTENTS_ENTRY_COUNT = 3
# An Arabic numeral, which is captured, or a Roman one.
_TRAILING_PAGE_NUMBER = re.compile(r"(?<![^ .·])(?:(\d{1,4})|[ivxl]{1,7})$")


def count_table_header_rows(page_lines: PageLines, region: LayoutRegion, rows: list[list[str]]) -> int:
    """Return 0 if the first of `rows` is data, else PyMuPDF's estimate of the header rows, which assumes a header.

    `rows` has the cell texts of the table `region`. The first row is data if each of its cells has its column's font
    and type of content, and either the columns differ in font or the row is a label and an amount of money.
    """
    first_row_fonts, body_fonts = _get_column_fonts(page_lines, region)
    has_same_fonts = len(first_row_fonts) > 1 and first_row_fonts.items() <= body_fonts.items()
    if has_same_fonts and all(_matches_column_content(cells[0], cells[1:]) for cells in zip(*rows, strict=True)):
        has_amount = len(rows[0]) == 2 and _NUMBER.fullmatch(rows[0][1]) and _MONEY_AMOUNT.search(rows[0][1])
        if has_amount or len({name for name, _ in first_row_fonts.values()}) > 1:
            return 0
    return count_header_rows(rows)


def _get_column_fonts(page_lines: PageLines, region: LayoutRegion) -> tuple[dict[int, Font], dict[int, Font]]:
    """Return the most common font by column index, for the first row and for the other rows."""
    row_indices = [bisect(region.row_edges, line.rect.center_y) for line in region.lines]
    first_row_index = min(row_indices)
    counts: dict[tuple[bool, int], Counter[Font]] = defaultdict(Counter)
    for line, row_index in zip(region.lines, row_indices, strict=True):
        for glyph in page_lines.styled_lines[line].glyphs:
            if not glyph.character.isspace():
                font = glyph.style.font, round(glyph.style.size) if glyph.style.font else 0  # OCR has no fonts
                column_index = bisect(region.column_edges, (glyph.left + glyph.right) / 2)
                counts[row_index == first_row_index, column_index][font] += 1
    first_row_fonts: dict[int, Font] = {}
    body_fonts: dict[int, Font] = {}
    for (is_first_row, column_index), fonts in counts.items():
        (first_row_fonts if is_first_row else body_fonts)[column_index] = fonts.most_common(1)[0][0]
    return first_row_fonts, body_fonts


def _matches_column_content(cell: str, cells_below: tuple[str, ...]) -> bool:
    """Return False for an empty `cell`, and for a word or a year above a column of numbers."""
    is_numeric_column = 2 * sum(bool(_NUMBER.fullmatch(text)) for text in cells_below) > len(cells_below)
    return bool(cell) and not (is_numeric_column and (_YEAR.fullmatch(cell) or not _NUMBER.fullmatch(cell)))


def replace_leaders(text: str) -> str:
    """Replace each dot leader inside `text` with an ellipsis, and remove those at its ends."""
    return " … ".join(filter(None, _DOT_LEADER.split(text))) or "…" * bool(text)


def parse_contents_entries(page_lines: PageLines, lines: Sequence[Line]) -> list[tuple[Rect, str]]:
    """Return each entry's rectangle and text, or an empty list unless `lines` are a table of contents.

    In a table of contents, at least two thirds of the rows end with a page number, at least a quarter have a dot leader
    before it, and the numbers never decrease.
    """
    if not any(_DOT_LEADER.search(line.text) for line in lines):
        return []
    rows = [make_row([page_lines.styled_lines[line] for line in row]) for row in group_lines_by_row(lines)]
    page_number_by_end_index = {  # the key is the index after a row that ends in a page number
        end: page_number for end, row in enumerate(rows, 1) if (page_number := _TRAILING_PAGE_NUMBER.search(row.text))
    }
    dot_leader_count = sum(_TRAILING_PAGE_NUMBER.fullmatch(_DOT_LEADER.split(row.text)[-1]) is not None for row in rows)
    numbers = [int(page_number[1]) for page_number in page_number_by_end_index.values() if page_number[1]]
    is_ascending = all(previous <= following for previous, following in pairwise(numbers))
    if not (
        is_ascending
        and len(page_number_by_end_index) >= _MIN_CONTENTS_ENTRY_COUNT
        and 4 * dot_leader_count >= len(rows)
        and 3 * len(page_number_by_end_index) >= 2 * len(rows)
    ):
        return []
    # An entry can wrap over several rows, and ends with the row that has its page number.
    entries = (rows[start:end] for start, end in pairwise(sorted({0, *page_number_by_end_index, len(rows)})))
    return [
        (
            Rect.from_rects(row.rect for row in entry),
            replace_leaders(join_lines((row.text for row in entry), page_lines.vocabulary)),
        )
        for entry in entries
    ]
