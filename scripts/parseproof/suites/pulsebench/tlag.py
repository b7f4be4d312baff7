"""T-LAG, PulseBench-Tab's table metric: the F1 score of the best one-to-one matching of two tables' edges.

An edge joins a cell to its neighbour on the right or below. The weight of a pair of edges is the product of the text
similarities of their source cells and of their target cells.
"""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist
from scipy.optimize import linear_sum_assignment

from parseproof.errors import UserError
from parseproof.suites.pulsebench.graph import Edge, TableGraph, read_graph

SIMILARITY_EXPONENT = 7  # T-LAG raises each normalised Levenshtein similarity to this power
MAX_EDGE_PAIRS = 50_000_000  # pairs of differing edges in one direction; each takes about 24 bytes


def score_single(gt_html: str, pred_html: str) -> dict[str, Any]:
    """Score the table `pred_html` against the ground truth `gt_html`, as the official scorer does.

    The result has `score`, `precision`, `recall`, and the edge counts `gt_edges` and `pred_edges`.
    Raises `ValueError` for HTML that the official scorer cannot parse, and `UserError` for a table that exceeds
    `MAX_GRID_POSITIONS` or `MAX_EDGE_PAIRS`.
    """
    return score_graphs(read_graph(gt_html), read_graph(pred_html))


def score_graphs(reference: TableGraph, predicted: TableGraph) -> dict[str, Any]:
    score = precision = recall = 0.0
    if not reference.edge_count and not predicted.edge_count:  # compare the text of each table's first cell
        score = precision = recall = float(
            compute_similarities([reference.first_cell_text], [predicted.first_cell_text])[0, 0]
        )
    elif matched_weight := _compute_matching_weight(reference.right, predicted.right) + _compute_matching_weight(
        reference.below, predicted.below
    ):
        precision, recall = matched_weight / predicted.edge_count, matched_weight / reference.edge_count
        score = 2 * precision * recall / (precision + recall)
    return {
        "score": score,
        "precision": precision,
        "recall": recall,
        "gt_edges": reference.edge_count,
        "pred_edges": predicted.edge_count,
    }


def compute_similarities(reference: Sequence[str], predicted: Sequence[str]) -> NDArray[np.float64]:
    """Return the matrix of T-LAG's text similarity, from 0 to 1, for all pairs of cell texts."""
    # A spanning cell occurs in many edges, so compare each distinct text only once.
    reference_texts, row_indexes = np.unique(np.array(reference, dtype=object), return_inverse=True)
    predicted_texts, column_indexes = np.unique(np.array(predicted, dtype=object), return_inverse=True)
    similarities: NDArray[np.float64] = cdist(
        reference_texts, predicted_texts, scorer=Levenshtein.normalized_similarity, dtype=np.float64
    )
    similarities **= SIMILARITY_EXPONENT
    similarities = similarities.take(column_indexes, axis=1)
    return similarities.take(row_indexes, axis=0)


def _compute_matching_weight(reference: list[Edge], predicted: list[Edge]) -> float:
    """Return the weight of the maximum-weight matching between two edge lists.

    Equal edges are paired first. This is optimal because 1 - weight satisfies the triangle inequality: if a equals b,
    then replacing the pairs (a, x) and (y, b) with (a, b) and (y, x) never lowers the total weight.
    """
    reference_counts, predicted_counts = Counter(reference), Counter(predicted)
    equal_count = (reference_counts & predicted_counts).total()
    reference_edges, predicted_edges = (
        list((reference_counts - predicted_counts).elements()),
        list((predicted_counts - reference_counts).elements()),
    )
    if not reference_edges or not predicted_edges:
        return equal_count
    if len(reference_edges) * len(predicted_edges) > MAX_EDGE_PAIRS:
        raise UserError(
            f"{len(reference_edges):,} reference and {len(predicted_edges):,} predicted edges differ, which exceeds "
            f"the limit of {MAX_EDGE_PAIRS:,} pairs. Split the table, or exclude it."
        )
    (reference_sources, reference_targets), (predicted_sources, predicted_targets) = (
        zip(*reference_edges, strict=True),
        zip(*predicted_edges, strict=True),
    )
    weights = compute_similarities(reference_sources, predicted_sources)
    weights *= compute_similarities(reference_targets, predicted_targets)
    return equal_count + float(weights[linear_sum_assignment(weights, maximize=True)].sum())
