"""Find and parse the LaTeX, HTML and pipe tables in Markdown."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import cache

from parseproof.document.markup.html import read_html_table
from parseproof.document.markup.latex import END_TABULAR, TABULAR_PATTERN, read_tabular
from parseproof.document.markup.patterns import (
    CODE_PATTERN,
    ESCAPED_DELIMITER_PATTERN,
    MATHS_PATTERN,
    build_nested_pattern,
)
from parseproof.document.markup.pipes import PIPE_TABLE_PATTERN, read_pipe_table
from parseproof.document.table import Table
from parseproof.document.text import Text

READER_BY_FORMAT: Mapping[str, Callable[[str], Table]] = {
    "latex": read_tabular,
    "html": read_html_table,
    "pipes": read_pipe_table,
}

_HTML_TABLE_BODY_PATTERN = build_nested_pattern(r"<table\b", r"</table\s*+>", r"[^<]++|<(?!/?table\b)", depth=2)
# An HTML table without `</table>` or without `<table>` extends to the next paragraph of prose.
_HTML_TABLE_PATTERN = (
    rf"(?i:<table\b[^<>]*+>(?=\s*+<){_HTML_TABLE_BODY_PATTERN}</table\s*+>"
    r"|(?:<table\b[^<>]*+>\s*+<|<tr\b[^<>]*+>\s*+<t[dh]\b)(?:[^\n]++|\n(?!\n(?![ \t]*+[<\n])))*+)"
)
_PATTERN_BY_FORMAT = {"latex": TABULAR_PATTERN, "html": _HTML_TABLE_PATTERN, "pipes": PIPE_TABLE_PATTERN}
# A text without a format's substring has no such table, so the slower search is skipped.
_REQUIRED_SUBSTRINGS = {"latex": "\\begin{tabular}", "html": "<", "pipes": "|"}


def read_parts(text: str, table_formats: tuple[str, ...], skip_code_and_maths: bool) -> tuple[Text | Table, ...]:
    """Split `text` into Markdown and parsed tables. The parameters are those of `split_tables`."""
    segments = split_tables(text, table_formats, skip_code_and_maths)
    return tuple(
        Text(source) if table_format == "prose" else READER_BY_FORMAT[table_format](source)
        for table_format, source in segments
        if source
    )


def split_tables(text: str, table_formats: tuple[str, ...], skip_code_and_maths: bool) -> Iterator[tuple[str, str]]:
    """Split `text` into pairs of a format and its source. The format is "prose" or one of `table_formats`.

    `table_formats` are keys of `READER_BY_FORMAT`. With `skip_code_and_maths`, tables inside code and maths are not
    matched.
    """
    position = 0
    if table_formats and (
        table_formats := tuple(
            table_format for table_format in table_formats if _REQUIRED_SUBSTRINGS[table_format] in text
        )
    ):
        for match in _compile_table_pattern(table_formats, skip_code_and_maths).finditer(text):
            table_format, source = match.lastgroup, match[0]
            # A `\begin{tabular}` with no `&`, `\\` or `\end{tabular}` is prose that mentions the command.
            if table_format in table_formats and (
                table_format != "latex" or "&" in source or "\\\\" in source or source.endswith(END_TABULAR)
            ):
                yield "prose", text[position : match.start()]
                yield table_format, source
                position = match.end()
    yield "prose", text[position:]


@cache
def _compile_table_pattern(table_formats: tuple[str, ...], skip_code_and_maths: bool) -> re.Pattern[str]:
    tables = [f"(?P<{table_format}>{_PATTERN_BY_FORMAT[table_format]})" for table_format in table_formats]
    return re.compile(
        "|".join([CODE_PATTERN, *tables, MATHS_PATTERN, ESCAPED_DELIMITER_PATTERN] if skip_code_and_maths else tables)
    )
