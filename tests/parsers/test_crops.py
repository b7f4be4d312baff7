from hypothesis import given
from hypothesis import strategies as st

from parseproof.document.box import Box, Window
from parseproof.document.page import Element, Kind, Page
from parseproof.formats.replies import Reply
from parseproof.parsers.crops import Region, compute_crop_window, find_regions
from parseproof.parsers.nemotron.parser import select_additional_regions

boxes = st.builds(Box.from_corners, *[st.floats(0, 1)] * 4)
sizes = st.tuples(st.integers(1, 5000), st.integers(1, 5000))


def build_region(top, bottom, label="Table"):
    return Region(label, Box(0, top, 1, bottom))


def test_regions_are_first_80_tables_and_charts_with_area():
    box = Box(0, 0, 1, 1)
    skipped = [Element(Kind.TEXT, box), Element(Kind.TABLE, None), Element(Kind.TABLE, Box(0.5, 0, 0.5, 1))]
    page = Page((*skipped, Element(Kind.CHART, box), *[Element(Kind.TABLE, box)] * 100))
    regions = find_regions(lambda _: page, Reply(key="", raw_out=""))
    assert [region.label for region in regions] == ["Chart"] + ["Table"] * 79


def test_union_drops_page_boxes_covered_by_detected_box_of_same_class():
    from_page = [build_region(0, 0.48), build_region(0, 0.25), build_region(0, 0.24), build_region(0, 0.5, "Chart")]
    assert select_additional_regions([build_region(0, 0.5)], from_page) == [build_region(0, 0.5, "Chart")]
    assert select_additional_regions([build_region(0, 0.5)], [build_region(0, 0.24)]) == [build_region(0, 0.24)]


def test_union_applies_region_limit_before_dropping_overlaps():
    detected = [build_region(row / 100, (row + 1) / 100) for row in range(79)]
    assert select_additional_regions(detected, [build_region(0, 0.006), build_region(0.9, 1)]) == []
    assert select_additional_regions(detected, [build_region(0.9, 1), build_region(0.8, 0.85)]) == [
        build_region(0.9, 1)
    ]


def test_crop_margin_is_12_pixels_plus_4_percent():
    assert compute_crop_window(Box(0.25, 0.5, 0.75, 1), (1000, 200)) == Window(218, 84, 782, 200)
    assert compute_crop_window(Box(0, 0, 1, 1), (7, 100)) is None


@given(boxes, sizes)
def test_crop_window_contains_box_and_stays_within_page(box, size):
    if window := compute_crop_window(box, size):
        assert 0 <= window.left <= box.x1 * size[0] <= box.x2 * size[0] <= window.right <= size[0]
        assert 0 <= window.top <= box.y1 * size[1] <= box.y2 * size[1] <= window.bottom <= size[1]
    else:
        assert min(size) < 8
