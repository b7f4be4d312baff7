"""Computes the scores of a single page: overall, and in each category."""

from statistics import fmean

from parseproof.formats.scores import PageScore
from parseproof.scoring.aggregate import compute_category_scores, compute_overall

ScoresByCategory = dict[str | None, float]  # the key None has the page's overall score


def compute_page_scores(page: PageScore) -> ScoresByCategory:
    """Return the scores that the benchmark gives `page` alone, or an empty dict if it has nothing to score.

    If the benchmark's overall score excludes `page`, the key None has the mean of the page's category scores.
    """
    if not (categories := compute_category_scores([page])):
        return {}
    score = compute_overall([page])
    scores: ScoresByCategory = {None: fmean(categories.values()) if score is None else score}
    return scores | categories
