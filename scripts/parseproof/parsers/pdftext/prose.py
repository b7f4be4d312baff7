"""Format rows of text as paragraphs or as a code block.

A row is one visual line of a region, and its `size` is its font size. A run is a (text, style) pair.
"""

import re
from collections.abc import Container, Iterable, Iterator, Sequence
from html import escape
from itertools import groupby, pairwise
from statistics import median

from parseproof.document.hyphens import adjust_line_ending
from parseproof.parsers.pdftext.rows import SpanStyle, TextRow
from parseproof.parsers.pdftext.styled_lines import StyledLine, normalize_text

BULLET = re.compile("[•◦▪▫●○■□‣⁃∙➢➤►]")
# A bullet, or else a dash, "3.", "(a)", "iv)" or "[12]" followed by a space.
_LIST_MARKER = re.compile(rf"{BULLET.pattern}|(?:[–—·*-]|\(?(?:\d{{1,3}}|[a-z]|[ivx]{{2,4}})[.)]|\[\d{{1,3}}\])\s")
_CHECK_BOX = re.compile(r"(?<!\S)(?:\[[ x]\](?!\S)|[☐☑☒])")
_SENTENCE_END = re.compile(r"""[.:!?。]["”’)]?$""")
_SOFT_HYPHEN = "\u00ad"

_MIN_INDENT = 0.8  # in font sizes
_MAX_CODE_GAP_SPACES = 200
# The distance between two rows, in line spacings, above which they are separated by:
_PARAGRAPH_SPACING = 1.45  # a paragraph break
_LIST_ENTRY_SPACING = 1.25  # a new entry of a list with hanging indents
_BLANK_LINE_SPACING = 1.6  # a blank line in code


