from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace
from scipy import stats

from parseproof.analysis import intervals
from parseproof.analysis.intervals import compute_p_value, estimate_score
from parseproof.formats.scores import Measure, PageScore
from parseproof.scoring.aggregate import compute_overall
from tests.analysis.runs import make_page, make_pages

TERMS = [("en", "text"), ("en", "table"), ("zh", "text"), ("order",), ()]
measure_strategy = st.builds(
    lambda term, fraction, possible: Measure(category="c", term=term, earned=fraction * possible, possible=possible),
    st.sampled_from(TERMS),
    st.floats(0, 1),
    st.integers(0, 5),
)


def compute_score_interval(pages, category=None):
    return intervals.compute_score_interval(estimate_score(pages, category))


def compute_difference_interval(a, b):
    return intervals.compute_difference_interval(estimate_score(a), estimate_score(b))


def make_document(name, page_measures):
    return PageScore(key=name, source=name, document=name, status="scored", measures=page_measures)


@given(st.lists(measure_strategy, min_size=1, max_size=8))
def test_uniform_gain_is_weighted_by_tree_of_means(page_measures):
    copies = [make_document(name, page_measures) for name in "abcdef"]
    zeros = [make_document(name, [replace(measure, earned=0) for measure in page_measures]) for name in "abcdef"]
    score = compute_overall(copies)
    assert compute_difference_interval(zeros, copies) == (
        None if score is None else pytest.approx((score, score), abs=1e-6)
    )


def test_identical_document_scores_give_nonzero_width():
    assert compute_score_interval(make_pages([0.0] * 2)) == (0, pytest.approx(84.19, abs=0.01))
    assert compute_score_interval(make_pages([1.0] * 100)) == (pytest.approx(96.38, abs=0.01), 100)
    assert compute_score_interval(make_pages([4e-5, 1e-8])) == (0, pytest.approx(84.19, abs=0.01))
    two_charts = [make_page(key, 0.0, "chart") for key in "ab"]
    assert compute_score_interval(two_charts + make_pages([1.0] * 100)) == pytest.approx(
        (96.38 / 2, 50 + 84.19 / 2), abs=0.01
    )


@given(st.lists(st.lists(measure_strategy, max_size=3), max_size=8))
def test_interval_contains_score_and_stays_in_range(documents):
    pages = [make_document(str(number), page_measures) for number, page_measures in enumerate(documents)]
    if interval := compute_score_interval(pages):
        assert 0 <= interval[0] <= round(compute_overall(pages), 6) <= interval[1] <= 100
        assert compute_difference_interval(pages, pages) == (0, 0)


def test_interval_is_independent_of_page_order():
    pages = make_pages(number % 7 / 7 for number in range(40))
    assert compute_score_interval(pages) == compute_score_interval(pages[::-1])


def test_single_document_has_no_interval():
    pages = make_pages([0.2, 0.9, 0.5], document="report")
    assert compute_score_interval(pages) is None
    assert compute_difference_interval(pages, pages) is None


def test_category_interval_ignores_other_categories():
    tables = [make_page(f"t{number}", number / 9, "table") for number in range(10)]
    assert compute_score_interval(tables + make_pages([1.0] * 50), "table") == compute_score_interval(tables)


def test_pairing_removes_between_page_variance():
    scores = [number / 50 for number in range(40)]
    assert compute_difference_interval(make_pages(scores), make_pages(score + 0.01 for score in scores)) == (1, 1)


@pytest.mark.parametrize("page_count", [2, 3, 5, 10, 20, 100])
def test_binary_scores_give_exact_binomial_interval(page_count):
    for pass_count in range(page_count + 1):
        exact = stats.binomtest(pass_count, page_count).proportion_ci()
        low, high = compute_score_interval(make_pages([1.0] * pass_count + [0.0] * (page_count - pass_count)))
        assert (low, high) == pytest.approx((100 * exact.low, 100 * exact.high), abs=1e-4)


@pytest.mark.parametrize("category_count", [2, 4])
def test_binary_scores_in_equal_categories_approximate_exact_interval(category_count):
    for pass_count in range(21):
        pages = [
            make_page(str(number), float(number < pass_count), str(number % category_count)) for number in range(20)
        ]
        assert np.ptp(compute_score_interval(pages)) <= 130 * np.ptp(stats.binomtest(pass_count, 20).proportion_ci())


@pytest.mark.parametrize("page_count", [3, 5, 10, 20, 100])
def test_normal_scores_approximate_t_interval(page_count):
    generator = np.random.default_rng(page_count)
    for _ in range(50):
        a, b = generator.normal(0.6, 0.05, (2, page_count))
        exact = 100 * np.ptp(stats.ttest_1samp(a, 0).confidence_interval())
        assert 0.9 * exact <= np.ptp(compute_score_interval(make_pages(a))) <= 1.3 * exact
        if page_count > 5:  # with fewer documents nothing is significant, so the interval includes zero
            exact = 100 * np.ptp(stats.ttest_rel(b, a).confidence_interval())
            assert 0.99 * exact <= np.ptp(compute_difference_interval(make_pages(a), make_pages(b))) <= 1.3 * exact


@given(st.lists(st.integers(-5, 5), min_size=2, max_size=9))
def test_p_value_is_at_least_exhaustive_permutation_p_value(differences):
    a, b = (
        estimate_score(make_pages(0.5 + fraction * difference / 10 for difference in differences))
        for fraction in (0, 1)
    )
    is_as_extreme = np.abs(np.array(list(product((-1, 1), repeat=len(differences)))) @ differences) >= abs(
        sum(differences)
    )
    assert compute_p_value(a, b) >= is_as_extreme.mean()
    low, high = intervals.compute_difference_interval(a, b)
    assert (compute_p_value(a, b) <= 0.05) == (not low <= 0 <= high)


@pytest.mark.parametrize(("gain_count", "loss_count"), [(6, 0), (15, 5), (60, 35), (120, 90)])
def test_binary_differences_match_sign_test(gain_count, loss_count):
    a, b = make_pages([0.0] * gain_count + [1.0] * loss_count), make_pages([1.0] * gain_count + [0.0] * loss_count)
    assert compute_p_value(estimate_score(a), estimate_score(b)) == pytest.approx(
        stats.binomtest(gain_count, gain_count + loss_count).pvalue, rel=0.02
    )
