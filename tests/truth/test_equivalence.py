"""Different content scores under 100, and equal content scores 100 however it is written."""

import random
from itertools import combinations

import pytest

from parseproof.formats.predictions import Prediction
from parseproof.suites.truth.scorer import TruthScorer

# Each tuple lists equivalent notations of one content.
EQUIVALENT_NOTATIONS = [
    ("$1,200",),
    ("-$1,200", "−$1,200", "$-1,200", "–$ 1,200", "$ -1,200"),
    ("($1,200)", "$(1,200)", "$ (1,200)"),
    ("1,200",),
    ("(1,200)", "( 1,200 )"),
    ("1200",),
    ("-1200", "–1200", "−1200", "**-1200**"),
    ("12.50",),
    ("12.50-",),
    ("5",),
    (".5",),
    ("-.5", "−.5"),
    ("5%",),
    ("(5%)",),
    ("106",),
    ("10<sup>6</sup>", "10⁶", "10^6", "10$^{6}$"),
    ("10<sup>-6</sup>", "10⁻⁶", "10^-6", "10<sup>−6</sup>"),
    ("10<sub>6</sub>", "10₆"),
    ("1<sup>st</sup>", "1st"),
    ("1 1/2", "1½"),
    ("11/2",),
    ("11:2",),
    ("[x] Yes [ ] No", "☒ Yes ☐ No", "☑ Yes □ No", "<input type=checkbox checked> Yes <input type=checkbox> No"),
    ("[ ] Yes [x] No", r"\[ \] Yes \[X\] No"),
    ("Yes No",),
    ("✓", "✔"),
    ("✗",),
    ("is not due",),
    ("is ~~not~~ due", "is <del>not</del> due", "is <s>not</s> due", "is <strike>**not**</strike> due"),
    ("is ~~not due~~", "is ~~not~~ ~~due~~", "is <del>not <b>due</b></del>"),
]
TEMPLATES = {
    "text": "The balance: {} as of today.",
    "tables": "| Item | Value |\n|-|-|\n| Balance | {} |",
}


def compute_scores(truth, prediction):
    verdict = TruthScorer().score(truth, Prediction(key="", markdown=prediction))
    return {measure.category: measure.earned for measure in verdict.measures}


@pytest.mark.parametrize(("category", "template"), TEMPLATES.items())
def test_different_content_lowers_its_category(category, template):
    for first, second in combinations(EQUIVALENT_NOTATIONS, 2):
        assert compute_scores(template.format(first[0]), template.format(second[-1]))[category] < 1, (first, second)


@pytest.mark.parametrize("spellings", [spellings for spellings in EQUIVALENT_NOTATIONS if len(spellings) > 1], ids=str)
@pytest.mark.parametrize("template", TEMPLATES.values(), ids=TEMPLATES)
def test_equivalent_notation_gets_full_score(template, spellings):
    for spelling in spellings[1:]:
        assert set(compute_scores(template.format(spellings[0]), template.format(spelling)).values()) == {1}, spelling


@pytest.mark.parametrize(
    ("truth", "prediction"),
    [
        ("pages 10–20, $7-$8", "pages 10-20, $7 - $8"),
        ("Fees ........5 and tolls . . . .7", "Fees 5 and tolls 7"),
        ("- [x] Yes\n- [ ] No", "☑ Yes\n\n☐ No"),
        ("about ~5 to ~10, 1~2 or 3~4", "about 5 to 10, 1-2 or 3-4"),
        ("<del>\n\none\n\ntwo\n\n</del>", "~~one two~~"),
        ("|a|~~b~~|\n|-|-|", "<table><tr><td>a<td>~~b~~</table>"),
        ("text\n\n<style>p {}</style>\n\n<!-- a\n\nnote -->", "text"),
        ("Use `<script>` and `</script>`", "Use &lt;script&gt; and &lt;/script&gt;"),
    ],
)
def test_equivalent_markup_gets_full_score(truth, prediction):
    assert set(compute_scores(truth, prediction).values()) == {1}


UNCLOSED_OPENINGS = [
    "<script>",
    "<STYLE media=x>",
    "<!--",
    "<?php",
    "<![CDATA[",
    "<!x",
    "<pre>",
    "<textarea>",
    "<noembed>",
]


@pytest.mark.parametrize("opening", [*UNCLOSED_OPENINGS, "<sup>", '<div class="', "<script> or `</script>`"])
@pytest.mark.parametrize("template", ["{}", "Write {} first.", "<div>{}</div>", "<table><tr><td>{}</table>"])
def test_content_after_an_unclosed_tag_counts(template, opening):
    truth = template.format(opening) + '\n\n# Fees\n\nPay "forty" euros.\n\n<!-- page 2 -->\n\nEnd with </script>.'
    assert set(compute_scores(truth, truth).values()) == {1}
    scores = compute_scores(truth, truth.replace("forty", "fifty").replace("Fees", "Feet"))
    assert max(scores["text"], scores["headings"]) < 1


def test_row_groups_are_read_in_rendered_order():
    groups = [f"<{tag}><tr><td>{tag}<td>{index}</tr></{tag}>" for index, tag in enumerate(["thead", "tbody", "tfoot"])]
    generator = random.Random(0)
    for _ in range(6):
        prediction = f"<table>{''.join(generator.sample(groups, 3))}</table>"
        assert compute_scores("|thead|0|\n|-|-|\n|tbody|1|\n|tfoot|2|", prediction)["tables"] == 1


@pytest.mark.parametrize("leader", [" ............", "...", " . . . . .", " ……", " ·····"])
def test_dot_leaders_are_not_cell_text(leader):
    assert compute_scores("|Berth|.5|\n|-|-|", f"|Berth{leader}|{leader} .5|\n|-|-|")["tables"] == 1
    assert compute_scores("|Berth|15|\n|-|-|", f"|Berth{leader}|1...5|\n|-|-|")["tables"] < 1
