import pytest

from parseproof.document.page import Page
from parseproof.parsers.markdown.parser import decode_markdown


@pytest.mark.parametrize(
    ("response", "text"),
    [
        ("\n # A\n\n", "# A"),
        ("```markdown\n# A\n```\n", "# A"),
        ("```HTML\r\n<table></table>\r\n```", "<table></table>"),
        ("```\nA\n```", "A"),
        ("```markdown\nA\n```python\nx\n```\nB\n```", "A\n```python\nx\n```\nB"),
        ("```markdown\nA\n```\nx\n```\n```", "A\n```\nx\n```"),
        ("````\n```\nx\n```\n````", "```\nx\n```"),
        ("```markdown\ncut o", "cut o"),
    ],
)
def test_outer_fence_is_removed(response, text):
    [block] = decode_markdown(response).elements
    assert (block.box, block.text) == (None, text)


@pytest.mark.parametrize(
    "response",
    [
        "```python\nx = 1\n```",
        "```\na\n```\nprose\n```\nb\n```",
        "```html\n<p>\n```\nprose\n```css\np {}\n```",
        "```text\na\n```\nprose",
        "Here it is:\n```markdown\nA\n```",
    ],
)
def test_code_block_in_page_retains_its_fences(response):
    assert decode_markdown(response).elements[0].text == response


def test_empty_fence_decodes_to_empty_page():
    assert decode_markdown("```markdown\n```") == decode_markdown("") == Page((), "empty")
