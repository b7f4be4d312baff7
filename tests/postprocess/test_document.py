"""A document's structure: lists, headings, headers and footers, pictures, and joins across pages."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from parseproof.document import elements
from parseproof.document.box import Box
from parseproof.document.page import Element, Kind
from parseproof.document.table import Cell, Table
from parseproof.formats.documents import Bookmark
from parseproof.parsers.nemotron.grammar import decode
from parseproof.postprocess.conventions import Conventions
from parseproof.postprocess.document import DocumentPage, split_document, write_document
from tests.postprocess.fragments import PROSE_FRAGMENTS
from tests.postprocess.replies import format_block
from tests.postprocess.test_malformed_responses import ALLOWED_HTML_TAG, HTML_TAG

CONVERT_CONVENTIONS = Conventions(merge="guarded", maths="dollars", charts="tables", escape_html=True, unit_spans=False)
TOP_BOX, BOTTOM_BOX = Box(0.1, 0.15, 0.9, 0.4), Box(0.1, 0.5, 0.9, 0.85)
HEADER_BOX, FOOTER_BOX = Box(0.1, 0.04, 0.4, 0.07), Box(0.4, 0.93, 0.6, 0.96)
SENTENCE_START, SENTENCE_END = "The contents must on no account be", "sold to customers."


def make_text(words, kind=Kind.TEXT, box=TOP_BOX):
    return elements.plain(kind, box, words)


def make_table(box, *rows):
    """Build a table element. A row that starts with `!` is a header."""
    return elements.table(
        box, Table([[Cell(cell_text, header=row[0] == "!") for cell_text in row.lstrip("!").split()] for row in rows])
    )


def write_paragraphs(*pages, **options):
    pages = [
        page if isinstance(page, DocumentPage) else DocumentPage(page_number, page)
        for page_number, page in enumerate(pages, 1)
    ]
    return write_document(pages, CONVERT_CONVENTIONS, **options).removesuffix("\n").split("\n\n")


def convert_blocks(*blocks):
    return write_paragraphs(decode("".join(format_block(*fields) for fields in blocks)).elements)


def test_list_items_get_markdown_markers():
    items = ["No bullet", "•Tight", "■ Square", "– 5 °C", "– Dash", "- Own", "(a) Letter", "3. Third", "4) Fourth"]
    assert convert_blocks(*(("List-item", item) for item in items), ("Text", "• one\n• two")) == [
        *["- No bullet", "- Tight", "- Square", "- – 5 °C", "- Dash", "- Own", "- (a) Letter", "3. Third", "4) Fourth"],
        *["- one", "- two"],
    ]


def test_list_numbers_are_preserved_when_rendered():
    page = [make_text(f"{number}. a", Kind.LIST_ITEM) for number in (2, 3, 7, 1)]
    html = MarkdownIt().render("\n\n".join(write_paragraphs(page)))
    assert re.findall(r"<ol[^>]*>|<li>", html) == [
        '<ol start="2">',
        "<li>",
        "<li>",
        '<ol start="7">',
        "<li>",
        "<ol>",
        "<li>",
    ]


def test_lists_nest_by_indent_within_column():
    item_positions = [
        ("1. a", 0.1, 0.1),
        ("• b", 0.14, 0.2),
        ("• c", 0.143, 0.3),
        ("2. d", 0.1, 0.4),
        ("3. e", 0.55, 0.1),
    ]
    page = [make_text(item, Kind.LIST_ITEM, Box(x, y, x + 0.3, y + 0.05)) for item, x, y in item_positions]
    assert write_paragraphs(page) == ["1. a", "   - b", "   - c", "2. d", "3. e"]
    assert convert_blocks(("List-item", "- a\n  - b\nmore\n- c")) == ["- a", "  - b\n    more", "- c"]


def test_right_to_left_list_nests_by_right_edge():
    boxes = [Box(0.5, 0.1, 0.9, 0.2), Box(0.6, 0.2, 0.9, 0.3), Box(0.5, 0.3, 0.86, 0.4)]
    assert write_paragraphs([make_text("• אב", Kind.LIST_ITEM, box) for box in boxes]) == ["- אב", "- אב", "  - אב"]


def test_heading_levels_follow_numbering():
    headings = [
        "Abstract",
        "## 3 Two line\nheading",
        "Aside",
        "3.2 B",
        "**3.2.1 C**",
        "A.1 D",
        "1.5 million",
        "#### Own",
    ]
    assert convert_blocks(("Title", "#1 in the county"), *(("Section-header", heading) for heading in headings)) == [
        *["# #1 in the county", "## Abstract", "## 3 Two line heading", "### Aside", "### 3.2 B", "#### **3.2.1 C**"],
        *["### A.1 D", "## 1.5 million", "#### Own"],
    ]


def test_bookmark_levels_override_numbering():
    pages = [
        [make_text(title, Kind.HEADING) for title in page] for page in (["Part one", "1 Ships"], ["Notes", "Index"])
    ]
    bookmarks = [Bookmark(1, "Part One", 1), Bookmark(2, "Ships", 1), Bookmark(3, "Notes", 2), Bookmark(1, "Index", 2)]
    assert write_paragraphs(*pages, bookmarks=bookmarks) == ["## Part one", "### 1 Ships", "#### Notes", "## Index"]
    assert write_paragraphs(*pages, bookmarks=bookmarks[:3])[:3] == ["# Part one", "## 1 Ships", "### Notes"]


def test_bookmarked_text_becomes_heading():
    page = [make_text("2.1 By water"), make_text("By air"), make_text("By air", Kind.HEADING)]
    bookmarks = [Bookmark(2, "By water", 1), Bookmark(2, "By air", 1)]
    assert write_paragraphs(page, bookmarks=bookmarks) == ["### 2.1 By water", "By air", "### By air"]


def test_version_is_not_section_number():
    headings = ["3 Use", "3.4 Styles", "Changelog", "1.2.0 (current)", "0.3.1 (2021)"]
    assert [line.split()[0] for line in write_paragraphs([make_text(value, Kind.HEADING) for value in headings])] == [
        "##",
        "###",
        *["##"] * 3,
    ]


def build_pages(*headers):
    return [[make_text(header, Kind.PAGE_HEADER, HEADER_BOX), make_text("Body.")] for header in headers]


def test_constant_header_and_page_numbers_are_removed_unless_kept():
    pages = [
        [*page, make_text(str(page_number), Kind.PAGE_FOOTER, FOOTER_BOX)]
        for page_number, page in enumerate(build_pages("Head", "Head"), 41)
    ]
    assert write_paragraphs(*pages) == ["Body."] * 2
    assert write_paragraphs(*pages, keep_headers_footers=True) == ["Head", "Body.", "41", "Head", "Body.", "42"]


@pytest.mark.parametrize(
    "footer", ["1", "17", "- 17 -", "iv", "Page 1 of 3", "Seite 2 von 9", "1 / 2", "2 of 3", "8 | P a g e"]
)
def test_single_page_retains_its_header_and_loses_its_page_number(footer):
    assert write_paragraphs([*build_pages("Head")[0], make_text(footer, Kind.PAGE_FOOTER, FOOTER_BOX)]) == [
        "Head",
        "Body.",
    ]


@pytest.mark.parametrize(
    "headers",
    [
        ["4711"],
        ["950", "870", "910"],
        ["Invoice 1", "Invoice 2", "Invoice no. 3", "Invoice no. 4"],
        ["Net pay: 1,201.00", "Net pay: 1,202.00"],
        ["Holder: Ada", "Holder: Ben", "Holder: Ada"],
    ],
)
def test_margin_line_that_does_not_repeat_is_retained(headers):
    assert write_paragraphs(*build_pages(*headers))[::2] == headers


@pytest.mark.parametrize(
    ("headers", "expected"),
    [
        (["Ada", "Ada", "Ada", "Ben", "Ben"], ["Ada", "Ben"]),
        (["Ada", "Ben", "Ben", "Ben"], ["Ada", "Ben"]),
        (["Author", "Title"] * 4, ["Author", "Title"]),
        ([f"Harbour Gazette | {number}" for number in (512, 513, 514)], []),
        ([f"Ada, page {number}" for number in (1, 2)] + ["Ben, page 1"], ["Ada, page 1", "Ben, page 1"]),
    ],
)
def test_varying_header_is_retained_once_per_section(headers, expected):
    assert [line for line in write_paragraphs(*build_pages(*headers)) if line != "Body."] == expected


def test_new_section_retains_a_value_that_equals_the_previous_one():
    pages = build_pages("Ada", "Ben", "Cy")
    for page, amount in zip(pages, ("Net 950", "Net 950", "Net 870"), strict=True):
        page.append(make_text(amount, Kind.PAGE_FOOTER, FOOTER_BOX))
    assert write_paragraphs(*pages)[2::3] == ["Net 950", "Net 950", "Net 870"]


def test_repeated_label_of_a_retained_value_is_retained():
    label_box, amounts = Box(0.1, 0.93, 0.3, 0.96), ("1,950.00", "1,870.00")
    pages = [
        [make_text("Net pay", Kind.PAGE_FOOTER, label_box), make_text(value, Kind.PAGE_FOOTER, FOOTER_BOX)]
        for value in amounts
    ]
    assert write_paragraphs(*pages) == ["Net pay", amounts[0], "Net pay", amounts[1]]


def test_labelled_number_on_single_page_is_retained():
    page = [
        make_text("Invoice no.", Kind.PAGE_FOOTER, Box(0.1, 0.93, 0.3, 0.96)),
        make_text("123", Kind.PAGE_FOOTER, FOOTER_BOX),
    ]
    assert write_paragraphs(page) == ["Invoice no.", "123"]


def test_header_that_repeats_a_heading_is_removed():
    assert write_paragraphs([make_text("2 Tides", Kind.HEADING)], *build_pages("CHAPTER 2. TIDES")) == [
        "## 2 Tides",
        "Body.",
    ]


@pytest.mark.parametrize("kinds", [(Kind.PAGE_FOOTER, Kind.PAGE_HEADER), (Kind.TEXT, Kind.TEXT)])
def test_retained_margin_lines_follow_a_joined_sentence(kinds):
    pages = (
        [make_text("printed for Ada Lovelace only", kinds[0], FOOTER_BOX), make_text(SENTENCE_START)],
        [make_text("draft", kinds[1], HEADER_BOX), make_text(SENTENCE_END)],
    )
    assert write_paragraphs(*pages) == [f"{SENTENCE_START} {SENTENCE_END}", "printed for Ada Lovelace only", "draft"]


@pytest.mark.parametrize("kind", [Kind.PAGE_HEADER, Kind.PAGE_FOOTER, Kind.FOOTNOTE])
def test_tables_are_not_joined_across_a_retained_line(kind):
    first, second = (
        [make_table(BOTTOM_BOX, "!Shelf Crates", "North 120")],
        [make_table(TOP_BOX, "!Shelf Crates", "Loft 9")],
    )
    if kind is Kind.PAGE_HEADER:
        second.insert(0, make_text("Holder: Ben", kind, HEADER_BOX))
    else:
        first.append(make_text("Holder: Ben", kind, FOOTER_BOX))
    assert [paragraph[:7] for paragraph in write_paragraphs(first, second)] == ["<table>", "Holder:", "<table>"]


def test_split_document_attributes_written_and_repeated_text_to_pages():
    contents = [make_table(BOTTOM_BOX, "!Shelf Crates", "North 120")], [make_table(TOP_BOX, "!Shelf Crates", "Loft 9")]
    pages = [
        DocumentPage(page_number, [make_text("Head", Kind.PAGE_HEADER, HEADER_BOX), *page])
        for page_number, page in enumerate(contents, 1)
    ]
    first, second = split_document(pages, CONVERT_CONVENTIONS)
    assert ("North" in first.markdown, "Loft" in first.markdown, "Loft" in second.markdown) == (True, False, True)
    assert (first.repeated_text, second.repeated_text) == ("Head", "Head\nShelf\nCrates")


def test_running_line_labelled_as_text_is_removed():
    pages = [
        [
            make_text("Handbook", box=HEADER_BOX),
            make_text("Same."),
            make_text(f"Page {page_number} of 3", box=FOOTER_BOX),
        ]
        for page_number in (1, 2, 3)
    ]
    pages[1][0] = make_text("Handbook", Kind.CAPTION, HEADER_BOX)
    assert write_paragraphs(*pages) == ["Same."] * 3
    pages = [
        [make_text("Results", Kind.HEADING, HEADER_BOX), make_text(f"Invoice {1000 + page_number}", box=FOOTER_BOX)]
        for page_number in (1, 2)
    ]
    assert write_paragraphs(*pages) == ["## Results", "Invoice 1001", "## Results", "Invoice 1002"]


def test_sentence_is_joined_across_footers_footnotes_and_floats():
    first = [
        make_text(SENTENCE_START),
        make_text("A note.", Kind.FOOTNOTE),
        make_text("1", Kind.PAGE_FOOTER, FOOTER_BOX),
    ]
    second = [make_text("Figure 1", Kind.CAPTION), make_text(SENTENCE_END), make_text("Next.")]
    assert write_paragraphs(first, second) == [f"{SENTENCE_START} {SENTENCE_END}", "A note.", "Figure 1", "Next."]
    assert write_paragraphs(first, second, page_marks=True) == [
        *["<!-- page 1 -->", f"{SENTENCE_START} <!-- page 2 -->{SENTENCE_END}"],
        *["<!-- page 1 -->", "A note.", "<!-- page 2 -->", "Figure 1", "Next."],
    ]


def test_word_hyphenated_across_pages_is_joined():
    pages = (
        [make_text("It is for the building depart-")],
        [make_text("ment and its well-")],
        [make_text("known staff.")],
    )
    assert write_paragraphs(*pages) == ["It is for the building department and its well-known staff."]
    assert (
        "department <!-- page 2 -->and its well-known <!-- page 3 -->staff."
        in write_paragraphs(*pages, page_marks=True)[1]
    )


@pytest.mark.parametrize(
    "pages",
    [
        ([make_text(f"{SENTENCE_START}.")], [make_text(SENTENCE_END)]),
        ([make_text(SENTENCE_START)], [make_text("Sold out.")]),
        ([make_text(SENTENCE_START)], [make_text("b) sold")]),
        ([make_text(SENTENCE_START, Kind.HEADING)], [make_text(SENTENCE_END)]),
        ([make_text(SENTENCE_START)], [], [make_text(SENTENCE_END)]),
        ([make_text(SENTENCE_START)], DocumentPage(9, [make_text(SENTENCE_END)])),
        (DocumentPage(1, [make_text(SENTENCE_START)], notice="> Cut short."), [make_text(SENTENCE_END)]),
    ],
)
def test_separate_sentences_are_not_joined(pages):
    assert SENTENCE_START not in write_paragraphs(*pages)[-1]


@pytest.mark.parametrize("rows", [["Loft 9"], ["!Loft 9"], ["!Shelf Crates", "Loft 9"], ["Shelf Crates", "Loft 9"]])
def test_continued_table_is_joined(rows):
    pages = [make_table(BOTTOM_BOX, "!Shelf Crates", "North 120")], [make_table(TOP_BOX, *rows)]
    start = "<table><tr><th>Shelf</th><th>Crates</th></tr><tr><td>North</td><td>120</td></tr>"
    end = "<tr><td>Loft</td><td>9</td></tr></table>"
    assert write_paragraphs(*pages) == [start + end]
    assert write_paragraphs(*pages, page_marks=True) == ["<!-- page 1 -->", f"{start}<!-- page 2 -->{end}"]


@pytest.mark.parametrize(
    ("box", "second"),
    [
        (BOTTOM_BOX, [make_table(TOP_BOX, "!Ship Port", "Ada Leith")]),
        (BOTTOM_BOX, [make_table(TOP_BOX, "Loft 9 1")]),
        (BOTTOM_BOX, [make_table(BOTTOM_BOX, "Loft 9")]),
        (TOP_BOX, [make_table(TOP_BOX, "Loft 9")]),
        (BOTTOM_BOX, [make_text("Table 2", Kind.CAPTION), make_table(TOP_BOX, "Loft 9")]),
    ],
)
def test_separate_tables_are_not_joined(box, second):
    assert "".join(write_paragraphs([make_table(box, "!Shelf Crates", "North 120")], second)).count("<table>") == 2


def test_table_is_joined_across_thousands_of_pages():
    pages = [
        [make_table(Box(0.1, 0.15, 0.9, 0.85), "!Shelf Crates", f"North {page_number}")] for page_number in range(3000)
    ]
    [joined] = write_paragraphs(*pages)
    assert (joined.count("<tr>"), joined.count("Shelf")) == (3001, 1)


def test_page_marks_cover_every_page_and_do_not_end_list():
    item = elements.plain(Kind.LIST_ITEM, None, "b", marker="-", depth=1)
    assert write_paragraphs([], [make_text("• a", Kind.LIST_ITEM)], [item], page_marks=True) == [
        *["<!-- page 1 -->", "<!-- page 2 -->", "- a", "  <!-- page 3 -->", "  - b"]
    ]


def test_picture_is_linked_and_its_text_is_labelled():
    described = elements.markdown(Kind.PICTURE, None, "A map.\n\nIt is old.", described=True)
    page = [Element(Kind.PICTURE, TOP_BOX), elements.markdown(Kind.PICTURE, TOP_BOX, "0\nNorth pier\n-"), described]
    assert write_paragraphs(DocumentPage(1, page, {0: "a (1).pdf.pictures/1.png", 1: "2.png"})) == [
        *["![Picture](a%20%281%29.pdf.pictures/1.png)", "![Picture](2.png)", "> Text in the picture: 0 North pier -"],
        "> Description of the picture:\n>\n> A map.\n>\n> It is old.",
    ]


KINDS = [Kind.TEXT, Kind.LIST_ITEM, Kind.HEADING, Kind.PICTURE, Kind.CODE, Kind.TABLE, Kind.FOOTNOTE]
bodies = st.lists(st.sampled_from([*PROSE_FRAGMENTS, "• ", "1. ", SENTENCE_START, "  "]), max_size=12).map("".join)
any_elements = st.builds(
    lambda build_element, kind, box, body: build_element(kind, box, body),
    *[
        st.sampled_from(choices)
        for choices in ([elements.markdown, elements.plain, elements.html], KINDS, [TOP_BOX, BOTTOM_BOX])
    ],
    bodies,
)


@settings(max_examples=200)
@given(st.lists(st.lists(any_elements, max_size=3), max_size=3))
def test_document_structure_creates_no_active_html(pages):
    html = MarkdownIt().enable("table").render("\n\n".join(write_paragraphs(*pages, page_marks=True)))
    active_tags = HTML_TAG.findall(re.sub(r"<!-- (page \d )?-->", "", html))
    assert [tag for tag in active_tags if not ALLOWED_HTML_TAG.fullmatch(tag)] == []
