import pytest

from parseproof.document.block import Block
from parseproof.document.box import Box
from parseproof.parsers.nemotron.grammar import decode
from tests.postprocess.replies import (
    build_markdown,
    build_prediction,
    format_block,
    format_chart,
    format_tabular,
    make_crop,
)

TABLE = "<table><tr><td>a</td></tr></table>"


@pytest.mark.parametrize(
    ("label", "text", "expected"),
    [
        ("Title", "A", "# A"),
        ("Section-header", "**A**", "## **A**"),
        ("Section-header", "### A", "### A"),
        ("List-item", "•  A • B", "- A • B"),
        ("List-item", "–5 degrees", "–5 degrees"),
        ("Text", "• A", "• A"),
        ("Footnote", "hy\u00adphen 1\u00ad2", "hyphen 1\u00ad2"),
        *[("Text", f"a\u00adb {sign}", f"a\u00adb {sign}") for sign in ("`", "$", r"\(", r"\[")],
        ("Picture", "a\u00adb", "a\u00adb"),
        ("Formula", r"\frac12", r"\frac12"),
        ("Novel", "<b> **x", "<b> **x"),
        ("Title", "", ""),
    ],
)
def test_block_markers_and_soft_hyphens_are_normalized(label, text, expected):
    assert build_markdown(format_block(label, text)) == expected


def test_only_exact_duplicates_are_dropped():
    prediction = build_prediction(
        format_block("Text", "a") * 2 + format_block("Text", "a", (0, 0, 1, 1)) + format_block("Footnote", "a")
    )
    assert prediction.markdown == "a\n\na\n\na"
    assert [element.source for element in decode(prediction.raw_out).elements] == prediction.blocks


def test_conventions_select_blocks():
    parts = {"Page-header": "head", "Picture": "pic", "Table": format_tabular("a"), "Page-footer": "foot"}
    response = "".join(format_block(*part) for part in parts.items())
    assert build_markdown(response) == build_markdown(response, "convert") == f"head\n\npic\n\n{TABLE}\n\nfoot"
    assert build_markdown(response, "olmocr") == f"pic\n\n{TABLE}"
    assert build_markdown(response, "omnidocbench") == f"head\n\n{TABLE}\n\nfoot"
    assert build_markdown(response, "pulsebench") == TABLE
    assert [block.label for block in build_prediction(response, "pulsebench").blocks] == list(parts)


@pytest.mark.parametrize(
    ("label", "text", "dollars", "brackets"),
    [
        ("Text", r"a \( x_1 \) b $y$", "a $x_1$ b $y$", r"a \( x_1 \) b \(y\)"),
        ("Formula", r"\[a \\[2pt] b\] (1)", r"$$a \\[2pt] b$$ (1)", r"\[a \\[2pt] b\] (1)"),
        *[("Formula", nested, "$$x$$", r"\[x\]") for nested in (r"$$\[x\]$$", r"\[\[x\]\]", r"\[$x$\]")],
        ("Formula", r"\frac{a}{b}", r"$$\frac{a}{b}$$", r"\[\frac{a}{b}\]"),
        *[("Formula", unchanged, unchanged, unchanged) for unchanged in ("a ⇒ b",)],
        *[
            ("Text", unchanged, unchanged, unchanged)
            for unchanged in ("$5 to $6", "$5-$6", r"\$a\$", r"`\(a\) $b$`", "($) and ($)")
        ],
    ],
)
def test_maths_delimiters_follow_conventions(label, text, dollars, brackets):
    assert build_markdown(format_block(label, text)) == text
    assert build_markdown(format_block(label, text), "convert") == dollars
    assert build_markdown(format_block(label, text), "omnidocbench") == brackets


def test_model_markdown_is_unchanged_by_default():
    text = "\n\n\n".join(
        ["a\u00adb  \r", format_tabular("a"), format_chart("title: T", "| a |", "| - |", "| 1 |"), "<tbc> $x$"]
    )
    prediction = build_prediction(text, protocol="markdown")
    assert (prediction.markdown, prediction.blocks, prediction.status) == (text, [Block("Text", None, text)], "ok")
    assert build_markdown(text, "olmocr", "markdown") == text


