"""Score Omni Parse Bench pages with the official `omni-parse-bench` package.

A page's gold file (its ground truth) lists pass/fail tests, which the `Scorer` interface calls `rules`.
The package groups test types into families. The overall score is the mean pass rate of the families `text`, `tables`
and `layout`. The families `format` and `figure` are only reported.
"""

from collections import Counter
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from importlib.metadata import version
from pathlib import Path
from statistics import fmean
from typing import Any

import omni_parse_bench
from msgspec.structs import replace
from omni_parse_bench import vocab
from omni_parse_bench.scorers import unit_tests

from parseproof.errors import UserError
from parseproof.formats.pages import CatalogPage, Source
from parseproof.formats.predictions import Prediction
from parseproof.formats.scores import Measure, OfficialResult, PageScore, RuleResult, ScorerIdentity, Verdict
from parseproof.storage.hashes import hash_tree, hash_value
from parseproof.suites import get_library_versions
from parseproof.suites.omni_parse_bench.dataset import read_gold
from parseproof.suites.omni_parse_bench.outputs import build_outputs

REVISION = 1  # increment it when a change to the package's inputs, or to how its results are read, changes a score
# The dependencies whose versions can change a score.
LIBRARIES = ["html5lib", "markdown-it-py", "quickjs-ng", "regex", "unicodedata2"]
RELEASE = "1.14.0"
# The hash of that release's Python and JavaScript files.
RELEASE_SHA256 = "d65bafc0d40bd42e98dcd943e79f630a7faa91d27af3f4b55cf707104ec44701"
FAST_ENGINE_SOURCES = {RELEASE_SHA256}  # hashes of the code for which the speed patches in `fast` are valid

TEXT_AND_TABLES = "text + tables"  # an extra category: the mean pass rate of those two families
NO_BOXES_NOTE = (
    "No page has a box, so the layout tests are excluded and there is no overall score. "
    f"The benchmark ranks such parsers by `{TEXT_AND_TABLES}`."
)

_SELF_TEST_MARKDOWN = "# Tea\n\nIt is $x^2$ hot.\n\n| cup | ml |\n|---|---|\n| mug | 350 |"
_SELF_TEST_CASES = [  # (test type, arguments, whether it passes); `max_diffs` is the number of edits allowed
    ("present", {"content": {"latex": "x^{2}"}}, True),
    ("present", {"content": {"latex": "x^{3}"}}, False),
    ("table_cell", {"cell": {"text": "350", "max_diffs": 0}, "left": {"text": "mug", "max_diffs": 0}}, True),
]


def load_rules(root: Path, pages: list[CatalogPage]) -> dict[str, Any]:
    """Return each page's gold file, by page key."""
    return {page.key: {"page_id": page.key, "gold": read_gold(root, page.key)} for page in pages}


def make_scorer(options: dict[str, Any], engine: str, checkout: Source | None) -> OmniParseBenchScorer:
    """`engine` is "official", or "fast" for the scorer with speed patches. `options` and `checkout` are unused."""
    return OmniParseBenchScorer(engine)


