"""Compare verdicts with the installed official scorers, on generated and mutated predictions."""

import importlib.util
import json
import os
import random
import sys
import types
from collections import Counter
from pathlib import Path

import pytest
from fuzzysearch import find_near_matches
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.measure import time_command
from benchmarks.olmocr import USE_BROWSER
from parseproof.formats.predictions import Prediction
from parseproof.suites.olmocr.pages import list_pages
from parseproof.suites.olmocr.rules import Order
from parseproof.suites.olmocr.saved import read_saved
from parseproof.suites.olmocr.scorer import load_rules, make_scorer
from parseproof.suites.olmocr.text import check_order
from tests.olmocr.support import make_rule

MARKUP_FRAGMENTS = [
    *"*_|\n\t -:é潮—“",
    "**",
    "__",
    "<br>",
    "<br/>",
    "<b>",
    "</i>",
    "\r\n",
    "![a](b)",
    "|---|\n",
    "e\u0301",
]
MARKUP_FRAGMENTS += [
    "<table>",
    "</table>",
    "<tr>",
    "</tr>",
    "<td>",
    "</td>",
    "<thead>",
    "<th rowspan=3>",
    "<td colspan=2>",
]
RELATIONS = ["up", "down", "left", "right", "top_heading", "left_heading"]


@pytest.fixture(scope="module")
def evalscope():
    """EvalScope's test loader, imported as a standalone package so that the rest of EvalScope is not needed."""
    package = types.ModuleType("evalscope_olmocr")
    package.__path__ = [str(Path(importlib.util.find_spec("evalscope").origin).parent / "benchmarks/olmocr_bench")]
    sys.modules[package.__name__] = package
    return importlib.import_module("evalscope_olmocr.unit_tests").load_single_test


def run_official_test(load_test, test, markdown):
    loaded = load_test(dict(test))
    try:
        return loaded.run(markdown)[0]
    except IndexError:  # EvalScope fails a test that raises
        return False


def assert_verdicts_match(load_test, tests, markdown, scorer=None):
    scorer = scorer or TEXT_SCORER
    outcomes = scorer.score({"tests": tests}, Prediction(key="a", markdown=markdown)).metrics["tests"]
    for test, outcome in zip(tests, outcomes, strict=True):
        assert outcome["repeats"] == [run_official_test(load_test, test, markdown)], (test, markdown)
    return Counter((outcome["type"], *outcome["repeats"]) for outcome in outcomes)


TEXT_SCORER = make_scorer({"browser": None}, "official", None)


