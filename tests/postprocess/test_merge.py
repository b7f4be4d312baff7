import pytest

from parseproof.document.box import Box, Window
from parseproof.parsers.nemotron.grammar import decode
from parseproof.postprocess.merge import compute_similarity
from parseproof.postprocess.page import MAX_CROP_ELEMENTS
from tests.postprocess.replies import (
    DEFAULT_BOX,
    build_markdown,
    build_prediction,
    format_block,
    format_chart,
    format_tabular,
    make_crop,
)

ROWS = ["a & b", "c & d", "e & f", "g & h", "i & j", "k & l"]
PAGE_TABLE = format_tabular(*ROWS)
NEAR_DUPLICATE_TABLE = format_tabular(*ROWS[:-1], "k & L2")
SIMILAR_TABLE = format_tabular(*ROWS[:-1], "x & y")
DIFFERENT_TABLE = format_tabular("p & q", "r & s")
SHIFTED_BOX = (0.1, 0.45, 0.9, 0.85)
BOTTOM_BOX = (0.1, 0.85, 0.9, 0.95)


def merge_blocks(response, *crops, conventions="parsebench"):
    """Return the label, box and text of each block of the merged response."""
    prediction = build_prediction(response, conventions, crops=crops)
    return [(block.label, block.box, block.text) for block in decode(prediction.raw_out).elements]


def test_similarity_is_jaccard_index_of_tokens():
    assert compute_similarity("A<sub>1</sub> b", "a 1 c") == 0.5
    assert (compute_similarity("", "<br>"), compute_similarity("", "a")) == (1, 0)
    assert (
        compute_similarity(PAGE_TABLE, DIFFERENT_TABLE)
        < 0.65
        < compute_similarity(PAGE_TABLE, SIMILAR_TABLE)
        < 0.8
        < compute_similarity(PAGE_TABLE, NEAR_DUPLICATE_TABLE)
    )


@pytest.mark.parametrize("conventions", ["parsebench", "convert"])
def test_near_duplicate_replaces_body_and_retains_box(conventions):
    crop_response = make_crop(format_block("Table", NEAR_DUPLICATE_TABLE, (0.1, 0.41, 0.9, 0.8)))
    assert merge_blocks(format_block("Table", PAGE_TABLE), crop_response, conventions=conventions) == [
        ("Table", DEFAULT_BOX, NEAR_DUPLICATE_TABLE)
    ]


@pytest.mark.parametrize(("body", "expected"), [(SIMILAR_TABLE, SIMILAR_TABLE), (DIFFERENT_TABLE, PAGE_TABLE)])
def test_different_crop_result_is_added_unless_guarded(body, expected):
    response, crop_response = format_block("Table", PAGE_TABLE), make_crop(format_block("Table", body, SHIFTED_BOX))
    assert merge_blocks(response, crop_response) == [("Table", DEFAULT_BOX, PAGE_TABLE), ("Table", SHIFTED_BOX, body)]
    assert merge_blocks(response, crop_response, conventions="convert") == [("Table", DEFAULT_BOX, expected)]
    assert len(build_prediction(response, crops=[crop_response]).blocks) == 2


@pytest.mark.parametrize(
    ("old", "new", "is_replaced"),
    [
        (PAGE_TABLE, format_tabular(*ROWS, "a"), False),
        (PAGE_TABLE, format_tabular(*(f"{row[0]} & & {row[-1]}" for row in ROWS), columns=3), False),
        (PAGE_TABLE, NEAR_DUPLICATE_TABLE.removesuffix("\n\\end{tabular}"), False),
        (PAGE_TABLE, format_tabular(*ROWS, columns=5), True),
        (PAGE_TABLE, format_tabular(*ROWS, "a").replace("\n", " "), True),
        (format_tabular(*ROWS, "a"), PAGE_TABLE, True),
    ],
)
def test_guarded_merge_replaces_only_with_valid_table_of_equal_width(old, new, is_replaced):
    [(_, _, body)] = merge_blocks(
        format_block("Table", old), make_crop(format_block("Table", new)), conventions="convert"
    )
    assert body == (new if is_replaced else old)