class OmniParseBenchScorer:
    """Implements `suites.Scorer`."""

    def __init__(self, engine: str) -> None:
        package_directory = Path(omni_parse_bench.__file__).parent
        digest = hash_value(hash_tree(package_directory, "*.py") | hash_tree(package_directory, "*.js"))
        if digest != RELEASE_SHA256:
            raise UserError(
                f"The scorer in {package_directory}, version {version('omni-parse-bench')}, "
                f"is not omni-parse-bench {RELEASE} as it was released: its files differ. "
                "Delete its conda environment, and run the command again."
            )
        self.identity = ScorerIdentity(
            name="omni-parse-bench",
            version=RELEASE,
            origin="PyPI",
            sha256=digest,
            revision=REVISION,
            libraries=get_library_versions(*LIBRARIES),
        )
        self.use_engine: Callable[[], AbstractContextManager[None]] = nullcontext
        if engine == "fast":
            # `fast` imports the package's internals, so the package's hash must be verified first.
            from parseproof.suites.omni_parse_bench.fast import use_fast_functions

            self.use_engine = use_fast_functions

    def prove(self, rules: list[Any]) -> None:
        """Run a self-test on a page with a formula and a table, and raise `UserError` on a wrong result.

        `rules` is unused.
        """
        # The metadata of a test in a gold file. `derivation` says how the ground truth was obtained.
        common_fields = {"output_type": "html", "derivation": "authored", "tags": [], "settings": {}}
        tests = [
            {"id": str(args), "test_type": test_type, "args": args, **common_fields}
            for test_type, args, _ in _SELF_TEST_CASES
        ]
        verdict = self.score(
            {"page_id": "self-test", "gold": {"tests": tests}}, Prediction(key="", markdown=_SELF_TEST_MARKDOWN)
        )
        if [test.score for test in verdict.tests] != [should_pass for *_, should_pass in _SELF_TEST_CASES]:
            raise UserError(
                f"omni-parse-bench failed its self-test: {verdict.tests}. "
                "Delete its conda environment, and run the command again."
            )

    def effort(self, rules: Any, prediction: Prediction) -> float:
        """Estimate the relative scoring time: each test searches the whole prediction."""
        return len(rules["gold"]["tests"]) * len(prediction.markdown)

    def score(self, rules: Any, prediction: Prediction) -> Verdict:
        """Run the page's tests, and count the passed ones per family."""
        outputs = build_outputs(prediction)
        with self.use_engine():
            tests = _parse_tests(rules)
            outcomes = unit_tests.score(outputs, tests)
        results = [
            RuleResult(id=test.id, type=test.test_type, score=float(outcome.result == "pass"), reason=outcome.why)
            for test, outcome in zip(tests, outcomes, strict=True)
        ]
        test_counts, pass_counts = Counter[str](), Counter[str]()
        for result in results:
            test_counts[vocab.FAMILIES[result.type]] += 1
            pass_counts[vocab.FAMILIES[result.type]] += int(result.score)
        return Verdict(
            measures=[
                Measure(
                    category=family,
                    term=_get_overall_term(family),
                    earned=pass_counts[family],
                    possible=test_counts[family],
                )
                for family in test_counts
            ],
            metrics={"has_boxes": bool(outputs.get("blocks"))},
            failed_rules=_format_failures(results),
            tests=results,
        )

    def settle(self, pages: list[PageScore]) -> list[PageScore]:
        """Adjust the scores of all pages: drop the layout tests if no page has a box, and add `text + tables`.

        Only the whole run shows whether a parser never outputs boxes, or merely found none on one page.
        """
        if not any(page.metrics.get("has_boxes") for page in pages):
            pages = [_drop_layout_tests(page) for page in pages]
        test_counts = Counter[str]()
        for measure in (measure for page in pages for measure in page.measures):
            test_counts[measure.category] += int(measure.possible)
        if not (test_counts["text"] and test_counts["tables"]):
            return pages
        # Giving both families the same total weight turns the mean of their pass rates into one weighted pass rate.
        weights = {
            family: (test_counts["text"] + test_counts["tables"]) / 2 / test_counts[family]
            for family in ("text", "tables")
        }
        return [
            replace(page, measures=[*page.measures, *_build_weighted_measures(page.measures, weights)])
            for page in pages
        ]

    def summarise(self, pages: list[PageScore]) -> OfficialResult:
        """Compute the official totals. A page without a prediction fails all of its tests."""
        summary = unit_tests.summarize(
            {
                "page_id": page.key,
                "document": page.document,
                "test_type": test.type,
                "result": "pass" if test.score else "fail",
            }
            for page in pages
            for test in page.tests
        )
        families = summary["families"]
        notes = [] if any(page.metrics.get("has_boxes") for page in pages) else [NO_BOXES_NOTE]
        overall_fraction = None if notes or not any(map(_get_overall_term, families)) else summary["score"]
        text_table_scores = [families[family]["score"] for family in ("text", "tables") if family in families]
        reasons = (test.reason for page in pages for test in page.tests)
        if error_count := sum(reason.startswith(unit_tests.compare.SCORER_ERROR) for reason in reasons):
            notes.append(
                f"The scorer raised an error on {error_count} tests, which count as failed, as in `opb grade`."
            )
        return OfficialResult(
            overall=None if overall_fraction is None else 100 * overall_fraction,
            counts_all_pages=True,
            details={
                "score": overall_fraction,
                "text_tables": fmean(text_table_scores) if len(text_table_scores) == 2 else None,
            }
            | {f"{family}_tests": entry["tests"] for family, entry in families.items()},
            notes=notes,
        )


def _parse_tests(rules: Any) -> Any:
    try:
        tests = unit_tests.tests.parse(rules["page_id"], rules["gold"])
    except ValueError as error:
        raise UserError(f"the page's gold file is invalid: {error}") from error
    if not tests:
        raise UserError(f"the gold file of {rules['page_id']} has no tests")
    return tests


def _get_overall_term(family: str) -> tuple[str, ...]:
    """Return `Measure.term`, the path of `family` in the overall score. It is empty if that score excludes it."""
    return (family,) if family in vocab.HEADLINE_FAMILIES else ()


def _format_failures(results: list[RuleResult]) -> list[str]:
    return [f"{result.id} ({result.type}): {result.reason}" for result in results if not result.score]


def _drop_layout_tests(page: PageScore) -> PageScore:
    """Remove the tests that read boxes, and exclude the remaining measures from the overall score."""
    tests = [test for test in page.tests if vocab.READS[test.type] != "blocks"]
    measures = [replace(measure, term=()) for measure in page.measures if measure.category != "layout"]
    return replace(
        page, measures=measures, tests=tests, failed_rules=_format_failures(tests) if page.failed_rules else []
    )


def _build_weighted_measures(measures: list[Measure], weights: dict[str, float]) -> list[Measure]:
    """Return a page's `text + tables` measure as a list, which is empty if no category has an entry in `weights`."""
    weighted_measures = [(weights[measure.category], measure) for measure in measures if measure.category in weights]
    earned = sum(weight * measure.earned for weight, measure in weighted_measures)
    possible = sum(weight * measure.possible for weight, measure in weighted_measures)
    return [Measure(category=TEXT_AND_TABLES, term=(), earned=earned, possible=possible)] if weighted_measures else []
