import pytest
from hypothesis import given
from hypothesis import strategies as st

from parseproof.document.hyphens import join_lines
from parseproof.ocr.lines import Line, Rect, get_row_texts, has_side_by_side_lines
from parseproof.ocr.reading_order import compute_reading_order

rects = st.builds(
    lambda left, top, width, height: Rect(left, top, left + width, top + height),
    *[st.integers(0, 500)] * 2,
    *[st.integers(0, 200)] * 2,
)


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (["one two", "three"], "one two three"),
        (["an exam-", "ple"], "an example"),
        (["well-", "known"], "wellknown"),
        (["non-", "European"], "non-European"),
        (["pages 10-", "12"], "pages 10-12"),
        (["a dash -", "then more"], "a dash - then more"),
        (["-", "item"], "- item"),
        (["第一行，", "第二行"], "第一行，第二行"),
    ],
)
def test_wrapped_lines_are_joined(rows, expected):
    lines = [Line(Rect(0, 18 * index, 200, 18 * index + 20), text) for index, text in enumerate(rows)]
    assert join_lines(get_row_texts(lines[::-1]), vocabulary=None) == expected


def test_sloping_row_is_read_left_to_right():
    words = [Line(Rect(100 * n, 20 - 7 * n, 100 * n + 90, 40 - 7 * n), word) for n, word in enumerate("abc")]
    assert get_row_texts([*words, Line(Rect(0, 40, 290, 60), "below")]) == ["a b c", "below"]


@given(st.lists(rects, max_size=20))
def test_rows_contain_every_line_once(boxes):
    words = [str(index) for index in range(len(boxes))]
    assert sorted(" ".join(get_row_texts(list(map(Line, boxes, words, strict=True)))).split()) == sorted(words)


def test_has_columns_is_false_for_numbered_list():
    def make_two_columns(width):
        return [
            Line(Rect(left, top, right, top + 20)) for top in (0, 20, 40) for left, right in ((0, width), (220, 420))
        ]

    assert has_side_by_side_lines(make_two_columns(200))
    assert not has_side_by_side_lines(make_two_columns(20))


def sort_names_in_reading_order(**rects_by_name):
    names = sorted(rects_by_name)
    return [
        names[index] for index in compute_reading_order([Rect(*rects_by_name[name]) for name in names], line_height=10)
    ]


def test_columns_with_aligned_paragraphs_are_read_separately():
    page = {
        "title": (0, 0, 400, 20),
        "left_top": (0, 30, 190, 100),
        "left_bottom": (0, 110, 190, 200),
        "right_top": (210, 30, 400, 100),
        "right_bottom": (210, 110, 400, 200),
        "wide_table": (0, 199, 400, 300),
    }
    assert sort_names_in_reading_order(**page) == list(page)


def test_large_vertical_gap_ends_columns():
    page = {
        "left": (0, 0, 190, 100),
        "right": (210, 0, 400, 100),
        "next_heading": (0, 160, 100, 175),
        "next_text": (0, 180, 400, 300),
    }
    assert sort_names_in_reading_order(**page) == list(page)


@given(st.lists(rects, max_size=20))
def test_reading_order_contains_every_region_once(boxes):
    assert sorted(compute_reading_order(boxes, line_height=10)) == list(range(len(boxes)))