def split_paragraphs(rows: Sequence[TextRow], is_list: bool) -> Iterator[list[TextRow]]:
    """Split the `rows` of one region into paragraphs. `is_list` says that the region was classified as a list.

    The layout model, which detects the regions, often merges list items, and sometimes paragraphs.
    """
    row_distances = [below.rect.bottom - above.rect.bottom for above, below in pairwise(rows)]
    left, right = min(row.rect.left for row in rows), max(row.rect.right for row in rows)
    # Many rows that contain a wide horizontal gap indicate a table without borders.
    is_tabular = sum(row.is_tabbed for row in rows) >= max(2, len(rows) / 3)
    has_hanging_indent = any(_is_outdented(above, row, left, right) for above, row in pairwise(rows))
    line_spacing = sorted(row_distances)[len(row_distances) // 4] if row_distances else 0  # the lower quartile
    paragraph = [rows[0]]
    for row_distance, (above, row) in zip(row_distances, pairwise(rows), strict=True):
        is_short_line = above.rect.right < right - 2 * above.size
        has_marker = _LIST_MARKER.match(row.text) and (
            is_short_line or (is_list and row.rect.left < left + row.size / 2)
        )
        is_indented = not is_list and row.rect.left > above.rect.left + _MIN_INDENT * row.size
        has_gap = row_distance > max(_PARAGRAPH_SPACING * median(row_distances), 1.5 * row.size)
        starts_entry = (
            has_hanging_indent
            and row.rect.left < left + row.size / 2
            and row_distance > _LIST_ENTRY_SPACING * line_spacing
        )
        follows_term = has_hanging_indent and above.text.endswith(":")  # a term, followed by its definition
        if (
            BULLET.match(row.text)
            or starts_entry
            or _CHECK_BOX.match(row.text)
            or (_CHECK_BOX.search(row.text) and _CHECK_BOX.search(above.text))
            or (_is_outdented(above, row, left, right) and not row.text[:1].islower())
            or has_marker
            or has_gap
            or (is_tabular and (row.is_tabbed or is_short_line))
            or (is_short_line and is_indented and not follows_term and _SENTENCE_END.search(above.text))
        ):
            yield paragraph
            paragraph = []
        paragraph.append(row)
    yield paragraph


def _is_outdented(above: TextRow, row: TextRow, left: float, right: float) -> bool:
    """Return whether `row` returns to the margin `left` after an indented last line, as in a definition list."""
    indent, free_width = above.rect.left - left, right - above.rect.right
    first_word_width = row.rect.width * len(row.text.partition(" ")[0]) / max(1, len(row.text))
    is_centered = abs(indent - free_width) < row.size
    has_hard_break = free_width > first_word_width + 2 * row.size
    return (
        row.rect.left < left + row.size / 2 and indent > _MIN_INDENT * row.size and has_hard_break and not is_centered
    )


def format_paragraph(
    rows: Sequence[TextRow], vocabulary: Container[str], implicit_style: SpanStyle
) -> tuple[str, bool]:
    """Return the text of `rows`, and whether it is HTML. Styles that are set in `implicit_style` get no tags.

    `vocabulary` has the document's words, which decide whether a hyphen at the end of a row is kept.
    """
    runs: list[tuple[str, SpanStyle]] = []
    rows = [row for row in rows if row.text.strip()]
    for row, next_row in zip(rows, [*rows[1:], None], strict=False):
        row_runs, text = [run for run in row.runs if run[0]], row.text
        # This appends a space, or removes the hyphen of a word that continues in `next_row`.
        terminated_text = adjust_line_ending(text, next_row.text.strip(), vocabulary) if next_row else text
        last_run_text, style = row_runs[-1]
        # A URL that wraps to the next row is joined unchanged.
        if next_row and style.link and last_run_text.strip() + next_row.runs[0][0].strip() in style.link:
            terminated_text = text
        row_runs[-1] = (
            last_run_text[:-1] if len(terminated_text) < len(text) else last_run_text + terminated_text[len(text) :],
            style,
        )
        runs += row_runs
    styled_runs = [
        (text.replace(_SOFT_HYPHEN, ""), _remove_implicit_style(style, implicit_style)) for text, style in runs
    ]
    marker = _LIST_MARKER.match("".join(text for text, _ in styled_runs))
    if marker and styled_runs[0][0].strip() == marker[0].strip():  # a list marker gets no style
        styled_runs[0] = (styled_runs[0][0], SpanStyle())
    if not any(any(style) for text, style in styled_runs if text.strip()):
        return re.sub(" +", " ", "".join(text for text, _ in styled_runs)).strip(), False
    return re.sub(" +", " ", _format_html(styled_runs)).strip(), True


def format_code_rows(rows: Sequence[Sequence[StyledLine]]) -> str:
    """Return the text of `rows`, preserving indentation and blank lines."""
    glyphs = [
        [glyph for styled_line in row for glyph in styled_line.glyphs if not glyph.character.isspace()] for row in rows
    ]
    character_width = median(glyph.right - glyph.left for row in glyphs for glyph in row) or 1
    margin = min(row[0].left for row in glyphs)
    bottoms = [max(styled_line.line.rect.bottom for styled_line in row) for row in rows]
    row_distances = [below - above for above, below in pairwise(bottoms)]
    line_spacing, texts = max(min(row_distances, default=1), character_width), []
    for row, row_distance in zip(rows, [line_spacing, *row_distances], strict=True):
        text, previous_right, min_spaces = "", margin, 0
        for glyph in (glyph for styled_line in row for glyph in styled_line.glyphs):
            if glyph.character.isspace():  # in a proportional font, a space is narrower than `character_width`
                min_spaces = int(not glyph.style.mono)
                continue
            space_count = int((glyph.left - previous_right) / character_width + 0.6)  # rounds up from 0.4
            text += " " * max(min_spaces, min(_MAX_CODE_GAP_SPACES, space_count)) + glyph.character
            previous_right, min_spaces = glyph.right, 0
        texts += [""] * (row_distance > _BLANK_LINE_SPACING * line_spacing) + [normalize_text(text)]
    return "\n".join(texts)


def _remove_implicit_style(style: SpanStyle, implicit_style: SpanStyle) -> SpanStyle:
    return style._replace(
        bold=style.bold and not implicit_style.bold,
        italic=style.italic and not implicit_style.italic,
        mono=style.mono and not implicit_style.mono,
    )


def _format_html(runs: list[tuple[str, SpanStyle]]) -> str:
    """Write `runs` as HTML. A space inherits the style or link that its two neighbors share, so a phrase is one tag."""
    for index in range(1, len(runs) - 1):
        if runs[index][0].isspace():
            before, after = runs[index - 1][1], runs[index + 1][1]
            shared = before if before == after else SpanStyle(link=before.link if before.link == after.link else "")
            runs[index] = (runs[index][0], shared)
    parts = []
    for link, group in groupby(runs, key=lambda run: run[1].link):
        html = _format_styles(group)
        if link and (inner := html.strip()):
            html = " " * html.startswith(" ") + f'<a href="{escape(link)}">{inner}</a>' + " " * html.endswith(" ")
        parts.append(html)
    return "".join(parts)


def _format_styles(runs: Iterable[tuple[str, SpanStyle]]) -> str:
    """Write `runs` as HTML without links. Spaces stay outside the tags, and bare punctuation is not bold or italic."""
    parts = []
    for style, group in groupby(runs, key=lambda run: run[1]):
        text = "".join(text for text, _ in group)
        inner = escape(text.strip(), quote=False)
        has_word = any(map(str.isalnum, text))
        tags = [
            style.script_tag,
            "code" * style.mono,
            "i" * (style.italic and has_word),
            "b" * (style.bold and has_word),
        ]
        for tag in filter(None, [*tags, "s" * style.strike] if inner else ()):
            inner = f"<{tag}>{inner}</{tag}>"
        parts.append(" " * text.startswith(" ") + inner + " " * text.endswith(" "))
    return "".join(parts)
