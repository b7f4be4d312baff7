"""Match and score tables, formulas and headings. Each score is an F1 score, so additions cost as much as omissions."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from math import ceil, sqrt
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist
from scipy.optimize import linear_sum_assignment

from parseproof.suites.pulsebench.graph import Edge
from parseproof.suites.pulsebench.tlag import compute_similarities
from parseproof.suites.truth.content import ContentTable, Heading
from parseproof.suites.truth.maths import Formula

MIN_HEADING_SIMILARITY = 0.5  # for two headings to match
WRONG_LEVEL_FACTOR = 0.5  # multiplies the similarity of two matched headings whose levels differ


Matrix = NDArray[np.float64]

# Above this many candidate pairs, both sides are split into chunks, and only corresponding chunks are matched.
MAX_PAIRS = 2000**2


class MatchedPair[Item: Hashable](NamedTuple):
    """An expected item and the predicted item matched to it. Either is None if the other has no match."""

    expected: Item | None
    predicted: Item | None
    credit: float  # their similarity, from 0 to 1; for formulas, from 0 to the longer one's token count


def match_unequal_items[Item: Hashable](
    expected: Sequence[Item], predicted: Sequence[Item], compute_credit: Callable[[list[Item], list[Item]], Matrix]
) -> Iterator[MatchedPair[Item]]:
    """Match the items that have no equal on the other side, maximizing the total credit.

    `compute_credit` returns a matrix with a row per expected item. An unmatched item is paired with None.
    """
    unequal_expected, unequal_predicted = subtract_multiset(expected, predicted), subtract_multiset(predicted, expected)
    chunk_count = max(1, ceil(sqrt(len(unequal_expected) * len(unequal_predicted) / MAX_PAIRS)))
    for chunk_index in range(chunk_count):
        expected_chunk, predicted_chunk = (
            items[len(items) * chunk_index // chunk_count : len(items) * (chunk_index + 1) // chunk_count]
            for items in (unequal_expected, unequal_predicted)
        )
        credit = (
            compute_credit(expected_chunk, predicted_chunk) if expected_chunk and predicted_chunk else np.zeros((0, 0))
        )
        assignment = {
            row: column
            for row, column in zip(*linear_sum_assignment(credit, maximize=True), strict=True)
            if credit[row, column] > 0
        }
        for row, item in enumerate(expected_chunk):
            yield (
                MatchedPair(item, predicted_chunk[assignment[row]], float(credit[row, assignment[row]]))
                if row in assignment
                else MatchedPair(item, None, 0)
            )
        matched_columns = set(assignment.values())
        yield from (
            MatchedPair(None, item, 0) for column, item in enumerate(predicted_chunk) if column not in matched_columns
        )


def subtract_multiset[Item: Hashable](items: Sequence[Item], others: Sequence[Item]) -> list[Item]:
    """Return `items` in order, with one occurrence removed for each occurrence in `others`."""
    available, remaining = Counter(others), []
    for item in items:
        available[item] -= 1
        if available[item] < 0:
            remaining.append(item)
    return remaining


class StructureScore(NamedTuple):
    score: float
    mismatches: list[MatchedPair[Any]]  # the pairs that lower the score, largest effect first


def compare_tables(expected: list[ContentTable], predicted: list[ContentTable]) -> StructureScore:
    """Compute PulseBench's table metric, T-LAG: the F1 score of the edges, matched by text similarity.

    An edge is the pair of texts of two neighbouring cells. The edges of all tables are pooled, so a table split at a
    page break loses only the edges across the break.
    """
    expected_edges, predicted_edges = (
        [
            (direction, edge)
            for table in tables
            for direction in ("right", "below")
            for edge in getattr(table, direction)
        ]
        for tables in (expected, predicted)
    )
    return _compare_items(expected_edges, predicted_edges, _compute_edge_credit)


def compare_formulas(expected: list[Formula], predicted: list[Formula]) -> StructureScore:
    """Compare by edit distance between TeX tokens, so a longer formula has more weight."""
    return _compare_items(expected, predicted, _compute_formula_credit, get_size=len)


def compare_headings(expected: list[Heading], predicted: list[Heading]) -> StructureScore:
    return _compare_items(expected, predicted, _compute_heading_credit)


def _compare_items[Item: Hashable](
    expected: Sequence[Item],
    predicted: Sequence[Item],
    compute_credit: Callable[[list[Item], list[Item]], Matrix],
    get_size: Callable[[Item], int] = lambda _: 1,
) -> StructureScore:
    """Return the F1 score of `predicted`, with each item weighted by `get_size`, and the imperfect pairs."""

    def compute_loss(pair: MatchedPair[Item]) -> float:
        return sum(get_size(item) for item in (pair.expected, pair.predicted) if item is not None) - 2 * pair.credit

    mismatches = sorted(match_unequal_items(expected, predicted, compute_credit), key=compute_loss, reverse=True)
    return StructureScore(
        1 - sum(map(compute_loss, mismatches)) / sum(map(get_size, [*expected, *predicted])), mismatches
    )


def _compute_edge_credit(expected: list[tuple[str, Edge]], predicted: list[tuple[str, Edge]]) -> Matrix:
    """Return the product of the similarities of both cells, or 0 for edges with different directions."""
    credit = np.equal.outer(
        *([direction == "right" for direction, _ in edges] for edges in (expected, predicted))
    ).astype(np.float64)
    for cell_index in (0, 1):  # the source cell, then the target cell
        credit *= compute_similarities(*([edge[cell_index] for _, edge in edges] for edges in (expected, predicted)))
    return np.asarray(credit)


def _compute_formula_credit(expected: list[Formula], predicted: list[Formula]) -> Matrix:
    """Return the token count of the longer formula minus the edit distance, for each pair."""
    max_lengths = np.maximum.outer([*map(len, expected)], [*map(len, predicted)])
    return np.asarray(max_lengths - cdist(expected, predicted, scorer=Levenshtein.distance, dtype=np.float64))


def _compute_heading_credit(expected: list[Heading], predicted: list[Heading]) -> Matrix:
    texts = ([heading.words for heading in side] for side in (expected, predicted))
    credit = cdist(
        *texts, scorer=Levenshtein.normalized_similarity, score_cutoff=MIN_HEADING_SIMILARITY, dtype=np.float64
    )
    same_level = np.equal.outer(*([heading.level for heading in side] for side in (expected, predicted)))
    return np.where(same_level, credit, WRONG_LEVEL_FACTOR * credit)
