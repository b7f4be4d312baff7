"""Each test type, on small inline pages."""

import pytest

from parseproof.errors import UserError
from parseproof.suites.olmocr.maths import find_equations
from parseproof.suites.olmocr.rules import TableRule, normalise_text
from parseproof.suites.olmocr.tables import check_table, find_tables
from tests.olmocr.support import is_passing, make_rule

PIPE_TABLE = "| Port | Depth | Berths |\n|:--|--:|---|\n| Leith | **5.6** | 12 |\n| Oban | 4.1 | 3 |"
SPANNING_TABLE = """<table><thead><tr><td rowspan="2">Port</td><td colspan="2">Tide</td></tr>
<tr><td>High</td><td>Low<br>water</td></tr></thead>
<tr><td rowspan="0">Leith</td><td>5.6</td><td colspan="wide">0.8</td></tr><tr><td>5.2</td><td>1.1</td></tr></table>"""


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (" **a** __b__ *c* _d_ <b>e</b><i>f</i> ", " a b c d ef "),
        ("a<br>b<br/>c<br />d", "a b c<br />d"),
        ("*a\nb*", "*a b*"),
        ("e\u0301 “x” ‘y’ 1\u20142 \u00b5m", "\u00e9 \"x\" 'y' 1-2 \u03bcm"),
    ],
)
def test_normalise_text(text, expected):
    assert normalise_text(text) == expected


@pytest.mark.parametrize(
    ("fields", "markdown", "is_present"),
    [
        ({}, "At *high*\ntide.", True),
        ({}, "At high tyde.", False),
        ({"max_diffs": 1}, "At high tyde.", True),
        ({}, "At HIGH TIDE.", False),
        ({"case_sensitive": False}, "At HIGH TIDE.", True),
        ({"case_sensitive": None}, "At HIGH TIDE.", True),
        ({"first_n": 9}, "high tide comes", True),
        ({"first_n": 9}, "now it is high tide", False),
        ({"last_n": 9}, "now it is high tide", True),
        ({"first_n": 4, "last_n": 5}, "high is the tide", True),
        ({}, "", False),
        ({}, "\f", True),
    ],
)
def test_present_and_absent_rules(scorer, fields, markdown, is_present):
    assert is_passing(scorer, make_rule("present", text="high tide", **fields), markdown) is is_present
    assert is_passing(scorer, make_rule("absent", text="high tide", **fields), markdown) is not is_present


@pytest.mark.parametrize(
    ("markdown", "max_diffs", "expected"),
    [
        ("flood, then ebb tide", 0, True),
        ("ebb tide, then flood", 0, False),
        ("ebb tide, flood, ebb tide", 0, True),
        ("flod, then ebb tide", 0, False),
        ("flod, then ebb tide", 1, True),
    ],
)
def test_order_rule(scorer, markdown, max_diffs, expected):
    assert (
        is_passing(scorer, make_rule("order", before="flood", after="ebb tide", max_diffs=max_diffs), markdown)
        is expected
    )


@pytest.mark.parametrize(
    ("fields", "markdown", "expected"),
    [
        ({"cell": "5.6", "up": "Depth", "down": "4.1", "left": "Leith", "right": "12"}, PIPE_TABLE, True),
        ({"cell": "3", "top_heading": "Berths", "left_heading": "Oban", "up": None}, PIPE_TABLE, True),
        ({"cell": "3", "top_heading": "Depth"}, PIPE_TABLE, False),
        ({"cell": "12", "right": "anything"}, PIPE_TABLE, False),
        ({"cell": "Leeth"}, PIPE_TABLE, False),
        ({"cell": "Leeth", "max_diffs": 1}, PIPE_TABLE, True),
        ({"cell": "Lxxxx", "max_diffs": 5}, PIPE_TABLE, False),
        ({"cell": "Leith", "ignore_markdown_tables": True}, PIPE_TABLE, False),
        ({"cell": "Leith"}, "| Leith | 5.6 |", False),
        ({"cell": "Low water", "up": "Tide"}, SPANNING_TABLE, True),
        ({"cell": "1.1", "top_heading": "Tide", "left_heading": "Leith"}, SPANNING_TABLE, True),
        ({"cell": "1.1", "top_heading": "Low water", "up": "0.8"}, SPANNING_TABLE, True),
        ({"cell": "1.1", "top_heading": "0.8"}, SPANNING_TABLE, False),
        ({"cell": "Leith", "right": "5.2"}, SPANNING_TABLE, True),
    ],
)
def test_table_rule(scorer, fields, markdown, expected):
    assert is_passing(scorer, make_rule("table", **fields), markdown) is expected


