from hypothesis import given
from hypothesis import strategies as st

from parseproof.document.table import Cell
from parseproof.ocr.lines import Line, Rect
from parseproof.ocr.table_grid import fill_grid


def make_line(text, left, top, centers=None):
    """Return a line that is 20 pixels high, with characters that are 8 pixels wide."""
    centers = centers or [left + 4 + 8 * index for index in range(len(text))]
    return Line(Rect(left, top, centers[-1] + 4, top + 20), text, tuple(centers))


def fill_rows(lines, row_edges, column_edges, header_count=0):
    return fill_grid(lines, row_edges, column_edges, lambda _: header_count).rows


def test_text_extending_into_empty_cells_spans_them():
    lines = [
        make_line("Site", 0, 20),
        make_line("Yield per year", 140, 5),
        make_line("2023", 120, 35),
        make_line("2024", 220, 35),
    ]
    lines += [make_line("North", 0, 65), make_line("5", 120, 65)]
    assert fill_rows(lines, [30, 60], [100, 200], header_count=2) == [
        [Cell("Site", rowspan=2, header=True), Cell("Yield per year", colspan=2, header=True)],
        [Cell("2023", header=True), Cell("2024", header=True)],
        [Cell("North"), Cell("5"), Cell("")],
    ]


def test_line_with_two_cells_is_split():
    lines = [make_line("12.5 13.0", 64, 0), make_line("ab cd", 70, 30, centers=[74, 82, 100, 118, 126])]
    assert fill_rows(lines, [25], [100]) == [[Cell("12.5"), Cell("13.0")], [Cell("ab"), Cell("cd")]]


def test_empty_rows_and_columns_are_dropped():
    assert fill_rows([make_line("a", 0, 0), make_line("b", 300, 0)], [50, 90], [100, 200]) == [[Cell("a"), Cell("b")]]


edges = st.lists(st.integers(0, 300), max_size=5).map(sorted)
lines = st.builds(
    make_line, st.from_regex(r"[a-c1]{1,6}( [a-c1]{1,6}){0,3}", fullmatch=True), *[st.integers(0, 250)] * 2
)


@given(st.lists(lines, min_size=1, max_size=12), edges, edges)
def test_cells_keep_every_character_and_fill_a_rectangle(text_lines, row_edges, column_edges):
    table = fill_rows(text_lines, row_edges, column_edges)
    actual_text, expected_text = ("".join(item.text for item in items) for items in (sum(table, []), text_lines))  # noqa: RUF017
    assert sorted(actual_text.replace(" ", "")) == sorted(expected_text.replace(" ", ""))
    widths = [0] * len(table)
    for row_index, row in enumerate(table):
        for cell in row:
            for spanned in range(row_index, row_index + cell.rowspan):
                widths[spanned] += cell.colspan
    assert len(set(widths)) == 1
