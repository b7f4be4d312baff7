"""Convert plain text and inline HTML to Markdown, with or without escaping.

Benchmarks get unescaped text. For `convert`, text is escaped so that Markdown renders it literally, and only the
characters that could be parsed as markup are escaped.
"""

import re
from html import unescape

from parseproof.document.text import Markup, Text

_MARKER_BY_TAG = {"b": "**", "i": "*", "s": "~~", "code": "`"}
# The groups are the preceding whitespace, a closing slash, the tag name and the following whitespace.
_STYLE_TAG = re.compile(r"(\s*+)<(/?)(b|i|s|code|math|a)(?: href=\"[^\"]*+\")?>(\s*+)")

# These characters are escaped as HTML entities, and all others with a backslash.
_ENTITY_BY_CHARACTER = {"&": "&amp;", "<": "&lt;", "(": "&#40;", ":": "&#58;"}
# A character that could start code, emphasis, an entity, a tag, a link target or a footnote reference. The group `word`
# matches underscores inside a word, which need no escaping.
_INLINE_SPECIAL_PATTERN = (
    r"[\\`]|(?<! )[*~]|[*~](?! )|(?P<word>(?<=[^\W_])_++(?=[^\W_]))|_|&(?=#?\w++;)|<(?! |[\d=.]++[ %)])"
    r"|(?<=\])[(:]|\[(?=\^)"
)
# Matches the start of a line that would be parsed as a heading, quotation, list item, horizontal rule or table
# delimiter. A backslash at the end of the match prevents that.
_BEFORE_BLOCK_MARKER = re.compile(
    r"^(?:(?=#++(?:[ \t]|$)|>|[-+](?:[ \t]|$)|[-=|: \t]++$)|[0-9]{1,9}(?=[.)](?:[ \t]|$)))", re.MULTILINE
)
# A dollar sign that a renderer could take as the end of a formula.
_CLOSING_DOLLAR = re.compile(r"(?<=[^ \n])\$(?![0-9])")
# One tag, or a whole `<math>` or `<code>` element, whose content is not escaped like text.
_TAG_OR_VERBATIM_ELEMENT = re.compile(r"(<math>[^<>]*+</math>|<code>[^<>`]++</code>|<[^<>]*+>)")
_LINK_WITHOUT_URL = re.compile(r"<a>((?:[^<]++|<(?!/?a[ >]))*+)</a>")
_HTML_LINK = re.compile(r'<a href="([^"]*+)">((?:[^<]++|<(?!/?a[ >]))*+)</a>')
_SPACE_AFTER_OPENING_TAGS = re.compile(r"((?:<[a-z]++(?: [^<>]*+)?>)++)( ++)?")
_SPACE_BEFORE_CLOSING_TAGS = re.compile(r"( ++)((?:</[a-z]++>)++)?")
# A bold, italic or strikethrough span between word boundaries. Only these become Markdown markers such as `**`,
# because a renderer might not recognize a marker inside a word.
_WHOLE_WORD_STYLE = re.compile(r"(?<![^ (\[])<(b|i|s)>([^<>]++)</\1>(?![^ .,;:!?)\]])")
_UNSAFE_URL_CHARACTER = re.compile(r"[\s()<>\\\"`$&]")
# A number directly after a formula. It moves into the formula, because a `$` before a digit does not close one.
_DIGITS_AFTER_MATHS = re.compile(r"(?<!\$)\$</math>([0-9]++(?:\.[0-9]++)?)")
# The position after a `<` that could start a tag, or after a `]` that a link target could follow.
_TAG_OR_LINK_POSITION = re.compile(r"(?<=<)(?=\S)|(?<=\])(?=[(:])")


def convert_to_markdown(text: Text) -> str:
    """Convert `text` without escaping, since scorers compare characters and would count a backslash as one."""
    if text.markup is Markup.LATEX:
        return f"$${text.text}$$"
    if text.markup is Markup.HTML:
        return unescape(_STYLE_TAG.sub(_convert_style_tag, text.text).replace("<br>", "\n")).strip()
    return text.text


def _convert_style_tag(tag: re.Match[str]) -> str:
    """Return the Markdown marker for `tag`. Adjacent whitespace moves outside the span: `<b> a` becomes ` **a`."""
    before, is_closing, name, after = tag.groups()
    return (
        _MARKER_BY_TAG.get(name, "") + before + after if is_closing else before + after + _MARKER_BY_TAG.get(name, "")
    )


