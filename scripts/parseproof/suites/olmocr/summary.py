"""Compute olmOCR-Bench's totals from the outcome of each test.

The overall score is the unweighted mean of the sources' pass rates. A source is an annotation file.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable
from statistics import fmean

import msgspec

from parseproof.errors import format_names
from parseproof.formats.scores import OfficialResult, PageScore
from parseproof.suites.olmocr.rules import ADDED_BASELINE_SOURCE
from parseproof.suites.olmocr.saved import format_page_name


class RuleOutcome(msgspec.Struct):
    id: str
    source: str  # the name of the test's annotation file
    type: str
    repeats: list[bool]  # whether the test passed on each independent prediction for the page

    @property
    def passed(self) -> bool:
        """Whether the test passed on more than half of the page's predictions."""
        return 2 * sum(self.repeats) > len(self.repeats)


class PageMetrics(msgspec.Struct):
    tests: list[RuleOutcome]
    whitespace_only: bool  # true if any of the page's predictions contains only whitespace


def summarise(pages: list[PageScore]) -> OfficialResult:
    """Return the official overall score of the scored `pages`, with the pass rates by source and by test type."""
    scored = [(page, msgspec.convert(page.metrics, PageMetrics)) for page in pages if page.status == "scored"]
    tests = [test for _, metrics in scored for test in metrics.tests]
    if not tests:
        return OfficialResult(overall=None)
    source_rates = _compute_pass_rates(tests, lambda test: test.source)
    macro_mean = fmean(source_rates.values())
    details = {
        "macro_mean": macro_mean,
        "pass_rate_by_source": source_rates,
        "pass_rate_by_type": _compute_pass_rates(tests, lambda test: test.type),
        "evalscope_pass_rate": _compute_evalscope_pass_rate([metrics for _, metrics in scored]),
        "tests": len(tests),
        "tests_passed": sum(test.passed for test in tests),
    }

    notes = []
    if whitespace_only_names := [
        f"{format_page_name(page.source, page.page)}_repeat*.md" for page, metrics in scored if metrics.whitespace_only
    ]:
        notes.append(
            f"{len(whitespace_only_names)} of the pages have a prediction that contains only whitespace. "
            "By the official rules it passes every `present` test whose text contains a space, "
            f"which an empty prediction fails: {format_names(whitespace_only_names)}."
        )
    if not any(test.source == ADDED_BASELINE_SOURCE for test in tests):
        notes.append(
            "No baseline tests were added (EvalScope's Parquet copy has neither baseline nor maths tests), so the "
            "overall score cannot be compared with published olmOCR-Bench totals. Compare each category instead."
        )
    return OfficialResult(overall=macro_mean, details=details, notes=notes)


def _compute_pass_rates(tests: Iterable[RuleOutcome], get_group_name: Callable[[RuleOutcome], str]) -> dict[str, float]:
    groups = defaultdict(list)
    for test in tests:
        groups[get_group_name(test)].append(test.passed)
    return {name: 100 * fmean(passed) for name, passed in sorted(groups.items())}


def _compute_evalscope_pass_rate(pages: list[PageMetrics]) -> float | None:
    """Compute the total as EvalScope, another evaluation framework, does.

    It weights each source by its page count, and omits maths tests and the baseline tests added to pages without one.
    """
    supported_tests = [
        [test for test in page.tests if test.type != "math" and test.source != ADDED_BASELINE_SOURCE] for page in pages
    ]
    rates = _compute_pass_rates((test for tests in supported_tests for test in tests), lambda test: test.source)
    return (
        fmean(rates[source] for tests in supported_tests for source in {test.source for test in tests})
        if rates
        else None
    )
