import random
import re
import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from parseproof import score_single
from parseproof.formats.predictions import PAGE_BREAK, Prediction
from parseproof.suites.truth import structure
from parseproof.suites.truth.maths import extract_formulas
from parseproof.suites.truth.scorer import TruthScorer
from parseproof.suites.truth.words import split_words

FIRST_PARAGRAPH = (
    "The harbour took 1,204 ships in **spring**, and fees of $40 or $55 were paid. Depth $d_1 < h$ held [1] all year."
)
SECOND_PARAGRAPH = (
    "Dredging of the north channel began in June and ended early. 港口在六月疏浚了北航道。 It cost less than planned."
)
PIPE_TABLE = (
    "| Port | Ships | Fee |\n|---|--:|---|\n| North & East | 41 | $ |\n| *South* | $n^2$ | $ |\n| West | 7 | \\* |"
)
HTML_TABLE = """<table>
  <thead><tr><th>Port</th><th>Ships</th><th>Fee</th></tr></thead>

    <tr><td>North &amp;
      East</td><td colspan="1">41</td><td>$</td></tr>
    <tr><td><i>South</i></td><td>\\(n^{2}\\)</td><td>$</td></tr>
    <tr><td>West</td><td>7</td><td>*</td></tr>
</table>"""
FORMULA = "$$\nv = \\frac{a}{b}\n- c\n$$"
GROUND_TRUTH = (
    f"# Harbour report\n\n{FIRST_PARAGRAPH}\n\n## Works\n\n{SECOND_PARAGRAPH}\n\n"
    f"{PIPE_TABLE}\n\n{FORMULA}\n\n1. Tugs\n2. Pilots\n\n- Buoys\n"
)
ALL_CATEGORIES = {"text", "text_recall", "text_precision", "reading_order", "tables", "formulas", "headings"}


def compute_verdict(markdown, truth=GROUND_TRUTH):
    return TruthScorer().score(truth, Prediction(key="", markdown=markdown))


def compute_scores(markdown, truth=GROUND_TRUTH):
    return {measure.category: measure.earned for measure in compute_verdict(markdown, truth).measures}


def wrap_text(text, width):
    return textwrap.fill(text, width, break_long_words=False)


EQUIVALENT_TEXTS = {
    "itself": GROUND_TRUTH,
    "wrapped": GROUND_TRUTH.replace(FIRST_PARAGRAPH, wrap_text(FIRST_PARAGRAPH, 12)).replace(
        SECOND_PARAGRAPH, wrap_text(SECOND_PARAGRAPH, 9).replace("六", "六\n")
    ),
    "html table": GROUND_TRUTH.replace(PIPE_TABLE, HTML_TABLE),
    "brackets": GROUND_TRUTH.replace(FORMULA, r"\[v=\dfrac a b - c\]").replace("$d_1 < h$", r"\( d_{1}<h \)"),
    "an environment": GROUND_TRUTH.replace(FORMULA, "\\begin{equation*}\nv = \\frac ab − c\n\\end{equation*}"),
    "spaced dollars": GROUND_TRUTH.replace("$d_1 < h$", "$ d_1 < h $"),
    "fenced": f"```markdown\n{GROUND_TRUTH}```\n",
    "windows": "\ufeff" + GROUND_TRUTH.replace("\n", "\r\n"),
    "escapes": GROUND_TRUTH.replace("$40 or $55", r"\$40 or \$55").replace("[1]", r"\[1\]"),
    "markers": GROUND_TRUTH.replace("**", "__").replace("- Buoys", "* Buoys").replace("2. P", "1. P"),
    "other headings": GROUND_TRUTH.replace("# Harbour report", "Harbour report\n===").replace(
        "## Works", "<h2>Works</h2>"
    ),
    "page marks and picture links": "<!-- page 1 -->\n\n"
    + GROUND_TRUTH.replace("## W", "![Figure 1](a.pdf_files/1.png)\n\n## W"),
    "pages": GROUND_TRUTH.replace(" began ", PAGE_BREAK + "began "),
}


