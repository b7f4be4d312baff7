"""Scores the slices of a benchmark: the tests of each type, and the pages with each value of an attribute.

A measure is a page's `earned` out of `possible` points in one category. Its `term` is its group in the overall score,
and is empty if it does not count there.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from math import fsum

from parseproof.analysis.intervals import Estimate, MeasureEntry, estimate_from_entries
from parseproof.formats.scores import PageScore
from parseproof.formats.summary import SliceScore

TEST_TYPE = "test type"  # the attribute name of the slices by test type
MAX_INFORMATIVE_WIDTH = 50  # in percentage points; the terminal omits a slice whose confidence interval is wider

SliceName = tuple[str, str]  # an attribute and its value, such as ("language", "english")


@dataclass(frozen=True)
class Slice:
    estimate: Estimate  # the slice's score, with the data for its confidence interval
    pages: dict[str, float]  # each page's score within the slice, by page key


def compute_slices(pages: Iterable[PageScore], document_indexes: Mapping[str, int]) -> dict[SliceName, Slice]:
    """Score a test type as the mean of its tests, and an attribute value as the mean category score of its pages.

    A slice that covers the whole benchmark is omitted. `document_indexes` has each document's index in an `Estimate`.
    """
    entries: dict[SliceName, dict[str, list[MeasureEntry]]] = defaultdict(dict)
    scored_page_count, pages = 0, list(pages)
    is_pooled = _is_pooled(pages)
    for page in pages:
        scores_by_type = defaultdict(list)
        for test in page.tests:
            scores_by_type[test.type].append(test.score)
        for test_type, scores in scores_by_type.items():
            entries[TEST_TYPE, test_type][page.key] = [
                MeasureEntry(page.document, term=(), earned=fsum(scores), possible=len(scores))
            ]
        if measures := _pool_measures(page) if is_pooled else _select_measures(page):
            scored_page_count += 1
            for attribute, values in page.attributes.items():
                for value in values:
                    entries[attribute, value][page.key] = measures
    test_type_count = sum(attribute == TEST_TYPE for attribute, _ in entries)
    return {
        (attribute, value): Slice(
            estimate_from_entries(
                [entry for page_entries in entries_by_page.values() for entry in page_entries], document_indexes
            ),
            {
                key: 100 * fsum(entry.earned / entry.possible for entry in page_entries) / len(page_entries)
                for key, page_entries in entries_by_page.items()
            },
        )
        for (attribute, value), entries_by_page in sorted(entries.items())
        if (test_type_count > 1 if attribute == TEST_TYPE else len(entries_by_page) < scored_page_count)
    }


def is_informative(score: SliceScore) -> bool:
    return score.interval is not None and score.interval[1] - score.interval[0] <= MAX_INFORMATIVE_WIDTH


def format_slice_title(name: SliceName) -> str:
    return ": ".join(name)


def flatten_slices[T](slices: Mapping[str, Mapping[str, T]]) -> list[tuple[str, T]]:
    """Turn `slices`, which is keyed by attribute and then by value, into a list of (title, item)."""
    return [
        (format_slice_title((name, value)), item)
        for name, items_by_value in slices.items()
        for value, item in items_by_value.items()
    ]


def _is_pooled(pages: list[PageScore]) -> bool:
    """Return whether the overall score is one weighted mean over several categories. Slices then use its weights."""
    measures = [measure for page in pages for measure in page.measures if measure.term]
    return len({measure.term for measure in measures}) == 1 and len({measure.category for measure in measures}) > 1


def _pool_measures(page: PageScore) -> list[MeasureEntry]:
    """Sum the measures of `page` that contribute to the overall score into one entry."""
    measures = [measure for measure in page.measures if measure.term]
    earned, possible = fsum(measure.earned for measure in measures), fsum(measure.possible for measure in measures)
    return [MeasureEntry(page.document, term=(), earned=earned, possible=possible)] if possible else []


def _select_measures(page: PageScore) -> list[MeasureEntry]:
    """Return the measures of `page` that contribute to the overall score, or all of them if none does."""
    measures = [measure for measure in page.measures if measure.possible]
    selected = [measure for measure in measures if measure.term] or measures
    return [MeasureEntry(page.document, (measure.category,), measure.earned, measure.possible) for measure in selected]
