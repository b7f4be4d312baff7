"""Invariants that all seven open-weight decoders satisfy."""

import json
import re
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from parseproof.cli import main
from parseproof.execution.workers import ResourceLimits, map_with_limits
from parseproof.formats.replies import Part
from parseproof.suites.parsebench.annotations import get_layout_class
from tests.open_weights.pages import (
    FRONT_MATTER,
    IMAGE_SIZE,
    PROTOCOLS,
    build_deepseek_block,
    build_div,
    build_response,
    generate_page,
)
from tests.postprocess.fragments import CONVENTIONS, PROSE_FRAGMENTS
from tests.postprocess.replies import build_prediction as build_page_prediction
from tests.postprocess.test_malformed_responses import ALLOWED_HTML_TAG, HTML_TAG

PROTOCOLS_WITH_BOXES = [name for name in PROTOCOLS if name != "olmocr"]


def build_prediction(protocol, raw_out, conventions="parsebench", **fields):
    return build_page_prediction(raw_out, conventions, protocol, image_size=IMAGE_SIZE, **fields)


def split_words(text):
    return re.findall(r"[^\W_]+", re.sub(r"</?t[a-z]*[^<>]*>", " ", text))


@pytest.mark.parametrize("protocol", PROTOCOLS)
@pytest.mark.parametrize("seed", range(4))
def test_decode_preserves_all_words_in_order(protocol, seed):
    blocks = generate_page(seed)
    prediction = build_prediction(protocol, build_response(protocol, blocks))
    assert prediction.status == "ok"
    assert split_words(prediction.markdown) == split_words(" ".join(block.text for block in blocks))


@pytest.mark.parametrize("protocol", PROTOCOLS_WITH_BOXES)
def test_decode_preserves_boxes_and_classes(protocol):
    blocks = generate_page(0)
    stored = build_prediction(protocol, build_response(protocol, blocks)).blocks
    classes = [get_layout_class(block.label).replace("Section-header", "Title") for block in stored]
    assert classes == [block.label for block in blocks]
    for actual, expected in zip(stored, blocks, strict=True):
        assert actual.box == pytest.approx([edge / 1000 for edge in expected.box], abs=0.0011)


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_decode_applies_benchmark_conventions(protocol):
    blocks = generate_page(0)
    markdown = {
        name: build_prediction(protocol, build_response(protocol, blocks), name).markdown for name in CONVENTIONS
    }
    assert (blocks[0].text in markdown["olmocr"]) == (protocol == "olmocr")  # the olmOCR model omits headers itself
    assert r"\[\frac{a}{b}" in markdown["omnidocbench"]
    assert re.fullmatch("<table>.*</table>", markdown["pulsebench"])
    assert r"$$\frac{a}{b}" in markdown["convert"]


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_truncated_response_retains_words_and_leaks_no_syntax(protocol):
    blocks = generate_page(2, paragraphs=(1, 1))
    blocks[-2] = blocks[-2]._replace(text="<table><tr><td>tin</td><td>12</td></tr><tr><td>lead</td></tr></table>")
    response, expected_words = build_response(protocol, blocks), split_words(" ".join(block.text for block in blocks))
    previous_count = 0
    for end in range(30, len(response), 3):
        prediction = build_prediction(protocol, response[:end], finish_reason="length")
        actual_words = split_words(prediction.markdown)
        assert prediction.status == "partial"
        assert actual_words[:-1] == expected_words[: len(actual_words)][:-1], response[:end]
        assert len(actual_words) >= previous_count, response[:end]
        previous_count = len(actual_words)
    assert previous_count >= len(expected_words) - 1


@pytest.mark.parametrize("protocol", ["chandra", "dots", "infinity", "lightonocr", "deepseek"])
def test_repaired_block_appears_once(protocol):
    blocks = generate_page(1, paragraphs=(2, 2))
    response = build_response(protocol, blocks)
    truncated = response[: len(build_response(protocol, blocks[:3])) + 100]
    assert build_prediction(protocol, truncated, finish_reason="length").blocks[3].text
    parts = [Part(truncated, "length"), Part(build_response(protocol, blocks[3:]), "stop")]
    repaired = build_prediction(protocol, truncated, finish_reason="stop", parts=parts)
    assert (repaired.status, repaired.blocks) == ("ok", build_prediction(protocol, response).blocks)


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_unstructured_response_falls_back_and_blank_is_empty(protocol):
    prediction = build_prediction(protocol, "Only some words.")
    assert (prediction.status, prediction.markdown) == ("raw_fallback", "Only some words.")
    assert build_prediction(protocol, " \n").status == "empty"


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_postprocess_command_needs_only_key_and_raw_out(tmp_path, protocol):
    blocks = generate_page(0)
    (direct := tmp_path / "direct.jsonl").write_text(
        json.dumps({"key": "a", "raw_out": build_response(protocol, blocks)})
    )
    assert main(["postprocess", f"--direct={direct}", f"--output={tmp_path}/out.jsonl", f"--protocol={protocol}"]) == 0
    row = json.loads((tmp_path / "out.jsonl").read_text())
    assert Counter(split_words(row["markdown"])) == Counter(split_words(" ".join(block.text for block in blocks)))
    assert row["status"] == ("partial" if protocol == "dots" else "ok")


