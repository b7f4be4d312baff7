"""Text that a model omits is flagged, or saved as a picture, whatever the response's labels and boxes."""

from collections import Counter

import pymupdf
import pytest

from parseproof.convert.checks import is_loop
from parseproof.convert.text_comparison import VisibleText, has_missing_line, has_unread_text
from parseproof.document import elements
from parseproof.document.box import Box
from parseproof.document.elements import plain
from parseproof.document.loops import has_repeated_phrase
from parseproof.document.page import Kind
from parseproof.formats.documents import TextLine, TextRegion
from tests.convert.test_job import NO_REPAIRS
from tests.pages.files import write_file
from tests.support.server import format_block

TITLE = "Notice to berth holders"
LINES = [
    "The harbour closes for dredging on the first of March.",
    "Vessels longer than twelve metres must leave by Friday.",
    "Fuel remains available from the southern pontoon only.",
    "Fees for that month are waived, and refunded by post.",
]
TITLE_BOX, BODY_BOX = (0.05, 0.15, 0.9, 0.25), (0.05, 0.3, 0.95, 0.7)
TITLE_BLOCK, BODY = format_block("Title", TITLE_BOX, TITLE), " ".join(LINES)
MARKDOWN_ENTRY = {"protocol": "markdown"}


def write_notice(converter, is_scan, footers=("",), rotation=0):
    """Write one page for each of `footers`, and return the file's name."""
    with pymupdf.open() as document:
        for footer in footers:
            page = document.new_page(width=320, height=240)
            page.insert_text((20, 54), TITLE, fontsize=14)
            page.insert_text((20, 90), LINES, lineheight=2)
            page.insert_text((20, 230), footer, fontsize=8)
            page.set_rotation(rotation)
        name = "notice.png" if is_scan else "notice.pdf"
        write_file(
            converter.input_directory / name, page.get_pixmap(dpi=150).tobytes("png") if is_scan else document.tobytes()
        )
    return name


def convert_notice(converter, response, is_scan=True, entry=(), **options):
    """Convert the notice with `response` as the model's output. Return its Markdown, and its first page's JSON."""
    name = write_notice(converter, is_scan, **options)
    converter.respond = response if callable(response) else lambda width: response
    converter(entry=entry)
    return converter.read_markdown(name), converter.read_json(name)["pages"][0]


@pytest.mark.parametrize("is_scan", [False, True])
@pytest.mark.parametrize(
    ("response", "entry", "is_flagged"),
    [
        (TITLE_BLOCK + format_block("Text", BODY_BOX, BODY), (), False),
        (TITLE_BLOCK, (), True),
        (TITLE_BLOCK + format_block("Text", BODY_BOX, LINES[0]), (), True),
        (f"# {TITLE}\n\n{BODY}", MARKDOWN_ENTRY, False),
        (f"# {TITLE}\n\n{LINES[0]}", MARKDOWN_ENTRY, True),
    ],
    ids=["complete", "no block", "short block", "complete markdown", "short markdown"],
)
def test_omitted_text_is_flagged(convert, is_scan, response, entry, is_flagged):
    _, page = convert_notice(convert, response, is_scan, entry)
    assert ("missing_text" in page["flags"]) == is_flagged


def test_omitted_text_of_rotated_scan_is_flagged(convert):
    assert convert_notice(convert, TITLE, entry=MARKDOWN_ENTRY, rotation=90)[1]["flags"] == ["missing_text"]


def test_wrong_word_in_an_ocr_layer_is_not_missing_text():
    line = TextLine(Box(0.1, 0.1, 0.9, 0.2), "Smith 1967", is_ocr_layer=True)
    arguments = Counter(["1967"]), ["smith", "1987"]
    assert not has_missing_line([line], *arguments)
    assert has_missing_line([line._replace(is_ocr_layer=False)], *arguments)


def test_text_region_below_heading_is_assigned_to_paragraph():
    heading, paragraph = (
        plain(Kind.HEADING, Box(0.1, 0.1, 0.9, 0.11), "Fees"),
        plain(Kind.TEXT, Box(0.1, 0.11, 0.9, 0.3), BODY),
    )
    assert not has_unread_text(VisibleText([], [TextRegion(Box(0.1, 0.11, 0.9, 0.12), 30)]), [heading, paragraph])


@pytest.mark.parametrize("label", ["Picture", "Table", "Formula", "Text"])
def test_region_without_text_is_saved_as_a_picture(convert, label):
    markdown, page = convert_notice(convert, TITLE_BLOCK + format_block(label, BODY_BOX, ""))
    assert (f"![{label}](notice.png.pictures/" in markdown, page["flags"]) == (True, [])


@pytest.mark.parametrize(
    ("footers", "flags"), [(["Harbour office"] * 2, []), (["Net pay 1,950", "Net pay 1,870"], ["missing_text"])]
)
def test_model_may_omit_only_a_repeated_footer(convert, footers, flags):
    _, page = convert_notice(convert, f"{TITLE}\n\n{BODY}", False, MARKDOWN_ENTRY, footers=footers)
    assert (page["flags"], page["text_agreement"] == 1) == (flags, not flags)


def test_checks_measure_the_written_markdown(convert, monkeypatch):
    """The patch drops an element after decoding."""
    monkeypatch.setattr("parseproof.postprocess.document.arrange_margin_lines", lambda page: page[:1])
    markdown, page = convert_notice(convert, TITLE_BLOCK + format_block("Text", BODY_BOX, BODY), is_scan=False)
    assert (markdown, page["flags"]) == (f"# {TITLE}\n", ["low_agreement", "missing_text"])


@pytest.mark.parametrize("is_scan", [False, True])
@pytest.mark.parametrize("step", [0, 0.001])
def test_loop_that_ends_with_stop_is_retried_and_incomplete(convert, is_scan, step):
    response = "".join(format_block("Text", (0.05, 0.15 + step * index, 0.9, 0.25), TITLE) for index in range(20))
    _, page = convert_notice(convert, response, is_scan, {"repairs": NO_REPAIRS | {"loops": True}})
    assert (page["flags"][0], page["incomplete"]) == ("loop", "the response repeats itself")
    assert len(convert.server.requests) == 3


@pytest.mark.parametrize(("printed_count", "expected"), [(12, False), (2, True)])
def test_is_loop_counts_text_layer_repeats_across_line_numbers(printed_count, expected):
    text_layer = "".join(f"{index} {TITLE}\n" for index in range(printed_count))
    assert is_loop([elements.plain(Kind.TEXT, None, f"{TITLE} " * 12)], text_layer, False) == expected


def test_retry_replaces_a_loop_that_ends_with_stop(convert):
    responses = iter([TITLE_BLOCK * 20, TITLE_BLOCK + format_block("Text", BODY_BOX, BODY)])
    markdown, page = convert_notice(convert, lambda _: next(responses), entry={"repairs": NO_REPAIRS | {"loops": True}})
    assert (BODY in markdown, page["flags"], page["incomplete"]) == (True, ["loop"], None)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"{TITLE}\n" * 10, True),
        (f"{BODY} {f'{TITLE} ' * 12} {BODY}", True),
        (f"{TITLE}\n" * 9, False),
        ("Yes No " * 20, False),
        ("0.00 " * 500, False),
        ("".join(f"{number}. {TITLE}\n" for number in range(50)), False),
    ],
    ids=["ten repeats", "in the middle", "nine repeats", "short options", "numbers", "numbered lines"],
)
def test_has_repeated_phrase_requires_ten_copies_with_letters(text, expected):
    assert has_repeated_phrase(text) == expected
