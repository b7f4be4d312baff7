"""The Markdown of `convert --tables pipe`."""

from html import escape

import pytest
from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from parseproof.document import elements
from parseproof.document.markup.html import read_html_table
from parseproof.document.table import Cell, Table
from parseproof.document.text import Markup
from parseproof.postprocess.conventions import Conventions
from parseproof.postprocess.writer import MarkdownWriter

CONVENTIONS = Conventions(maths="dollars", charts="tables", escape_html=True, unit_spans=False)
FRAGMENTS = [*"|\\`*_~$&<>[]()!#-: a1", "<img src=x>", "[a](http://b)", "&amp;", "<!--", "**", "\\|"]
cell_texts = st.lists(st.sampled_from(FRAGMENTS), max_size=8).map(lambda parts: " ".join("".join(parts).split()))


def write_table(table):
    return MarkdownWriter(CONVENTIONS, pipe_tables=True).write_markdown([elements.table(None, table)])


@given(st.lists(st.tuples(cell_texts, cell_texts), min_size=1, max_size=3), st.booleans())
def test_cell_text_is_rendered_literally(rows, is_html):
    cells = [[Cell(escape(text, quote=False) if is_html else text) for text in row] for row in rows]
    markdown = write_table(Table([[Cell("h", header=True)] * 2, *cells], Markup.HTML if is_html else Markup.PLAIN))
    html = BeautifulSoup(MarkdownIt().enable(["table", "strikethrough"]).render(markdown), "html.parser")
    assert [cell.get_text() for cell in html("td")] == [text for row in rows for text in row]
    assert {tag.name for tag in html()} == {"table", "thead", "tbody", "tr", "th", "td"}


def test_caption_styles_and_maths_are_converted():
    html = r"<table><caption># Fares</caption><tr><th>Port<th>Fare<tr><td><b>a</b><br>b<td>\(x_1\)<tr><td>c</table>"
    assert write_table(read_html_table(html)).splitlines() == [
        *[r"\# Fares", "", "| Port | Fare |", "| --- | --- |", "| <b>a</b><br>b | $x_1$ |", "| c |  |"]
    ]


def test_data_row_does_not_become_the_header():
    assert write_table(Table([[Cell("1"), Cell("2")]])) == "|  |  |\n| --- | --- |\n| 1 | 2 |"


@pytest.mark.parametrize("cell", ["<td colspan=2>a", "<td rowspan=2>a", "<td><table><tr><td>a</table>"])
def test_table_with_a_span_or_nested_table_stays_html(cell):
    assert write_table(read_html_table(f"<table><tr>{cell}<tr><td>b<td>c</table>")).startswith("<table>")


def test_html_table_in_a_markdown_page_is_converted():
    page = elements.whole_page("Fares:\n<table><tr><th>Port</th></tr><tr><td>a|b</td></tr></table>\nEnd.")
    markdown = MarkdownWriter(CONVENTIONS, pipe_tables=True).write_markdown(page.elements)
    assert markdown == "Fares:\n\n| Port |\n| --- |\n| a\\|b |\n\nEnd."
