"""A direct, unoptimised implementation of the T-LAG specification: the test oracle and the speed baseline."""

import re

import numpy as np
from lxml import etree
from rapidfuzz.distance import Levenshtein
from scipy.optimize import linear_sum_assignment

NULL_TEXTS = {"", "-", "--", "---", "–", "—", "...", "…", "n/a", "na", "none", "nil"}
DASHES, SPACES = re.compile("[\u2012\u2013\u2014\u2015\u2212]"), re.compile(r"\s+")


def parse_span(cell, name):
    try:
        return int(cell.get(name, "1").strip().rstrip(">"))
    except ValueError:
        return 1


def build_grid(html):
    """Return the text of each cell, and the index of the cell at each position."""
    rows = etree.HTML(html).xpath("//tr")
    texts, grid, pending_rowspans = [], {}, {}
    for row_index, row in enumerate(rows):
        column_index = 0
        for cell in [*row.xpath("td|th"), None]:
            while pending_rowspans.get(column_index, (None, 0))[1] > 0:
                grid[row_index, column_index], remaining_row_count = pending_rowspans[column_index]
                pending_rowspans[column_index] = grid[row_index, column_index], remaining_row_count - 1
                column_index += 1
            if cell is None:
                break
            rowspan, colspan = parse_span(cell, "rowspan") or len(rows) - row_index, parse_span(cell, "colspan") or 1
            for column_offset in range(colspan):
                for row_offset in range(rowspan):
                    grid[row_index + row_offset, column_index + column_offset] = len(texts)
                if rowspan > 1:
                    pending_rowspans[column_index + column_offset] = len(texts), rowspan - 1
            texts.append(str(cell.xpath("string()")))
            column_index += colspan
    return texts, grid


def find_edges(texts, grid):
    edges = set()
    for (row_index, column_index), cell in grid.items():
        for direction, position in (("RIGHT", (row_index, column_index + 1)), ("BELOW", (row_index + 1, column_index))):
            if column_index >= 0 and position in grid and grid[position] != cell:
                edges.add((cell, grid[position], direction))
    return [(texts[source], texts[target], direction) for source, target, direction in sorted(edges)]


def normalise_text(text):
    text = text.strip()
    return None if text.lower() in NULL_TEXTS or text == "[NULL]" else SPACES.sub(" ", DASHES.sub("-", text))


def compute_text_similarity(a, b):
    a, b = normalise_text(a), normalise_text(b)
    if a is None or b is None:
        return float(a is None and b is None)
    return (1 - Levenshtein.distance(a, b) / max(len(a), len(b))) ** 7


def score_directly(gt_html, pred_html):
    (gt_texts, gt_grid), (pred_texts, pred_grid) = build_grid(gt_html), build_grid(pred_html)
    reference_edges, predicted_edges = find_edges(gt_texts, gt_grid), find_edges(pred_texts, pred_grid)
    counts = {"gt_edges": len(reference_edges), "pred_edges": len(predicted_edges)}
    if not reference_edges or not predicted_edges:
        value = (
            0.0
            if reference_edges or predicted_edges
            else compute_text_similarity([*gt_texts, ""][0], [*pred_texts, ""][0])
        )
        return {"score": value, "precision": value, "recall": value, **counts}
    weights = np.zeros((len(reference_edges), len(predicted_edges)))
    for i, reference_edge in enumerate(reference_edges):
        for j, predicted_edge in enumerate(predicted_edges):
            if reference_edge[2] == predicted_edge[2]:
                weights[i, j] = compute_text_similarity(reference_edge[0], predicted_edge[0]) * compute_text_similarity(
                    reference_edge[1], predicted_edge[1]
                )
    matched_weight = float(weights[linear_sum_assignment(-weights)].sum())
    precision, recall = matched_weight / len(predicted_edges), matched_weight / len(reference_edges)
    score = 2 * precision * recall / (precision + recall) if matched_weight else 0.0
    return {"score": score, "precision": precision, "recall": recall, **counts}
