"""95% confidence intervals and p-values for scores and score differences, with documents as the sampling unit.

Every score is a weighted sum of ratios, so its variance is the cluster-robust one, with documents as the clusters. Each
ratio is called a term: the summed `earned` over the summed `possible` of the measures that have that `term`. A term's
name, such as ("en", "table"), is its path in a tree in which each node is the mean of its children and the root is the
score. Scores are in points, from 0 to 100. A margin is the distance from a score to a bound of its interval.
tests/analysis/test_interval_coverage.py measures how often the intervals contain the true score.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from math import hypot, prod, sqrt
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
import scipy.special
from numpy.typing import NDArray

from parseproof.formats.scores import PageScore
from parseproof.formats.summary import Interval
from parseproof.scoring.aggregate import Term, collect_term_weights, get_term, select_measures

FloatArray = NDArray[np.float64]

ALPHA = 0.05  # the significance level
EPSILON = 1e-9  # in points; anything smaller is rounding error
DECIMAL_PLACES = 6  # of an interval's bounds; further digits vary with the processor
_Z_CRITICAL = NormalDist().inv_cdf(1 - ALPHA / 2)  # the two-sided critical value, 1.96
_Z_POWER = NormalDist().inv_cdf(0.8)  # the normal quantile for 80% power
# A term is treated as having zero variance if each document's ratio is this close to the term's ratio.
_ZERO_VARIANCE_TOLERANCE = 0.0005
_MAX_EXACT_TEST_DOCUMENTS = 100  # above this, the permutation test uses the normal approximation
_QUANTIZATION_STEPS = 200  # the exact test rounds differences to multiples of their mean size divided by this


class MeasureEntry(NamedTuple):
    """One measure of one page: `earned` out of `possible`, in `term`."""

    document: str
    term: Term
    earned: float
    possible: float


@dataclass(frozen=True)
class Estimate:
    """A score in points. Each array has one value per document of the run, sorted by document name."""

    contributions: FloatArray  # the points that each document earns; they sum to the score
    errors: FloatArray  # the weighted residuals, whose squares sum to the variance
    weight_fractions: FloatArray  # each document's share of the possible points; they sum to 1
    zero_variance_margins: tuple[float, float]  # lower and upper, for terms whose documents all score the same

    @property
    def value(self) -> float:
        return float(self.contributions.sum())


def index_documents(pages: Iterable[PageScore]) -> dict[str, int]:
    """Return each document's index in the arrays of an `Estimate`."""
    return {document: index for index, document in enumerate(sorted({page.document for page in pages}))}


def estimate_score(pages: Sequence[PageScore], category: str | None = None) -> Estimate | None:
    """Estimate the overall score, or the score of `category`. Return None if no measure contributes to it."""
    entries = [
        MeasureEntry(page.document, get_term(measure, category), measure.earned, measure.possible)
        for page in pages
        for measure in select_measures([page], category)
    ]
    term_weights = collect_term_weights(select_measures(pages, category))
    return estimate_from_entries(entries, index_documents(pages), term_weights) if entries else None


def estimate_from_entries(
    entries: Sequence[MeasureEntry],
    document_indexes: Mapping[str, int],
    term_weights: Mapping[Term, float] | None = None,
) -> Estimate:
    """Estimate a score from `entries`, using matrices with a row per document and a column per term.

    `document_indexes` is from `index_documents`. `term_weights` has each term's weight among its siblings, default 1.
    """
    documents, terms, *earned_and_possible = zip(*entries, strict=True)
    columns = {term: column for column, term in enumerate(sorted(set(terms)))}
    flat_indexes = np.array([document_indexes[name] for name in documents]) * len(columns) + [
        columns[term] for term in terms
    ]
    earned, possible = (
        np.bincount(flat_indexes, values, len(document_indexes) * len(columns)).reshape(len(document_indexes), -1)
        for values in earned_and_possible
    )
    weights = np.array([100 * _compute_term_weight(term, list(columns), term_weights or {}) for term in columns])

    possible_totals = possible.sum(axis=0)
    ratios, weight_fractions = earned.sum(axis=0) / possible_totals, possible / possible_totals
    residuals = earned / possible_totals - ratios * weight_fractions
    zero_variance_weights = weights * (np.abs(residuals) <= _ZERO_VARIANCE_TOLERANCE * weight_fractions).all(axis=0)
    return Estimate(
        contributions=earned / possible_totals @ weights,
        # Leverage correction: a large document biases the estimate towards itself, which shrinks its residual.
        errors=residuals / np.sqrt(np.maximum(1 - weight_fractions, EPSILON)) @ weights,
        weight_fractions=weight_fractions @ weights / 100,
        zero_variance_margins=(
            _compute_zero_variance_margin(weight_fractions @ (zero_variance_weights * ratios)),
            _compute_zero_variance_margin(weight_fractions @ (zero_variance_weights * (1 - ratios))),
        ),
    )


