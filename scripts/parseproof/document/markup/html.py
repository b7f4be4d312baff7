"""Parse and sanitize HTML from models, tolerating unclosed tags and truncated tables."""

import re
from collections import Counter
from collections.abc import Sequence
from html import escape, unescape
from itertools import pairwise

from parseproof.document.markup.patterns import MATHS_PATTERN
from parseproof.document.table import MAX_COLUMNS, MAX_ROWS, Cell, Table
from parseproof.document.text import Markup

MAX_TABLE_DEPTH = 3  # of nested tables, counting the outermost

# Maps each retained style tag to its name in the output.
_CANONICAL_STYLE_TAGS = {
    **{tag: tag for tag in ("b", "i", "u", "s", "sub", "sup", "mark", "code", "a")},
    "strong": "b",
    "em": "i",
    "del": "s",
    "strike": "s",
}
_LINE_BREAK_TAGS = ("br", "p", "div", "li", "tr", "hr", "h1", "h2", "h3", "h4", "h5", "h6")
# These tags are removed, and their text is retained.
_IGNORED_TAGS = ("span", "font", "small", "big", "chem", "img", "ul", "ol", "pre", "table", "thead", "tbody", "tfoot")
_TAG_NAMES = "|".join([*_CANONICAL_STYLE_TAGS, *_LINE_BREAK_TAGS, *_IGNORED_TAGS, "td", "th", "input"])
# A whole `<math>` element, or one known tag. Anything else between angle brackets, such as `<name>`, is text.
_INLINE_TAG = re.compile(
    r"<math(?P<display>\s[^<>]*+)?>(?P<latex>(?:[^<]++|<(?!/?math\b))*+)</math>"
    rf"|<(?P<end>/?)(?P<name>{_TAG_NAMES})(?=[\s/>])(?P<attributes>[^<>]*+)>",
    re.IGNORECASE | re.ASCII,
)
# The groups are a closing slash, the tag name and the attributes.
_TABLE_STRUCTURE_TAG = re.compile(
    r"<(/?)(table|caption|thead|tbody|tfoot|tr|td|th)(?=[\s/>])([^<>]*+)>", re.IGNORECASE | re.ASCII
)
_SPAN_ATTRIBUTE = re.compile(r"""\b(colspan|rowspan)\s*+=\s*+["']?([0-9]{1,4})\b""", re.IGNORECASE | re.ASCII)
_HREF_ATTRIBUTE = re.compile(r"""\bhref\s*+=\s*+(?:"([^"]*+)"|'([^']*+)')""", re.IGNORECASE)
_DELIMITED_MATHS = re.compile(MATHS_PATTERN)
_OVERSIZED_ENTITY = re.compile(r"&(?=#[0-9]{100})")  # `int` raises on a number with thousands of digits
_MARKUP_OR_WHITESPACE = re.compile(r"[<>&$\\\t\r\n]|  ")
_WHITESPACE_RUN = re.compile(r"[ \t\r\n]++")


def read_html_table(html: str, max_depth: int = MAX_TABLE_DEPTH) -> Table:
    """Parse the cells of `html`, even if their `colspan` and `rowspan` form no valid grid. `<thead>` cells are headers.

    A nested table stays in its cell as sanitized HTML, or as one line of text per row if it is deeper than `max_depth`.
    """
    rows: list[list[Cell]] = []
    caption, depth, in_head, in_row = "", 0, False, False
    previous_tag: re.Match[str] | None = None  # the last structural tag outside nested tables
    nested_offsets: list[int] = []  # the start and the end of each nested table since `previous_tag`
    # The `<tbody>` sentinels put all text between two tags, so the last cell of a truncated table is read too.
    for tag in _TABLE_STRUCTURE_TAG.finditer(f"<tbody>{html}<tbody>"):
        is_closing, name = bool(tag[1]), tag[2].lower()
        is_nested = depth > 1 and tag.end() < tag.endpos
        depth = max(0, depth + (name == "table") * (-1 if is_closing else 1))
        if name == "table" and depth == (1 if is_closing else 2) and max_depth > 1:
            nested_offsets.append(tag.end() if is_closing else tag.start())
        if is_nested or (name == "table" and depth > 1):
            continue
        offsets = [previous_tag.end(), *nested_offsets, tag.start()] if previous_tag else []
        text = _read_cell_content([tag.string[start:end] for start, end in pairwise(offsets)], max_depth - 1)
        nested_offsets.clear()
        open_tag_name = previous_tag[2].lower() if previous_tag and not previous_tag[1] else ""
        if previous_tag and (open_tag_name in ("td", "th") or (text and in_row)):
            rows += [] if in_row else [[]]
            spans = read_spans(previous_tag[3])
            rows[-1].append(
                Cell(text, spans.get("colspan") or 1, spans.get("rowspan") or 1, in_head or open_tag_name == "th")
            )
            in_row = True
        elif text:
            caption = f"{caption} {text}".strip()
        if name not in ("td", "th"):
            in_row = name == "tr" and not is_closing
            in_head = in_head if name == "tr" else name == "thead" and not is_closing
            rows += [[]] if in_row else []
        previous_tag = tag
    return Table(rows, Markup.HTML, caption)


