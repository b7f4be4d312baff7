"""Decoding rules that are specific to one model."""

import json

import pytest

from parseproof.document.box import Box
from tests.open_weights.pages import FRONT_MATTER, build_deepseek_block, build_div, build_mineru_layout
from tests.postprocess.replies import build_markdown, build_prediction, make_crop

HTML_TABLE = "<table><tr><td>tin</td><td>12</td></tr></table>"
PIPE_TABLE = "| Year | Tin |\n|---|---|\n| 2020 | 12 |"
PIPE_TABLE_AS_HTML = "<table><tr><th>Year</th><th>Tin</th></tr><tr><td>2020</td><td>12</td></tr></table>"


def decode_blocks(raw_out, protocol, **options):
    return [(block.label, block.text) for block in build_prediction(raw_out, protocol=protocol, **options).blocks]


@pytest.mark.parametrize(
    ("label", "html", "expected_label", "expected_markdown"),
    [
        ("Section-Header", "<h3><b>R&amp;D</b></h3><hr/>", "Section-header", "### **R&D**"),
        ("Text", "<p>a<br/>b</p><p>x <math>a<p</math></p>", "Text", "a\nb\n\nx $a<p$"),
        ("Complex-Block", f"<h2>Ores</h2><p>a</p>{HTML_TABLE}", "Text", f"## Ores\n\na\n\n{HTML_TABLE}"),
        (
            "List-Group",
            '<ol start="9"><li>a<ul><li>b</li></ul></li><li>c</li></ol>',
            "List-item",
            "9. a\n   - b\n10. c",
        ),
        ("List-Group", "<ul><li>• a</li><li>3. b</li><li>- 4 C</li></ul>", "List-item", "- a\n3. b\n- - 4 C"),
        ("List-Group", '<ol style="list-style-type: none"><li>(a) b</li></ol>', "List-item", "- (a) b"),
        ("Code-Block", '<pre><code class="language-c">a &lt; b\n  <c></code></pre>', "Code", "```c\na < b\n  <c>\n```"),
        ("Code-Block", "<p>Run:</p><pre>ls</pre>", "Text", "Run:\n\n```\nls\n```"),
        ("Image", '<img alt="A cat > a dog"/>It sleeps.', "Picture", "A cat > a dog\n\nIt sleeps."),
        ("Text", '<p>a</p><img alt="logo"/>', "Text", "a"),
        ("Figure", f'<img alt="Bars"/>{HTML_TABLE}', "Chart", f"Bars\n\n{HTML_TABLE}"),
        ("Form", '<input type="checkbox" checked/> Yes <chem>CCO</chem>', "Text", "[x] Yes CCO"),
        ("Text", '<div data-label="Caption">a</div>b', "Text", "a\n\nb"),
    ],
)
def test_chandra_block_is_one_element(label, html, expected_label, expected_markdown):
    assert build_markdown(build_div(label, html), protocol="chandra") == expected_markdown
    assert [label for label, _ in decode_blocks(build_div(label, html), "chandra")] == [expected_label]


def test_chandra_unclosed_block_does_not_absorb_next():
    raw_out = (
        build_div("Text", "a").removesuffix("</div>")
        + build_div("Footnote", "b")
        + "stray"
        + build_div("Blank-Page", "none")
    )
    assert decode_blocks(raw_out, "chandra") == [("Text", "a"), ("Footnote", "b"), ("Text", "stray")]
    assert build_prediction(raw_out, protocol="chandra").status == "partial"


def test_chandra_chart_caption_is_unchanged_for_parsebench():
    """Only NVIDIA's published decoder moves it into the chart's table."""
    raw_out = build_div("Caption", "R&amp;D", (100, 100, 900, 190)) + build_div(
        "Figure", HTML_TABLE + HTML_TABLE.replace("tin", "lead")
    )
    assert build_markdown(raw_out, protocol="chandra") == f"R&D\n\n{HTML_TABLE}\n\n{HTML_TABLE.replace('tin', 'lead')}"


@pytest.mark.parametrize(
    ("raw_out", "expected"),
    [
        (r'[{"bbox": [1,2,3,4], "category": "Text", "text": "\(\alpha\beta\)\nb"}]', ["\\(\\alpha\\beta\\)\nb"]),
        ('[{"bbox": [1,2,3,4], "category": "Text", "text": "a "b", c"}]', ['a "b", c']),
        ('[{"bbox": [1,2,3,4], "text": "a"}{"text": "b\nc", "bbox": [1,2]},]', ["a", "b\nc"]),
        ('{"layout": [{"bbox": [1,2,3,4], "category": null, "text": "\\ud83d\\ude00 \\ud83d"}]}', ["😀 ?"]),
        ('[{"bb', []),
    ],
)
def test_invalid_json_retains_text(raw_out, expected):
    assert [text for _, text in decode_blocks(raw_out, "infinity")] == expected
    assert build_prediction(raw_out, protocol="infinity").status == "partial"


