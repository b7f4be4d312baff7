"""Escape Markdown, so that no text from a document or a model is rendered as HTML, a link or an image.

Markup that a renderer would interpret in one of those ways is called active here. Style tags such as `<sub>` stay.
"""

import re
from functools import cache, partial
from html import escape
from itertools import pairwise

from markdown_it import MarkdownIt
from markdown_it.token import Token

from parseproof.document.markup.fences import format_code_block
from parseproof.document.markup.html import read_spans
from parseproof.document.markup.patterns import CODE_PATTERN, ESCAPED_DELIMITER_PATTERN, MATHS_PATTERN

# What follows the `<` of an allowed style tag.
_STYLE_TAG_END_PATTERN = r"(?:/?(?:sub|sup|u|mark)|br ?/?)>"
# The `<` of any other tag, of a comment, or of an autolink such as `<me@host>`.
_ACTIVE_TAG_START = re.compile(rf"<(?!{_STYLE_TAG_END_PATTERN})(?=[a-zA-Z/!?]|[\w.#$%&'*+=^`{{|}}~-][^\s<>@]*+@)")
# A link's target comes from `[text](url)`, or from `[label]: url` at the start of a line. With those two escaped, every
# other bracket is plain text.
_LINK_TARGET_START = re.compile(r"\]\(")
_LINK_DEFINITION = re.compile(r"(?<![^\r\n])[ \t>*+0-9.)-]*+\[(?:[^\[\]\\]++|\\[\s\S])*+\]:")
_ACTIVE_MARKUP = re.compile(
    "|".join(pattern.pattern for pattern in (_ACTIVE_TAG_START, _LINK_TARGET_START, _LINK_DEFINITION))
)
_PROSE_ESCAPES = {"<": "&lt;", "(": "&#40;", ":": "&#58;"}
_MATHS_ESCAPES = {"<": "< ", "(": " (", ":": " :"}  # a space does not change a formula
# A formula, an escaped character, or a character that may need escaping.
_PROSE_TOKEN_PATTERN = rf"{MATHS_PATTERN}|{ESCAPED_DELIMITER_PATTERN}|\\<|[<(:]"
_TOKEN_INCLUDING_CODE, _TOKEN_EXCLUDING_CODE = (
    re.compile(f"{CODE_PATTERN}|{_PROSE_TOKEN_PATTERN}"),
    re.compile(_PROSE_TOKEN_PATTERN),
)
# Appended to a text before it is parsed. If it is not parsed as a block, the text has an unclosed code block.
_SENTINEL_BLOCK = "<hr>"
# The Markdown parser takes superlinear time on some texts, so its input is limited.
_MAX_PARSED_SIZE = 100_000  # the number of characters plus the number of possible table cells
_MAX_PARAGRAPH_LENGTH = 3000  # characters

# An allowed tag, whose groups are a closing slash, the name and the attributes; or any other angle bracket.
_TABLE_TAG_OR_ANGLE_BRACKET = re.compile(
    r"<(/?)(table|caption|thead|tbody|tfoot|tr|td|th|b|i|strong|em|s|u|sub|sup|mark|br)(?=[\s/>])([^<>]*+)>|[<>]",
    re.IGNORECASE | re.ASCII,
)


def escape_prose(text: str) -> str:
    """Escape all tags except style tags, and all links.

    Code spans and blocks are unchanged if a Markdown parser confirms that they are code. Otherwise their delimiters and
    content are escaped too.
    """
    if "`" not in text and "~~~" not in text:
        return _escape_active_markup(text, _TOKEN_EXCLUDING_CODE) if "<" in text or "]" in text else text
    escaped = _escape_active_markup(text, _TOKEN_INCLUDING_CODE)
    if _has_no_active_markup(escaped):
        return escaped
    return _escape_active_markup(text, _TOKEN_EXCLUDING_CODE).replace("`", "&#96;").replace("~~~", "&#126;" * 3)


def escape_code(code: str) -> str:
    """Escape the text of a code element, and add a code fence if it has none."""
    return escape_prose(code if code.startswith(("```", "~~~")) else format_code_block(code))