@pytest.mark.parametrize("name", EQUIVALENT_TEXTS)
def test_equivalent_markdown_gets_full_score(name):
    assert (
        compute_scores(EQUIVALENT_TEXTS[name])
        == compute_scores(GROUND_TRUTH, EQUIVALENT_TEXTS[name])
        == dict.fromkeys(ALL_CATEGORIES, 1)
    )
    assert compute_verdict(EQUIVALENT_TEXTS[name]).failed_rules == []


CORRUPTIONS = {
    "a sentence omitted": (GROUND_TRUTH.replace(" It cost less than planned.", ""), {"text", "text_recall"}),
    "a sentence invented": (GROUND_TRUTH + "\nNobody wrote this.", {"text", "text_precision"}),
    "a paragraph duplicated": (f"{GROUND_TRUTH}\n{SECOND_PARAGRAPH}", {"text", "text_precision"}),
    "a number misread": (GROUND_TRUTH.replace("1,204", "1.204"), {"text", "text_recall", "text_precision"}),
    "paragraphs swapped": (
        GROUND_TRUTH.replace(FIRST_PARAGRAPH, "@")
        .replace(SECOND_PARAGRAPH, FIRST_PARAGRAPH)
        .replace("@", SECOND_PARAGRAPH),
        {"reading_order"},
    ),
    "a table omitted": (GROUND_TRUTH.replace(PIPE_TABLE, ""), {"tables"}),
    "a table duplicated": (GROUND_TRUTH.replace(PIPE_TABLE, f"{PIPE_TABLE}\n\n{HTML_TABLE}"), {"tables"}),
    "a cell misread": (GROUND_TRUTH.replace("41", "47"), {"tables"}),
    "columns swapped": (GROUND_TRUTH.replace("West | 7", "7 | West"), {"tables"}),
    "a table as text": (GROUND_TRUTH.replace(PIPE_TABLE, "Port Ships Fee North East 41 South West 7"), {"tables"}),
    "a table as text too": (GROUND_TRUTH + "\nPort Ships Fee", {"text", "text_precision"}),
    "a formula misread": (GROUND_TRUTH.replace("{b}", "{6}"), {"formulas"}),
    "a formula omitted": (GROUND_TRUTH.replace(FORMULA, ""), {"formulas"}),
    "a formula duplicated": (f"{GROUND_TRUTH}\n{FORMULA}", {"formulas"}),
    "a heading as text": (GROUND_TRUTH.replace("## ", ""), {"headings"}),
    "a heading's level": (GROUND_TRUTH.replace("## ", "### "), {"headings"}),
    "text as a heading": (GROUND_TRUTH.replace("- Buoys", "## Buoys"), {"headings"}),
}


@pytest.mark.parametrize("name", CORRUPTIONS)
def test_corruption_lowers_only_its_category_and_is_reported(name):
    markdown, lowered_categories = CORRUPTIONS[name]
    assert {category for category, score in compute_scores(markdown).items() if score < 1} == lowered_categories
    assert {line.partition(":")[0] for line in compute_verdict(markdown).failed_rules} == lowered_categories - {
        "text_recall",
        "text_precision",
    }


def test_scorer_self_test_passes():
    TruthScorer().prove([])


@pytest.mark.parametrize("truth", [GROUND_TRUTH, PIPE_TABLE, FORMULA])
def test_empty_prediction_scores_zero(truth):
    assert compute_scores("", truth) == dict.fromkeys(compute_scores(truth, truth), 0)


def test_short_prediction_gets_low_reading_order():
    assert compute_scores("The harbour took")["reading_order"] < 0.2


