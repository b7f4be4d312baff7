"""With ParseBench's conventions, Nemotron's responses are decoded as in NVIDIA's pipeline."""

import gzip
import json

import msgspec
import pytest

from parseproof.formats.replies import CropReply
from tests.postprocess.replies import (
    build_markdown,
    build_prediction,
    format_block,
    format_chart,
    format_tabular,
    make_crop,
)

PIPE_TABLE = "| k | v |\n| - | - |\n| a | 1 |"
BOX_ABOVE_CHART = (0.1, 0.35, 0.9, 0.39)
TRUNCATED_TABULAR = "\\begin{tabular}{cc}\na & b\\\\\nc &"


def build_captioned_table(caption):
    head = '<thead><tr><th scope="col">k</th><th scope="col">v</th></tr></thead>'
    return f"<table><caption>{caption}</caption>{head}<tbody><tr><td>a</td><td>1</td></tr></tbody></table>"


def test_all_reference_vectors_match(shared):
    with gzip.open(shared / "data/nemotron/reference/vectors.jsonl.gz") as lines:
        vectors = list(map(json.loads, lines))
    assert len(vectors) == 600
    for vector in vectors:
        crops = msgspec.convert(vector["crops"], list[CropReply])
        assert build_prediction(vector["raw_out"], crops=crops).markdown == vector["markdown"], vector["kind"]


@pytest.mark.parametrize(
    ("response", "published", "default"),
    [
        ("<x_0.1><y_0.1>no corner<class_Title>", "# no corner", ""),
        ("<x_0><y_0>one <x_0.a><y_0>two<x_1><y_1><class_Text>", "one two", "two"),
        ("one<class_Title>two<class_Text>", "# one\n\ntwo", "one&lt;class_Title>two&lt;class_Text>"),
        (format_block("Text", "lost\n") + format_block("Text", "next"), "next", "lost\n\nnext"),
        (format_block("Text", r"a <x_0.5>\unknown"), r"a <x_0.5>\unknown", "a"),
        (
            format_block("List-item", "<tbc>• a") + format_block("List-item", "•\u00a0b"),
            "• a\n\n•\u00a0b",
            "- a\n\n- b",
        ),
        (format_block("Text", "a") + format_block("Text", "a "), "a\n\na", "a"),
        (format_block("Code", format_tabular("a")), "<table><tr><td>a</td></tr></table>", format_tabular("a")),
        (
            format_block("Table", TRUNCATED_TABULAR),
            TRUNCATED_TABULAR,
            "<table><tr><td>a</td><td>b</td></tr><tr><td>c</td><td></td></tr></table>",
        ),
    ],
)
def test_only_published_decoder_reproduces_pipeline_bugs(response, published, default):
    assert (build_markdown(response), build_markdown(response, "olmocr")) == (published, default)


@pytest.mark.parametrize(
    ("cell", "html"),
    [
        (r"a\linebreak{}b", "a<br/>b"),
        ("_a **b _c_ d** e_", "<i>a <b>b <i>c</i> d</b> e</i>"),
        (r"\textbf{}__x__", "<b></b><i></i>x<i></i>"),
        ("<MARK id=1>a</mark>  <u>b</u>", "<mark>a</mark> <u>b</u>"),
        (r"\multicolumn{1}{c}{ a & b }", " a &amp; b "),
    ],
)
def test_strict_parser_converts_cell(cell, html):
    assert (
        build_markdown(format_block("Table", format_tabular(cell, columns=1)))
        == f"<table><tr><td>{html}</td></tr></table>"
    )


@pytest.mark.parametrize(
    ("cell", "html"),
    [
        ("a_b and c_d __e__ *f*", "<td>a<i>b and c</i>d <b>e</b> *f*</td>"),
        ("**a _b** c_", "<td>**a <i>b** c</i></td>"),
        ("__a_ ~~b", "<td>_<i>a</i> ~~b</td>"),
        (r"$a_1$ \(b_2\) $5 c_ $6 d_", r"<td>$a_1$ \(b_2\) $5 c_ $6 d_</td>"),
        (r"\_a\_ \textless{}b\textgreater{} \& \$ _c_ \$", "<td>_a_ &lt;b&gt; &amp; $ <i>c</i> $</td>"),
        (r"a \thead{\hl{b}} \colorbox{red}{c}", "<th>a <mark>b</mark> <mark>c</mark></th>"),
        (r"\emph{a} \mbox{b}\mbox{} \textbf{c", r"<td>\emph{a} \mbox{b} \textbf{c</td>"),
        (r"a\linebreak{}\linebreak{}b\newline c", "<td>a<br/><br/>b<br/> c</td>"),
        ("<u>open 1 < 2", "<td><u>open 1 &lt; 2</u></td>"),
        (r"\multicolumn{2}{c}{\multirow{9}{*}{a & b}}", '<td colspan="2" rowspan="9">a &amp; b</td>'),
    ],
)
def test_lenient_parser_converts_cell(cell, html):
    assert build_prediction(format_block("Table", format_tabular(f"5% & {cell} & "))).markdown.split("\n")[2:5] == [
        "<td>5%</td>",
        html,
        "<td></td>",
    ]