def compute_score_interval(score: Estimate | None) -> Interval | None:
    """Return the 95% interval of `score`, or None if fewer than two documents contribute to it."""
    if score is None or np.count_nonzero(score.weight_fractions) < 2:
        return None
    value = min(100.0, max(0.0, score.value))
    lower_margin, upper_margin = map(
        hypot, _compute_sampling_margins(value / 100, score), score.zero_variance_margins, strict=True
    )
    return _round_interval(max(0.0, value - lower_margin), min(100.0, value + upper_margin))


def compute_difference_interval(a: Estimate | None, b: Estimate | None) -> Interval | None:
    """Return the paired 95% interval of `b` minus `a`. It excludes zero only if the p-value is at most 5%."""
    if a is None or b is None or np.count_nonzero(a.weight_fractions + b.weight_fractions) < 2:
        return None
    difference, (standard_error, degrees_of_freedom) = b.value - a.value, _compute_paired_standard_error(a, b)
    margin = standard_error * float(scipy.special.stdtrit(degrees_of_freedom, 1 - ALPHA / 2))
    if (
        abs(difference) > margin
        and (p_value := _compute_permutation_p_value(b.contributions - a.contributions)) > ALPHA
    ):
        # The t interval is too narrow, because few documents differ between `a` and `b`.
        # Use the standard error that the p-value implies.
        margin = abs(difference) * _Z_CRITICAL / max(EPSILON, NormalDist().inv_cdf(1 - p_value / 2))
    return _round_interval(max(-100.0, difference - margin), min(100.0, difference + margin))


def compute_p_value(a: Estimate, b: Estimate) -> float:
    """Return the two-sided p-value of the difference: the larger of a t test's and a permutation test's."""
    difference = abs(b.value - a.value)
    if difference < EPSILON or np.count_nonzero(a.weight_fractions + b.weight_fractions) < 2:
        return 1.0
    standard_error, degrees_of_freedom = _compute_paired_standard_error(a, b)
    t_test_p_value = (
        2 * float(scipy.special.stdtr(degrees_of_freedom, -difference / standard_error)) if standard_error else 0.0
    )
    return max(t_test_p_value, _compute_permutation_p_value(b.contributions - a.contributions))


def compute_detectable_difference(interval: Interval) -> float | None:
    """Return the difference detectable with 80% power at the width of `interval`, or None for zero width."""
    low, high = interval
    return (high - low) / 2 * (_Z_CRITICAL + _Z_POWER) / _Z_CRITICAL or None


def _compute_term_weight(term: Term, terms: list[Term], term_weights: Mapping[Term, float]) -> float:
    """Return the weight of `term` in the tree of means. A node that is not in `term_weights` has weight 1."""
    sibling_sets = (
        {other_term[: depth + 1] for other_term in terms if other_term[:depth] == term[:depth]}
        for depth in range(len(term))
    )
    sibling_weight_sums = (sum(term_weights.get(node, 1) for node in sorted(siblings)) for siblings in sibling_sets)
    return term_weights.get(term, 1) / prod(sibling_weight_sums)


