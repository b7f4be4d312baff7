"""Repetitive output from a looping model must not take quadratic time to score."""

import re
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from parseproof.suites.olmocr.maths import find_equations
from parseproof.suites.olmocr.rules import Baseline
from parseproof.suites.olmocr.text import check_baseline
from tests.olmocr.support import is_passing, make_rule

IMAGES_SKIPPED = {"max_length_skips_image_alt_tags": True}


def count_executed_lines(function, *arguments):
    """Return how many lines of Python `function` executes, libraries included: a deterministic measure of work."""
    line_count, previous_tracer = 0, sys.gettrace()

    def trace_event(frame, event, argument):
        nonlocal line_count
        line_count += event == "line"
        return trace_event

    sys.settrace(trace_event)
    try:
        function(*arguments)
    finally:
        sys.settrace(previous_tracer)
    return line_count


@pytest.mark.parametrize(
    ("test", "prefix", "repeated_text", "suffix", "expected"),
    [
        (make_rule("table", cell="a", top_heading="h"), "|h|\n", "|a|\n", "", True),
        (make_rule("table", cell="a", left_heading="h"), "|h|\n", "|a", "", False),
        (make_rule("table", cell="a b"), "<table><tr><td>a", "<br>", "b", True),
        (make_rule("table", cell="a"), "<table>", "<tr>", "<td>a", True),
    ],
    ids=["rows", "columns", "line breaks", "unclosed rows"],
)
def test_repetitive_table_takes_linear_work(scorer, test, prefix, repeated_text, suffix, expected):
    assert is_passing(scorer, test, prefix + repeated_text * 12_000 + suffix) is expected
    short_line_count, long_line_count = (
        count_executed_lines(is_passing, scorer, test, prefix + repeated_text * count + suffix) for count in (200, 800)
    )
    assert long_line_count < 4.5 * short_line_count


@pytest.mark.parametrize("repeated_text", ["![](", "!["], ids=["unclosed links", "unclosed images"])
def test_million_unclosed_images_are_scored(scorer, repeated_text):
    """At this size, a quadratic regular expression would exceed the global test timeout."""
    assert is_passing(scorer, make_rule("baseline", max_length=0, **IMAGES_SKIPPED), repeated_text * 1_000_000)


@pytest.mark.filterwarnings("error")
def test_xml_like_output_emits_no_warning(scorer):
    assert is_passing(scorer, make_rule("table", cell="a"), '<?xml version="1.0"?><table><tr><td>a')


@given(st.lists(st.sampled_from(["![", "](", ")", "]", "!", "a", "\n"]), max_size=16).map("".join))
def test_image_skipping_matches_official_pattern(markdown):
    remaining_count = re.sub(r"!\[.*?\]\(.*?\)", "", markdown).count("a")
    verdicts = [
        check_baseline(make_blank_page_rule(max_length), markdown) is None
        for max_length in (remaining_count - 1, remaining_count)
    ]
    assert verdicts == [False, True]


@given(
    st.lists(st.sampled_from([r"\(", r"\)", r"\[", r"\]", "$", "$$", "\\", "a", "b", "\n"]), max_size=16).map("".join)
)
def test_find_equations_matches_official_patterns(markdown):
    expected, rest = set(), markdown
    for pattern in (r"\\\((.+?)\\\)", r"\\\[(.+?)\\\]", r"\$\$(.+?)\$\$", r"\$(.+?)\$"):
        expected |= {source.strip() for source in re.findall(pattern, rest, re.DOTALL)}
        rest = re.sub(pattern, "", rest, flags=re.DOTALL)
    assert set(find_equations(markdown)) == expected


def make_blank_page_rule(max_length):
    return Baseline(pdf="a.pdf", page=1, id="blank", max_length=max_length, **IMAGES_SKIPPED)