@pytest.mark.parametrize(
    ("markdown", "message"),
    [
        ('<table><tr><td colspan="999999999999">a', "1,000,000 slots"),
        ('<table><tr><td rowspan="999999999999" colspan="900">a', "1,000,000 slots"),
        ("<table><tr><td>" * 3000, "100 deep"),
    ],
    ids=["colspan", "rowspan", "nesting"],
)
def test_oversized_table_is_rejected(scorer, markdown, message):
    with pytest.raises(UserError, match=message):
        is_passing(scorer, make_rule("table", cell="a"), markdown)


@pytest.mark.parametrize(
    ("fields", "markdown", "expected"),
    [
        ({}, "Tides", True),
        ({}, " -- ", False),
        ({}, "Tides" + " 7.2\n" * 30, True),
        ({}, "Tides" + "7.2\n" * 31, False),
        ({"max_repeats": 2}, "Tides!!!", False),
        ({}, "Tides 潮", False),
        ({}, "Tides 🌊", False),
        ({"check_disallowed_characters": False}, "Tides 潮", True),
        ({"max_length": 4}, "", True),
        ({"max_length": 4}, "Tides", False),
        ({"max_length": 4, "max_length_skips_image_alt_tags": True}, "![A blank page](page.png)", True),
    ],
)
def test_baseline_rule(scorer, fields, markdown, expected):
    assert is_passing(scorer, make_rule("baseline", **fields), markdown) is expected


def test_find_equations_searches_delimiter_types_in_order():
    markdown = "$d$ $$ c\n$$ \\[b\\] \\(a $ \\) \\( unclosed"
    assert find_equations(markdown) == ["a $", "b", "c", "d"]
    assert find_equations(markdown, include_dollar_delimited=False) == ["a $", "b"]


@pytest.mark.parametrize(
    ("fields", "markdown", "expected"),
    [({}, "$x$ and $$ a^2 $$", True), ({}, "a^2", False), ({"ignore_dollar_delimited": True}, "$a^2$", False)],
)
def test_maths_rule_without_browser(scorer, fields, markdown, expected):
    assert is_passing(scorer, make_rule("math", math="a^2", **fields), markdown) is expected


@pytest.mark.parametrize(
    ("reference", "markdown", "expected"),
    [
        ("a^2+b", "$a^{2} + b$", True),
        (r"\frac{a}{b}", r"\[ y = \dfrac{a}{b} \]", True),
        ("x+1", "$y=x+1-z$", True),
        ("x+1", "$1+x$", False),
        (r"\frac{a}{b}", r"$\frac{b}{a}$", False),
        ("a^2+b", "$a_2+b$", True),  # the 2 is aligned with no other glyph, so its position is unconstrained
        ("x+x+x", "$x+x$", False),
        ("x+1", r"$x+1\unknown$", False),
        (r"\unknown", "$y$", True),
        ("x+1", r"$\gdef\mine{x+1}$ $\mine$", False),
        ("x+1", r"$\def\loop{\loop}\loop$ $\char55296$", False),
    ],
)
def test_maths_rule(maths_scorer, reference, markdown, expected):
    assert is_passing(maths_scorer, make_rule("math", math=reference), markdown) is expected


def test_failed_table_rule_names_cells_that_were_found():
    rule = TableRule(pdf="a.pdf", page=1, id="one", cell="5.6", top_heading="Low water", up="0.1", down="5.2")
    assert check_table(rule, find_tables(SPANNING_TABLE)) == (
        "the cell '5.6' lacks up '0.1' (found 'High') and top_heading 'Low water' (found 'Tide', 'High')"
    )
