"""Convert each LaTeX `tabular` in an element's text to HTML, as NVIDIA's published ParseBench runs do.

A truncated `tabular`, which lacks its `\\end{tabular}`, remains LaTeX.
"""

import re
from collections.abc import Callable

from parseproof.document.markup.latex import BEGIN_TABULAR, END_TABULAR, TABULAR_PATTERN
from parseproof.parsers.nemotron.published.html import collapse_whitespace, rewrite_tables
from parseproof.parsers.nemotron.published.lenient import (
    UnbalancedSpanError,
    convert_without_markup,
    parse_lenient_table,
)
from parseproof.parsers.nemotron.published.strict import parse_strict_table
from parseproof.postprocess.conventions import Conventions
from parseproof.postprocess.tables import infer_headers, write_html

_TABULAR = re.compile(TABULAR_PATTERN)
_PUBLISHED_CONVENTIONS = Conventions()  # the default HTML options are those of NVIDIA's runs


def convert_tables(text: str) -> str:
    """Convert the tables in `text`. One unclosed span command makes every table lose its spans and styles."""
    if BEGIN_TABULAR not in text:
        return text
    try:
        return _replace_tabulars(text, _convert_tabular)
    except UnbalancedSpanError:
        return _replace_tabulars(text, lambda tabular: rewrite_tables(convert_without_markup(tabular)))


def _replace_tabulars(text: str, convert: Callable[[str], str]) -> str:
    return _TABULAR.sub(lambda match: convert(match[0]) if match[0].endswith(END_TABULAR) else match[0], text)


def _convert_tabular(tabular: str) -> str:
    """Convert `tabular` with the strict parser or, if that rejects its grid or a cell, with the lenient one."""
    if table := parse_strict_table(tabular):
        return collapse_whitespace(write_html(table, _PUBLISHED_CONVENTIONS))
    lines = ["<table>"]
    for row in infer_headers(parse_lenient_table(tabular), matches_published_runs=True).rows:
        lines.append("<tr>")
        for text, colspan, rowspan, header in row:
            tag = "th" if header else "td"
            spans = f' colspan="{colspan}"' * (colspan > 1) + f' rowspan="{rowspan}"' * (rowspan > 1)
            lines.append(f"<{tag}{spans}>{text}</{tag}>")
        lines.append("</tr>")
    return "\n".join([*lines, "</table>"])