HTML_TAGS = [
    f"<{end}{tag}>"
    for end in ("", "/")
    for tag in ("div", "p", "h2", "ul", "ol", "li", "pre", "math", "table", "tr", "td")
]
SYNTAX_FRAGMENTS = [
    *PROSE_FRAGMENTS,
    *HTML_TAGS,
    *['<img alt="', '<div data-label="Figure">', '<div data-bbox="1 2 3" data-label="Code-Block">', '<ol start="²">'],
    *[
        "{",
        "}",
        '"bbox": [',
        '"text": "',
        '"content": "',
        '"category": "Table"',
        ", ",
        "1e999",
        "\\ud800",
        "\\u",
        "null",
    ],
    *[
        "![table](1,2,3,4)",
        "![text+](1,2,3,4)",
        "![",
        "\\$",
        "<|ref|>",
        "<|/det|>",
        build_deepseek_block("table", ""),
        "<fcel>",
        "<nl>",
    ],
    *["---\n", "is_table: x\n", "\n![a](page_1.png)\n", '"merge_prev": true', "<eq>"],
]


@st.composite
def damaged_responses(draw):
    protocol = draw(st.sampled_from(PROTOCOLS))
    text = build_response(
        protocol, generate_page(draw(st.integers(0, 3)), paragraphs=(1, 1))[-draw(st.integers(1, 8)) :]
    )
    for _ in range(draw(st.integers(1, 4))):
        start = draw(st.integers(0, len(text)))
        noise = "".join(draw(st.lists(st.sampled_from(SYNTAX_FRAGMENTS), max_size=12)))
        text = text[:start] + noise + text[start + draw(st.sampled_from([0, 1, 20, 10_000])) :]
    return protocol, text, draw(st.sampled_from(["stop", "length"]))


def assert_renders_safely(protocol, text, finish_reason):
    for conventions in CONVENTIONS:
        prediction = build_prediction(protocol, text, conventions, finish_reason=finish_reason)
        assert (prediction.status == "partial") == bool(prediction.errors)
        assert prediction.markdown.encode() is not None
        assert all(0 <= edge <= 1 for block in prediction.blocks for edge in block.box or ())
    html = MarkdownIt().render(build_prediction(protocol, text, "convert").markdown)
    assert [tag for tag in HTML_TAG.findall(html) if not ALLOWED_HTML_TAG.fullmatch(tag)] == []


@settings(max_examples=100)
@given(damaged_responses())
def test_corrupted_response_renders_without_live_html(case):
    assert_renders_safely(*case)


REPEAT_COUNT = 20_000
PATHOLOGICAL_RESPONSES = {
    "unclosed divs": ("chandra", '<div data-label="Text">a' * (REPEAT_COUNT // 4)),
    "nested divs": ("chandra", "<div>" * REPEAT_COUNT + "</div>" * REPEAT_COUNT),
    "nested lists": ("chandra", build_div("List-Group", "<ol><li>a" * (REPEAT_COUNT // 4))),
    "unclosed maths": ("chandra", build_div("Text", "<math>a" * REPEAT_COUNT)),
    "unclosed descriptions": ("chandra", build_div("Image", '<img alt="' * REPEAT_COUNT + '<img "a" ' * REPEAT_COUNT)),
    "unclosed attributes": ("chandra", f"<div {'data-label=' * REPEAT_COUNT}>a</div>"),
    "brackets": ("dots", "[" * 10 * REPEAT_COUNT),
    "unclosed strings": ("dots", '"text": "' * REPEAT_COUNT),
    "quotes": ("infinity", '[{"text": "' + '" ' * 5 * REPEAT_COUNT + '","a' * REPEAT_COUNT),
    "long number": ("infinity", '[{"bbox": [' + "9" * 10 * REPEAT_COUNT + ",1,2,3]}]"),
    "truncated markers": ("lightonocr", "![text](1," * REPEAT_COUNT),
    "escaped dollars": ("lightonocr", "![text](1,2,3,4)" + "\\$a " * REPEAT_COUNT),
    "continuations": ("lightonocr", "![text+](1,2,3,4) word" * (REPEAT_COUNT // 4)),
    "truncated references": ("deepseek", "<|ref|>a<|/ref|><|det|>[[1, " * REPEAT_COUNT),
    "unclosed figures": ("olmocr", FRONT_MATTER.format(True, 0) + "![a](page_\n" * REPEAT_COUNT + "![" * REPEAT_COUNT),
    "endless front matter": ("olmocr", "---" + "\nis_table: x" * REPEAT_COUNT),
    "truncated layouts": ("mineru", "<|box_start|>1 " * REPEAT_COUNT),
}


def render_pathological_response(name):
    return all(
        build_prediction(*PATHOLOGICAL_RESPONSES[name], conventions, finish_reason="length").status
        for conventions in ("parsebench", "convert")
    )


def test_pathological_responses_decode_in_linear_time():
    """Each case takes a fraction of a second, and would take many minutes in quadratic time."""
    results = dict(
        map_with_limits(
            render_pathological_response, PATHOLOGICAL_RESPONSES, 1, ResourceLimits(timeout_seconds=60, memory_mb=1000)
        )
    )
    assert {name: result for name, result in results.items() if result is not True} == {}
