import re
from html import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from parseproof.document import elements
from parseproof.document.markup.html import read_html_table, read_inline
from parseproof.document.page import Kind
from parseproof.document.table import Cell, Table, count_columns, make_rectangular
from parseproof.document.text import Markup, Text
from parseproof.postprocess.conventions import Conventions
from parseproof.postprocess.tables import write_html
from tests.postprocess.fragments import HTML_FRAGMENTS


def test_read_html_table_parses_malformed_html():
    html = """<TABLE border=1><caption>Tides</caption><thead><tr><td rowspan='2'>Port<th colspan=2>Height</thead>
    <tr><td><strong>High</strong> &amp; <LOD></td><td><p>a</p><p>$x<y$</p></td></tr><tr></tr>
    <tr><td><table><tr><td>in<td>side<tr><td>too</table></td><td colspan="0" rowspan="9999"><i>cut"""
    assert read_html_table(html) == Table(
        [
            [Cell("Port", 1, 2, True), Cell("Height", 2, 1, True)],
            [Cell("<b>High</b> &amp; &lt;LOD&gt;"), Cell("a<br><math>$x&lt;y$</math>")],
            [],
            [Cell("<table><tr><td>in</td><td>side</td></tr><tr><td>too</td></tr></table>"), Cell("<i>cut</i>")],
        ],
        Markup.HTML,
        "Tides",
    )


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<p> a\n b </p>", "a b"),
        ("<b>a<em>b</b>c</em>", "<b>a<i>b</i></b>c"),
        ('<math display="block">a<b</math> $5 $6', "<math>$$a&lt;b$$</math> $5 $6"),
        (
            "<a onclick=x href='http://h?a&amp;b'>c</a><a href='javascript:x'><img src=x><input checked>",
            '<a href="http://h?a&amp;b">c</a><a>[x]</a>',
        ),
        ("&#" + "9" * 5000, "&amp;#" + "9" * 5000),
    ],
    ids=range(5),
)
def test_read_inline_sanitizes_html(html, expected):
    assert read_inline(html) == expected


@given(st.lists(st.sampled_from(HTML_FRAGMENTS), max_size=25).map("".join))
def test_cell_contains_only_styles_and_closed_tables(html):
    for row in read_html_table(html).rows:
        for cell in row:
            text = re.sub(r'</?(?:table|caption|tr|t[dh](?: colspan="\d+" rowspan="\d+")?)>', "", cell.text)
            assert not re.search("[<>]", re.sub("</?(?:[biu]|su[bp]|br|math)>", "", text))
            assert cell.text.count("<table>") == cell.text.count("</table>")


def test_nested_table_keeps_empty_cells_and_loses_attributes():
    inner = "<table><tr><th>Litres</th><th>Reserve</th></tr><tr><td></td><td>350</td></tr></table>"
    outer = "<table><tr><td>Tanks</td><td>{0}and{0}</td></tr><tr><td>Berth</td><td>14</td></tr></table>"
    table = read_html_table(outer.format(inner.replace("<td>", "<td onclick=x>")))
    assert write_html(table, Conventions(unit_spans=False)) == outer.format(inner)


def test_tables_below_the_depth_limit_become_lines():
    [[cell]] = read_html_table("<table><tr><td>a" * 5000).rows
    assert (cell.text.count("<table>"), len(re.findall(r"\ba\b", cell.text))) == (2, 5000)


texts = st.text("ab <>&", max_size=5).map(lambda text: " ".join(text.split()))
cells = st.builds(Cell, texts, st.integers(1, 3), st.integers(1, 3), st.booleans())


@given(st.lists(st.lists(cells, min_size=1, max_size=3), min_size=1, max_size=4))
def test_html_table_round_trips(rows):
    table = make_rectangular(Table([[Cell("h", header=True)], *rows]))
    assert count_columns(table)
    parsed = read_html_table(write_html(table, Conventions()))
    assert parsed.rows == [[cell._replace(text=escape(cell.text)) for cell in row] for row in table.rows]


def test_markdown_element_parses_tables_outside_code():
    grid = Table([[Cell("a"), Cell("b")]], Markup.HTML)
    html = "<table><tr><td>a</td><td>b</td></tr></table>"
    assert elements.markdown(Kind.TEXT, None, f"`{html}` {html}").parts == (Text(f"`{html}` "), grid)
    assert elements.markdown(Kind.TABLE, None, html) == elements.table(None, grid)
    assert (elements.table(None, grid).columns, elements.table(None, Table([[Cell("a")], []])).is_valid) == (2, False)
