"""Parse Nemotron's charts: a `<chart type="...">` element around metadata lines and Markdown pipe tables.

A metadata line is `key: field ; field` or `key[argument]: ...`. A panel is one plot of a chart that has several:
`panel: ID ; TYPE ; LABEL` declares it, and `table[ID]:` precedes its table.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from parseproof.document.markup.pipes import split_row

CHART_ELEMENT = re.compile(
    r"(?P<opening_tag><chart(?:\s[^<>]*+)?>)(?P<body>(?:[^<]++|<(?!/?chart[\s>]))*+)(?P<closing_tag></chart>)?"
)

_MAX_LABEL_CHARACTERS = 2000
_TABLE_KEY = "|"  # the `_ChartPart.key` of a table, which no metadata key can equal
_TWO_PIPE_ROWS = re.compile(r"^[^\S\n]*+\|.*+\n[^\S\n]*+\|", re.MULTILINE)
_TYPE_ATTRIBUTE = re.compile(r'type="([^"]*+)"')
_METADATA_LINE = re.compile(r"\s*+(?P<key>[a-z_]++)(?:\[(?P<argument>[^\[\]]*+)\])?:(?!//)(?P<value>.*)")
_SETTING_PREFIX = re.compile(r"[a-z_]++=")  # a field of the form `name=value` configures the chart, and is not visible


@dataclass(frozen=True, slots=True)
class _ChartPart:
    """One pipe table (whose key is `_TABLE_KEY`), one line of metadata, or one other line (whose key is empty)."""

    source: str  # its verbatim text
    key: str = ""
    value: str = ""
    panel_label: str = ""  # of the panel that a table belongs to


def is_chart_with_table(text: str) -> bool:
    """Return whether `text` is one complete chart that contains a table."""
    chart = CHART_ELEMENT.fullmatch(text)
    return bool(chart and chart["closing_tag"] and _TWO_PIPE_ROWS.search(chart["body"]))


def get_chart_type(opening_tag: str) -> str:
    return match[1] if (match := _TYPE_ATTRIBUTE.search(opening_tag)) else "unknown"


def _parse_parts(body: str) -> Iterator[_ChartPart]:
    labels: dict[str, str] = {}  # by panel ID
    panel_id = ""
    for is_table, group in groupby(body.split("\n"), lambda line: line.lstrip().startswith("|")):
        if is_table:
            yield _ChartPart("\n".join(group), _TABLE_KEY, panel_label=labels.get(panel_id, ""))
            continue
        for line in group:
            match = _METADATA_LINE.match(line)
            key, value = (match["key"], match["value"].strip()) if match else ("", line.strip())
            if key == "panel":
                declared_id, _, type_and_label = value.partition(";")
                labels[declared_id.strip()] = type_and_label.partition(";")[2].strip()[:_MAX_LABEL_CHARACTERS]
            elif match and key == "table":
                panel_id = (match["argument"] or "").strip()
            yield _ChartPart(line, key, value)


def convert_chart_to_markdown(body: str) -> str:
    """Return plain Markdown with the chart's visible text, without duplicates, and its tables."""
    parts = list(_parse_parts(body))
    # Start with the tables' header cells, so that a label that repeats one is omitted.
    written_texts = {
        cell for part in parts if part.key == _TABLE_KEY for cell in split_row(part.source.partition("\n")[0])
    }
    paragraphs = []
    for part in parts:
        for text in _get_visible_texts(part):
            if text and text not in written_texts:
                written_texts.add(text)
                paragraphs.append(text)
        if part.key == _TABLE_KEY:
            paragraphs.append(part.source.strip())
    return "\n\n".join(paragraphs)


def _get_visible_texts(part: _ChartPart) -> list[str]:
    """Return the titles, labels and notes in `part`, without its settings."""
    if part.key == _TABLE_KEY:
        return [part.panel_label]
    if part.key in ("", "title", "subtitle"):
        return [part.value]
    if part.key in ("bind", "legend", "panel", "table"):  # structural metadata, such as a column's axis (`bind`)
        return []
    # An annotation's first field is its type, such as "callout", which is not visible on the page.
    fields = [text.strip() for text in part.value.split(";")][part.key == "annotation" :]
    fields = [text.removeprefix("label=").removeprefix("value=") for text in fields]
    return [text for text in fields if not _SETTING_PREFIX.match(text)]