def test_dots_boxes_are_pixels_of_resized_image():
    raw_out = json.dumps([{"bbox": [0, 0, 308, 784], "category": "Text", "text": "a"}])
    assert build_prediction(raw_out, protocol="dots", image_size=(612, 792)).blocks[0].box == (0, 0, 0.5, 1)
    unsized = build_prediction(raw_out, protocol="dots")
    assert (unsized.markdown, unsized.blocks[0].box) == ("a", None)
    assert "image_size" in unsized.errors[0]


@pytest.mark.parametrize("conventions", ["parsebench", "olmocr"])
def test_infinity_figure_table_retains_reading_order(conventions):
    boxes = {"left": [0, 0, 400, 900], "figure": [500, 0, 900, 300], "photo": [500, 400, 900, 500]}
    entries = [
        {"bbox": box, "category": "text" if name == "left" else "figure", "text": "a" * (name == "left")}
        for name, box in boxes.items()
    ]
    crops = [
        make_crop(f"```markdown\n{PIPE_TABLE}\n```", "Chart", box=Box(0.5, 0, 0.9, 0.3)),
        make_crop("This is a photograph.", "Chart", box=Box(0.5, 0.4, 0.9, 0.5)),
    ]
    options = {"conventions": conventions, "crops": crops}
    assert [label for label, _ in decode_blocks(json.dumps(entries), "infinity", **options)] == [
        "Text",
        "Chart",
        "Picture",
    ]
    assert build_markdown(json.dumps(entries), protocol="infinity", **options) == f"a\n\n{PIPE_TABLE_AS_HTML}"


def test_lightonocr_continuation_joins_paragraph_and_retains_box():
    raw_out = "![text](1,1,9,9) It goes\n\n![footnote](1,9,9,19) Note\n\n![text+](9,1,19,9)\non."
    assert build_markdown(raw_out, protocol="lightonocr") == "It goes on.\n\nNote"
    assert decode_blocks(raw_out, "lightonocr") == [("Text", "It goes"), ("Footnote", "Note"), ("Text", "on.")]


def test_lightonocr_header_image_is_removed_with_headers():
    raw_out = "![header_image](1,1,9,9) logo\n\n![text](1,9,9,19) a"
    assert decode_blocks(raw_out, "lightonocr") == [("Picture", "logo"), ("Text", "a")]
    assert build_markdown(raw_out, "olmocr", "lightonocr") == "a"


@pytest.mark.parametrize(
    ("text", "expected"),
    [(r"\$x\$ and \$\alpha_1 = 2\$", r"$x$ and $\alpha_1 = 2$"), (r"\$5 to \$6, US\$ a_b\$, `\$x\$`", None)],
)
def test_lightonocr_escaped_dollars_become_maths_except_currency(text, expected):
    assert build_markdown(f"![text](1,1,9,9) {text}", protocol="lightonocr") == (expected or text)


def test_deepseek_table_after_caption_gets_its_box():
    raw_out = build_deepseek_block("table", "", (0, 333, 999, 999)) + build_deepseek_block(
        "table_caption", f"<center>Ores</center>\n\n{HTML_TABLE}"
    )
    prediction = build_prediction(raw_out + "<｜end▁of▁sentence｜>", protocol="deepseek")
    assert [(block.label, block.box.y2) for block in prediction.blocks] == [("Caption", 0.3003), ("Table", 1)]
    assert build_markdown(raw_out, protocol="deepseek") == f"Ores\n\n{HTML_TABLE}"


def test_deepseek_multiple_boxes_become_bounding_box():
    raw_out = "<|ref|>text<|/ref|><|det|>[[0, 333, 333, 999], [666, 0, 999, 333]]<|/det|>\na"
    assert build_prediction(raw_out, protocol="deepseek").blocks[0].box == (0, 0, 1, 1)


def test_olmocr_figure_becomes_described_picture():
    raw_out = FRONT_MATTER.format(True, 0) + "a\n\n---\n\n![A map](page_1_2_3_4.png)\n\nb"
    assert build_markdown(raw_out, protocol="olmocr") == "a\n\n---\n\nA map\n\nb"
    assert build_markdown(raw_out, "omnidocbench", "olmocr") == "a\n\n---\n\nb"
    assert build_prediction(FRONT_MATTER.format(True, 0).strip(), protocol="olmocr").status == "empty"


def test_mineru_drops_containers_and_converts_tables_and_charts():
    contents = [("list", None), ("table", "<fcel>tin<fcel>12<nl>"), ("table", HTML_TABLE.replace("12", "<eq>x</eq>"))]
    entries = [
        {"type": name, "bbox": [0, 0, 1, 1], "content": text} for name, text in [*contents, ("chart", PIPE_TABLE)]
    ]
    assert (
        build_markdown(json.dumps(entries), protocol="mineru")
        == f"{HTML_TABLE}\n\n{HTML_TABLE.replace('12', '$x$')}\n\n{PIPE_TABLE_AS_HTML}"
    )


def test_mineru_layout_only_response_is_partial_with_boxes():
    prediction = build_prediction(build_mineru_layout("page_number", (100, 900, 200, 950)), protocol="mineru")
    assert [(block.label, block.box) for block in prediction.blocks] == [("Page-footer", (0.1, 0.9, 0.2, 0.95))]
    assert (prediction.markdown, prediction.status) == ("", "partial")