def test_additions_are_mapped_to_page_and_ordered_by_box():
    response = (
        format_block("Text", "top", (0, 0, 1, 0.1))
        + format_block("Text", "low", BOTTOM_BOX)
        + format_block("Text", "late", (0, 0.1, 1, 0.2))
    )
    crop_text = (
        format_block("Caption", "ignored")
        + format_block("Chart", "values", (0, 0.5, 0.5, 1))
        + format_block("Table", "")
    )
    crop_response = make_crop(crop_text, window=Window(200, 1000, 600, 1400))
    assert [row[::2] for row in merge_blocks(response, crop_response, crop_response)] == [
        ("Text", "top"),
        ("Chart", "values"),
        ("Text", "low"),
        ("Text", "late"),
    ]
    assert merge_blocks(response, crop_response)[1][1] == Box(0.2, 0.6, 0.4, 0.7)


def test_crop_without_complete_block_uses_region_box_and_label():
    assert merge_blocks("", make_crop("plain", "Chart")) == [("Chart", DEFAULT_BOX, "plain")]
    assert merge_blocks("", make_crop(None), make_crop(format_block("Text", "only prose"))) == []
    assert build_prediction("", crops=[make_crop(PAGE_TABLE)]).status == "ok"
    truncated_prediction = build_prediction("", "olmocr", crops=[make_crop("<x_0><y_0>\\begin{tabular}{cc}\na & b")])
    assert (truncated_prediction.status, truncated_prediction.markdown.count("<td")) == ("partial", 2)


def test_guarded_merge_replaces_only_with_complete_chart():
    rows = ["| k | v |", "| - | - |", "| a | 1 |", "| b | 2 |", "| c | 3 |"]
    old, new = format_chart(*rows), format_chart(*rows, "| d | 4 |")
    for crop_response, expected in ((new, new), (new.removesuffix("\n</chart>"), old)):
        result = merge_blocks(
            format_block("Chart", old),
            make_crop(format_block("Chart", crop_response, SHIFTED_BOX)),
            conventions="convert",
        )
        assert result == [("Chart", DEFAULT_BOX, expected)]


def test_guarded_merge_adds_new_elements_without_duplicates():
    part = format_block("Table", format_tabular(*ROWS[:2]), (0.1, 0.4, 0.9, 0.5))
    as_chart = format_block("Chart", format_chart("bind: b ;  ; y", "| a | b |", "| - | - |", "| c | d |"))
    result = merge_blocks(
        format_block("Table", PAGE_TABLE),
        make_crop(part + as_chart + format_block("Table", PAGE_TABLE, BOTTOM_BOX)),
        conventions="convert",
    )
    assert result == [("Table", DEFAULT_BOX, PAGE_TABLE), ("Table", BOTTOM_BOX, PAGE_TABLE)]


def test_doctags_crop_fills_empty_chart():
    page = "<chart><loc_50><loc_200><loc_450><loc_400><bar_chart></chart>"
    crop_text = "<chart><loc_0><loc_0><loc_500><loc_500><unknown><fcel>k<fcel>v<nl><fcel>a<fcel>1<nl></chart>"
    crops = [make_crop(crop_text, "Chart", window=Window(60, 750, 940, 1650))]
    assert build_markdown(page, "convert", "doctags", crops) == "| k | v |\n| --- | --- |\n| a | 1 |"
    assert [block.box for block in build_prediction(page, "convert", "doctags", crops).blocks] == [DEFAULT_BOX]


def test_candidates_over_limit_make_page_partial():
    prediction = build_prediction(
        "", crops=[make_crop("".join(format_block("Table", f"t{index}") for index in range(MAX_CROP_ELEMENTS + 1)))]
    )
    assert (len(prediction.blocks), prediction.status) == (MAX_CROP_ELEMENTS, "partial")