def escape_table(html: str) -> str:
    """Rewrite a model's HTML table on one line, with only `rowspan` and `colspan`. Unknown tags are escaped."""
    html = _TABLE_TAG_OR_ANGLE_BRACKET.sub(_sanitize_table_tag, " ".join(html.split()))
    if not html.startswith("<table>"):
        html = f"<table>{html}"
    return html + "</table>" * (html.count("<table>") - html.count("</table>"))


def escape_cell_links(html: str) -> str:
    """Escape the links in `html`, since renderers such as Pandoc parse Markdown inside an HTML table."""
    return _LINK_TARGET_START.sub("]&#40;", html)


def _escape_active_markup(text: str, token_pattern: re.Pattern[str]) -> str:
    """Escape the active markup in `text`, one match of `token_pattern` at a time.

    The whole text is searched, since a renderer may disagree with `token_pattern` on where a formula ends.
    """
    active_offsets = {tag.start() for tag in _ACTIVE_TAG_START.finditer(text)}
    active_offsets |= {
        match.end() - 1 for pattern in (_LINK_TARGET_START, _LINK_DEFINITION) for match in pattern.finditer(text)
    }
    return token_pattern.sub(partial(_escape_token, active_offsets), text)


def _escape_token(active_offsets: set[int], token: re.Match[str]) -> str:
    """Return `token` with the characters at `active_offsets` in the text escaped, and any code fence closed."""
    if token["maths"]:
        characters = enumerate(token[0], token.start())
        return "".join(
            _MATHS_ESCAPES[character] if offset in active_offsets else character for offset, character in characters
        )
    if token[0] == "\\<" or token.start() in active_offsets:
        return _PROSE_ESCAPES[token[0][-1]]
    if token.lastgroup == "code" and token["fence"] and not token["fence_end"]:
        return f"{token[0]}\n{token['fence']}"  # an unclosed fence would extend into the next block
    return token[0]


def _has_no_active_markup(markdown: str) -> bool:
    """Return whether `markdown` parses with no link, no tag except style tags, and no unclosed code block."""
    if not ("```" in markdown or "~~~" in markdown or _ACTIVE_MARKUP.search(markdown)):
        return True
    lines = markdown.splitlines()
    if len(markdown) + len(lines) * max(line.count("|") for line in lines) > _MAX_PARSED_SIZE:
        return False
    for tables in (True, False):  # a table's cell delimiters split code spans
        *blocks, last = _get_markdown_parser(tables=tables, inline=False).parse(f"{markdown}\n\n{_SENTINEL_BLOCK}")
        if (last.type, last.content) != ("html_block", _SENTINEL_BLOCK) or any(map(_may_be_active, blocks)):
            return False
    return True


def _may_be_active(token: Token) -> bool:
    """Return False only if the Markdown block `token` certainly has no active markup outside code."""
    if token.type in ("fence", "code_block", "code_inline") or not _ACTIVE_MARKUP.search(token.content):
        return False
    if token.type != "inline" or len(token.content) > _MAX_PARAGRAPH_LENGTH or _LINK_DEFINITION.search(token.content):
        return True
    spans = _get_markdown_parser(tables=False, inline=True).parseInline(token.content)[0].children or []
    # In a renderer that supports maths, a formula can start before a code span and end inside it.
    dollar_spans_are_code = [span.type == "code_inline" for span in spans if "$" in span.content]
    if (False, True) in pairwise(dollar_spans_are_code):
        return True
    return any(span.type != "code_inline" and _ACTIVE_MARKUP.search(span.content) for span in spans)


@cache
def _get_markdown_parser(tables: bool, inline: bool) -> MarkdownIt:
    """Return a parser. `tables` enables pipe tables, and `inline` the parsing of spans inside blocks."""
    # The parser only identifies code. Links and entities remain source text, which the caller checks.
    disabled_rules = ["reference", "link", "image", "autolink", "entity"]
    return (
        MarkdownIt()
        .enable(["table"] if tables else [])
        .disable(disabled_rules if inline else [*disabled_rules, "inline"])
    )


def _sanitize_table_tag(tag: re.Match[str]) -> str:
    if not tag[2]:
        return escape(tag[0])
    name = tag[2].lower()
    cell_spans = read_spans(tag[3]) if name in ("td", "th") else {}
    attributes = "".join(f' {attribute}="{count}"' for attribute, count in cell_spans.items())
    return f"<{tag[1]}{name}{attributes}>"
