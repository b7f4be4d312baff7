"""Bounding boxes in normalized coordinates, and crop windows in pixels."""

from typing import NamedTuple


class Box(NamedTuple):
    """A rectangle in fractions of the image's width and height. The origin is the top left corner."""

    x1: float
    y1: float
    x2: float
    y2: float

    @classmethod
    def from_corners(cls, x1: float, y1: float, x2: float, y2: float) -> "Box":
        """Build the box between two opposite corners in any order, clamped to the image."""
        left, right, top, bottom = (min(1.0, max(0.0, value)) for value in (*sorted((x1, x2)), *sorted((y1, y2))))
        return cls(left, top, right, bottom)

    @property
    def width(self) -> float:
        return self.x2 - self.x1

    @property
    def height(self) -> float:
        return self.y2 - self.y1

    @property
    def area(self) -> float:
        return self.width * self.height

    def intersection_over_union(self, other: "Box") -> float:
        width = min(self.x2, other.x2) - max(self.x1, other.x1)
        height = min(self.y2, other.y2) - max(self.y1, other.y1)
        intersection = max(0.0, width) * max(0.0, height)
        return intersection / (self.area + other.area - intersection) if intersection else 0.0

    def map_to_parent(self, outer: "Box") -> "Box":
        """Map this box from a sub-image to the full image, in which the sub-image covers `outer`."""
        x1, x2 = (outer.x1 + x_fraction * outer.width for x_fraction in (self.x1, self.x2))
        y1, y2 = (outer.y1 + y_fraction * outer.height for y_fraction in (self.y1, self.y2))
        return Box(x1, y1, x2, y2)

    def round_coordinates(self) -> "Box":
        """Round the coordinates to six decimal places, the precision of stored boxes."""
        return Box(*[round(value, 6) for value in self])

    def rotate(self, degrees: int) -> "Box":
        """Return where this box is after its image is rotated clockwise by `degrees`, a multiple of 90."""
        box = self
        for _ in range(degrees // 90 % 4):
            box = Box(1 - box.y2, box.x1, 1 - box.y1, box.x2)
        return box


WHOLE_IMAGE = Box(0.0, 0.0, 1.0, 1.0)


class Window(NamedTuple):
    """The region of a page image that a crop covers, in integer pixels."""

    left: int
    top: int
    right: int
    bottom: int

    def map_box_to_page(self, box: Box, page_size: tuple[int, int]) -> Box:
        """Map `box` from crop coordinates to page coordinates. `page_size` is in pixels."""
        width, height = self.right - self.left, self.bottom - self.top
        page_width, page_height = page_size
        return Box(
            (self.left + box.x1 * width) / page_width,
            (self.top + box.y1 * height) / page_height,
            (self.left + box.x2 * width) / page_width,
            (self.top + box.y2 * height) / page_height,
        )
