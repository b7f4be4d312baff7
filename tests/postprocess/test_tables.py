from html import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from parseproof.document.markup.latex import read_grid
from parseproof.document.table import Cell, Table
from parseproof.parsers.nemotron.tabular import convert_dialect_cell, write_tabular
from tests.postprocess.replies import build_markdown, build_prediction, format_block, format_tabular


def convert_table(body, conventions="olmocr"):
    return build_markdown(format_block("Table", body), conventions).removeprefix("<table>").removesuffix("</table>")


def test_valid_tabular_is_converted_to_html():
    body = format_tabular(
        r"\multirow{2}{*}{\thead{Port}} & \multicolumn{2}{c}{\thead{Tonnes}}",
        r"\mbox{} & \thead{In} & \thead{Out}",
        r"Oslo & 5\% & \mbox{}",
        columns=3,
    )
    prediction = build_prediction(format_block("Table", body))
    unit_spans = 'colspan="1" rowspan="1"'
    assert prediction.markdown == (
        '<table><tr><th colspan="1" rowspan="2">Port</th><th colspan="2" rowspan="1">Tonnes</th></tr>'
        f"<tr><th {unit_spans}>In</th><th {unit_spans}>Out</th></tr>"
        f"<tr><td {unit_spans}>Oslo</td><td {unit_spans}>5%</td><td {unit_spans}></td></tr></table>"
    )
    assert prediction.blocks[0].text == prediction.markdown


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        (r"**_a_** \textbf{b\textit{c}} \textstrong{d}\textem{e}", "<b><i>a</i></b> <b>b<i>c</i></b> <b>d</b><i>e</i>"),
        (r"~~a~~ \sout{b} <s>c</s> <u>d</u> \underline{e}", "<s>a</s> <s>b</s> <s>c</s> <u>d</u> <u>e</u>"),
        (r"a<sup>1</sup>\textsuperscript{2}\textsubscript{3}", "a<sup>1</sup><sup>2</sup><sub>3</sub>"),
        (r"\hl{a}\colorbox{red}{b}<mark>c</mark>", "<mark>a</mark><mark>b</mark><mark>c</mark>"),
        (r"\*\*a\*\* \_b\_ \textless{}u\textgreater{} \&\{\}", "**a** _b_ &lt;u&gt; &amp;{}"),
        ("a\\linebreak{}b<br>c\nd", "a<br>b<br>c<br>d"),
        ("un_der_lined", "un<i>der</i>lined"),
        *[
            (invalid_cell, None)
            for invalid_cell in (r"\alpha", "**a", "5%", "a < b", "**_a**_", r"\textbf{a", "{a}", "</u>")
        ],
    ],
)
def test_strict_cell_is_converted_or_rejected(cell, expected):
    assert convert_dialect_cell(cell) == expected


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        (r"**a** 5% **b", "<b>a</b> 5% **b"),
        (r"snake_case_name # <script>", "snake_case_name # &lt;script&gt;"),
        (r"$a_i<b_j$ and \(c_{1}\)", r"$a_i&lt;b_j$ and \(c_{1}\)"),
        (r"\textbf{\frac{1}{2}}", r"<b>\frac{1}{2}</b>"),
        (r"a\newline b", "a<br> b"),
        (r"\begin{tabular}[c]{@{}l@{}}a\\b\end{tabular}", "a<br>b"),
        (r"{a & b}", "{a &amp; b}"),
        (r"open {", "open {"),
        (r"\multirow{99999999999}{*}{a}", "a"),
        (r"\multicolumn{513}{c}{a}", "a"),
    ],
)
def test_invalid_cell_is_converted_leniently(cell, expected):
    assert convert_table(format_tabular(f"{cell} & z", columns=2)) == f"<tr><td>{expected}</td><td>z</td></tr>"


def test_cell_maths_follows_conventions_and_currency_is_unchanged():
    assert convert_table(format_tabular(r"$x$ & \$/\$"), "omnidocbench") == r"<tr><td>\(x\)</td><td>$/$</td></tr>"


def test_truncated_latex_table_with_rules_is_converted():
    body = r"\begin{tabular}{|l|p{2cm}|}\hline a & b \\[2pt] \cline{1-2} c & d"
    assert convert_table(body) == "<tr><td>a</td><td>b</td></tr><tr><td>c</td><td>d</td></tr>"


