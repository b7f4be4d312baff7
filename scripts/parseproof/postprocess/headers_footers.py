"""Find a document's running lines: the page numbers, and the headers and footers that repeat on several pages.

The candidates are called margin lines: elements that the parser classified as a header or footer, and short texts in
the top or bottom margin. The classification alone never causes text to be removed. A label is the name of a field,
such as "Net pay:".
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from parseproof.document.box import Box
from parseproof.document.page import HEADER_FOOTER_KINDS, Element, Kind

ElementsByPage = Mapping[int, Sequence[Element]]

# The next three are fractions of the page height.
MARGIN_FRACTION = 0.12  # the height of the top and the bottom margin
_POSITION_TOLERANCE = 0.015  # between the vertical positions of a line's copies on different pages
_MIN_BODY_GAP = 0.03  # between the body and a margin line that the parser classified as plain text

_MAX_LINE_CHARACTERS = 100
_MAX_FRONT_MATTER_PAGES = 30  # by which a printed page number may be lower than the page's position in the file
# A line's final number can be a page number after this many words: "Harbour Gazette Weekly 12", not "Invoice no. 12".
_MIN_TITLE_WORDS = 3
_MAX_UNCONFIRMED_DIGITS = 3  # of the page number of a one-page document, which no other page can confirm

# A number next to a line with one of these endings is a value, not a page number.
_FIELD_LABEL_ENDINGS = (":", " no.", " nr.", "number", "total")
_TITLE_KINDS = (Kind.HEADING, Kind.TITLE, Kind.CAPTION)
_STYLE_MARKUP = re.compile(r"</?[a-z]++>|[*_#]")
_STANDALONE_INTEGER = re.compile(r"(?<![\w.,])[0-9]{1,5}(?![0-9]|[.,][0-9])")
# "Page", and the "of 9" that may follow its number, in several languages. The patterns match case-folded text.
_PAGE_WORD_PATTERN = r"(?:page|pg\.?|p\.|seite|p[aá]g(?:ina|\.)|side|sida|strona|стр\.?|страница|第)"
_PAGE_TOTAL_PATTERN = r"(?:of|von|de|di|sur|van|av|af|z|из|/) ?[0-9]{1,5}"
# "Page 3", "3 of 9" or "3 | Page".
_EXPLICIT_PAGE_NUMBER = re.compile(
    rf"{_PAGE_WORD_PATTERN}:? ?[0-9]{{1,5}} ?(?:{_PAGE_TOTAL_PATTERN}|[页頁])?"
    rf"|[0-9]{{1,3}} (?:of [0-9]{{1,3}}|\| p ?a ?g ?e)"
)
_BARE_NUMBER = re.compile(rf"([0-9]{{1,5}})(?: ?{_PAGE_TOTAL_PATTERN})?")
_ROMAN_NUMBER = re.compile(r"(?=.)x{0,3}(?:i[xv]|v?i{0,3})")
# Text between dashes or brackets, such as "- 17 -".
_ENCLOSED_TEXT = re.compile(r"[-–—\[(] ?(.+?) ?[-–—\])]")
# What may precede a page number: the start of the line, the word "page", or a separator.
_BEFORE_PAGE_NUMBER = re.compile(rf"(?:^|\b{_PAGE_WORD_PATTERN}:? ?|[|•·] ?| [-–—] )\Z")
_SECTION_PREFIX = re.compile(r"^(?:chapter|section|appendix|part) (?=[0-9]|[a-z]\b)")


class _MarginLine(NamedTuple):
    page_number: int  # the position in the file, which may differ from the printed number
    element: Element
    text: str  # normalized, with `#` in place of the printed page number


def arrange_margin_lines(page: Sequence[Element]) -> list[Element]:
    """Return the elements of `page` with its headers first and its footers last, so that none splits a sentence."""
    body = [
        element.box
        for element in page
        if element.box and element.kind not in HEADER_FOOTER_KINDS and not _is_short_margin_text(element)
    ]
    return sorted((_classify_margin_line(element, body) for element in page), key=_get_sort_rank)


def find_running_lines(pages: ElementsByPage) -> set[int]:
    """Return `id(element)` for each page number, and for each margin line whose removal loses no information.

    A line that is constant throughout the document is removed from every page. A line that varies, such as an account
    holder's name, is retained on the first page of each section, unless it repeats a heading. A section starts on
    each page that has a new header or footer.
    """
    lines = _collect_margin_lines(pages)
    lines_by_page: dict[int, list[_MarginLine]] = defaultdict(list)
    for line in lines:
        lines_by_page[line.page_number].append(line)
    removed_ids = {
        id(line.element) for line in lines if _is_page_number(line, len(pages), lines_by_page[line.page_number])
    }
    lines = [line for line in lines if id(line.element) not in removed_ids]

    # The lines that repeat the previous page's. They are removed, except on a page that starts a new section.
    continued_ids: set[int] = set()
    for group in _group_repeated_lines(lines):
        page_numbers = {line.page_number for line in group}
        is_frequent = 2 * len(page_numbers) >= len(pages)
        # Slides repeat a heading legitimately, so headings are retained if they are most of the group.
        if 2 * sum(line.element.kind in _TITLE_KINDS for line in group) > len(group):
            group = [line for line in group if line.element.kind not in _TITLE_KINDS]
        if len(page_numbers) < 2 or not group:
            continue
        if is_frequent and not _has_other_text_at_height(group[0], page_numbers, lines_by_page, removed_ids):
            removed_ids |= {id(line.element) for line in group}
        elif is_frequent or any(line.element.kind in HEADER_FOOTER_KINDS for line in group):
            continued_ids |= {id(line.element) for line in group if _is_continuation(line.page_number, page_numbers)}

    removed_ids |= set(_find_heading_copies(pages, lines_by_page))
    new_lines = (
        line for line in lines if id(line.element) not in removed_ids and id(line.element) not in continued_ids
    )
    section_starts = {line.page_number for line in new_lines if line.element.kind in HEADER_FOOTER_KINDS}
    removed_ids |= continued_ids - {id(line.element) for number in section_starts for line in lines_by_page[number]}
    # A label such as "Net pay" is retained wherever the value next to it is.
    return removed_ids - {
        id(line.element)
        for page_lines in lines_by_page.values()
        for value in page_lines
        if id(value.element) not in removed_ids
        for line in page_lines
        if _is_label_for(line, value)
    }


def is_in_margin(box: Box | None) -> bool:
    return box is not None and (box.y2 <= MARGIN_FRACTION or box.y1 >= 1 - MARGIN_FRACTION)


def _collect_margin_lines(pages: ElementsByPage) -> list[_MarginLine]:
    """Return the margin lines, with each page number in their text replaced by `#`.

    A number is a page number if the word "page" precedes it, or if its offset from the page's position in the file is
    the same on two or more pages.
    """
    lines = [
        _MarginLine(number, element, _normalize_text(element.text))
        for number, elements in pages.items()
        for element in elements
        if element.text and (element.kind in HEADER_FOOTER_KINDS or _is_short_margin_text(element))
    ]
    page_count_by_offset = Counter(
        offset
        for _, offset in {
            (line.page_number, line.page_number - int(match[0]))
            for line in lines
            for match in _STANDALONE_INTEGER.finditer(line.text)
            if _has_page_number_context(match, line.page_number)
        }
    )

    def mask_page_number(line: _MarginLine) -> _MarginLine:
        for match in _STANDALONE_INTEGER.finditer(line.text):
            offset = line.page_number - int(match[0])
            is_confirmed = page_count_by_offset[offset] > 1 or (offset == 0 and _BARE_NUMBER.fullmatch(line.text))
            follows_page_word = re.search(rf"\b{_PAGE_WORD_PATTERN}:? ?\Z", _get_preceding_text(match))
            # Passing the printed number as `page_number` skips the limit on the offset, which is already confirmed.
            if follows_page_word or (is_confirmed and _has_page_number_context(match, int(match[0]))):
                return line._replace(text=f"{line.text[: match.start()]}#{line.text[match.end() :]}")
        return line

    return list(map(mask_page_number, lines))


def _get_preceding_text(match: re.Match[str]) -> str:
    return match.string[max(0, match.start() - _MAX_LINE_CHARACTERS) : match.start()]


def _has_page_number_context(match: re.Match[str], page_number: int) -> bool:
    """Return whether the number starts its line, follows a separator or "page", or ends a line of several words.

    In the last case, it must also be plausible for `page_number`, the page's position in the file.
    """
    prefix = _get_preceding_text(match)
    if _BEFORE_PAGE_NUMBER.search(prefix):
        return True
    ends_title = match.end() == len(match.string) and len(prefix.split()) >= _MIN_TITLE_WORDS
    return ends_title and 0 <= page_number - int(match[0]) <= _MAX_FRONT_MATTER_PAGES


def _is_page_number(line: _MarginLine, page_count: int, page_lines: Sequence[_MarginLine]) -> bool:
    """Return whether `line` consists of only a page number. `page_lines` are all margin lines of its page."""
    text = _normalize_text(line.element.text)
    if _EXPLICIT_PAGE_NUMBER.fullmatch(text) or (_BARE_NUMBER.fullmatch(text) and line.text.startswith("#")):
        return True
    if line.element.kind not in HEADER_FOOTER_KINDS:
        return False
    if _ROMAN_NUMBER.fullmatch(text):
        return True
    # A single page has no sequence that could confirm its number.
    is_short_number = page_count == 1 and text.isdecimal() and len(text) <= _MAX_UNCONFIRMED_DIGITS
    return is_short_number and not any(
        other.text.endswith(_FIELD_LABEL_ENDINGS) and _is_label_for(other, line) for other in page_lines
    )


def _group_repeated_lines(lines: Sequence[_MarginLine]) -> Iterator[list[_MarginLine]]:
    """Yield the groups of lines with equal text at the same height."""
    by_text: dict[str, list[list[_MarginLine]]] = defaultdict(list)
    for line in sorted(lines, key=lambda line: _get_top(line.element)):
        groups = by_text[line.text.replace(" ", "")]
        if not groups or _get_top(line.element) - _get_top(groups[-1][-1].element) > _POSITION_TOLERANCE:
            groups.append([])
        groups[-1].append(line)
    for groups in by_text.values():
        yield from groups


def _has_other_text_at_height(
    line: _MarginLine, page_numbers: set[int], lines_by_page: Mapping[int, list[_MarginLine]], removed_ids: set[int]
) -> bool:
    """Return whether a page outside `page_numbers` has other text at the height of `line`."""
    return any(
        abs(_get_top(other.element) - _get_top(line.element)) <= _POSITION_TOLERANCE
        and id(other.element) not in removed_ids
        for number in lines_by_page.keys() - page_numbers
        for other in lines_by_page[number]
    )


def _is_continuation(page_number: int, page_numbers: set[int]) -> bool:
    """Return whether the previous page has the line too, or the line is on every second page."""
    alternates = page_number - 2 in page_numbers and not page_numbers.isdisjoint((page_number - 4, page_number + 2))
    return page_number - 1 in page_numbers or alternates


def _is_label_for(label: _MarginLine, value: _MarginLine) -> bool:
    """Return whether `value` is to the right of `label`, and either is a number or follows a colon."""
    left, right = label.element.box, value.element.box
    if not (left and right and left.x2 <= right.x1 and left.y1 < (right.y1 + right.y2) / 2 < left.y2):
        return False
    is_number = sum(map(str.isdigit, value.text)) > sum(map(str.isalpha, value.text))
    return label.text.endswith(":") or (is_number and "#" not in label.text)


def _find_heading_copies(pages: ElementsByPage, lines_by_page: Mapping[int, list[_MarginLine]]) -> Iterator[int]:
    """Yield the `id` of each header or footer that repeats a heading of its own or a previous page."""
    headings: set[str] = set()
    for number, elements in pages.items():
        titles = (element for element in elements if element.kind in (Kind.TITLE, Kind.HEADING))
        headings |= {_get_heading_key(_normalize_text(title.text)) for title in titles}
        for line in lines_by_page.get(number, ()):
            if line.element.kind in HEADER_FOOTER_KINDS and (key := _get_heading_key(line.text)) and key in headings:
                yield id(line.element)


def _get_heading_key(text: str) -> str:
    """Reduce `text` to letters and digits, without a prefix such as "chapter", for comparison."""
    return "".join(filter(str.isalnum, _SECTION_PREFIX.sub("", text.strip("# "))))


def _normalize_text(text: str) -> str:
    text = " ".join(_STYLE_MARKUP.sub("", text).casefold().split())
    enclosed = _ENCLOSED_TEXT.fullmatch(text)
    return enclosed[1] if enclosed else text


def _is_short_margin_text(element: Element) -> bool:
    return (
        element.kind in (Kind.TEXT, *_TITLE_KINDS)
        and is_in_margin(element.box)
        and len(element.text) <= _MAX_LINE_CHARACTERS
    )


def _classify_margin_line(element: Element, body: Sequence[Box]) -> Element:
    """Classify text that is set apart from the body as a header or footer, so that no sentence is joined to it."""
    box = element.box
    if not (box and element.kind is Kind.TEXT and _is_short_margin_text(element)):
        return element
    if not body or any(max(other.y1 - box.y2, box.y1 - other.y2) < _MIN_BODY_GAP for other in body):
        return element
    return replace(element, kind=Kind.PAGE_HEADER if box.y2 <= MARGIN_FRACTION else Kind.PAGE_FOOTER)


def _get_sort_rank(element: Element) -> int:
    """Return -1 for a header, 1 for a footer and 0 for the body. A header or footer outside all margins is body."""
    box = element.box
    if element.kind not in HEADER_FOOTER_KINDS or (
        box and min(box.x2, box.y1, 1 - box.x1, 1 - box.y2) > MARGIN_FRACTION
    ):
        return 0
    return -1 if element.kind is Kind.PAGE_HEADER else 1


def _get_top(element: Element) -> float:
    """Return the top of `element` as a fraction of the page height. Without a box, it is 1 for a footer, else 0."""
    return element.box.y1 if element.box else float(element.kind is Kind.PAGE_FOOTER)
