"""Merge the tables and charts that were parsed from crops into the elements parsed from the full page.

A crop's elements are called candidates. IoU is the intersection over union of two boxes, and similarity is the Jaccard
index of two texts' whitespace-separated tokens. `CROPPED_KINDS` are tables and charts.
"""

import re
from collections.abc import Sequence
from functools import lru_cache

from parseproof.document.box import Box
from parseproof.document.page import CROPPED_KINDS, Element, Kind

_MIN_DUPLICATE_IOU, _MIN_DUPLICATE_SIMILARITY = 0.85, 0.8  # at which a candidate duplicates an element
_MIN_MATCH_IOU, _MIN_MATCH_SIMILARITY = 0.5, 0.65  # at which a candidate and an element show the same region

_HTML_TAG = re.compile(r"<[^>]*+>")
# Group 1 is a word. The other branches skip LaTeX commands, and a chart's metadata lines such as `title: ...`.
_MARKUP_OR_WORD = re.compile(
    r"\\(?:begin|multi[a-z]++)\{\w++\}\{[\w*]*+\}|\\end\{\w++\}|\\[a-z]++|(?m:^[a-z_]++[\[:].*)|(\w++)"
)


def merge_alternatives(elements: Sequence[Element], candidates: Sequence[Element]) -> list[Element]:
    """Merge as NVIDIA's published runs did: a candidate is added unless it duplicates an element.

    A table can therefore appear twice, in two alternative versions. Afterwards, a table that matches a candidate gets
    that candidate's content.
    """
    candidates = sorted(candidates, key=_get_reading_order_key)
    existing = [element for element in elements if element.kind in CROPPED_KINDS]
    additions = []
    for candidate in candidates:
        if not any(
            _compute_iou(element, candidate) >= _MIN_DUPLICATE_IOU
            and compute_similarity(element.text, candidate.text) >= _MIN_DUPLICATE_SIMILARITY
            for element in existing
        ):
            existing.append(candidate)
            additions.append(candidate)
    return _replace_matching_content(_insert_in_order(elements, additions), candidates, Kind.TABLE, prefer_later=True)


def merge_guarded(elements: Sequence[Element], candidates: Sequence[Element]) -> list[Element]:
    """Merge without duplicates: a candidate replaces a matching or empty element, is added, or is dropped."""
    candidates = sorted(candidates, key=_get_reading_order_key)
    merged = _replace_matching_content(elements, candidates, Kind.TABLE)
    merged = _replace_matching_content(merged, candidates, Kind.CHART)
    table_and_chart_indices = [index for index, element in enumerate(merged) if element.kind in CROPPED_KINDS]
    additions: list[Element] = []
    for candidate in candidates:
        non_empty = [merged[index] for index in table_and_chart_indices if merged[index].parts] + additions
        if any(_compute_iou(element, candidate) >= _MIN_MATCH_IOU for element in non_empty) or _is_already_covered(
            candidate, non_empty
        ):
            continue
        empty_indices = (
            index
            for index in table_and_chart_indices
            if not merged[index].parts and _overlaps_by_half(merged[index], candidate)
        )
        if (index := next(empty_indices, None)) is not None:
            merged[index] = candidate.replace_box(merged[index].box)
        else:
            additions.append(candidate)
    return _insert_in_order(merged, additions)


def compute_similarity(first: str, second: str) -> float:
    """Return the Jaccard index of the tokens of `first` and `second`."""
    first_tokens, second_tokens = _extract_tokens(first), _extract_tokens(second)
    shared_count = len(first_tokens & second_tokens)
    return (
        shared_count / (len(first_tokens) + len(second_tokens) - shared_count) if first_tokens or second_tokens else 1.0
    )


@lru_cache(maxsize=64)
def _extract_tokens(text: str) -> frozenset[str]:
    end = text.rfind(">") + 1  # no tag starts after this offset, and searching there would take quadratic time
    return frozenset((_HTML_TAG.sub(" ", text[:end]) + text[end:]).lower().split())


def _get_reading_order_key(element: Element) -> tuple[float, ...]:
    return (box.y1, box.x1, box.y2, box.x2) if (box := element.original_box) else ()


def _compute_iou(element: Element, candidate: Element) -> float:
    """Return the intersection over union of the two boxes, or 0 if the kinds differ."""
    if element.kind != candidate.kind or not element.box or not candidate.box:
        return 0.0
    return element.box.intersection_over_union(candidate.box)


def _insert_in_order(elements: Sequence[Element], additions: Sequence[Element]) -> list[Element]:
    """Insert each of the sorted `additions` before the first element that has a larger order key."""
    pending, merged = list(reversed(additions)), []
    for element in elements:
        while pending and _get_reading_order_key(pending[-1]) < _get_reading_order_key(element):
            merged.append(pending.pop())
        merged.append(element)
    return merged + pending[::-1]


def _replace_matching_content(
    elements: Sequence[Element], candidates: Sequence[Element], kind: Kind, prefer_later: bool = False
) -> list[Element]:
    """Match `elements` and `candidates` of `kind` one to one, best match first.

    A matched element takes the candidate's content and retains its box. With `prefer_later`, the later pair wins a tie.
    """
    pairs = [
        (iou, similarity, index, candidate_index)
        for index, element in enumerate(elements)
        if element.kind is kind
        for candidate_index, candidate in enumerate(candidates)
        if (iou := _compute_iou(element, candidate)) >= _MIN_MATCH_IOU
        and _can_replace(element, candidate)
        and (similarity := compute_similarity(element.text, candidate.text)) >= _MIN_MATCH_SIMILARITY
    ]
    merged, used_indices, used_candidates = list(elements), set(), set()
    for _, _, index, candidate_index in sorted(
        pairs, key=lambda pair: pair if prefer_later else pair[:2], reverse=True
    ):
        if index not in used_indices and candidate_index not in used_candidates:
            merged[index] = candidates[candidate_index].replace_box(elements[index].box)
            used_indices.add(index)
            used_candidates.add(candidate_index)
    return merged


def _can_replace(old: Element, new: Element) -> bool:
    """Return whether `new` is complete and well formed, and has the column count of `old` if both have one."""
    return new.is_valid and (old.columns == new.columns or None in (old.columns, new.columns))


def _is_already_covered(candidate: Element, elements: Sequence[Element]) -> bool:
    """Return whether overlapping `elements` contain most words of `candidate`, whatever their kind and box size."""
    overlapping_words = [_extract_words(element.text) for element in elements if _overlaps_by_half(element, candidate)]
    if not overlapping_words:
        return False
    words = _extract_words(candidate.text)
    return len(words & frozenset().union(*overlapping_words)) >= _MIN_MATCH_SIMILARITY * len(words)


@lru_cache(maxsize=64)
def _extract_words(text: str) -> frozenset[str]:
    """Return the words of a table or chart, without its markup and metadata."""
    return frozenset(_MARKUP_OR_WORD.findall(re.sub(r"<[^<>]*+>", " ", text))) - {""}


def _overlaps_by_half(element: Element, candidate: Element) -> bool:
    """Return whether at least half of the smaller box is inside the larger."""
    first, second = element.box, candidate.box
    if not first or not second:
        return False
    intersection = Box(
        max(first.x1, second.x1), max(first.y1, second.y1), min(first.x2, second.x2), min(first.y2, second.y2)
    )
    return intersection.width > 0 and intersection.height > 0 and 2 * intersection.area >= min(first.area, second.area)
