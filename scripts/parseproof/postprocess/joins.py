"""Join a sentence or a table that continues across a page or column break. Ambiguous cases are not joined."""

import re
from collections.abc import Container, Sequence
from dataclasses import replace
from html import escape

from parseproof.document.hyphens import adjust_line_ending, extract_vocabulary
from parseproof.document.page import FLOAT_KINDS, Element, Kind
from parseproof.document.table import Cell, Table
from parseproof.document.text import Markup, Text

# A page mark records where a page starts inside joined text. It is the page number between two Unicode noncharacters,
# which escaping leaves unchanged, and it becomes an HTML comment afterwards.
PAGE_MARK = re.compile("\ufdd0([0-9]++)\ufdd1")

# A letter, digit, comma, soft hyphen, or a hyphen or dash after a word, at the end of the text.
_UNFINISHED_SENTENCE_END = re.compile(r"(?:[^\W_]|[,\u00ad]|\w[-\u2010—])\Z")
_CJK_COMMAS = ("，", "、")
# A list marker such as `b)`, a URL or an email address. These start in lower case but continue no sentence.
_LIST_MARKER_OR_URL = re.compile(r"\w{1,4}[.)]\s|\w++(?:://|\.\w|@)")
_MIN_SENTENCE_CHARACTERS = 20  # shorter text is probably a label, not the start of a sentence
# In fractions of the page height, from the top:
_MIN_TABLE_END = 0.65  # the bottom edge of a table that continues on the next page
_MAX_TABLE_START = 0.3  # the top edge of its continuation
_MIN_WIDTH_RATIO = 0.8  # of the narrower to the wider of a table's two parts
_LEADING_STYLE_TAGS = re.compile(r"\A(?:<[bi]>){1,2}")
_TRAILING_STYLE_TAGS = re.compile(r"(?:</[bi]>){1,2}\Z")
_HTML_TAG = re.compile(r"<[^<>]*+>")
_NUMERIC_CELL = re.compile(r"[\s(+−–$€£-]*+\d[\d\s.,%)]*+")


def format_page_mark(page: int) -> str:
    return f"\ufdd0{page}\ufdd1"


def join_sentence(first: Element, second: Element, page_mark: str, vocabulary: Container[str]) -> Element | None:
    """Return `first` and `second` as one element with `page_mark` between them, or None if they are separate.

    `first` must end without closing punctuation, and `second` must start in lower case. `vocabulary` contains the
    document's words, which show whether a final hyphen is part of a word.
    """
    if first.kind not in (Kind.TEXT, Kind.LIST_ITEM) or second.kind is not Kind.TEXT:
        return None
    last_part, first_part = first.parts[-1], second.parts[0]
    if not (isinstance(last_part, Text) and isinstance(first_part, Text)):
        return None
    if Markup.HTML in (last_part.markup, first_part.markup):
        last_part, first_part = _convert_to_html(last_part), _convert_to_html(first_part)
    if last_part.markup is not first_part.markup:
        return None
    is_html = last_part.markup is Markup.HTML
    end_text = _TRAILING_STYLE_TAGS.sub("", last_part.text) if is_html else last_part.text
    start_text = _LEADING_STYLE_TAGS.sub("", first_part.text) if is_html else first_part.text
    if end_text != last_part.text and _LEADING_STYLE_TAGS.match(last_part.text) and start_text == first_part.text:
        return None  # a paragraph in italics or bold, such as a caption, does not continue in another style
    is_continued = (
        _UNFINISHED_SENTENCE_END.search(end_text[-2:])
        and start_text[:1].islower()
        and not _LIST_MARKER_OR_URL.match(start_text)
    )
    if (
        len(end_text) < _MIN_SENTENCE_CHARACTERS
        or not start_text
        or not (is_continued or end_text.endswith(_CJK_COMMAS))
    ):
        return None
    # `adjust_line_ending` ends the text with a space, a hyphen or neither. The closing tags then go before that space.
    head, tail = adjust_line_ending(end_text, start_text, vocabulary), first_part.text
    head = head.rstrip(" ") + last_part.text[len(end_text) :] + " " * head.endswith(" ")
    if not head.endswith(" ") and start_text[0].islower():  # `page_mark` must not split a word
        word_end, space, tail = tail.partition(" ")
        head += word_end + space
    return replace(
        first, parts=(*first.parts[:-1], last_part._replace(text=head + page_mark + tail), *second.parts[1:])
    )