def test_model_pipe_tables_are_converted_to_html():
    text = "Before\n| A | B |\n|:--|--:|\n| **x** \\| y | *E. coli* $a_1$ |\nAfter\n\n```\na | b\n-|-\n```"
    table = r"<table><tr><th>A</th><th>B</th></tr><tr><td><b>x</b> | y</td><td><i>E. coli</i> \(a_1\)</td></tr></table>"
    assert build_markdown(text, "omnidocbench", "markdown") == f"Before\n\n{table}\n\nAfter\n\n```\na | b\n-|-\n```"


@pytest.mark.parametrize(
    "table",
    [
        "<TABLE border=1>\n<tr><td>$1</td>\n\n<td>a|b$ <table><tr><td>in</td></tr></table></td></tr></TABLE>",
        "<table><tr><td>41",
        "<tr><td>bare</td></tr>",
    ],
)
def test_tables_only_retains_model_html_unchanged(table):
    assert build_markdown(f"Here is a `table`:\n\n{table}\n\nEnjoy.", "pulsebench", "markdown") == table


def test_null_is_empty_only_where_declared():
    assert build_markdown(" NULL\n", protocol="markdown") == "NULL"
    prediction = build_prediction(" NULL\n", "olmocr", "markdown")
    assert (prediction.markdown, prediction.status, prediction.blocks) == ("", "empty", [])
    assert build_markdown(format_block("Text", "null"), "olmocr") == "null"


@pytest.mark.parametrize(
    ("reason", "is_truncated"), [("length", True), ("repetition", True), ("stop", False), (None, False)]
)
def test_finish_reason_determines_truncation(reason, is_truncated):
    prediction = build_prediction(format_block("Text", "a"), finish_reason=reason, repairs=["loops"])
    assert (prediction.truncated, prediction.status) == (is_truncated, "partial" if is_truncated else "ok")
    assert (prediction.markdown, prediction.repairs) == ("a", ["loops"])


def test_rotated_page_is_merged_as_sent_and_boxes_are_rotated_back():
    crops = [make_crop(format_block("Table", format_tabular("a"), (0.5, 0, 1, 0.1)))]
    prediction = build_prediction(format_block("Text", "below"), crops=crops, rotation=90)
    assert [(block.label, block.box) for block in prediction.blocks] == [
        ("Table", Box(0, 0, 0.1, 0.5)),
        ("Text", Box(0.4, 0.1, 0.8, 0.9)),
    ]


def test_vendor_markdown_is_reproduced(shared):
    directory = shared / "data/nemotron/3.5"
    expected = (directory / "mixed_page.vendor_markdown.txt").read_text()
    assert build_prediction((directory / "mixed_page.raw.txt").read_text()).markdown == expected


def test_recorded_responses_convert_without_residual_markup(shared):
    recordings = sorted(shared.glob("data/nemotron/*/*.raw.txt"))
    assert len(recordings) == 10
    for path in recordings:
        response = path.read_text()
        prediction = build_prediction(response, "convert")
        assert prediction.status == ("partial" if path.name.startswith("loop") else "ok")
        assert len(prediction.blocks) == response.count("<class_")
        assert prediction.markdown.count("<table>") == response.count("\\begin{tabular}")
        for markup in ("<x_", "chart>", "<chart", "bind:", "table[", "tabular", "\\thead"):
            assert markup not in prediction.markdown


def test_recorded_tables_retain_spans(shared):
    bodies = (shared / "data/nemotron/3.5/table_bodies_flattened.txt").read_text().splitlines()
    tables = [build_markdown(format_block("Table", body)) for body in bodies]
    assert [table.count("<td") + table.count("<th") for table in tables] == [10, 11, 10, 15, 15]
    assert [table.count("span=") for table in tables] == [2, 1, 2, 0, 0]
