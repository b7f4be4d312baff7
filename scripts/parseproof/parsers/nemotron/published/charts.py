"""Convert the pipe tables in Nemotron's `<chart>` elements to HTML with a caption, as NVIDIA's pipeline does.

The `<chart>` tags and the other lines are unchanged. A panel is one plot of a chart: the line `panel: ID ; TYPE ;
LABEL` declares it, and `table[ID]:` precedes its table.
"""

import re
from collections.abc import Callable
from html import escape, unescape

from parseproof.postprocess.charts import (
    CAPTION_SEPARATOR,
    MAX_CAPTION_LENGTH,
    find_pair_columns,
    write_chart_html_table,
)

_CLOSING_TAG = "</chart>"
_OPENING_TAG = re.compile(r"<chart\b[^<>]*+>")
_PIPE_ROW_PATTERN = r"\|[^\n]*\|[ \t]*+"
_PIPE_TABLE = re.compile(
    rf"^{_PIPE_ROW_PATTERN}\n(?=[|:\- \t]++\n){_PIPE_ROW_PATTERN}\n(?:{_PIPE_ROW_PATTERN}(?:\n|\Z))++", re.MULTILINE
)
_SEPARATOR_CELL = re.compile(r":?-++:?")
_TITLE_LINE = re.compile(r"^title:(.*+)\n?", re.MULTILINE)
_SUBTITLE_LINE = re.compile(r"^subtitle:(.*+)", re.MULTILINE)
_PANEL_DECLARATION = re.compile(r"^panel:([^;\n]++);[^;\n]++;\s*+(.++)", re.MULTILINE)  # groups: the ID and the label
_PANEL_REFERENCE = re.compile(r"table\[([^\[\]\n]++)\]:\s*+\Z")  # captures the panel's ID
_CAPTION_TEXT = re.compile(r"(?<=<caption>)[^<]*+(?=</caption>)")


def convert_panels(text: str) -> str:
    """Convert the tables of labelled panels, and the tables with a column of cells like `12 (16.6%)`."""
    return _edit_charts(text, _convert_panels)


def convert_titled_tables(text: str) -> str:
    """Convert the remaining tables of each chart that has a title. Call this after `convert_panels`."""
    return _edit_charts(text, _convert_titled_tables)


def add_subtitles(text: str) -> str:
    """Append each chart's subtitles to the captions of its converted tables."""
    return _edit_charts(text, _add_subtitles) if "subtitle:" in text else text


def add_title(text: str, title: str) -> str:
    """Append `title` to the `title:` line of the chart in `text`."""

    def edit_body(body: str) -> str:
        line = _TITLE_LINE.search(body)
        if not line:
            return f"\ntitle: {title}{body}"
        existing_title = line[1].strip()
        return (
            body
            if title in existing_title
            else f"{body[: line.start()]}title: {existing_title}{CAPTION_SEPARATOR}{title}{body[line.end(1) :]}"
        )

    return _edit_charts(text, edit_body)


def can_use_title(text: str, title: str) -> bool:
    """Return whether `text` contains exactly one chart, in which `title` would become part of a caption."""
    if text.count("<chart") != 1:
        return False
    converted = convert_titled_tables(convert_panels(add_title(text, title)))
    return any(title in unescape(caption) for caption in _CAPTION_TEXT.findall(converted))


def _edit_charts(text: str, edit_body: Callable[[str], str]) -> str:
    """Apply `edit_body` to each chart's body, which extends to the next end tag, even if that is another chart's."""
    segments, position = [], 0
    while (opening := _OPENING_TAG.search(text, position)) and (end := text.find(_CLOSING_TAG, opening.end())) >= 0:
        segments += [text[position : opening.end()], edit_body(text[opening.end() : end])]
        position = end
    return "".join(segments) + text[position:]


def _convert_panels(body: str) -> str:
    label_by_panel_id = {
        panel_id.strip(): label.strip()[:MAX_CAPTION_LENGTH] for panel_id, label in _PANEL_DECLARATION.findall(body)
    }
    if not label_by_panel_id and "%" not in body:
        return body
    title = _get_title(body)
    segments, position, unconverted_count = [], 0, 0
    for table in _PIPE_TABLE.finditer(body):
        panel_reference = _PANEL_REFERENCE.search(body, position, table.start())
        label = label_by_panel_id.get(panel_reference[1].strip(), "") if panel_reference else ""
        rows = _parse_rows(table[0])
        segments.append(body[position : table.start()])
        position = table.end()
        # A pair column has cells like `12 (16.6%)`. It is split into a value column and a percent column.
        if rows and ((pair_columns := find_pair_columns(rows)) or label):
            segments.append(
                write_chart_html_table(rows, CAPTION_SEPARATOR.join(filter(None, (title, label))), pair_columns) + "\n"
            )
        else:
            segments.append(table[0])
            unconverted_count += 1
    converted = "".join(segments) + body[position:]
    # If every table was converted, their captions have the title, so its line is removed.
    return _TITLE_LINE.sub("", converted, count=1) if title and segments and not unconverted_count else converted


def _convert_titled_tables(body: str) -> str:
    title = _get_title(body)
    if not title or "<chart" in body:
        return body

    def convert_table(table: re.Match[str]) -> str:
        rows = _parse_rows(table[0])
        return write_chart_html_table(rows, caption=title, pair_columns=set()) + "\n" if rows else table[0]

    converted = _PIPE_TABLE.sub(convert_table, body)
    return body if converted == body else _TITLE_LINE.sub("", converted, count=1)


def _add_subtitles(body: str) -> str:
    subtitles, total_length = [], 0
    for subtitle in dict.fromkeys(filter(None, map(str.strip, _SUBTITLE_LINE.findall(body)))):
        if (total_length := total_length + len(subtitle)) <= MAX_CAPTION_LENGTH:
            subtitles.append(escape(subtitle, quote=False))
    return _CAPTION_TEXT.sub(
        lambda caption: CAPTION_SEPARATOR.join([caption[0], *(text for text in subtitles if text not in caption[0])]),
        body,
    )


def _get_title(body: str) -> str:
    line = _TITLE_LINE.search(body)
    return line[1].strip() if line and len(line[1]) <= MAX_CAPTION_LENGTH else ""


def _parse_rows(table: str) -> list[list[str]]:
    """Return the header and data rows of `table`, or an empty list if it cannot be converted."""
    if "\\|" in table or "`" in table:
        return []
    lines = table.removesuffix("\n").split("\n")
    header, separator, *rows = [[cell.strip() for cell in line.strip().strip("|").split("|")] for line in lines]
    has_separator = all(_SEPARATOR_CELL.fullmatch(cell.replace(" ", "")) for cell in separator)
    return [header, *rows] if has_separator and all(len(row) == len(separator) for row in (header, *rows)) else []
