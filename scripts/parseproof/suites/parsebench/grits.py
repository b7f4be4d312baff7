"""Align two tables' rows and columns for GriTS (grid table similarity), with fewer calls of the cell similarity.

ParseBench's cell similarity is slow. It counts characters that match in order, so the longest common subsequence, which
is cheap, is an upper bound on it. This module aligns on the bounds, replaces the bounds that the alignment uses with
exact values, and repeats until the alignment uses exact values only. Floating-point addition is monotonic, so no other
alignment could then score higher or win a tie: the result is bit-identical to the official one.
"""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import LCSseq
from rapidfuzz.process import cdist

Matrix = NDArray[np.float64]
Grid = NDArray[np.intp]  # for each cell, an index into the table's list of distinct texts
IndexPairs = list[tuple[int, int]]  # aligned rows or columns, each as (expected index, predicted index)


class TableAlignment(NamedTuple):
    rows: IndexPairs
    columns: IndexPairs
    total_similarity: float  # the sum over the cells in the aligned rows and columns
    upper_bound: float  # the minimum of the row alignment's score and the column alignment's score


def align_tables(
    expected: NDArray[np.object_], predicted: NDArray[np.object_], similarity: Callable[[str, str], float]
) -> TableAlignment:
    """Align two 2D arrays of cell texts. `similarity` returns the exact similarity of two texts, from 0 to 1."""
    expected_texts, expected_grid = _index_cell_texts(expected)
    predicted_texts, predicted_grid = _index_cell_texts(predicted)
    bounds = _compute_similarity_bounds(expected_texts, predicted_texts)

    @cache
    def compute_similarity(expected_index: int, predicted_index: int) -> float:
        return similarity(expected_texts[expected_index], predicted_texts[predicted_index])

    row_score, rows = _align_rows(expected_grid, predicted_grid, bounds, compute_similarity)
    column_score, columns = _align_rows(expected_grid.T, predicted_grid.T, bounds, compute_similarity)
    total_similarity = 0.0
    for expected_row, predicted_row in rows:  # not `sum`, which rounds differently
        for expected_column, predicted_column in columns:
            total_similarity += compute_similarity(
                expected_grid[expected_row, expected_column], predicted_grid[predicted_row, predicted_column]
            )
    return TableAlignment(rows, columns, total_similarity, min(row_score, column_score))


def _index_cell_texts(cells: NDArray[np.object_]) -> tuple[list[str], Grid]:
    """Return the distinct texts of `cells`, and a grid of indexes into them."""
    indexes: dict[str, int] = {}
    grid = np.array([indexes.setdefault(str(cell), len(indexes)) for cell in cells.flat], dtype=np.intp)
    return list(indexes), grid.reshape(cells.shape)


def _compute_similarity_bounds(expected_texts: list[str], predicted_texts: list[str]) -> Matrix:
    """Return an upper bound on the similarity of every pair of texts."""
    common_lengths = cdist(expected_texts, predicted_texts, scorer=LCSseq.similarity, dtype=np.int32)
    lengths = np.add.outer([len(text) for text in expected_texts], [len(text) for text in predicted_texts])
    bounds: Matrix = np.divide(2 * common_lengths, lengths, out=np.ones(lengths.shape), where=lengths > 0)
    return bounds


def _align_rows(
    expected: Grid, predicted: Grid, bounds: Matrix, compute_similarity: Callable[[int, int], float]
) -> tuple[float, IndexPairs]:
    """Return the best row alignment's score and pairs. A row pair scores its best cell alignment.

    `bounds` and `compute_similarity` take an expected and a predicted text index. Transpose the grids to align columns.
    """
    expected_rows, predicted_rows = (list(map(tuple, grid.tolist())) for grid in (expected, predicted))

    @cache  # repetitive model output contains the same row many times
    def score_row_pair(expected_row: tuple[int, ...], predicted_row: tuple[int, ...]) -> float:
        cell_bounds = bounds[np.ix_(expected_row, predicted_row)]
        score, _ = _align_exactly(cell_bounds, lambda i, j: compute_similarity(expected_row[i], predicted_row[j]))
        return score

    # Bound the score of every pair of rows at once, with the recurrence of `_align_sequences`.
    # The axes are the expected row, the predicted column and the predicted row.
    scores = np.zeros((len(expected), predicted.shape[1] + 1, len(predicted)))
    for expected_column in expected.T:
        best = np.maximum(scores[:, :-1] + bounds[expected_column][:, predicted.T], scores[:, 1:])
        np.maximum.accumulate(best, axis=1, out=scores[:, 1:])
    return _align_exactly(scores[:, -1], lambda i, j: score_row_pair(expected_rows[i], predicted_rows[j]))


def _align_exactly(bounds: Matrix, compute_reward: Callable[[int, int], float]) -> tuple[float, IndexPairs]:
    """Return the best alignment's score and pairs, where pairing items `i` and `j` scores `compute_reward(i, j)`.

    `bounds[i, j]` is an upper bound on that reward. It is overwritten with each exact value that is computed.
    """
    exact_pairs: set[tuple[int, int]] = set()
    for _ in range(max(bounds.shape)):
        score, pairs = _align_sequences(bounds)
        previous_bounds = [bounds[pair] for pair in pairs]
        for pair in set(pairs) - exact_pairs:
            bounds[pair] = compute_reward(*pair)
            exact_pairs.add(pair)
        if previous_bounds == [bounds[pair] for pair in pairs]:
            return score, pairs
    # The bounds are loose, as between unrelated tables, and further rounds would cost more than they save.
    for row, column in np.ndindex(bounds.shape):
        if (row, column) not in exact_pairs:
            bounds[row, column] = compute_reward(row, column)
    return _align_sequences(bounds)


def _align_sequences(rewards: Matrix) -> tuple[float, IndexPairs]:
    """Return the score and pairs of the best order-preserving alignment. Ties prefer a match, then skipping a row."""
    row, column = rewards.shape
    scores = np.zeros((row + 1, column + 1))
    for previous_scores, row_scores, row_rewards in zip(scores, scores[1:], rewards, strict=False):
        np.maximum.accumulate(np.maximum(previous_scores[:-1] + row_rewards, previous_scores[1:]), out=row_scores[1:])
    pairs = []
    while row and column:
        if scores[row - 1, column - 1] + rewards[row - 1, column - 1] == scores[row, column]:
            row, column = row - 1, column - 1
            pairs.append((row, column))
        elif scores[row - 1, column] == scores[row, column]:
            row -= 1
        else:
            column -= 1
    return float(scores[-1, -1]), pairs[::-1]