def mutate_text(text, rng):
    for _ in range(rng.randint(1, 2 + len(text) // 100)):
        offset = rng.randint(0, len(text))
        text = text[:offset] + rng.choice([*MARKUP_FRAGMENTS, "", "", "x"]) + text[offset + rng.choice([0, 0, 1, 3]) :]
    cut_offset = rng.randint(0, len(text))
    return rng.choice(
        [text, text, text[cut_offset:] + text[:cut_offset], text[:cut_offset], text + text[-3:] * 30, text.upper()]
    )


@settings(max_examples=150)
@given(
    st.lists(st.sampled_from([*MARKUP_FRAGMENTS, "ab", "ba", "A", "abab" * 4]), max_size=25).map("".join),
    st.integers(0, 1),
)
def test_text_verdicts_match_official_on_random_markup(evalscope, markdown, max_diffs):
    tests = [
        make_rule("present", text="ab ba", max_diffs=max_diffs),
        make_rule("absent", text="_a_b", case_sensitive=False, first_n=4, last_n=3),
        make_rule("order", before="ab", after="ba", max_diffs=max_diffs),
        make_rule("baseline", max_repeats=3),
        make_rule("baseline", max_length=4, max_length_skips_image_alt_tags=True),
        make_rule("table", cell="ab", max_diffs=max_diffs),
    ]
    assert_verdicts_match(evalscope, tests, markdown)


MALFORMED_HTML = [
    "</br>",
    "</thead>",
    "<TR>",
    "<![x]>",
    "<![CDATA[a]]>",
    "<!--",
    "<script>",
    "<template>",
    "&#xD800;",
    "\0",
    "<",
]
MALFORMED_HTML += [
    '<td rowspan="\u0662">',
    "<td rowspan=0>",
    "<td colspan>",
    "<th>a</th>",
    "<td>b</td>",
    "<td>a</td>",
    "\u2028",
]


@given(
    st.lists(
        st.sampled_from([*MARKUP_FRAGMENTS, *MALFORMED_HTML, "</tr><tr>", "</tr><tr>", "a", "b"]), max_size=30
    ).map("".join)
)
def test_table_verdicts_match_official_on_malformed_html(evalscope, malformed_html):
    tests = [make_rule("table", cell=cell, **{name: other}) for name in RELATIONS for cell, other in ("ab", "ba")]
    assert_verdicts_match(evalscope, tests, f"<table><tr><th>b</th><td>a</td></tr><tr>{malformed_html}")


def make_random_table(rng):
    rows = [rng.choices("abcde", k=rng.randint(0, 4)) for _ in range(rng.randint(1, 5))]
    if rng.random() < 0.3:
        return "\n".join(rng.choice(["|{}|", "{}", " {} |", "|{}|\n|--|:-|\t"]).format("|".join(row)) for row in rows)
    spans = ["1"] * 6 + ["2", "2", "3", "0", "-1", "x"]

    def format_cell(text):
        tag = rng.choice(["td", "td", "td", "th"])
        return f'<{tag} rowspan="{rng.choice(spans)}" colspan="{rng.choice(spans)}">{text}</{tag}>'

    return "<table>" + "".join(f"<tr>{''.join(map(format_cell, row))}</tr>" for row in rows) + "</table>"


def test_table_verdicts_match_official_on_ragged_and_overlapping_spans(evalscope):
    rng, verdict_counts = random.Random(1), Counter()
    for _ in range(250):
        table = make_random_table(rng)
        tests = [make_rule("table", cell=rng.choice("abcde"), **{name: rng.choice("abcde")}) for name in RELATIONS * 2]
        verdict_counts += assert_verdicts_match(
            evalscope, tests, table if rng.random() < 0.7 else mutate_text(table, rng)
        )
    assert min(verdict_counts["table", True], verdict_counts["table", False]) > 150


@pytest.mark.parametrize(
    ("name", "candidate"),
    [("sample_data", "olmocr_pipeline"), ("sample_data", "2025_03_marker"), ("prerelease", "olmocr_pipeline_2025_04")],
)
def test_verdicts_match_official_on_mutated_public_predictions(shared, evalscope, name, candidate):
    data, rng, verdict_counts = shared / "data/olmocr" / name, random.Random(2), Counter()
    pages = list_pages(data)
    rules = load_rules(data, pages)
    for prediction in read_saved(data / candidate, pages)[0]:
        tests = [test for group in rules[prediction.key].values() for test in group if test["type"] != "math"]
        for _ in range(3):
            verdict_counts += assert_verdicts_match(evalscope, tests, mutate_text(prediction.markdown, rng))
    assert (
        min(verdict_counts[kind, passed] for kind in ("present", "order", "baseline") for passed in (True, False)) > 0
    )


REFERENCE_EQUATIONS = [
    r"\frac{a+b}{c^{2}}",
    r"\sum_{i=1}^{n} x_i",
    r"\sin t < u\ v",
    r"\begin{matrix}0&1\\1&0\end{matrix}",
]
LATEX_EDITS = [
    ("{2}", "2"),
    ("a+b", "b+a"),
    ("_", "^"),
    ("frac", "tfrac"),
    ("<", ">"),
    ("0&1", "1&0"),
    ("}", ""),
    ("\\ ", "~"),
]


@pytest.mark.parametrize(
    "references", [REFERENCE_EQUATIONS[::2], pytest.param(REFERENCE_EQUATIONS * 2, marks=pytest.mark.long)]
)
def test_maths_verdicts_match_official_on_mutated_equations(browser, maths_scorer, tmp_path, references):
    """The official renderer runs in a subprocess, to isolate its threads and its cache."""
    rng, cases = random.Random(3), []
    for reference in references:
        edited = reference.replace(*rng.choice([edit for edit in LATEX_EDITS if edit[0] in reference]), 1)
        source = rng.choice([edited, f"y = {edited}", f"y = {reference} + 1"])
        cases.append((make_rule("math", math=reference), f"${source}$"))
    expected = run_official_maths(cases, browser, tmp_path)
    actual = [
        maths_scorer.score({"tests": [test]}, Prediction(key="a", markdown=markdown)).measures[0].earned == 1
        for test, markdown in cases
    ]
    assert actual == expected
    assert 0 < sum(expected) < len(cases)


def run_official_maths(cases, browser, home):
    program = f"""{USE_BROWSER}
import json
from olmocr.bench.tests import load_single_test
print(json.dumps([load_single_test(test).run(markdown)[0] for test, markdown in json.load(sys.stdin)]))
"""
    environment = {**os.environ, "HOME": str(home)}
    _, captured_output = time_command(
        [sys.executable, "-c", program, browser], input_text=json.dumps(cases), env=environment
    )
    return json.loads(next(line for line in captured_output.splitlines() if line.startswith(("[true", "[false"))))


@settings(max_examples=400)
@given(
    *[st.text("abc", min_size=size, max_size=max_size) for size, max_size in ((4, 10), (4, 10), (0, 12), (0, 12))],
    st.data(),
)
def test_check_order_exact_match_shortcut_agrees_with_fuzzy_search(before, after, left, between, data):
    max_diffs = data.draw(st.integers(0, 2))
    page = left + between.join(data.draw(st.permutations([before, after])))
    first, second = (
        [match.start for match in find_near_matches(text, page, max_l_dist=max_diffs)] for text in (before, after)
    )
    order = Order(pdf="a.pdf", page=1, id="order", before=before, after=after, max_diffs=max_diffs)
    assert (check_order(order, page) is None) == (min(first) < max(second))
