import pytest
from hypothesis import given
from hypothesis import strategies as st

from parseproof.document.box import WHOLE_IMAGE, Box, Window

fractions = st.integers(0, 1024).map(lambda step: step / 1024)  # exact in binary, so no tolerance is needed
boxes = st.builds(Box.from_corners, fractions, fractions, fractions, fractions)
rotations = st.integers(-8, 8).map(lambda quarter_count: quarter_count * 90)


@given(st.lists(st.floats(allow_nan=False), min_size=4, max_size=4))
def test_from_corners_orders_and_clamps_coordinates(corners):
    x1, y1, x2, y2 = corners
    box = Box.from_corners(x1, y1, x2, y2)
    assert 0 <= box.x1 <= box.x2 <= 1
    assert 0 <= box.y1 <= box.y2 <= 1
    assert box == Box.from_corners(x2, y1, x1, y2) == Box.from_corners(*box)


@given(boxes, boxes)
def test_iou_is_symmetric_and_between_zero_and_one(box, other):
    assert 0 <= box.intersection_over_union(other) == other.intersection_over_union(box) <= 1


@given(boxes)
def test_iou_is_one_with_itself_and_area_with_whole_image(box):
    assert box.intersection_over_union(box) == (1 if box.area else 0)
    assert box.intersection_over_union(WHOLE_IMAGE) == box.area


def test_iou_matches_expected_values():
    left = Box(0, 0, 0.5, 1)
    assert left.intersection_over_union(Box(0.25, 0, 0.75, 1)) == pytest.approx(1 / 3)
    assert left.intersection_over_union(Box(0.5, 0, 1, 1)) == 0
    assert Box(0, 0, 0.1, 0.1).intersection_over_union(Box(0.8, 0.8, 1, 1)) == 0


def test_clockwise_rotation_maps_top_left_to_top_right():
    assert Box(0, 0, 0.5, 0.25).rotate(90) == Box(0.75, 0, 1, 0.5)


@given(boxes, boxes, rotations, rotations)
def test_rotations_compose_and_preserve_iou(box, other, first_degrees, second_degrees):
    assert box.rotate(first_degrees).rotate(second_degrees) == box.rotate(first_degrees + second_degrees)
    assert box.rotate(first_degrees).rotate(-first_degrees) == box
    assert box.rotate(first_degrees).intersection_over_union(
        other.rotate(first_degrees)
    ) == box.intersection_over_union(other)


@given(boxes, st.integers(0, 400), st.integers(0, 400), st.integers(1, 600), st.integers(1, 1600))
def test_map_box_to_page_returns_box_inside_window(box, left, top, width, height):
    window = Window(left, top, left + width, top + height)
    window_box, mapped = window.map_box_to_page(WHOLE_IMAGE, (1000, 2000)), window.map_box_to_page(box, (1000, 2000))
    assert window_box == Box(left / 1000, top / 2000, (left + width) / 1000, (top + height) / 2000)
    assert window_box.x1 <= mapped.x1 <= mapped.x2 <= window_box.x2
    assert window_box.y1 <= mapped.y1 <= mapped.y2 <= window_box.y2
    assert mapped.area == pytest.approx(box.area * window_box.area)