def test_table_or_formula_absent_from_truth_counts_as_invented_text():
    for invented in (PIPE_TABLE, FORMULA):
        category_scores = compute_scores(f"{SECOND_PARAGRAPH}\n\n{invented}", SECOND_PARAGRAPH)
        assert {name for name, score in category_scores.items() if score < 1} == {"text", "text_precision"}
    assert (compute_scores("", "")["text"], compute_scores("words", "")["text"]) == (1, 0)


def test_single_table_score_equals_tlag():
    expected = "<table><tr><td rowspan=2>Harbourdues<td>1200.50</tr><tr><td>n/a</tr><tr><td>Sum<td>1200.50</tr></table>"
    predicted = expected.replace("Harbour", "Harbor").replace(" rowspan=2", "")
    assert (
        0 < compute_scores(predicted, expected)["tables"] == pytest.approx(score_single(expected, predicted)["score"])
    )


def test_cell_line_breaks_and_tex_symbols_are_normalized():
    assert compute_scores("<table><tr><td>北\n航道<td>$5 \\pm 1\\%$</table>", "|北航道|5 ± 1%|\n|-|-|")["tables"] == 1


def test_headerless_table_equals_pipe_table_with_empty_header():
    assert compute_scores("|||\n|-|-|\n|a|b|", "<table><tr><td>a<td>b</table>")["tables"] == 1


def test_unclosed_markup_does_not_affect_next_page():
    for unclosed in ("```", "<table><tr><td>", "<!--", "$$ x"):
        assert compute_scores(f"{unclosed}{PAGE_BREAK}{GROUND_TRUTH}")["headings"] == 1


def test_mismatch_shows_paragraph_with_missing_words():
    (mismatch,) = compute_verdict(GROUND_TRUTH.replace("north", "nortb")).mismatches
    assert (mismatch.expected, mismatch.given) == (SECOND_PARAGRAPH, SECOND_PARAGRAPH.replace("north", "nortb"))


@pytest.mark.parametrize(
    ("text", "formulas"),
    [
        ("from $5 to $6, or $7-$8, and $x$", ["x"]),
        ("5 $ for one and 6 $ for two", []),
        ("`$a$` and\n```sh\n$b$\n```\n$c$", ["c"]),
        ("$$ lost\n\ntext\n\n$$a$$", ["a"]),
        (r"see \[3\](x) and \[a \\[2pt] b^2\]", [r"a \\[2pt] b^2"]),
        ("$|x|$\n\n| $|$ |", ["|x|"]),
    ],
)
def test_extract_formulas_skips_currency_code_and_brackets(text, formulas):
    assert extract_formulas(text)[1] == formulas


def test_split_words_retains_diacritics_signs_and_decimals():
    assert split_words("ﬁne, well-known: −3.5% (हिन्दी) 2-4.") == [
        "fine",
        "well",
        "known",
        "-3.5",
        "%",
        "हिन्दी",
        "2",
        "4",
    ]


def test_chunked_matching_equals_full_matching(monkeypatch):
    rng = random.Random(0)
    truth = "\n\n".join(f"$${' + '.join(rng.choices('abcdefgh', k=9))} = 1$$" for _ in range(200))
    unchunked = compute_scores(truth.replace("1", "2"), truth)
    monkeypatch.setattr(structure, "MAX_PAIRS", 50**2)
    assert compute_scores(truth.replace("1", "2"), truth) == pytest.approx(unchunked)


FRAGMENTS = [
    *re.findall(r"\s+|\w+|<[^<>]*>|.", HTML_TABLE + GROUND_TRUTH),
    "\f",
    "\0",
    "<ol>",
    "<li>",
    "&#xe000;7&#xe001;",
    "`",
    "\\[",
]


@given(st.lists(st.sampled_from(FRAGMENTS), max_size=60).map("".join))
def test_any_text_scores_one_against_itself_and_stays_in_bounds(text):
    assert set(compute_scores(text, text).values()) == {1}
    assert all(
        0 <= score <= 1 for score in [*compute_scores(text).values(), *compute_scores(GROUND_TRUTH, text).values()]
    )
