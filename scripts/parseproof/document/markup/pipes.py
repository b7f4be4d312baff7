"""Parse Markdown pipe tables."""

import re

from parseproof.document.table import Cell, Table
from parseproof.document.text import Markup

_ROW_PATTERN = r"[^\n|]*+\|[^\n]*+"
# A header row, a delimiter row such as `|---|:-:|`, and any body rows.
PIPE_TABLE_PATTERN = rf"(?m:^{_ROW_PATTERN}\n(?=[ \t:-]*+\|)(?=[ \t:|]*+-)[ \t\r:|-]++$(?:\n{_ROW_PATTERN})*+)"

_CELL_SEPARATOR = re.compile(r"(?<!\\)\|")


def read_pipe_table(source: str) -> Table:
    """Parse `source`: a header row, a delimiter row and any body rows. The cells contain Markdown."""
    lines = list(map(split_row, source.split("\n")))
    rows = [[Cell(text, header=index == 0) for text in line] for index, line in enumerate(lines) if index != 1]
    return Table(rows, Markup.MARKDOWN)


def split_row(line: str) -> list[str]:
    """Split `line` at unescaped pipes into stripped cell texts. The leading and trailing pipes are optional."""
    cells = [cell.strip() for cell in _CELL_SEPARATOR.split(line)]
    return cells[not cells[0] : len(cells) - (not cells[-1])]
