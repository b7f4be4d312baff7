"""Aggregate page measures into category and overall scores.

A measure is the points that a page earned, out of those possible, in one category. A score is a tree of weighted
means, and a measure's `term` is the path to its leaf. A leaf is a percentage: its summed points earned over its summed
points possible. A measure with an empty `term` counts only in its category, and not in the overall score.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from math import fsum

from parseproof.formats.scores import Measure, PageScore

# A leaf's path in the tree of means that gives the overall score, such as ("english", "table").
Term = tuple[str, ...]


def compute_overall(pages: Iterable[PageScore]) -> float | None:
    """Return the overall score as a percentage, or None if no page contributes to it."""
    measures = select_measures(pages, category=None)
    return _compute_score(measures, category=None) if measures else None


def compute_category_scores(pages: Iterable[PageScore]) -> dict[str, float]:
    """Return each category's score as a percentage."""
    by_category = defaultdict(list)
    for page in pages:
        for measure in page.measures:
            if measure.possible:
                by_category[measure.category].append(measure)
    return {category: _compute_score(measures, category) for category, measures in by_category.items()}


def select_measures(pages: Iterable[PageScore], category: str | None) -> list[Measure]:
    """Return the measures that contribute to the score of `category`, or to the overall score if it is None."""
    return [
        measure
        for page in pages
        for measure in page.measures
        if measure.possible and (measure.term if category is None else measure.category == category)
    ]


def get_term(measure: Measure, category: str | None) -> Term:
    """Return the leaf of `measure` in the score of `category`, or in the overall score if that is None.

    A category's tree is the single leaf `()`, unless its measures have weights.
    """
    return measure.term if category is None or measure.weight else ()


def collect_term_weights(measures: Iterable[Measure]) -> dict[Term, float]:
    return {measure.term: measure.weight for measure in measures if measure.weight}


def _compute_score(measures: list[Measure], category: str | None) -> float:
    groups = defaultdict(list)
    for measure in measures:
        groups[get_term(measure, category)].append(measure)
    scores = {
        term: 100 * fsum(measure.earned for measure in group) / fsum(measure.possible for measure in group)
        for term, group in groups.items()
    }
    return _compute_tree_mean(scores, collect_term_weights(measures), node=())


def _compute_tree_mean(scores: Mapping[Term, float], weights: Mapping[Term, float], node: Term) -> float:
    """Return the mean of the subtree at `node`, which is a prefix of every term in `scores`."""
    if node in scores:
        return scores[node]
    branches: dict[Term, dict[Term, float]] = defaultdict(dict)
    for term, score in scores.items():
        branches[term[: len(node) + 1]][term] = score
    total = fsum(
        weights.get(child, 1) * _compute_tree_mean(branch, weights, child) for child, branch in branches.items()
    )
    return total / fsum(weights.get(child, 1) for child in branches)