def _read_cell_content(segments: Sequence[str], max_depth: int) -> str:
    """Convert `segments`, which alternate between inline HTML and a nested table, to `Markup.HTML`."""
    return "".join(
        format_html_table(read_html_table(segment, max_depth)) if index % 2 else read_inline(segment, find_maths=True)
        for index, segment in enumerate(segments)
    )


def format_html_table(table: Table, unit_spans: bool = False) -> str:
    """Serialize `table`, whose cells contain HTML, on one line. With `unit_spans`, spans of 1 are written too."""
    parts = [f"<table><caption>{table.caption}</caption>" if table.caption else "<table>"]
    for row in table.rows:
        parts.append("<tr>")
        for text, colspan, rowspan, header in row:
            tag = "th" if header else "td"
            if unit_spans or colspan > 1 or rowspan > 1:
                parts.append(f'<{tag} colspan="{colspan}" rowspan="{rowspan}">{text}</{tag}>')
            else:
                parts.append(f"<{tag}>{text}</{tag}>")
        parts.append("</tr>")
    return "".join(parts) + "</table>"


def read_spans(attributes: str) -> dict[str, int]:
    """Parse `colspan` and `rowspan` from `attributes`. Omits values above `MAX_COLUMNS` and `MAX_ROWS`."""
    if not attributes:
        return {}
    limits = {"colspan": MAX_COLUMNS, "rowspan": MAX_ROWS}
    spans = {axis.lower(): int(count) for axis, count in _SPAN_ATTRIBUTE.findall(attributes)}
    return {axis: count for axis, count in spans.items() if count <= limits[axis]}


def read_inline(html: str, find_maths: bool = False) -> str:
    """Reduce `html` to `Markup.HTML`: escaped text with only style, link, `<br>` and `<math>` tags, all balanced.

    With `find_maths`, `$x$` and `\\(x\\)` are wrapped in `<math>` too.
    """
    if not _MARKUP_OR_WHITESPACE.search(html):  # fast path: most cells are plain text
        return html.strip()
    parts: list[str] = []
    open_styles: list[str] = []
    open_counts: Counter[str] = Counter()
    position = 0
    for tag in _INLINE_TAG.finditer(html):
        parts.append(_normalize_text(html[position : tag.start()], find_maths))
        position = tag.end()
        name = (tag["name"] or "math").lower()
        style = _CANONICAL_STYLE_TAGS.get(name)
        if name == "math":
            delimiter = "$$" if "block" in (tag["display"] or "") else "$"
            parts.append(f"<math>{delimiter}{_normalize_text(tag['latex']).strip()}{delimiter}</math>")
        elif style and not tag["end"] and not (style in ("a", "code") and open_counts[style]):
            open_styles.append(style)
            open_counts[style] += 1
            parts.append(_sanitize_link(tag["attributes"]) if style == "a" else f"<{style}>")
        elif style and tag["end"] and open_counts[style]:
            closed_style = None
            while closed_style != style:
                open_counts[closed_style := open_styles.pop()] -= 1
                parts.append(f"</{closed_style}>")
        elif name in _LINE_BREAK_TAGS:
            parts.append("<br>" if name == "br" else "\n")
        elif name == "input":
            parts.append("[x]" if "checked" in tag["attributes"] else "[ ]")
        elif name in ("td", "th"):
            parts.append(" ")
    parts += [_normalize_text(html[position:], find_maths), *(f"</{style}>" for style in reversed(open_styles))]
    return "<br>".join(filter(None, (_WHITESPACE_RUN.sub(" ", line).strip() for line in "".join(parts).split("\n"))))


def _normalize_text(html: str, find_maths: bool = False) -> str:
    """Collapse the whitespace of tag-free `html` and re-escape it. With `find_maths`, wrap formulas in `<math>`."""
    text = escape(_WHITESPACE_RUN.sub(" ", decode_entities(html)), quote=False)
    return _DELIMITED_MATHS.sub(r"<math>\g<0></math>", text) if find_maths and ("$" in text or "\\" in text) else text


def decode_entities(html: str) -> str:
    """Replace the character references in `html`, such as `&amp;`, with their characters."""
    return unescape(_OVERSIZED_ENTITY.sub("&amp;", html)) if "&" in html else html


def _sanitize_link(attributes: str) -> str:
    """Return an `<a>` tag, with the `href` in `attributes` only if its scheme is http, https or mailto."""
    match = _HREF_ATTRIBUTE.search(attributes)
    url = decode_entities(match[1] or match[2] or "").strip() if match else ""
    return f'<a href="{escape(url)}">' if url.lower().startswith(("http://", "https://", "mailto:")) else "<a>"