def test_lenient_parser_retains_ragged_rows():
    rows = [r"\hline \multirow{3}{*}{1} & 2", " & 3 & 4", "", r"\midrule 5"]
    assert build_prediction(format_block("Table", format_tabular(*rows))).markdown.split("\n") == [
        *["<table>", "<tr>", '<td rowspan="3">1</td>', "<td>2</td>", "</tr>"],
        *["<tr>", "<td>3</td>", "<td>4</td>", "</tr>", "<tr>", r"<td>\midrule 5</td>", "</tr>", "</table>"],
    ]


def test_unbalanced_span_uses_plain_conversion_for_whole_block():
    body = format_tabular(r"\toprule \multicolumn{2}{c}{x} & {} & a \& **b**") + format_tabular(r"\multirow{2}{*}{a")
    assert build_prediction(format_block("Table", body)).markdown == (
        r"<table><tr><td>2{c}{x}</td><td></td><td>a \</td><td>**b**</td></tr></table>"
        "<table><tr><td>2{*}{a</td></tr></table>"
    )


def test_html_table_is_reserialized_with_headers():
    html = (
        "<TABLE b='1' a=2><tr><td><strong>A&#39;s</strong></td>  <td><b>B</td></tr> \n<tr><td>1<br></td><td>2</table>"
    )
    assert build_markdown(format_block("Text", html)) == (
        '<table a="2" b="1"><tr><th><strong>A\'s</strong></th> <th><b>B</b></th></tr>\n'
        "<tr><td>1<br/></td><td>2</td></tr></table>"
    )


@pytest.mark.parametrize(
    ("rows", "published", "default"),
    [
        ([r"\multicolumn{2}{c}{\multirow{2}{*}{T}}", " & ", "1 & 2"], [0], []),
        ([r"A & \multicolumn{2}{c}{B}", " & **C** & **4**", "x & 1 & 2"], [], [0, 1]),
        ([f"**{'A' * 50}<br>{'A' * 50}** & **B**", "1 & 2"], [], [0]),
    ],
)
def test_header_inference_differs_by_conventions(rows, published, default):
    response = format_block("Table", format_tabular(*rows, columns=rows[-1].count("&") + 1))
    for conventions, headers in (("parsebench", published), ("olmocr", default)):
        html_rows = build_markdown(response, conventions).split("</tr>")
        assert [index for index, row in enumerate(html_rows) if "<th" in row] == headers


def test_title_becomes_caption_only_in_chart_block_with_box():
    body = format_chart("title: T", PIPE_TABLE)
    assert build_markdown(format_block("Chart", body)) == format_chart(build_captioned_table("T"))
    assert (
        build_markdown(format_block("Picture", body))
        == build_markdown(format_block("Chart", body, ("0.a", 0, 1, 1)))
        == body
    )


def test_unclosed_chart_extends_to_next_end_tag():
    first = format_chart("title: T", "panel: p ; bar ; North", "table[p]:", PIPE_TABLE, "x").removesuffix("\n</chart>")
    assert (
        build_markdown(
            format_block("Chart", first) + format_block("Chart", format_chart("table[p]:", PIPE_TABLE))
        ).count(build_captioned_table("T — North"))
        == 2
    )


@pytest.mark.parametrize(
    ("text", "is_moved"), [("Sales*", True), (r"\(n = 4\) a_", True), (r"5\%", False), ("<a", False)]
)
def test_caption_moves_into_chart_unless_it_has_special_markup(text, is_moved):
    response = format_block("Caption", text, BOX_ABOVE_CHART) + format_block("Chart", format_chart(PIPE_TABLE))
    assert build_markdown(response) == (
        format_chart(build_captioned_table(text)) if is_moved else f"{text}\n\n{format_chart(PIPE_TABLE)}"
    )


def test_crop_uses_only_well_formed_blocks():
    damaged = format_block("Table", format_tabular("<s>a</s>"), ("0.a", 0, 1, 1))
    assert build_markdown("", crops=[make_crop(damaged)]) == "<table><tr><td>a</td></tr></table>"
    assert build_markdown("", crops=[make_crop(damaged + format_block("Caption", "c"))]) == ""


def test_blockless_response_is_dropped_if_crop_adds_block():
    assert build_markdown("words<pad>") == "words"
    assert build_markdown("words", crops=[make_crop(format_block("Chart", "values"))]) == "values"


def test_non_html_table_and_unknown_class_store_no_text():
    response = (
        format_block("Table", PIPE_TABLE)
        + format_block("Table", TRUNCATED_TABULAR)
        + format_block("Novel", "a")
        + format_block("Table", format_tabular("a"))
    )
    assert [bool(stored.text) for stored in build_prediction(response).blocks] == [False, False, False, True]
    assert all(stored.text for stored in build_prediction(response, "olmocr").blocks)
