"""Verifying a model server on the check page, a generated image with known text."""

import re

import pytest

from parseproof.errors import UserError
from parseproof.inference.check_page import CHECK_PAGE_LINES
from tests.inference.run import InferenceRun
from tests.open_weights.pages import PROTOCOLS, GeneratedBlock, build_mineru_layout, build_response
from tests.support.server import ScriptedServer, build_completion, format_block

PAGE_TEXT = "\n\n".join(CHECK_PAGE_LINES)
DOCTAGS_RESPONSE = "".join(
    f"<text><loc_58><loc_{60 + index}><loc_400><loc_99>{line}</text>" for index, line in enumerate(CHECK_PAGE_LINES)
)
TEXT_BLOCK = GeneratedBlock("Text", (100, 100, 900, 300), " ".join(CHECK_PAGE_LINES))
DEEPSEEK_RESPONSE = build_response("deepseek", [TEXT_BLOCK])


def infer_one_page(directory, server, protocol):
    InferenceRun(directory, server.url, images=1, protocol=protocol).run_inference("single")


@pytest.mark.parametrize(
    ("protocol", "response"),
    [
        ("markdown", f"# {PAGE_TEXT}"),
        ("markdown", PAGE_TEXT.replace("northern", "**northern**").replace("close ", "close\n")),
        ("doctags", DOCTAGS_RESPONSE),
        ("nemotron", format_block("Text", (0.1, 0.1, 0.9, 0.4), PAGE_TEXT)),
        *((protocol, build_response(protocol, [TEXT_BLOCK])) for protocol in PROTOCOLS if protocol != "mineru"),
    ],
)
def test_valid_response_passes(tmp_path, protocol, response):
    with ScriptedServer(lambda _: response, reads_check_page=False) as server:
        infer_one_page(tmp_path, server, protocol)
    assert server.request_count == 2


@pytest.mark.parametrize(
    ("protocol", "response", "message"),
    [
        (
            "markdown",
            PAGE_TEXT.replace(" ", "Ġ").replace("\n", "Ċ"),
            "symbol `Ġ`.*Transformers version.*HarbourĠNotice",
        ),
        ("markdown", PAGE_TEXT.replace("\n", "Ċ"), "symbol `Ċ`"),
        ("markdown", PAGE_TEXT.replace("\n", "<0x0A>"), "symbol `<0x0A>`"),
        ("doctags", DOCTAGS_RESPONSE.replace(" ", "▁"), "symbol `▁`"),
        ("markdown", PAGE_TEXT.replace(" ", "_"), "does not contain its text"),
        (
            "doctags",
            re.sub("</?text>", "", DOCTAGS_RESPONSE),
            "not the structure.*`skip_special_tokens: false`.*`--special`",
        ),
        ("doctags", re.sub(r"<loc_\d+>", "", DOCTAGS_RESPONSE), "not the structure.*special tokens"),
        ("nemotron", PAGE_TEXT, "not the structure.*special tokens"),
        ("deepseek", re.sub(r"<\|/?\w+\|>", "", DEEPSEEK_RESPONSE), "not the structure.*special tokens"),
        ("dots", PAGE_TEXT, r"`protocol`\. Check that `protocol`.*`protocol: markdown`"),
    ],
)
def test_invalid_response_stops_the_job_before_any_page(tmp_path, protocol, response, message):
    with ScriptedServer(lambda _: response, reads_check_page=False) as server, pytest.raises(UserError, match=message):
        infer_one_page(tmp_path, server, protocol)
    assert server.request_count == 1


def test_mineru_response_without_layout_tokens_is_rejected(tmp_path):
    def create_server(layout_response):
        return ScriptedServer(
            lambda request: layout_response if "Layout" in request.prompt else PAGE_TEXT, reads_check_page=False
        )

    with create_server(build_mineru_layout("text", TEXT_BLOCK.box)) as server:
        infer_one_page(tmp_path / "valid", server, "mineru")
    with create_server("100 100 900 300text") as server, pytest.raises(UserError, match="special tokens"):
        infer_one_page(tmp_path / "invalid", server, "mineru")


def test_truncated_response_names_max_tokens(tmp_path):
    server = ScriptedServer(lambda _: build_completion(DOCTAGS_RESPONSE[:90], "length"), reads_check_page=False)
    with server, pytest.raises(UserError, match="Increase `max_tokens`"):
        infer_one_page(tmp_path, server, "doctags")
