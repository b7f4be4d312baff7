import pytest

from parseproof.formats.replies import CachedResponse
from parseproof.formats.response_text import is_refusal, strip_reasoning
from parseproof.migrations.journals import is_valid_legacy_response
from parseproof.parsers.markdown.parser import decode_markdown

PAGE = "# Notice\n\nThe ferry leaves at nine."


@pytest.mark.parametrize(
    "response",
    [
        f"<think>\nNine or five?\n</think>\n\n{PAGE}",
        f"Nine or five?\n</think>\n\n{PAGE}",
        f"Nine or five? </think>\n\n{PAGE}",
        f"Nine or five?</think>{PAGE}",
        f"\n<think>a</think><THINKING>b</THINKING>{PAGE}",
        f"<think>\nI should answer in ```Markdown```.\n</think>\n\n```markdown\n{PAGE}\n```",
    ],
)
def test_reasoning_is_stripped(response):
    assert [block.text for block in decode_markdown(response).elements] == [PAGE]


def test_unterminated_reasoning_gives_empty_page():
    assert decode_markdown("<think>\nNine or five? Nine or").status == "empty"


@pytest.mark.parametrize(
    "page",
    [
        "The model reasons between <think> and </think>\n\nand then answers.",
        "We cut each reply at the `</think>` tag.",
        "We cut each reply at </think> and keep the rest.",
        "# Template\n\n```\n<think>\nreasoning\n</think>\n```",
    ],
)
def test_page_that_mentions_think_tags_is_unchanged(page):
    assert strip_reasoning(page) == page


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I'm sorry, but I can't assist with that.", True),
        ("I\N{RIGHT SINGLE QUOTATION MARK}m sorry, I can\N{RIGHT SINGLE QUOTATION MARK}t help with that.", True),
        ("I cannot help with that.", True),
        ("I'm unable to transcribe this image. Could you send a clearer one?", True),
        ("I apologize, but the scan is too dark and I am not able to read the text in it.", True),
        ("<think>Private data.</think>Sorry, I can't provide a transcription of this.", True),
        ("I'm sorry I cannot come on Friday.\n\nYours, Ann", False),
        ("I cannot help thinking of the sea.", False),
        ("Dear Sir,\n\nI am sorry, but I cannot assist with your claim.", False),
        ("I am sorry, but I cannot assist with your claim. " + "The policy ended in May. " * 40, False),
        ("", False),
    ],
)
def test_is_refusal_accepts_only_whole_response_refusals(text, expected):
    assert is_refusal(text) is expected


@pytest.mark.parametrize(
    ("content", "finish_reason", "expected"),
    [
        ("text", "stop", True),
        ("text", "STOP", True),
        ("text", None, True),
        ("text", "length", True),
        ("<think>a</think>text", "stop", True),
        ("text", "content_filter", False),
        ("text", "recitation", False),
        ("text", "max_tokens", False),
        ("", "stop", False),
        ("<think>Nine or", "length", False),
    ],
)
def test_legacy_response_is_valid_only_with_text_and_known_finish_reason(content, finish_reason, expected):
    counts = {"prompt_tokens": 0, "completion_tokens": 0, "seconds": 0}
    assert (
        is_valid_legacy_response(CachedResponse(cache_key="r", content=content, finish_reason=finish_reason, **counts))
        is expected
    )
