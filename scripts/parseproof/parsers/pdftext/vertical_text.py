"""Read vertical Chinese and Japanese text, whose columns run from top to bottom and from right to left."""

import re
from collections.abc import Sequence
from statistics import median

from parseproof.document.page import Kind
from parseproof.ocr.lines import Line, Rect
from parseproof.ocr.reading_order import compute_reading_order
from parseproof.parsers.pdftext.layout_items import LayoutItem
from parseproof.parsers.pdftext.styled_lines import PageLines, StyledLine, normalize_text

_CJK_CHARACTER = re.compile("[\u3000-\u30ff\u3400-\u9fff\ufe10-\ufe4f\uff00-\uffef]")
_MIN_COLUMN_LENGTH = 3  # in stacked characters
_MARGIN_FRACTION = 0.1  # the top and bottom margins, as a fraction of the page's height
_MAX_CHARACTER_ASPECT_RATIO = 1.3  # width over height; a wider line has several characters
# In character widths:
_MAX_STACK_OFFSET, _MAX_STACK_GAP = 0.7, 0.6  # horizontal and vertical, between consecutive characters of a column
_MAX_COLUMN_DISTANCE = 2.5  # between consecutive columns of a paragraph
_MIN_WRAPPED_COLUMN_HEIGHT = 8  # the text of a shorter column does not wrap into the next column


def find_vertical_columns(lines: Sequence[StyledLine]) -> tuple[list[Line], list[Line]] | None:
    """Return the vertical columns and the other lines, or None unless most text is in columns.

    In many PDFs each character is a separate line, so lines that are directly below each other are merged into a stack.
    """
    stacks: list[list[StyledLine]] = []
    for styled_line in lines:
        if stacks and _is_below(stacks[-1][-1].line, styled_line.line):
            stacks[-1].append(styled_line)
        else:
            stacks.append([styled_line])
    columns, others = [], []
    for stack in stacks:
        text = "".join(styled_line.line.text for styled_line in stack)
        is_mostly_cjk = 2 * len(_CJK_CHARACTER.findall(text)) > len(text)
        if is_mostly_cjk and (stack[0].is_vertical or len(stack) >= _MIN_COLUMN_LENGTH):
            columns.append(Line(Rect.from_rects(styled_line.line.rect for styled_line in stack), text))
        else:
            others += [styled_line.line for styled_line in stack]
    vertical_length, other_length = (sum(len(line.text) for line in part) for part in (columns, others))
    return (columns, others) if vertical_length > other_length else None


def build_vertical_items(page_lines: PageLines, columns: list[Line], others: list[Line]) -> list[LayoutItem]:
    """Merge `columns` into paragraphs: a column that reaches the bottom continues in the next.

    `others` are the horizontal lines. Those in the margins become headers and footers.
    """
    top, bottom = min(line.rect.top for line in columns), max(line.rect.bottom for line in columns)
    headers = [line for line in others if line.rect.bottom < min(top, _MARGIN_FRACTION * page_lines.height)]
    footers = [line for line in others if line.rect.top > max(bottom, (1 - _MARGIN_FRACTION) * page_lines.height)]
    body = columns + [line for line in others if line not in headers + footers]
    character_width = median(line.rect.width for line in columns)
    # Rotate the page by a quarter turn, so that the columns are ordered like horizontal lines.
    rotated_rects = [Rect(line.rect.top, -line.rect.right, line.rect.bottom, -line.rect.left) for line in body]

    paragraphs: list[list[Line]] = []
    for line in (body[index] for index in compute_reading_order(rotated_rects, character_width)):
        previous_line = paragraphs[-1][-1] if paragraphs else None
        may_wrap = (  # the previous column reaches the bottom, and does not end a sentence
            previous_line
            and previous_line.rect.bottom > line.rect.bottom - character_width
            and not previous_line.text.endswith(("。", "」"))
        )
        if (
            previous_line
            and may_wrap
            and 0 < previous_line.rect.center_x - line.rect.center_x < _MAX_COLUMN_DISTANCE * character_width
            and previous_line.rect.height > _MIN_WRAPPED_COLUMN_HEIGHT * character_width
        ):
            paragraphs[-1].append(line)
        else:
            paragraphs.append([line])
    kinds_and_lines = [
        *((Kind.PAGE_HEADER, [line]) for line in headers),
        *((Kind.TEXT, group) for group in paragraphs),
        *((Kind.PAGE_FOOTER, [line]) for line in footers),
    ]
    return [
        LayoutItem(
            kind.value,
            page_lines.normalize_rect(Rect.from_rects(line.rect for line in group)),
            normalize_text("".join(line.text for line in group)),
        )
        for kind, group in kinds_and_lines
    ]


def _is_below(above: Line, line: Line) -> bool:
    """Return whether `line` is the next character in the column of the character `above`."""
    character_width = max(above.rect.width, line.rect.width)
    is_narrow = all(
        candidate.rect.width < _MAX_CHARACTER_ASPECT_RATIO * candidate.rect.height for candidate in (above, line)
    )
    is_aligned = abs(above.rect.center_x - line.rect.center_x) < _MAX_STACK_OFFSET * character_width
    return (
        is_narrow
        and is_aligned
        and above.rect.top < line.rect.top < above.rect.bottom + _MAX_STACK_GAP * character_width
    )
