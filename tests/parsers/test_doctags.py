import json

import pytest

from parseproof.document import elements
from parseproof.document.box import Box
from parseproof.document.markup.otsl import read_otsl
from parseproof.document.page import Kind, Page
from parseproof.document.table import Cell, Table
from parseproof.parsers.doctags.grammar import decode
from parseproof.planning.parsers import read_parser
from tests.postprocess.replies import build_prediction

BOX = Box(0.1, 0.2, 0.5, 1.0)


def format_element(tag, content, top=100):
    return f"<{tag}><loc_50><loc_{top}><loc_250><loc_500>{content}</{tag}>"


def test_requests_limit_max_tokens_and_retain_special_tokens():
    passes = read_parser("doctags")["passes"]
    assert passes.keys() == {"page", "crop"}
    assert passes["crop"]["prompt"] == {"Table": "Convert table to OTSL.", "Chart": "Convert chart to table."}
    for request in passes.values():
        assert request["image_first"]
        assert request["sampling"] == {"temperature": 0, "max_tokens": 7000, "skip_special_tokens": False}


@pytest.mark.parametrize(
    ("tag", "content", "label", "text"),
    [
        ("text", "a <title> or </code> b", "Text", "a <title> or </code> b"),
        ("section_header_level_1", "A", "Section-header", "A"),
        ("section_header_level_2", "A", "Section-header", "### A"),
        ("page_footer", "7", "Page-footer", "7"),
        ("list_item", "Milk", "List-item", "- Milk"),
        ("list_item", "b. Milk", "List-item", "b. Milk"),
        ("checkbox_selected", "Yes", "Text", "[x] Yes"),
        ("formula", "x ^ { 2 }", "Formula", "$$x ^ { 2 }$$"),
        ("code", "<_Python_>if a <b:\n  pass", "Code", "```python\nif a <b:\n  pass\n```"),
        ("picture", "<logo>", "Picture", ""),
        ("chart", "<line_chart>", "Chart", ""),
        ("otsl", "<ched>A<nl><fcel>5%<nl>", "Table", "<table><tr><th>A</th></tr><tr><td>5%</td></tr></table>"),
        (
            "picture",
            "<bar_chart><fcel>Year<fcel>a|b<nl><fcel>1<ecel><nl>",
            "Chart",
            '<chart type="bar">\n| Year | a\\|b |\n| --- | --- |\n| 1 |  |\n</chart>',
        ),
    ],
)
def test_tag_decodes_to_expected_block(tag, content, label, text):
    response = f"<doctag><unordered_list>{format_element(tag, content)}\n</unordered_list></doctag><end_of_utterance>"
    [block] = build_prediction(response, "olmocr", "doctags").blocks
    assert (block.label, block.box, block.text.replace(' colspan="1" rowspan="1"', "")) == (label, BOX, text)


def format_list(tag, *items):
    content = "".join(item if item.startswith("<") else format_element("list_item", item) for item in items)
    return f"<{tag}>{content}</{tag}>"


SUBLIST = format_list("unordered_list", "Left", "Right")


@pytest.mark.parametrize(
    ("items", "expected"),
    [
        (["Close it.", "Wait. Then drain it.", "Stop."], ["1. Close it.", "2. Wait. Then drain it.", "3. Stop."]),
        (["4. Close it.", "Drain it."], ["4. Close it.", "5. Drain it."]),
        (["Close", SUBLIST, "Drain"], ["1. Close", "   - Left", "   - Right", "2. Drain"]),
        (["Close" + SUBLIST, "Drain"], ["1. Close", "   - Left", "   - Right", "2. Drain"]),
        (["Close", f"<list_item>{SUBLIST}</list_item>", "Drain"], ["1. Close", "   - Left", "   - Right", "2. Drain"]),
    ],
)
def test_ordered_list_is_numbered(items, expected):
    prediction = build_prediction(f"<doctag>{format_list('ordered_list', *items)}</doctag>", "convert", "doctags")
    assert (prediction.status, list(filter(None, prediction.markdown.splitlines()))) == ("ok", expected)


def test_numbering_restarts_in_each_list():
    response = (
        format_list("ordered_list", "a", "b") + format_element("list_item", "c") + format_list("ordered_list", "d")
    )
    assert [item.marker for item in decode(response).elements] == ["1.", "2.", "-", "1."]


def test_nested_captions_are_ordered_by_position():
    content = "<fcel>a<nl>" + format_element("caption", "Above", top=50) + format_element("footnote", "Below", top=400)
    caption, table, footnote = decode(format_element("otsl", content)).elements
    assert (caption.text, footnote.text) == ("Above", "Below")
    assert table.parts == (Table([[Cell("a")]]),)


def test_otsl_spans_and_headers():
    table = read_otsl("<ecel><ched>A<lcel><nl><rhed>r<fcel>big<lcel><nl><ucel><ucel><xcel><nl><srow>s<lcel><lcel><nl>")
    assert table.rows == [
        [Cell("", header=True), Cell("A", 2, header=True)],
        [Cell("r", 1, 2, header=True), Cell("big", 2, 2)],
        [],
        [Cell("s", 3)],
    ]


def test_otsl_continuation_without_origin_retains_text():
    assert read_otsl("<lcel><ucel><xcel><lcel>kept").rows == [[Cell(""), Cell(""), Cell(""), Cell("kept")]]


def test_malformed_responses_decode_with_expected_status():
    truncated = "<otsl><loc_1><loc_1><loc_9><loc_9><fcel>a"
    for response in (truncated + format_element("otsl", "b"), format_element("otsl", "b") + truncated):
        assert decode(response) == Page(
            (elements.plain(Kind.TABLE, BOX, "b"),), "partial", ("an unclosed block was left out",)
        )
    assert decode("<text><loc_1>a</text>").elements == (elements.plain(Kind.TEXT, None, "a"),)
    assert decode("<loc_1><loc_2><loc_3><loc_4>No tags") == Page(
        (elements.plain(Kind.TEXT, None, "No tags"),), "raw_fallback"
    )
    assert decode("<doctag></doctag>") == Page((), "empty")


def test_repair_stored_by_release_0_2_retains_table_and_chart():
    table = format_element("otsl", "\\begin{tabular}{c}\n5\\%\\\\\n\\end{tabular}")
    chart = format_element("chart", '<chart type="bar">\n| a |\n| --- |\n| 1 |')
    assert build_prediction(table + chart, "convert", "doctags").markdown.endswith(
        "5%</td></tr></table>\n\n| a |\n| --- |\n| 1 |"
    )


def test_recorded_responses_decode_completely(shared):
    recordings = [path for kind in ("page", "table", "chart") for path in shared.glob(f"data/vllm/{kind}_*.json")]
    assert len(recordings) == 8
    for path in recordings:
        response = json.loads(path.read_text())["response"]["choices"][0]["message"]["content"]
        page = decode(response)
        assert page.status == "ok"
        assert 4 * len(page.elements) == response.count("<loc_")
