"""Format Markdown code blocks."""

import re


def format_code_block(code: str, language: str = "") -> str:
    """Wrap `code` in a fence that is longer than any run of backticks in it."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    return f"{fence}{language}\n{code}\n{fence}"
