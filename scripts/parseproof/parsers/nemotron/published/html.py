"""Reserialize HTML tables exactly as the pipeline of NVIDIA's published runs does with Beautiful Soup."""

import re
from collections import Counter
from html import escape

from parseproof.document.markup.html import decode_entities, read_spans
from parseproof.document.table import Cell, Table
from parseproof.postprocess.tables import infer_headers

_TABLE_START, _TABLE_END = re.compile(r"<table\b", re.IGNORECASE), re.compile(r"</table>", re.IGNORECASE)
_TAG = re.compile(r"<(?P<closing>/?)(?P<name>[a-zA-Z][^\s/>]*+)(?P<attributes>[^>]*+)>")
# The groups are the name, and the value in double quotes, in single quotes or without quotes.
_ATTRIBUTE = re.compile(r"""([^\s/=]++)(?:\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|(\S*+)))?""")
_VOID_TAGS = ("area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track", "wbr")
_WHITESPACE_BETWEEN_TAGS = re.compile(r"(?<=>)[ \t\n\r\f]++(?=<)")
_DATA_CELL = re.compile(r"<td([^<>]*+)>((?:[^<]++|<(?!/?td\b))*+)")  # groups: the attributes and the content


def rewrite_tables(text: str) -> str:
    """Apply `rewrite_html` from each `<table` to the nearest `</table>`, and mark the inferred header rows."""
    segments, position = [], 0
    while (start := _TABLE_START.search(text, position)) and (end := _TABLE_END.search(text, start.end())):
        segments += [text[position : start.start()], _mark_headers(rewrite_html(text[start.start() : end.end()]))]
        position = end.end()
    return "".join(segments) + text[position:]


def rewrite_html(html: str) -> str:
    """Lowercase and close all tags, sort attributes, and escape only `&`, `<` and `>`. `html` must end in a tag."""
    segments: list[str] = []
    open_tags: list[str] = []
    open_counts: Counter[str] = Counter()
    position = 0
    for tag in _TAG.finditer(html):
        segments.append(escape(decode_entities(html[position : tag.start()]), quote=False))
        position, name = tag.end(), tag["name"].lower()
        if tag["closing"]:
            # Close all open tags up to this one. A closing tag that has no opening tag is ignored.
            last_closed_name = None if open_counts[name] else name
            while last_closed_name != name:
                open_counts[last_closed_name := open_tags.pop()] -= 1
                segments.append(f"</{last_closed_name}>")
        elif name in _VOID_TAGS or tag["attributes"].endswith("/"):
            segments.append(
                f"<{name}{_format_attributes(tag['attributes'])}{'/>' if name in _VOID_TAGS else f'></{name}>'}"
            )
        else:
            segments.append(f"<{name}{_format_attributes(tag['attributes'])}>")
            open_tags.append(name)
            open_counts[name] += 1
    return collapse_whitespace("".join([*segments, *(f"</{name}>" for name in reversed(open_tags))]))


def collapse_whitespace(html: str) -> str:
    """Collapse whitespace between two tags to one newline or one space."""
    return _WHITESPACE_BETWEEN_TAGS.sub(lambda match: "\n" if "\n" in match[0] else " ", html)


def _format_attributes(attributes: str) -> str:
    values = {name.lower(): decode_entities("".join(value)) for name, *value in _ATTRIBUTE.findall(attributes)}
    escaped = {name: escape(value, quote=False).replace('"', "&quot;") for name, value in values.items()}
    return "".join(f' {name}="{value}"' for name, value in sorted(escaped.items()))


def _build_cell(attributes: str, html: str) -> Cell:
    spans = read_spans(attributes)
    return Cell(html, spans.get("colspan", 1), spans.get("rowspan", 1))


def _mark_headers(html: str) -> str:
    """Change `td` to `th` in the rows that are inferred to be headers, unless the table already has a `th`."""
    if re.search(r"<th[ >]", html):
        return html
    opening_html, *rows = re.split(r"(?=<tr[ >])", html)
    table = Table([[_build_cell(*cell) for cell in _DATA_CELL.findall(row)] for row in rows])
    header_flags = (any(cell.header for cell in row) for row in infer_headers(table, matches_published_runs=True).rows)
    return opening_html + "".join(
        re.sub(r"<(/?)td\b", r"<\1th", row) if header else row for row, header in zip(rows, header_flags, strict=True)
    )
