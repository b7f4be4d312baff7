"""No response raises an error, injects HTML or a link, or takes superlinear time or memory."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from parseproof.execution.workers import ResourceLimits, map_with_limits
from tests.postprocess.fragments import CONVENTIONS, RESPONSE_TEMPLATES
from tests.postprocess.replies import build_prediction, format_block, format_chart, format_tabular, make_crop

HTML_TAG = re.compile(r"<[a-zA-Z/!?][^>]*>?")
ALLOWED_HTML_TAG = re.compile(
    r"</?(?:su[bp]|[biusp]|mark|br|strong|em|t[rdh]|table|caption|t(?:head|body|foot)|h\d|[ou]l|li|pre|code|hr"
    r'|blockquote)(?: (?:colspan|rowspan|class|start|style)="[^"]*")*(?: ?/)?>'
)


@st.composite
def malformed_responses(draw):
    protocol, (before, after), fragments = draw(st.sampled_from(RESPONSE_TEMPLATES))
    bodies = st.lists(st.sampled_from(fragments), max_size=25).map("".join)
    return protocol, [before + draw(bodies) + after for _ in range(2)]


@settings(max_examples=200)
@given(malformed_responses())
def test_malformed_response_is_decoded_without_active_html(case):
    protocol, (page, crop_response) = case
    for conventions in CONVENTIONS:
        prediction = build_prediction(page, conventions, protocol, [make_crop(crop_response)])
        assert (prediction.status == "partial") == bool(prediction.errors)
    document = (
        build_prediction(page, "convert", protocol).markdown
        + "\n\n"
        + build_prediction(crop_response, "convert", protocol).markdown
    )
    for markdown_parser in (MarkdownIt(), MarkdownIt().enable("table")):
        markdown_parser.validateLink = lambda _: True  # some renderers allow `javascript:`
        assert [
            tag for tag in HTML_TAG.findall(markdown_parser.render(document)) if not ALLOWED_HTML_TAG.fullmatch(tag)
        ] == []


REPEAT_COUNT = 25_000
PATHOLOGICAL_RESPONSES = {
    "open corners": ("nemotron", "<x_0.1><y_0.1>" * REPEAT_COUNT),
    "half tokens": ("nemotron", "<x_" * REPEAT_COUNT),
    "open tags": ("nemotron", format_block("Table", "<" * 10 * REPEAT_COUNT)),
    "open maths": ("nemotron", format_block("Text", r"\( \[ " * REPEAT_COUNT)),
    "open braces": ("nemotron", format_block("Table", format_tabular(r"\textbf{" * REPEAT_COUNT))),
    "nested spans": (
        "nemotron",
        format_block("Table", format_tabular(r"\multirow{2}{*}{" * (REPEAT_COUNT // 5) + "}" * (REPEAT_COUNT // 5))),
    ),
    "open tabulars": ("nemotron", format_block("Text", r"\begin{tabular}" * REPEAT_COUNT)),
    "huge spans": (
        "nemotron",
        format_block("Table", format_tabular(*[r"\multicolumn{512}{c}{\multirow{4096}{*}{x}}"] * 2000)),
    ),
    "open charts": ("nemotron", format_block("Chart", "<chart>" * (REPEAT_COUNT // 5))),
    "long title": (
        "nemotron",
        format_block("Chart", format_chart("title: " + "t" * 10 * REPEAT_COUNT, "| a |\n| - |\n| 1 |\n\n" * 2000)),
    ),
    "open styles": ("nemotron", format_block("Table", format_tabular("% " + "**a _b ~~c $ <u" * (REPEAT_COUNT // 5)))),
    "open spans": ("nemotron", format_block("Table", format_tabular(r"\multirow{2}{*}{" * REPEAT_COUNT))),
    "repeated spans": ("nemotron", format_block("Table", format_tabular(r"\multirow{2}{*}{a}" * REPEAT_COUNT))),
    "open tags in a table": (
        "nemotron",
        format_block("Text", "<table>" + "<td><b </i>" * REPEAT_COUNT + "</table>" + "<table" * REPEAT_COUNT),
    ),
    "open panels": (
        "nemotron",
        format_block(
            "Chart",
            format_chart(
                "panel: p ; bar ; a", "table[" * REPEAT_COUNT, "|" * 10 * REPEAT_COUNT, "| a |\n" * REPEAT_COUNT
            ),
        ),
    ),
    "currency signs": ("nemotron", format_block("Text", "a$1 " * REPEAT_COUNT + "$a" * REPEAT_COUNT)),
    "plain signs": (
        "doctags",
        "<text>" + "<1_&a $ " * REPEAT_COUNT + "\n" * REPEAT_COUNT + "-" * REPEAT_COUNT + "a</text>",
    ),
    "open html tables": ("markdown", "<table><tr>" * (REPEAT_COUNT // 5)),
    "open links": ("markdown", "`<b>`" + "~~```a\n[" * 9000),
    "wide pipe tables": ("markdown", "`<b>`\n\n" + ("a|" * 250 + "\n" + "-|" * 250 + "\n" + "a\n" * 250 + "\n") * 60),
    "spaces": ("markdown", "`a` | <b>" + " " * 10 * REPEAT_COUNT + "a"),
    "open labels": ("markdown", "> - [a\\]\n" * REPEAT_COUNT + "]:"),
    "open addresses": ("markdown", "<1" * REPEAT_COUNT + "1" * 10 * REPEAT_COUNT),
    "open elements": ("doctags", "<picture><loc_1><caption><loc_1>" * (REPEAT_COUNT // 5)),
    "wide then tall": ("doctags", "<otsl><fcel>a" + "<lcel>" * 2000 + "<nl><ucel>" * 2000 + "</otsl>"),
}


def measure_max_output_length(name):
    protocol, response = PATHOLOGICAL_RESPONSES[name]
    return max(
        len(build_prediction(response, style, protocol, [make_crop(response)]).markdown)
        for style in ("parsebench", "convert")
    )


@pytest.mark.parametrize("name", PATHOLOGICAL_RESPONSES)
def test_pathological_response_finishes_within_limits(name):
    """The limits are far above linear cost and far below quadratic. The memory limit includes the test runner."""
    [(_, size)] = map_with_limits(
        measure_max_output_length, [name], 1, ResourceLimits(timeout_seconds=120, memory_mb=4000)
    )
    assert isinstance(size, int), size
    assert size <= 10 * len(PATHOLOGICAL_RESPONSES[name][1])
