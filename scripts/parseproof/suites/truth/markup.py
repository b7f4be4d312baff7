"""Parse a page of Markdown into an HTML tree, without letting malformed or unclosed tags hide any of its text."""

import re
from typing import Any

import pyromark
from lxml import etree

from parseproof.suites.truth.words import (
    CHECKED_BOX,
    STRIKETHROUGH_MARKER,
    UNCHECKED_BOX,
    format_superscript_or_subscript,
)

_MARKDOWN_OPTIONS = pyromark.Options.ENABLE_TABLES | pyromark.Options.ENABLE_STRIKETHROUGH
_HTML_TABLE = re.compile(r"<table\b(?:(?!</?table\b).)*+</table>", re.DOTALL | re.IGNORECASE)
# Tags after which the HTML parser would drop the text, or treat later tags as plain text.
_TEXT_HIDING_TAG = re.compile(
    r"</?(?:html|head|body|title|textarea|plaintext|xmp|iframe|noembed|noframes)\b[^<>]*>", re.IGNORECASE
)
# The `<` of an unclosed construct, which would extend to the end of the page. In order: a script or style; another
# tag that changes how text is read; a comment; a processing instruction; a declaration. To stay linear in time, the
# search for each closing delimiter stops at the next opening of the same kind.
_UNCLOSED_CONSTRUCT_START = re.compile(
    r"<(?=(script|style)\b(?!(?:(?!<\1|\n[ \t]*\n).)*?(?<!`)</\1\s*>)"
    r"|(pre|textarea|s|del|strike|sup|sub)[\s>](?!(?:(?!<\2[\s>]).)*?</\2>)"
    r"|!--(?!(?:(?!<!--).)*?-->)"
    r"|\?(?![^<>]*\?>)"
    r"|!(?!--|doctype\b[^<>]*>))",
    re.DOTALL | re.IGNORECASE,
)
# The `<` of a tag that has no `>`, or an attribute value with no closing quote.
_MALFORMED_TAG = re.compile(r"""<(?=/?[A-Za-z])(?!(?:=\s*+"[^"<]*+"|=\s*+'[^'<]*+'|=(?!\s*+["'])|[^<>=])*+>)""")
# Replaces a `<` so that it cannot start a tag. `&lt;` would stay undecoded inside a code span. The scorer drops the
# zero-width space when it extracts words and table cells.
_LITERAL_BRACKET = "<\N{ZERO WIDTH SPACE}"


def parse_markdown(markdown: str) -> Any:
    """Return the lxml tree of `markdown`, in which the markup that affects the score is also written as text.

    That markup is list numbers, check boxes, superscripts, subscripts and strikethrough.
    """
    # In Markdown, an HTML table ends at the first blank line, so remove those inside each table and add one after it.
    markdown = _HTML_TABLE.sub(lambda table: " ".join(table[0].split()) + "\n\n", markdown)
    html = _TEXT_HIDING_TAG.sub(
        " ", pyromark.html(_UNCLOSED_CONSTRUCT_START.sub(_LITERAL_BRACKET, markdown), options=_MARKDOWN_OPTIONS)
    )
    # Search again: a construct whose closing tag was inside a code span is unclosed now that the span is escaped.
    for pattern in (_UNCLOSED_CONSTRUCT_START, _MALFORMED_TAG):
        html = pattern.sub(_LITERAL_BRACKET, html)
    root = etree.fromstring(f"<body>{html}", etree.HTMLParser(remove_comments=True, remove_pis=True, huge_tree=True))
    etree.strip_elements(root, "script", "style", with_tail=False)
    _write_list_numbers(root)
    _write_inline_markup(root)
    return root


def _write_list_numbers(root: Any) -> None:
    """Prefix each item of an ordered list with its number, so that it equals the same line of plain text."""
    for ordered_list in root.iter("ol"):
        start = int(start) if re.fullmatch(r"[0-9]{1,9}", start := ordered_list.get("start", "")) else 1
        for number, item in enumerate(ordered_list.iterchildren("li"), start):
            _set_text(item, "text", f"{number}. {item.text or ''}")


def _write_inline_markup(root: Any) -> None:
    """Write check boxes, superscripts, subscripts and strikethrough into the text of their elements."""
    for element in root.iter("input"):
        if element.get("type", "").lower() in ("checkbox", "radio"):
            element.text = CHECKED_BOX if "checked" in element.attrib else UNCHECKED_BOX
    for element in reversed(list(root.iter("sup", "sub"))):
        text = format_superscript_or_subscript("^" if element.tag == "sup" else "_", "".join(element.itertext()))
        element.clear(keep_tail=True)
        _set_text(element, "text", text)
    strike_depth = 0
    for event, element in etree.iterwalk(root, events=("start", "end")):
        if element.tag in ("del", "s", "strike"):
            strike_depth += 1 if event == "start" else -1
        attribute = "text" if event == "start" else "tail"
        if strike_depth and (text := getattr(element, attribute) or "").strip():
            _set_text(element, attribute, f"{STRIKETHROUGH_MARKER}{text}{STRIKETHROUGH_MARKER}")


def _set_text(element: Any, attribute: str, text: str) -> None:
    """Set the `text` or `tail` of `element`. lxml parses control characters, but raises if they are assigned."""
    setattr(element, attribute, re.sub("[\0-\x1f\ufffe\uffff]", " ", text))
