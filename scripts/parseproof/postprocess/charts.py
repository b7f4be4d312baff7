"""Write charts in the format of NVIDIA's published ParseBench runs: a `<chart>` wrapper around data tables.

A pair column has cells such as `12 (16.6%)`, and is split into a value column and a percent column.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from html import escape

from parseproof.document.box import Box
from parseproof.document.page import Chart, Element, Kind
from parseproof.document.table import Table
from parseproof.postprocess.tables import write_pipe_table

MAX_CAPTION_LENGTH = 2000  # characters; a caption is repeated for every table of its chart

_NUMBER_PATTERN = r"[+−-]?\d[\d,. ]*+[kmbKMB]?"  # with an optional suffix for thousands, millions or billions
_VALUE_AND_PERCENT = re.compile(rf"({_NUMBER_PATTERN})\s*+\(\s*+({_NUMBER_PATTERN}\s*+%)\s*+\)")

CAPTION_SEPARATOR = " — "  # between the titles that are combined into one caption

_MAX_CAPTION_GAP = 0.03  # between a caption and the chart below it, as a fraction of the page height
_MIN_CAPTION_OVERLAP = 0.8  # horizontally with the chart, as a fraction of the narrower box's width
_GAP_TIE_TOLERANCE = 1e-9  # gaps that differ by less are equal
# A line break, code, bold, strikethrough, a link, an HTML tag or LaTeX. An HTML `<caption>` would not render these.
_NON_ITALIC_MARKUP = re.compile(r"[\n`]|\*\*|__|~~|\]\(|<[a-zA-Z/!]|\\[a-zA-Z&%_]")
_ITALIC_START, _ITALIC_END = re.compile(r"(?<!\w)_"), re.compile(r"_(?!\w)")


def write_chart(chart: Chart, caption: str | None = None) -> str:
    """Write `chart` with pipe tables.

    A table is written as HTML instead if it passes `can_write_as_html`, and either has a pair column or `caption` is
    not empty. A `caption` of None disables HTML altogether.
    """
    lines = [_write_chart_table(part, caption) if isinstance(part, Table) else part.text for part in chart.parts]
    return "\n".join([f'<chart type="{chart.type}">', *lines, "</chart>"])


def can_write_as_html(table: Table) -> bool:
    """Return whether a chart's `table` can be written as HTML.

    It needs a header and data rows of equal width, and no cell may contain a pipe or a backtick.
    """
    rows = table.rows
    has_plain_cells = not any("|" in cell.text or "`" in cell.text for row in rows for cell in row)
    return len(rows) > 1 and len(set(map(len, rows))) == 1 and has_plain_cells


def _write_chart_table(table: Table, caption: str | None) -> str:
    if caption is not None and can_write_as_html(table):
        rows = [[cell.text for cell in row] for row in table.rows]
        if (pair_columns := find_pair_columns(rows)) or caption:
            return write_chart_html_table(rows, caption, pair_columns)
    return write_pipe_table(table)


def find_pair_columns(rows: list[list[str]]) -> set[int]:
    """Return the indices of the columns, except the first, with two or more data cells, all like `12 (16.6%)`."""
    columns = ([cell for cell in column if cell] for column in zip(*rows[1:], strict=True))
    return {
        column_index
        for column_index, cells in enumerate(columns)
        if column_index and len(cells) >= 2 and all(map(_VALUE_AND_PERCENT.fullmatch, cells))
    }


def write_chart_html_table(rows: list[list[str]], caption: str, pair_columns: set[int]) -> str:
    """Write `rows` as an HTML table, with each of `pair_columns` split into a value and a percent column."""
    header, *data = [[escape(cell, quote=False) for cell in row] for row in rows]
    plain_column_attributes = 'rowspan="2" scope="col"' if pair_columns else 'scope="col"'
    pair_column_attributes = 'colspan="2" scope="col"'
    head = "".join(
        f"<th {pair_column_attributes if column_index in pair_columns else plain_column_attributes}>{text}</th>"
        for column_index, text in enumerate(header)
    )
    if pair_columns:
        head += "</tr><tr>" + '<th scope="col">Value</th><th scope="col">Percent</th>' * len(pair_columns)
        data = [list(_split_pairs(row, pair_columns)) for row in data]
    body = "".join(f"<tr><td>{'</td><td>'.join(row)}</td></tr>" for row in data)
    caption = caption and f"<caption>{escape(caption, quote=False)}</caption>"
    return f"<table>{caption}<thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"


def _split_pairs(row: list[str], pair_columns: set[int]) -> Iterator[str]:
    for column_index, cell in enumerate(row):
        if column_index not in pair_columns:
            yield cell
        elif pair := _VALUE_AND_PERCENT.fullmatch(cell):
            yield from (pair[1].strip(), pair[2])
        else:
            yield from ("", "")


def pair_captions(elements: Sequence[Element], accepts_caption: Callable[[Element, str], bool]) -> dict[int, int]:
    """Map the index of each chart in `elements` to the index of the caption just above it, which is its title.

    A chart has no entry unless `accepts_caption(chart, caption_text)` is true.
    """
    if not any(element.kind is Kind.CHART for element in elements):
        return {}
    boxed_elements = [(index, element) for index, element in enumerate(elements) if element.box]
    # By chart index: the (gap, caption index) pair of each caption for which that chart is the nearest.
    caption_gaps_by_chart: dict[int, list[tuple[float, int]]] = defaultdict(list)
    for position, (index, caption) in enumerate(boxed_elements):
        if caption.kind is not Kind.CAPTION or not _is_plain_caption(caption.text):
            continue
        neighbors = boxed_elements[max(0, position - 1) : position + 2]
        gaps = [
            (gap, chart_index)
            for chart_index, chart in neighbors
            if chart.kind is Kind.CHART
            if (gap := _measure_gap(caption.original_box, chart.original_box)) is not None
        ]
        if nearest := _find_nearest(gaps):
            nearest_gap, nearest_chart_index = nearest
            caption_gaps_by_chart[nearest_chart_index].append((nearest_gap, index))
    caption_by_chart = {
        chart_index: nearest[1]
        for chart_index, gaps in caption_gaps_by_chart.items()
        if (nearest := _find_nearest(gaps))
    }
    return {
        chart_index: caption_index
        for chart_index, caption_index in caption_by_chart.items()
        if accepts_caption(elements[chart_index], elements[caption_index].text)
    }


def _is_plain_caption(text: str) -> bool:
    """Return whether `text` is not empty, is within `MAX_CAPTION_LENGTH`, and has no markup."""
    if not 0 < len(text) <= MAX_CAPTION_LENGTH or _NON_ITALIC_MARKUP.search(text):
        return False
    start = _ITALIC_START.search(text)
    return not (start and _ITALIC_END.search(text, start.end() + 1))


def _measure_gap(above: Box | None, below: Box | None) -> float | None:
    """Return the vertical gap between two horizontally aligned boxes, or None if they are not adjacent."""
    if not above or not below or min(above.height, below.height) <= 0:
        return None
    gap = below.y1 - above.y2
    overlap = min(above.x2, below.x2) - max(above.x1, below.x1)
    is_aligned = overlap > 0 and overlap >= _MIN_CAPTION_OVERLAP * min(above.width, below.width)
    return gap if is_aligned and 0 <= gap <= _MAX_CAPTION_GAP else None


def _find_nearest(gaps: list[tuple[float, int]]) -> tuple[float, int] | None:
    """Return the nearer of at most two `(gap, index)` pairs, or None for a tie."""
    is_tied = len(gaps) == 2 and abs(gaps[0][0] - gaps[1][0]) < _GAP_TIE_TOLERANCE
    return None if is_tied else min(gaps, default=None)
