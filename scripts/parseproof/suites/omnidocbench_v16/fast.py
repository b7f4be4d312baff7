"""The fast engine: exact replacements for the slowest functions of OmniDocBench v1.6's evaluator.

It reuses the `omnidocbench` suite's replacements, avoids a subprocess per table and per inline formula, and vectorizes
the RANSAC (random sample consensus) step with which the formula metric, CDM, aligns two formulas' tokens.
"""

from collections.abc import Callable
from functools import cache, lru_cache, partial
from typing import Any
from unittest.mock import patch

import numpy as np
from func_timeout import FunctionTimedOut, func_timeout
from numpy.typing import NDArray

from parseproof.suites.omnidocbench import fast as shared_fast
from parseproof.suites.omnidocbench_v16.evaluator import CheckoutModules

_IN_PROCESS_TIMEOUT_SECONDS = 5  # a formula that takes longer to convert is converted again in a subprocess
_RANSAC_SEED = 2026  # as in the evaluator

Points = NDArray[np.float64]


@cache  # patch only once: some replacements wrap the current function
def patch_evaluator(evaluator: CheckoutModules) -> None:
    shared_fast.patch_matcher(evaluator.match_quick)
    evaluator.match.compute_edit_distance_matrix_new = evaluator.match_quick.compute_edit_distance_matrix_new
    evaluator.tables.APTED = shared_fast.TreeDistance  # the tree edit distance of TEDS, the table metric
    evaluator.metrics.call_Edit_dist = shared_fast.EditDistance
    evaluator.metrics._evaluate_teds_pair_with_timeout = partial(
        _call_without_timeout, evaluator.metrics._evaluate_teds_pair_with_timeout
    )
    evaluator.text.LatexNodes2Text = shared_fast.LatexConverter
    evaluator.text._latex_to_text_with_timeout = _wrap_latex_converter(evaluator.text._latex_to_text_with_timeout)
    evaluator.cdm.ransac = run_ransac
    # The search for mergeable formula sequences repeats the same calls many times.
    evaluator.dataset.strip_formula_delimiters = lru_cache(maxsize=4096)(evaluator.dataset.strip_formula_delimiters)
    dataset = evaluator.dataset.End2EndDataset
    dataset._build_display_formula_dp_candidate = _memoize_merge_checks(dataset._build_display_formula_dp_candidate)


def _memoize_merge_checks(official_function: Callable[..., Any]) -> Callable[..., Any]:
    """Wrap the search for formulas to merge, so that it checks each sequence of formulas only once per call."""

    def find_candidate(dataset: Any, formulas: Any, *arguments: Any, **options: Any) -> Any:
        can_merge = cache(partial(dataset._can_merge_formula_sequence, formulas))
        with patch.object(dataset, "_can_merge_formula_sequence", lambda _, sequence: can_merge(tuple(sequence))):
            return official_function(dataset, formulas, *arguments, **options)

    return find_candidate


def _call_without_timeout(
    official_function: Callable[..., Any], predicted: str, expected: str, timeout_seconds: float
) -> Any:
    """Score a pair of tables in this process, ignoring `timeout_seconds`. Only a timeout of None starts no process."""
    return official_function(predicted, expected, None)


def _wrap_latex_converter(official_function: Callable[..., str | None]) -> Callable[..., str | None]:
    """Wrap the conversion of inline LaTeX to text, so that it forks only for a slow formula.

    The evaluator forks for every formula, to enforce its timeout. A timeout of 0 makes it convert in this process.
    """

    @lru_cache(maxsize=4096)
    def convert_in_process(latex: str) -> Any:
        return func_timeout(_IN_PROCESS_TIMEOUT_SECONDS, official_function, (latex, 0))

    def convert_latex(latex: str, timeout: None) -> Any:  # the evaluator passes `timeout`, which is ignored
        try:
            return convert_in_process(latex)
        except FunctionTimedOut:
            return official_function(latex)

    return convert_latex


def run_ransac(
    data: tuple[Points, Points], model: Any, min_samples: int, residual_threshold: float, max_trials: int
) -> tuple[None, NDArray[np.bool_] | None]:
    """Run all trials of the evaluator's `ransac` at once, with the same samples and arithmetic.

    Each trial fits a scale and a translation from the source points in `data` to the target points. `model` is unused.
    The result is a pair: None in place of the fitted model, which the caller ignores, and the inlier mask of the best
    trial, or None if no trial has an inlier.
    """
    source, target = data
    sample_indexes = _draw_samples(len(source), min_samples, max_trials)
    (source_centre, source_spread), (target_centre, target_spread) = (
        _compute_centre_and_spread(source[sample_indexes]),
        _compute_centre_and_spread(target[sample_indexes]),
    )
    # Adding 1e-10 avoids a division by zero, as in the evaluator.
    scale = (target_spread / (source_spread + 1e-10))[:, None, None]
    centre = source.mean(axis=0)
    transformed = scale * (source - centre) + centre + (target_centre - source_centre)
    residuals = np.sqrt(((transformed - target) ** 2).sum(axis=2))
    inliers = residuals < residual_threshold
    inlier_counts = inliers.sum(axis=1)
    if not inlier_counts.any():
        return None, None
    best_trials = np.flatnonzero(inlier_counts == inlier_counts.max())
    if (inliers[best_trials] == inliers[best_trials[0]]).all():
        return None, inliers[best_trials[0]]
    # A tie goes to the trial with the smallest total residual.
    return None, inliers[min(best_trials, key=lambda trial: residuals[trial][inliers[trial]].sum())]


def _compute_centre_and_spread(samples: Points) -> tuple[Points, Points]:
    """Return the mean of each trial's points, and their mean distance from it."""
    centres = samples.mean(axis=1, keepdims=True)
    return centres, np.linalg.norm(samples - centres, axis=2).mean(axis=1)


@cache
def _draw_samples(point_count: int, sample_size: int, trial_count: int) -> NDArray[np.int64]:
    generator = np.random.default_rng(_RANSAC_SEED)
    return np.array([generator.choice(point_count, size=sample_size, replace=False) for _ in range(trial_count)])
