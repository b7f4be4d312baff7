"""Rectangles and lines of text, and their grouping into rows."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

_MIN_LONG_LINE_ASPECT_RATIO = 6  # width over height; a list marker or a number has a smaller ratio


class Rect(NamedTuple):
    """A rectangle in pixels or points, with the origin at the top left."""

    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def from_rects(cls, rects: Iterable[Rect]) -> Rect:
        """Return the bounding rectangle of `rects`."""
        lefts, tops, rights, bottoms = zip(*rects, strict=True)
        return cls(min(lefts), min(tops), max(rights), max(bottoms))

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def center_x(self) -> float:
        return (self.left + self.right) / 2

    @property
    def center_y(self) -> float:
        return (self.top + self.bottom) / 2

    def inset(self, margin: float) -> Rect:
        """Move every edge inward by `margin` (outward if negative), keeping at least half the width and height."""
        x_margin, y_margin = min(margin, self.width / 4), min(margin, self.height / 4)
        return Rect(self.left + x_margin, self.top + y_margin, self.right - x_margin, self.bottom - y_margin)


class Line(NamedTuple):
    """A run of text on one baseline. A row, such as a table's, can consist of several lines side by side."""

    rect: Rect
    text: str = ""
    centers: tuple[float, ...] = ()  # the x coordinate of each character's center, if the line is horizontal


def get_row_texts(lines: Sequence[Line]) -> list[str]:
    """Return the text of each row of `lines`, from top to bottom."""
    return [" ".join(line.text for line in row) for row in group_lines_by_row(lines)]


def has_side_by_side_lines(lines: Sequence[Line]) -> bool:
    """Return whether at least 3 rows, and a quarter of all rows with a long line, have several long lines."""
    long_lines = [line for line in lines if line.rect.width > _MIN_LONG_LINE_ASPECT_RATIO * line.rect.height]
    rows = group_lines_by_row(long_lines)
    return sum(len(row) > 1 for row in rows) >= max(3, len(rows) / 4)


def group_lines_by_row(lines: Sequence[Line]) -> list[list[Line]]:
    """Group `lines` into rows from top to bottom, each sorted from left to right."""
    rows: list[list[Line]] = []
    for line in sorted(lines, key=lambda line: line.rect.center_y):
        if rows and _belongs_to_row(line.rect, [other.rect for other in rows[-1]]):
            rows[-1].append(line)
        else:
            rows.append([line])
    return [sorted(row) for row in rows]


def _belongs_to_row(rect: Rect, row: list[Rect]) -> bool:
    """Return whether `rect` is level with its nearest neighbor in `row`, and is not above or below a line of `row`.

    The vertical position is compared only with the nearest neighbor, because a scanned row can slope.
    """
    nearest = min(row, key=lambda other: abs(other.center_x - rect.center_x))
    is_aligned = abs(rect.center_y - nearest.center_y) < max(rect.height, nearest.height) / 2
    return is_aligned and not any(
        min(rect.right, other.right) - max(rect.left, other.left) > min(rect.width, other.width) / 2 for other in row
    )


def get_overlap_area(rect: Rect, other: Rect) -> float:
    width = min(rect.right, other.right) - max(rect.left, other.left)
    return max(0, width) * max(0, min(rect.bottom, other.bottom) - max(rect.top, other.top))