def convert_to_escaped_markdown(text: Text) -> str:
    """Convert `text`, in `Markup.PLAIN` or `Markup.HTML`, to Markdown that renders it literally."""
    if text.markup is Markup.HTML:
        markdown = convert_inline_html(text.text)
    else:
        markdown = escape_inline("\n".join(map(str.strip, text.text.splitlines())).strip())
    return _BEFORE_BLOCK_MARKER.sub(r"\g<0>\\", markdown)


def escape_inline(text: str, extra_characters: str | None = None) -> str:
    """Escape plain `text` for use inside a line.

    Every occurrence of `extra_characters` is escaped too. By default those are `$` and `^`, if they could form a pair.
    """
    extra_characters = _find_pairable_characters(text) if extra_characters is None else extra_characters
    return re.sub(
        _INLINE_SPECIAL_PATTERN + (f"|[{re.escape(extra_characters)}]" if extra_characters else ""), _escape_match, text
    )


def _find_pairable_characters(text: str) -> str:
    """Return the characters that are harmless alone, but that a renderer could pair as delimiters in `text`."""
    has_dollar_pair = "$" in text and _CLOSING_DOLLAR.search(text, text.index("$") + 1)
    return "$" * bool(has_dollar_pair) + "^" * (text.count("^") > 1)


def _escape_match(match: re.Match[str]) -> str:
    return match["word"] or _ENTITY_BY_CHARACTER.get(match[0], f"\\{match[0]}")


def convert_inline_html(html: str) -> str:
    """Convert `Markup.HTML` to inline Markdown. Block markers at the start of a line are not escaped."""
    # Remove links that have no URL, and move spaces outside tags: `<b> a </b>` becomes ` <b>a</b> `.
    html = _SPACE_AFTER_OPENING_TAGS.sub(
        r"\2\1", _SPACE_BEFORE_CLOSING_TAGS.sub(r"\2\1", _LINK_WITHOUT_URL.sub(r"\1", html))
    )
    html = _DIGITS_AFTER_MATHS.sub(r" \1$</math>", html)
    extra_characters = "$^" if "$" in html and "<" in html else _find_pairable_characters(html)
    extra_characters += "[]!" * ("<a " in html)
    segments = _TAG_OR_VERBATIM_ELEMENT.split(html)
    for index, segment in enumerate(segments):
        if index % 2 == 0:  # the text between tags
            segments[index] = escape_inline(unescape(segment), extra_characters)
        elif segment.startswith("<math>") and segment != "<math>":
            segments[index] = _escape_maths(unescape(segment.removeprefix("<math>").removesuffix("</math>")))
        elif segment.startswith("<code>") and segment != "<code>":
            follows_code = not segments[index - 1] and segments[max(0, index - 2)].endswith("`")
            code = unescape(segment.removeprefix("<code>").removesuffix("</code>"))
            segments[index] = _format_code(code, extra_characters, follows_code)
    markdown = _HTML_LINK.sub(_format_link, "".join(segments))
    return _WHOLE_WORD_STYLE.sub(
        lambda style: _MARKER_BY_TAG[style[1]] + style[2] + _MARKER_BY_TAG[style[1]], markdown
    ).strip()


def _format_code(code: str, extra_characters: str, follows_code: bool) -> str:
    """Format `code` in backticks unless it contains `<` or directly follows another code span.

    In those cases it retains its `<code>` tags and is escaped as by `escape_inline`.
    """
    return f"<code>{escape_inline(code, extra_characters)}</code>" if follows_code or "<" in code else f"`{code}`"


def _escape_maths(maths: str) -> str:
    """Keep `maths` from being parsed as a tag, a link or code: insert spaces, and replace each backtick with `'`."""
    return _TAG_OR_LINK_POSITION.sub(" ", maths).replace("`", "'")


def _format_link(link: re.Match[str]) -> str:
    url = _UNSAFE_URL_CHARACTER.sub(lambda match: _escape_url_character(match[0]), unescape(link[1]))
    return f"[{link[2]}]({url})"


def _escape_url_character(character: str) -> str:
    return "\\&" if character == "&" else "".join(f"%{byte:02X}" for byte in character.encode())
