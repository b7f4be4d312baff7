"""Compute reading order by recursively splitting the page at its gaps (XY cut)."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from parseproof.ocr.lines import Rect

# In multiples of the text's line height:
MAX_REGION_OVERLAP = 0.25  # adjacent regions can overlap by this much, which would hide the gap between them
MIN_SECTION_GAP = 3.5  # a full-width gap of this height ends the columns above it


def compute_reading_order(rects: Sequence[Rect], line_height: float) -> list[int]:
    """Return the indices of `rects`: columns from left to right, each from top to bottom."""
    rects = [rect.inset(MAX_REGION_OVERLAP * line_height) for rect in rects]
    order: list[int] = []
    pending = [list(range(len(rects)))]
    while pending:
        group = pending.pop()
        parts = _split_columns(rects, group)
        if len(parts) < 2:
            parts = _split_bands(rects, group, min_gap=MIN_SECTION_GAP * line_height)
        if len(parts) < 2:
            parts = _split_bands_keeping_columns(rects, group)
        if len(parts) < 2:
            order += sorted(group, key=lambda index: (rects[index].top, rects[index].left))
        else:
            pending += reversed(parts)
    return order


def sort_page_regions(
    labels: Sequence[str], rects: Sequence[Rect], line_height: float, rank_by_label: Mapping[str, int]
) -> list[int]:
    """Return the indices of the regions with `labels` and `rects`, by rank and then in reading order.

    `rank_by_label` moves classes such as headers and footers before or after the body, whose rank is 0.
    """
    groups: dict[int, list[int]] = defaultdict(list)
    for index, label in enumerate(labels):
        groups[rank_by_label.get(label, 0)].append(index)
    return [
        group[position]
        for _, group in sorted(groups.items())
        for position in compute_reading_order([rects[index] for index in group], line_height)
    ]


def _split_columns(rects: Sequence[Rect], group: list[int]) -> list[list[int]]:
    """Split `group`, a list of indices into `rects`, at each vertical gutter."""
    return _group_overlapping([(rects[index].left, rects[index].right, index) for index in group])


def _split_bands(rects: Sequence[Rect], group: list[int], min_gap: float = 0) -> list[list[int]]:
    """Split `group`, a list of indices into `rects`, at each full-width gap that is at least `min_gap` high."""
    return _group_overlapping([(rects[index].top, rects[index].bottom + min_gap, index) for index in group])


def _split_bands_keeping_columns(rects: Sequence[Rect], group: list[int]) -> list[list[int]]:
    """Split `group` into horizontal bands, and merge consecutive bands that share a column gutter."""
    sections: list[list[int]] = []
    for band in _split_bands(rects, group):
        if (
            sections
            and len(_split_columns(rects, sections[-1])) > 1
            and len(_split_columns(rects, sections[-1] + band)) > 1
        ):
            sections[-1] += band
        else:
            sections.append(band)
    return sections


def _group_overlapping(intervals: list[tuple[float, float, int]]) -> list[list[int]]:
    """Return the indices of the (start, end, index) `intervals`, grouped by transitive overlap."""
    groups: list[list[int]] = []
    max_end = float("-inf")
    for start, end, index in sorted(intervals):
        if start >= max_end:
            groups.append([])
        groups[-1].append(index)
        max_end = max(max_end, end)
    return groups
