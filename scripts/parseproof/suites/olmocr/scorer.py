"""The olmOCR-Bench scorer, which runs each page's pass/fail tests (its rules) on the predicted Markdown.

Maths tests behave as in olmocr 0.4.27, and the others as in olmocr's main branch and in EvalScope. A prediction's
`repeats` are further independent predictions for the page. A test must pass on over half of its page's
predictions, including the first.
"""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import msgspec

from parseproof.errors import UserError
from parseproof.formats.pages import CatalogPage, Source
from parseproof.formats.predictions import Prediction
from parseproof.formats.scores import Measure, Mismatch, RuleResult, ScorerIdentity, Verdict
from parseproof.storage.hashes import hash_file, hash_value
from parseproof.suites import get_library_versions
from parseproof.suites.olmocr.dataset import read_tests
from parseproof.suites.olmocr.katex import KATEX_SCRIPT, KATEX_STYLESHEET, KATEX_VERSION, KatexTypesetter
from parseproof.suites.olmocr.maths import check_maths, find_closest_equation
from parseproof.suites.olmocr.rules import (
    Absent,
    AnyRule,
    Baseline,
    Math,
    Order,
    PageRules,
    Present,
    TableRule,
    normalise_text,
)
from parseproof.suites.olmocr.summary import PageMetrics, RuleOutcome, summarise
from parseproof.suites.olmocr.tables import check_table, find_tables
from parseproof.suites.olmocr.text import check_baseline, check_order, check_presence, has_official_rounding

REVISION = 1  # part of the scorer's identity; increment it whenever a score can change
_LIBRARIES = ["beautifulsoup4", "fuzzysearch", "lxml", "rapidfuzz"]  # their versions can affect a score
_MATHS_TEST_COST = 10  # a maths test's scoring time, relative to that of all of a page's other tests

# The PDF and page fields that every test must have.
_SELF_TEST_LOCATION: dict[str, Any] = {"pdf": "proof.pdf", "page": 1}
# Self-test data: the first page passes every test below, and the second fails every one.
_SELF_TEST_PAGES = [
    "**High** tide, then low.\n\n| Port | Metres |\n|---|---|\n| Leith | 5.6 |\n\n$a^{2} + b$ and $y = x+1 - z$",
    "Low water, then tide tables, page 7.\n\n| Port | Feet |\n| Leith | 5.6 |\n\n$a^3+b$ and $1+x$" + "!" * 40,
]
_SELF_TEST_TEXT_RULES: list[AnyRule] = [
    Present(**_SELF_TEST_LOCATION, id="present", text="High tide"),
    Absent(**_SELF_TEST_LOCATION, id="absent", text="page 7"),
    Order(**_SELF_TEST_LOCATION, id="order", before="tide", after="then"),
    TableRule(**_SELF_TEST_LOCATION, id="table", cell="5.6", top_heading="Metres"),
    Baseline(**_SELF_TEST_LOCATION, id="baseline"),
]
_SELF_TEST_MATHS_RULES: list[AnyRule] = [
    Math(**_SELF_TEST_LOCATION, id="MathML", math="a^2+b"),  # passes by matching MathML
    Math(**_SELF_TEST_LOCATION, id="glyph", math="x+1"),  # passes by matching the positions of rendered glyphs
]


def load_rules(root: Path, pages: list[CatalogPage]) -> dict[str, Any]:
    """Return the tests of each of `pages` as JSON values, by page key."""
    tests = read_tests(root)
    return {page.key: msgspec.to_builtins(tests[page.source, page.page]) for page in pages}


def make_scorer(options: dict[str, Any], engine: str, checkout: Source | None) -> OlmocrScorer:
    """Build the scorer. The plugin interface requires `engine` and `checkout`, which this scorer does not use."""
    return OlmocrScorer(KatexTypesetter(options["browser"]))


