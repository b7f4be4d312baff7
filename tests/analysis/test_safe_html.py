import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import html

from parseproof.analysis.reports.safe_html import MAX_CHARACTERS, render_markdown, truncate_text

FRAGMENTS = [
    *("<script>", "</script>", "<svg>", "<math>", "<style>", "<iframe src=x>", "<textarea>", "<noscript>", "<!--"),
    *("<img src=x onerror=y>", "<a href=x>", "<td style=x id=y>", "<table>", "<b ", "<p title='", "'>", "</b>"),
    *("![a](x)", "[a](x)", "<http://x>", "\\(", "\\)", "$", "`", "\n\n", "|a|\n|:-|\n", "text"),
]


@given(st.lists(st.sampled_from(FRAGMENTS), max_size=12))
def test_active_content_is_removed(fragments):
    for element in html.fragment_fromstring(render_markdown("".join(fragments)), create_parent=True).iter():
        allowed_tags = {"div", "p", "span", "b", "code", "pre", "table", "thead", "tbody", "tr", "th", "td"}
        assert element.tag in allowed_tags | {"math", "mi", "mo", "mn", "mrow", "msup"}
        assert set(element.attrib) <= {"class", "display", "stretchy", "lspace", "rspace", "mathvariant", "form"}


def test_table_spans_are_preserved_and_formulas_typeset():
    rendered = render_markdown('<table><tr><td colspan="2">\\(a<b\\)</td></tr></table>\n\n\\[x_1 *y*\\] $a_i$ $5, $6')
    tree = html.fromstring(rendered)
    assert tree.xpath("//td/@colspan") == ["2"]
    assert [formula.text_content() for formula in tree.xpath("//math")] == ["a<b", "x1∗y∗", "ai"]
    assert "$5, $6" in rendered


def test_invalid_formula_is_shown_as_tex():
    assert render_markdown(r"\(\nonesuch <b>\)") == '<p><span class="math">\\nonesuch &lt;b&gt;</span></p>\n'
    assert "<math" not in render_markdown(f"${'{' * 20_000}x{'}' * 20_000}$")
    assert "<math" not in render_markdown(r"$\newcommand{\a}{x}\a$")
    assert "<math" in render_markdown(r"$a \iff \dots \bmod b$")
    assert "<mtable" in render_markdown(r"\[\begin{matrix} a &not \\[2pt] c & d \end{matrix}\]")
    assert "<msup>" in render_markdown("<table><tr><td>$x^2$</td><td>$5 or 6$</td></tr></table>")


def test_outer_fence_is_removed_and_code_is_unchanged():
    page = "# Head\n\n\\[\nx^2\n\\]\n\n`\\(a\\)`\n\n```python\nprint('\\(b<c\\) $d_1$')\n```"
    rendered = render_markdown(f"```markdown\n{page}\n```\n")
    assert rendered == render_markdown(page)
    tree = html.fromstring(rendered)
    assert (tree.xpath("//h1/text()"), tree.xpath("//math/@display")) == (["Head"], ["block"])
    assert tree.xpath("//code/text()") == ["\\(a\\)", "print('\\(b<c\\) $d_1$')\n"]


def test_cells_beyond_header_width_are_shown():
    table = "| a | b |\n|---|---|\n| 1 | 2 \\| 3 | 4 |\n| 5 |"
    tree = html.fromstring(render_markdown(f"Text\n\n{table}\n\n```\n{table}\n```"))
    assert [cell.text_content() for cell in tree.xpath("//td")] == ["1", "2 | 3", "4", "5", "", ""]
    assert tree.xpath("//code/text()") == [f"{table}\n"]


def test_unclosed_formatting_tags_keep_output_linear():
    source = "<p>" + "".join(f"<b id={number}>" for number in range(500)) + "<p>x" * 500
    assert len(render_markdown(source)) < 5 * len(source)


def test_deep_nesting_is_rejected_and_large_table_is_rendered():
    assert "Not rendered" in render_markdown(">" * 6000)
    assert render_markdown("|a|b|\n|-|-|\n" + "|1|2|\n" * 6000).count("<td>") == 12000


def test_truncated_text_reports_omitted_count():
    assert truncate_text("x" * MAX_CHARACTERS) == "x" * MAX_CHARACTERS
    assert truncate_text("x" * (MAX_CHARACTERS + 1234)).endswith("x\n\n[1,234 more characters are not shown]")


@pytest.mark.parametrize(("tag", "label"), [(r"\tag{14}", "(14)"), (r"\tag*{A.1}", "A.1")])
def test_equation_tag_is_typeset(tag, label):
    assert f"<mtext>{label}</mtext></math>" in render_markdown(f"$$a = b {tag}$$").replace("</mrow>", "")
