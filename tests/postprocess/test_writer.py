"""`MarkdownWriter` on elements from any parser."""

import pytest

from parseproof.document import elements
from parseproof.document.box import Box
from parseproof.document.page import Kind
from parseproof.document.table import Cell, Table
from parseproof.postprocess.conventions import Conventions
from parseproof.postprocess.writer import MarkdownWriter
from tests.postprocess.fragments import CONVENTIONS


def write_page(*page, conventions="olmocr"):
    return MarkdownWriter(CONVENTIONS[conventions]).write_markdown(page).replace(' colspan="1" rowspan="1"', "")


@pytest.mark.parametrize(
    ("element", "expected"),
    [
        (elements.plain(Kind.HEADING, None, "2*3", level=4), "#### 2*3"),
        (elements.markdown(Kind.TITLE, None, "## Own"), "## Own"),
        (elements.code(None, "\n  a\n```\n", "c"), "````c\n  a\n```\n````"),
        (elements.formula(None, "x^2"), "$$x^2$$"),
        (elements.formula(None, r"\[x\]"), r"\[x\]"),
        (elements.html(Kind.TEXT, None, "<b>a </b>b<sup>1</sup> &lt; <math>x</math>"), "**a** b<sup>1</sup> < $x$"),
        (elements.table(None, Table([[Cell("a<\nb")]], caption="c")), "<table><caption>c</caption><tr><td>a&lt;<br>b"),
    ],
)
def test_element_is_written_as_markdown(element, expected):
    assert write_page(element).removesuffix("</td></tr></table>") == expected


def test_list_depth_increases_by_at_most_one():
    items = [("•", 2, "a"), ("10.", 2, "b\nc"), ("(d)", 2, "e"), ("■", 0, "f")]
    page = [elements.plain(Kind.LIST_ITEM, None, text, marker=marker, depth=depth) for marker, depth, text in items]
    assert write_page(*page) == "- a\n\n  10. b\n      c\n\n      - (d) e\n\n- f"


def test_caption_is_not_moved_into_chart_without_wrapper():
    caption = elements.plain(Kind.CAPTION, Box(0, 0, 1, 0.1), "Rain")
    chart = elements.table(Box(0, 0.11, 1, 1), Table([[Cell("1")]]), Kind.CHART)
    assert write_page(caption, chart, conventions="parsebench") == "Rain\n\n<table><tr><td>1</td></tr></table>"


def test_unit_spans_are_omitted_when_disabled():
    body = "\\begin{tabular}{cc}\n\\multicolumn{2}{c}{All}\\\\\n1 & 2\\\\\n\\end{tabular}"
    assert MarkdownWriter(Conventions(unit_spans=False)).write_markdown(
        [elements.markdown(Kind.TABLE, None, body)]
    ) == ('<table><tr><td colspan="2" rowspan="1">All</td></tr><tr><td>1</td><td>2</td></tr></table>')