class OlmocrScorer:
    summarise = staticmethod(summarise)

    def __init__(self, typesetter: KatexTypesetter) -> None:
        self.typesetter = typesetter
        self.identity = ScorerIdentity(
            name="olmOCR-Bench",
            version=f"1 (KaTeX {KATEX_VERSION})",
            origin="parseproof",
            sha256=hash_value([hash_file(KATEX_SCRIPT), hash_file(KATEX_STYLESHEET)]),
            revision=REVISION,
            libraries=get_library_versions(*_LIBRARIES),
        )

    def prove(self, rules: list[Any]) -> None:
        """Self-test RapidFuzz's rounding and each test type. Maths is skipped unless a page in `rules` needs it."""
        if not has_official_rounding():
            raise UserError(
                f"RapidFuzz {self.identity.libraries['rapidfuzz']} rounds differently from the releases used for the "
                "published olmOCR-Bench scores. That can change the result of a test whose edit distance equals its "
                "limit, `max_diffs`. Install rapidfuzz<4.1."
            )
        self_tests = (
            _SELF_TEST_TEXT_RULES + _SELF_TEST_MATHS_RULES
            if any(map(_count_maths_tests, rules))
            else _SELF_TEST_TEXT_RULES
        )
        try:
            results = run_tests(self_tests, _SELF_TEST_PAGES, self.typesetter)
        finally:
            self.typesetter.close()  # a forked worker could not use this process's browser
        if failed_self_test_ids := [
            rule.id
            for rule, (good_page_failure, bad_page_failure) in zip(self_tests, results, strict=True)
            if good_page_failure or not bad_page_failure
        ]:
            raise UserError(
                f"The olmOCR-Bench scorer failed its {' and '.join(failed_self_test_ids)} self-test. "
                "Rebuild its environment, and check that a font is installed for the browser."
            )

    def effort(self, rules: Any, prediction: Prediction) -> float:
        """Estimate the relative scoring time from the prediction's length and the number of maths tests."""
        return sum(map(len, [prediction.markdown, *prediction.repeats])) * (
            1 + _MATHS_TEST_COST * _count_maths_tests(rules)
        )

    def score(self, rules: Any, prediction: Prediction) -> Verdict:
        """Run the tests in `rules`. Each source (annotation file) is one category, scored by its pass rate."""
        rules_by_source = dict(sorted(msgspec.convert(rules, PageRules).items()))
        tests = [(source, rule) for source, source_rules in rules_by_source.items() for rule in source_rules]
        markdown_texts = [prediction.markdown, *prediction.repeats]
        results = run_tests([rule for _, rule in tests], markdown_texts, self.typesetter)

        measures = {
            source: Measure(category=source, term=(source,), earned=0, possible=0) for source in rules_by_source
        }
        outcomes, verdict = [], Verdict(measures=list(measures.values()))
        for (source, rule), reasons in zip(tests, results, strict=True):
            outcome = RuleOutcome(rule.id, source, rule.kind, [reason is None for reason in reasons])
            outcomes.append(outcome)
            measures[source].earned += outcome.passed
            measures[source].possible += 1
            failure_reason = "" if outcome.passed else next(filter(None, reasons))
            verdict.tests.append(
                RuleResult(id=rule.id, type=rule.kind, score=float(outcome.passed), reason=failure_reason)
            )
            if failure_reason:
                verdict.failed_rules.append(f"{rule.id} ({rule.kind}): {failure_reason}")
            if failure_reason and isinstance(rule, Math):
                closest_equation = find_closest_equation(rule.math, prediction.markdown)
                verdict.mismatches.append(Mismatch(kind="formula", expected=rule.math, given=closest_equation))
        metrics = PageMetrics(outcomes, whitespace_only=any(map(str.isspace, markdown_texts)))
        return msgspec.structs.replace(verdict, metrics=msgspec.to_builtins(metrics))


def _count_maths_tests(rules: Any) -> int:
    return sum(rule["type"] == "math" for source_rules in rules.values() for rule in source_rules)


def run_tests(rules: Sequence[AnyRule], repeats: Sequence[str], typesetter: KatexTypesetter) -> list[list[str | None]]:
    """Run `rules` on the Markdown in `repeats`. Return the failure reason or None, indexed by rule, then repeat."""
    normalise_cached, find_tables_cached = cache(normalise_text), cache(find_tables)
    maths_results = iter(
        check_maths([(rule, text) for rule in rules if isinstance(rule, Math) for text in repeats], typesetter)
    )

    def check_rule(rule: AnyRule, markdown: str) -> str | None:
        match rule:
            case Math():
                return next(maths_results)
            case Baseline():
                return check_baseline(rule, markdown)
            case TableRule():
                return check_table(rule, find_tables_cached(markdown))
            case Order():
                return check_order(rule, normalise_cached(markdown))
            case _:
                return check_presence(rule, normalise_cached(markdown))

    return [[check_rule(rule, markdown) for markdown in repeats] for rule in rules]
