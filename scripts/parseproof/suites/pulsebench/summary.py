"""Compute the statistics that PulseBench-Tab's official script reports for a set of T-LAG scores.

T-LAG, from 0 to 1, is the F1 score of the best matching between two tables' edges, which join adjacent cells.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

MIN_PERFECT_SCORE = 0.9999  # the lowest score that `perfect_count` includes

_STATISTICS: dict[str, Callable[..., Any]] = {
    "mean": np.mean,
    "median": np.median,
    "std": np.std,
    **{f"p{percentile}": partial(np.percentile, q=percentile) for percentile in (10, 25, 75, 90)},
}


def compute_official_summary(scores: Sequence[float], total: int) -> dict[str, Any]:
    """Summarise `scores` with the official script's rounding. `total` counts all tables, scored or not."""
    return {
        "n_total": total,
        "n_scored": len(scores),
        "n_missing": total - len(scores),
        "coverage_pct": round(100 * len(scores) / total, 1),
        **{name: round(float(statistic(scores)), 4) if scores else None for name, statistic in _STATISTICS.items()},
        "perfect_count": sum(score >= MIN_PERFECT_SCORE for score in scores),
    }
