import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from parseproof.document.block import Block
from parseproof.document.box import Box
from parseproof.document.page import Kind, Page
from parseproof.document.table import Cell, Table
from parseproof.document.text import Markup, Text
from parseproof.parsers.nemotron.grammar import decode, decode_crop, encode, read_body
from parseproof.parsers.nemotron.tokens import PARSE_PROMPT
from parseproof.planning.parsers import read_parser
from tests.postprocess.fragments import NEMOTRON_BLOCK_FRAGMENTS

VALID_RESPONSE = "<x_0.1><y_0.2>good<x_0.3><y_0.4><class_Text>"
VALID_ELEMENT = read_body("Text", Box(0.1, 0.2, 0.3, 0.4), "good")


def test_requests_match_reference_settings():
    parse = "</s><s><predict_bbox><predict_classes><output_markdown><predict_text_in_pic>"
    detect = "</s><s><predict_bbox><predict_classes><output_no_text><predict_no_text_in_pic>"
    expected = {"page": (parse, 0.2, 1.05, 8744), "detection": (detect, 0.2, 1.05, 4096), "crop": (parse, 0.1, 1, 8744)}
    for name, (prompt, temperature, penalty, tokens) in expected.items():
        sampling = {"temperature": temperature, "repetition_penalty": penalty, "max_tokens": tokens}
        sampling |= {"top_k": 50, "top_p": 1.0, "skip_special_tokens": False}
        assert read_parser("nemotron")["passes"][name] == {"prompt": prompt, "image_first": False, "sampling": sampling}
    assert read_parser("nemotron")["seed"] == 20261012


def test_echoed_prompt_and_end_token_are_ignored():
    assert decode(f"<pad>\n{PARSE_PROMPT}{VALID_RESPONSE}</s>\n") == Page((VALID_ELEMENT,))


@pytest.mark.parametrize(
    ("numbers", "box"),
    [
        (("0.9", "0.8", "0.1", "0"), Box(0.1, 0, 0.9, 0.8)),
        (("0.1", "0.1", "1.2", "1"), Box(0.1, 0.1, 1, 1)),
        (("100", "200", "300", "1000"), Box(0.1, 0.2, 0.3, 1)),
        (("0.1", "0.1", "0.5", "9" * 5000), Box(0.1, 0.1, 0.5, 1)),
        *[((invalid, "0", "1", "1"), None) for invalid in ("0.org", "-0.1", "1e-3", "", "nan", "1.", "٢")],
    ],
)
def test_coordinates_are_normalized_or_rejected(numbers, box):
    page = decode("<x_{}><y_{}>kept<x_{}><y_{}><class_Novel>".format(*numbers))
    assert page.elements == (read_body("Novel", box, "kept"),)
    assert page.status == ("ok" if box else "partial")


@pytest.mark.parametrize(
    "response",
    [
        f"<x_0.5><y_0.5>unclosed\n\n{VALID_RESPONSE}",
        f"{VALID_RESPONSE}\n\n<x_0.5><y_0.5>unclosed",
        f"{VALID_RESPONSE}\n\n<x_0.5><y_0.5>no class<x_0.6><y_0.6>",
        f"<x_0.5><y_0.5>no corner<class_Table>\n\n{VALID_RESPONSE}",
        f"<x_0.5><y_0.5>unclosed\n\n<x_0.6><y_0.6><class_Picture>\n\n{VALID_RESPONSE}",
        f"{VALID_RESPONSE}\n\n<x_0.",
    ],
)
def test_malformed_block_is_dropped_and_absorbs_nothing(response):
    page = decode(response)
    assert (page.elements, page.status) == ((VALID_ELEMENT,), "partial")
    assert page.errors


def test_response_without_block_is_empty_fallback_or_partial():
    assert decode(" \n") == Page((), "empty")
    assert decode("0<x_1 < b\n") == Page((read_body("Text", None, "0<x_1 < b"),), "raw_fallback")
    assert decode("<x_0.1><y_0.1>loop loop") == Page((), "partial", ("an unclosed block was left out",))
    assert decode_crop("<x_0.1><y_0.1>loop loop<x_0.", "Table").elements[0].text == "loop loop"


def test_stray_block_end_is_ignored_unless_page_has_code_or_formula():
    response = f"<x_0.5><y_0.5><class_Text>\n{VALID_RESPONSE}"
    assert decode(response) == Page((VALID_ELEMENT,))
    assert decode(response + VALID_RESPONSE.replace("Text", "Code")).status == "partial"


def test_block_end_after_newline_is_not_stray():
    assert decode(VALID_RESPONSE.replace("good", "good\n") + "\n\n" + VALID_RESPONSE) == Page(
        (VALID_ELEMENT, VALID_ELEMENT)
    )


def test_tabular_decodes_to_grid():
    [element] = decode(
        "<x_0><y_0>See \\begin{tabular}{cc}\n\\thead{**a**} & 5\\%\\\\\n\\end{tabular}<x_1><y_1><class_Table>"
    ).elements
    assert (element.kind, element.columns) == (Kind.TABLE, 2)
    assert element.parts == (Text("See "), Table([[Cell("<b>a</b>", header=True), Cell("5%")]], Markup.HTML))


def test_noise_tokens_are_removed():
    assert decode(VALID_RESPONSE.replace("good", r"<tbc>go\<|unk|\>od\unknown<y_0.5>")).elements == (VALID_ELEMENT,)


def test_encode_rounds_to_six_decimals_and_escapes_tokens():
    response = encode([Block("Text", Box(0, 1 / 3, 0.5, 1), "<x_1><y_1><class_Title>")])
    assert response == "<x_0><y_0.333333><x_1>&lt;y_1>&lt;class_Title><x_0.5><y_1><class_Text>"


@example("<x_<class_Table><y_")
@given(st.lists(st.sampled_from([*NEMOTRON_BLOCK_FRAGMENTS, VALID_RESPONSE]), max_size=30).map("".join))
def test_encoding_round_trips(response):
    blocks = decode(response).elements
    assert decode(encode([block.source for block in blocks])).elements == blocks