def join_columns(elements: Sequence[Element]) -> Sequence[Element]:
    """Join each sentence that crosses a column break. The second element is emptied, so indices stay valid."""
    if not any(element.starts_column for element in elements):
        return elements
    vocabulary = extract_vocabulary(" ".join(element.text for element in elements))
    result = list(elements)
    previous_index = None
    for index, element in enumerate(elements):
        if element.kind in FLOAT_KINDS or not element.parts:  # a figure, table or note can interrupt a sentence
            continue
        if (
            element.starts_column
            and previous_index is not None
            and (joined := join_sentence(result[previous_index], element, page_mark="", vocabulary=vocabulary))
        ):
            result[previous_index], result[index] = joined, replace(element, parts=())
        else:
            previous_index = index
    return result


def _convert_to_html(text: Text) -> Text:
    """Convert plain `text` to HTML. Text in any other markup is returned unchanged."""
    return Text(escape(text.text, quote=False), Markup.HTML) if text.markup is Markup.PLAIN else text


def find_continuation_rows(first: Element, second: Element, page_mark: str) -> list[Sequence[Cell]] | None:
    """Return the rows that `second` adds to the table `first`, or None if it is a separate table.

    A repeated header is omitted, and `page_mark` is prepended to the first cell.
    """
    upper_table, lower_table = _get_single_table(first), _get_single_table(second)
    if (
        not (upper_table and lower_table and first.box and second.box)
        or lower_table.caption
        or upper_table.markup is not lower_table.markup
    ):
        return None
    narrower, wider = sorted((first.box.width, second.box.width))
    # `columns` is a table's column count, or None if its rows differ in width.
    if not first.columns or first.columns != second.columns or narrower < _MIN_WIDTH_RATIO * wider:
        return None
    if first.box.y2 < _MIN_TABLE_END or second.box.y1 > _MAX_TABLE_START:
        return None

    repeated_header_count = 0
    while repeated_header_count < min(len(upper_table.rows), len(lower_table.rows) - 1) and _repeats_header(
        upper_table, lower_table, repeated_header_count
    ):
        repeated_header_count += 1
    rows = list(lower_table.rows[repeated_header_count:])
    if not rows[0] or not (repeated_header_count or _is_data_row(rows[0], upper_table)):
        return None
    for row_index, row in enumerate(rows):  # a parser marks the first row of any table as a header
        if repeated_header_count or not _is_header(row):
            break
        rows[row_index] = [cell._replace(header=False) for cell in row]
    rows[0] = [rows[0][0]._replace(text=page_mark + rows[0][0].text), *rows[0][1:]]
    return rows


def _get_single_table(element: Element) -> Table | None:
    table = element.parts[0] if element.kind is Kind.TABLE and len(element.parts) == 1 else None
    return table if isinstance(table, Table) and table.rows else None


def _repeats_header(above: Table, below: Table, row_index: int) -> bool:
    """Return whether row `row_index` is the same header row in both tables.

    A row that the parser did not mark as a header counts only if it is the first and has no numbers.
    """
    row = above.rows[row_index]
    may_be_header = _is_header(row) or (
        row_index == 0 and not any(_NUMERIC_CELL.fullmatch(text) for text in _get_cell_texts(row, above))
    )
    return may_be_header and _get_cell_texts(row, above) == _get_cell_texts(below.rows[row_index], below)


def _is_data_row(row: Sequence[Cell], above: Table) -> bool:
    """Return whether `row` has numbers in the same columns as the last row of `above`.

    If that last row has no numbers, the first row of `above` must be marked as a header, and `row` must not be.
    """
    numeric_masks = [
        [bool(_NUMERIC_CELL.fullmatch(text)) for text in _get_cell_texts(compared_row, above)]
        for compared_row in (above.rows[0], above.rows[-1], row)
    ]
    first_mask, last_mask, row_mask = numeric_masks
    if any(last_mask):
        # A row that is marked as a header is ambiguous if the first row of `above` has numbers in those columns too.
        return row_mask == last_mask and not (_is_header(row) and first_mask == last_mask)
    return _is_header(above.rows[0]) and not _is_header(row)


def _is_header(row: Sequence[Cell]) -> bool:
    return bool(row) and all(cell.header for cell in row)


def _get_cell_texts(row: Sequence[Cell], table: Table) -> list[str]:
    texts = (_HTML_TAG.sub(" ", cell.text) if table.markup is Markup.HTML else cell.text for cell in row)
    return [" ".join(PAGE_MARK.sub("", text).split()) for text in texts]