def test_spans_are_not_repaired():
    body = format_tabular(r"\multirow{3}{*}{1} & 2", "3 & 4")
    assert convert_table(body) == '<tr><td rowspan="3">1</td><td>2</td></tr><tr><td>3</td><td>4</td></tr>'


@pytest.mark.parametrize(
    ("rows", "width"),
    [
        ([r"\multicolumn{2}{c}{\multirow{2}{*}{a}}", r"\multicolumn{2}{c}{\mbox{}}"], 2),
        ([r"\multirow{2}{*}{\multicolumn{2}{c}{a}}", " & "], 2),
        (["a & b", "c"], None),
        ([r"\multirow{2}{*}{a} & b"], None),
        ([r"\multirow{2}{*}{a} & b", "c & d"], None),
        ([r"\multirow{2}{*}{a} & b", r"\thead{\mbox{}} & d"], None),
        ([r"\multirow{2}{*}{a} & b", r"\multicolumn{2}{c}{}"], None),
        ([r"\multicolumn{2}{c}{a} b"], None),
        (["a"] * 4097, None),
        ([" & ".join("a" * 513)], None),
    ],
)
def test_grid_width_is_none_for_invalid_grid(rows, width):
    assert read_grid(format_tabular(*rows)).width == width


@pytest.mark.parametrize(
    ("rows", "headers"),
    [
        (["**A** & **B** & C", "1 & 2 & 3"], [0]),
        (["A & B", "1 & 2"], []),
        (["**2023** & **2024**", "1 & 2"], []),
        (["**A** & **B**"], []),
        ([f"**{'A' * 101}** & **B**", "1 & 2"], []),
        (["**A** & **B**", r"\thead{x} & \thead{y}"], [1]),
        ([r"\multirow{2}{*}{A} & \multicolumn{2}{c}{B}", " & 1 & 2", "x & 3 & 4"], [0, 1]),
        ([r"\multicolumn{2}{c}{Title}", r"\multirow{2}{*}{A} & B", " & C", "1 & 2"], [1, 2]),
        ([r"\multirow{2}{*}{1} & 2", " & 3", "4 & 5"], []),
        ([r"A & \multicolumn{2}{c}{B}", " & **C** & **D**", "x & 1 & 2"], [0, 1]),
        ([r"A & \multicolumn{2}{c}{B}", " & C & D", "x & 1 & 2"], []),
    ],
)
def test_header_rows_are_inferred(rows, headers):
    assert [
        row_index for row_index, row in enumerate(convert_table(format_tabular(*rows)).split("</tr>")) if "<th" in row
    ] == headers


@pytest.mark.parametrize(
    ("label", "text", "expected"),
    [
        ("Text", "See {}.", "See <table><tr><td>a</td></tr></table>."),
        ("Code", "{}", None),
        ("Text", "```\n{}\n```", None),
        ("Text", r"Type \begin{tabular} first.", None),
    ],
)
def test_table_is_converted_in_any_block_except_code(label, text, expected):
    text = text.replace("{}", format_tabular("a"))
    assert build_markdown(format_block(label, text), "olmocr") == (expected or text)


texts = st.text("ab &%$#_*{}\\~^<>\n", max_size=6).map(str.strip)
cells = st.builds(Cell, texts, st.integers(1, 3), st.integers(1, 3), st.booleans())


@given(st.lists(st.lists(cells, min_size=1, max_size=3), min_size=1, max_size=4))
def test_tabular_round_trip_preserves_cells(rows):
    grid = read_grid(write_tabular(Table(rows)))
    assert grid.width == grid.declared_width
    for written_row, parsed_row in zip(rows, grid.table.rows, strict=True):
        expected = [(escape(cell.text).replace("\n", "<br>"), cell.header) for cell in written_row]
        padding = [("", False)] * (len(parsed_row) - len(written_row))
        assert [(convert_dialect_cell(cell.text), cell.header) for cell in parsed_row] == expected + padding


def test_large_ragged_table_is_not_padded():
    assert len(write_tabular(Table([[Cell("a")] * 1000] + [[Cell("b")]] * 1000))) < 20_000
