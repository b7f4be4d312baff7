"""The tree edit distance of the table metric TEDS (tree-edit-distance-based similarity).

It uses Zhang and Shasha's recurrence, vectorized over all nodes of the larger tree.

Deleting one tree and inserting the other costs the sum of their sizes. Each matched pair of nodes saves 2 minus its
rename (substitution) cost, so the distance is that sum minus the maximum savings of any matching.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

Matrix = NDArray[np.float64]


class _Tree(NamedTuple):
    """Nodes in post-order, so that the descendants of node `n` are `range(first_descendants[n], n)`."""

    nodes: list[Any]
    first_descendants: list[int]  # a node index for each node; a leaf has its own index

    @property
    def inner_nodes(self) -> list[int]:
        return [node for node, first in enumerate(self.first_descendants) if first < node]


def compute_tree_distance(first_root: Any, second_root: Any) -> float:
    """Return the edit distance. Each node has `tag`, `colspan`, `rowspan`, `content` and `children`."""
    # The smaller tree gives the rows of the `savings` matrix, and the larger one its columns.
    rows, columns = sorted((_flatten_tree(first_root), _flatten_tree(second_root)), key=lambda tree: len(tree.nodes))
    if rows.first_descendants == columns.first_descendants and all(map(_are_nodes_equal, rows.nodes, columns.nodes)):
        return 0.0  # common when only the structure is compared
    # Initially the savings of each pair; the loop adds those of the best matching of their descendants.
    # The extra last column is for the node index -1, which `_Forests` uses for an empty prefix.
    savings = np.pad(2 - _compute_rename_costs(rows.nodes, columns.nodes), ((0, 0), (0, 1)))
    forests = _Forests(columns)
    for parent in rows.inner_nodes:
        savings[parent, columns.inner_nodes] += forests.match_descendants(rows, parent, savings)
    # Both roots are `table` nodes, so an optimal matching pairs them. Their savings are `savings[-1, -2]`.
    return len(rows.nodes) + len(columns.nodes) - float(savings[-1, -2])


class _Forests:
    """The forest (the descendants) of each inner node of a tree, concatenated into flat arrays.

    An array entry stands for the prefix of a forest that ends at one node. Each forest starts with its empty prefix.
    """

    def __init__(self, tree: _Tree) -> None:
        nodes: list[int] = []
        subtree_offsets: list[int] = []  # for each entry, the array index of the prefix before its node's subtree
        baselines: list[float] = []
        self.end_indexes: list[int] = []  # the array index of each forest's last entry
        for parent in tree.inner_nodes:
            start, first = len(nodes), tree.first_descendants[parent]
            nodes += [-1, *range(first, parent)]
            subtree_offsets += [start, *(start + tree.first_descendants[node] - first for node in range(first, parent))]
            # A baseline is added to a forest's savings. It exceeds all values of the previous forests, so that one
            # cumulative maximum over the whole array restarts at each forest.
            baselines += [2.0 * start] * (len(nodes) - start)
            self.end_indexes.append(len(nodes) - 1)
        self.nodes, self.subtree_offsets, self.baselines = (
            np.array(nodes, np.intp),
            np.array(subtree_offsets, np.intp),
            np.array(baselines),
        )

    def match_descendants(self, tree: _Tree, parent: int, savings: Matrix) -> Matrix:
        """Return the maximum savings of matching the descendants of `parent` with each forest."""
        max_savings = self.baselines  # of the nodes so far, for each prefix of each forest
        savings_before_leaf: dict[int, Matrix] = {}  # by leaf, while it can be a later node's first descendant
        for node in range(tree.first_descendants[parent], parent):
            first = tree.first_descendants[node]
            savings_before_leaf.setdefault(first, max_savings)
            paired_savings = savings_before_leaf[first].take(self.subtree_offsets) + savings[node].take(self.nodes)
            max_savings = np.maximum.accumulate(np.maximum(max_savings, paired_savings, out=paired_savings))
            for descendant in range(first + 1, node):
                savings_before_leaf.pop(descendant, None)
        return (max_savings - self.baselines)[self.end_indexes]


def _flatten_tree(root: Any) -> _Tree:
    tree = _Tree([], [])

    def visit_node(node: Any) -> None:
        first = len(tree.nodes)
        for child in node.children:
            visit_node(child)
        tree.nodes.append(node)
        tree.first_descendants.append(first)

    visit_node(root)
    return tree


def _get_node_kind(node: Any) -> tuple[Any, ...]:
    return node.tag, node.colspan, node.rowspan


def _are_nodes_equal(first: Any, second: Any) -> bool:
    return _get_node_kind(first) == _get_node_kind(second) and first.content == second.content


def _compute_rename_costs(rows: list[Any], columns: list[Any]) -> Matrix:
    """Return 1 for nodes with different tags or spans, and otherwise the normalized distance of their contents."""
    kinds: dict[tuple[Any, ...], int] = {}
    row_kinds, column_kinds = (
        [kinds.setdefault(_get_node_kind(node), len(kinds)) for node in nodes] for nodes in (rows, columns)
    )
    contents = ([node.content or [] for node in nodes] for nodes in (rows, columns))
    costs: Matrix = cdist(*contents, scorer=Levenshtein.normalized_distance, dtype=np.float64)
    costs[np.not_equal.outer(row_kinds, column_kinds)] = 1
    return costs
