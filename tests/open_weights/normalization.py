"""Normalize the syntax differences between parseproof's Markdown and a vendor's. docs/parsers.md lists them."""

import re
from html import unescape

_DIFFERENCES = [
    (r"!\[((?:[^\]\\]|\\.)*)\]\([^)]*\)", r"\1"),  # a picture becomes its description, without a file name
    (r"\[((?:[^\]\\]|\\.)*)\]\((?:#|https?:)[^)]*\)", r"\1"),  # a link becomes its text
    ("- • ", "- "),  # a printed bullet replaces Markdown's
    (r"(?m)^(?:#+ |---$)", ""),  # heading prefixes and horizontal rules are ignored
    (r'</?(?:center|thead|tbody)>| (?:border|style|data-bbox)="[^"]*"| (?:col|row)span="1"', ""),
    (r'(rowspan="\d+") (colspan="\d+")', r"\2 \1"),
    (r"<(/?)th\b", r"<\1td"),  # a header row may be inferred
    (r"<br */>", "<br>"),
    (r"<math>|</math>", "$"),
    (r"<(/?)strong>", r"<\1b>"),
    (r"\\+([_*$()\[\]])", r"\1"),  # escapes are ignored
    (r"\s+", ""),
]


def normalize_markdown(markdown):
    for pattern, replacement in _DIFFERENCES:
        markdown = re.sub(pattern, replacement, markdown)
    return unescape(markdown)