def _compute_sampling_margins(score_fraction: float, score: Estimate) -> tuple[float, float]:
    """Return the Korn-Graubard margins: the exact binomial interval at the effective sample size of `score`."""
    standard_error, degrees_of_freedom = _compute_standard_error(score.errors[score.weight_fractions > 0])
    if not standard_error or not 0 < score_fraction < 1:
        return 0.0, 0.0
    effective_document_count = 1 / float(score.weight_fractions @ score.weight_fractions)  # Kish's formula
    degrees_of_freedom = max(1.0, min(degrees_of_freedom, effective_document_count - 1))
    trial_count = (
        score_fraction
        * (1 - score_fraction)
        * (100 * _Z_CRITICAL / (standard_error * scipy.special.stdtrit(degrees_of_freedom, 1 - ALPHA / 2))) ** 2
    )
    trial_count = max(trial_count, effective_document_count)  # no score varies more than a pass/fail one
    low = scipy.special.betaincinv(trial_count * score_fraction, trial_count * (1 - score_fraction) + 1, ALPHA / 2)
    high = scipy.special.betaincinv(trial_count * score_fraction + 1, trial_count * (1 - score_fraction), 1 - ALPHA / 2)
    return 100 * (score_fraction - low), 100 * (high - score_fraction)


def _compute_zero_variance_margin(max_losses: FloatArray) -> float:
    """Return the margin in points for terms with zero sample variance, as a bound for zero observed events.

    It is the largest mean loss at which observing no loss in any document has probability ALPHA / 2. `max_losses` has
    each document's largest possible loss. The bound is maximal when only the k documents with the largest values can
    have a loss, so every k is tried. For equal values it is the exact binomial bound.
    """
    max_losses = -np.sort(-max_losses[max_losses > EPSILON])
    at_risk_counts = np.arange(1, len(max_losses) + 1)
    geometric_means = np.exp((np.log(ALPHA / 2) + np.log(max_losses).cumsum()) / at_risk_counts)
    return float((max_losses.cumsum() - at_risk_counts * geometric_means)[geometric_means <= max_losses].max(initial=0))


def _compute_paired_standard_error(a: Estimate, b: Estimate) -> tuple[float, float]:
    """Return the standard error of `b` minus `a`, and its degrees of freedom."""
    return _compute_standard_error((b.errors - a.errors)[a.weight_fractions + b.weight_fractions > 0])


def _compute_standard_error(errors: FloatArray) -> tuple[float, float]:
    """Return the standard error and Satterthwaite's degrees of freedom, which are low if few documents dominate."""
    variances = errors**2
    variance, document_count = float(variances.sum()), len(variances)
    dispersion = document_count * float(variances.var())
    degrees_of_freedom = min(document_count - 1, 2 * variance**2 / dispersion) if dispersion else document_count - 1
    return (sqrt(variance), degrees_of_freedom) if variance > EPSILON**2 else (0.0, document_count - 1)


def _compute_permutation_p_value(differences: FloatArray) -> float:
    """Return the p-value of a permutation test that randomly flips the sign of each document's difference."""
    differences = differences[np.abs(differences) > EPSILON]
    if not len(differences):
        return 1.0
    if len(differences) > _MAX_EXACT_TEST_DOCUMENTS:
        # Subtracting the smallest difference from the sum is the continuity correction.
        z_score = (np.abs(differences).min() - abs(differences.sum())) / sqrt(differences @ differences)
        return min(1.0, 2 * float(scipy.special.ndtr(z_score)))
    integer_sizes = np.maximum(
        1, np.rint(np.abs(differences) / np.abs(differences).mean() * _QUANTIZATION_STEPS)
    ).astype(int)
    # A sign assignment is as extreme as the observed one if the sizes of one sign sum to at most `max_opposing_sum`.
    # `len(differences) // 2` allows for rounding, so that ties count as extreme.
    max_opposing_sum = (
        min(integer_sizes[differences < 0].sum(), integer_sizes[differences > 0].sum()) + len(differences) // 2
    )
    subset_counts = np.zeros(max_opposing_sum + 1)  # number of subsets of `integer_sizes` with each sum
    subset_counts[0] = 1
    for size in integer_sizes[integer_sizes <= max_opposing_sum]:
        subset_counts[size:] += subset_counts[:-size]
    return min(1.0, 2 * float(subset_counts.sum()) / 2.0 ** len(differences))


def _round_interval(low: float, high: float) -> Interval:
    # Adding zero turns -0.0 into 0.0.
    return round(float(low), DECIMAL_PLACES) + 0.0, round(float(high), DECIMAL_PLACES) + 0.0
