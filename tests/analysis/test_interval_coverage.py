"""Seeded simulations of the intervals and the verdict. The pages of a document share its difficulty."""

import numpy as np
import pytest

from parseproof.analysis.comparison import decide_verdict
from parseproof.analysis.intervals import (
    compute_detectable_difference,
    compute_difference_interval,
    compute_score_interval,
    estimate_from_entries,
    estimate_score,
)
from parseproof.analysis.ranking import find_significant_pairs
from parseproof.formats.scores import Measure, PageScore

TRIAL_COUNT = 1000
LONG_MARK = pytest.mark.long


def sample_documents(generator, document_count):
    """Return the document index of each page. Most documents have two or three pages, and a few have twenty."""
    return np.repeat(np.arange(document_count), np.ceil(generator.lognormal(0.7, 1, document_count)).astype(int))


def build_pages(document_indexes, scores, category_count=1):
    terms = [(str(number),) for number in range(category_count)]
    return [
        PageScore(
            key=str(number),
            source="",
            document=str(document),
            status="scored",
            measures=[Measure(category="", term=terms[document % category_count], earned=score)],
        )
        for number, (document, score) in enumerate(zip(document_indexes.tolist(), scores.tolist(), strict=True))
    ]


def measure_coverage(document_count, mean, category_count, trial_count=TRIAL_COUNT, clustered=True):
    generator, covered_count = np.random.default_rng(1), 0
    for _ in range(trial_count):
        page_documents = sample_documents(generator, document_count)
        expected_scores = generator.beta(3 * mean, 3 * (1 - mean), document_count)
        scores = generator.binomial(4, expected_scores[page_documents]) / 4
        cluster_indexes = page_documents if clustered else np.arange(len(page_documents))
        low, high = compute_score_interval(estimate_score(build_pages(cluster_indexes, scores, category_count)))
        covered_count += low <= 100 * mean <= high
    return covered_count / trial_count


def simulate_verdicts(document_count, noisy_fraction, difference=0.0, trial_count=TRIAL_COUNT):
    """Yield the verdict and interval for two runs in which `noisy_fraction` of the documents differ by random noise."""
    generator = np.random.default_rng(2)
    for _ in range(trial_count):
        page_documents = sample_documents(generator, document_count)
        expected_scores = generator.uniform(0.3, 0.7, document_count)[page_documents]
        is_noisy = (generator.random(document_count) < noisy_fraction)[page_documents]
        noise = generator.normal(0, 0.05, (2, document_count))[:, page_documents] + generator.normal(
            0, 0.03, (2, len(page_documents))
        )
        a, b = (
            build_pages(page_documents, expected_scores + is_noisy * noise[0]),
            build_pages(page_documents, expected_scores + is_noisy * noise[1] + difference),
        )
        interval = compute_difference_interval(estimate_score(a), estimate_score(b))
        yield decide_verdict(interval), interval


@pytest.mark.parametrize(
    ("document_count", "mean", "category_count"),
    [(10, 0.6, 1), (10, 0.88, 1), (10, 0.8, 5), (20, 0.88, 1), (50, 0.8, 5), (150, 0.88, 1), (30, 0.97, 1)],
)
def test_intervals_cover_true_score(document_count, mean, category_count):
    assert 0.93 <= measure_coverage(document_count, mean, category_count) <= 0.97


def test_intervals_undercover_without_clustering():
    assert measure_coverage(20, 0.6, 1, trial_count=200, clustered=False) < 0.85


@pytest.mark.parametrize(("document_count", "noisy_fraction"), [(6, 1), (10, 1), (50, 1), (50, 0.15)])
def test_false_positive_rate_of_pair_is_bounded(document_count, noisy_fraction):
    assert (
        sum(verdict != "undecided" for verdict, _ in simulate_verdicts(document_count, noisy_fraction))
        <= 0.06 * TRIAL_COUNT
    )


def simulate_false_positives(system_count, document_count, is_binary, trial_count=TRIAL_COUNT):
    """Yield whether any pair of identical systems differs significantly. `is_binary` makes page scores pass/fail."""
    generator, document_indexes = np.random.default_rng(3), {str(number): number for number in range(document_count)}
    for _ in range(trial_count):
        sizes = np.bincount(sample_documents(generator, document_count))
        expected_scores = generator.uniform(0.3, 0.7, document_count) + generator.normal(
            0, 0.07, (system_count, document_count)
        )
        earned = generator.binomial(sizes, expected_scores.clip(0, 1)) if is_binary else sizes * expected_scores
        runs = [
            list(zip(document_indexes, [()] * document_count, run_scores, sizes, strict=True)) for run_scores in earned
        ]
        yield bool(find_significant_pairs([estimate_from_entries(run, document_indexes) for run in runs]))


@pytest.mark.parametrize(
    ("document_count", "is_binary"),
    [(20, False), pytest.param(150, True, marks=LONG_MARK), pytest.param(300, False, marks=LONG_MARK)],
)
def test_family_wise_error_rate_of_ten_systems_is_bounded(document_count, is_binary):
    trial_count = TRIAL_COUNT // 5
    assert sum(simulate_false_positives(10, document_count, is_binary, trial_count)) <= 0.06 * trial_count


def test_detectable_difference_has_80_percent_power():
    difference = np.mean(
        [compute_detectable_difference(interval) for _, interval in simulate_verdicts(50, 1, trial_count=50)]
    )
    verdicts = [verdict for verdict, _ in simulate_verdicts(50, 1, difference / 100, trial_count=200)]
    assert 0.72 <= verdicts.count("better") / len(verdicts) <= 0.88
    assert "worse" not in verdicts
