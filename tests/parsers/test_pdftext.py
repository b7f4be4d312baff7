"""Convert PDFs with the `pdftext` parser in its environment. Increment its `revision` if a result here must change."""

import io
import json

import pymupdf
import pytest
from PIL import Image

from tests.pages.files import write_file
from tests.parsers.pdftext_pages import (
    ASCII_TABLE,
    AUTHORS,
    CODE_LISTING,
    CONTENTS,
    PAGE_DRAWERS,
    PROSE,
    SENTENCE,
    render_html,
)
from tests.support.workflow import parseproof


@pytest.fixture(scope="module")
def output_directory(tmp_path_factory):
    """Convert all pages in one run. The page that `draw_NAME` draws is the document `NAME.pdf`."""
    directory = tmp_path_factory.mktemp("pdftext")
    for draw in PAGE_DRAWERS:
        with pymupdf.open() as document:
            draw(document.new_page())
            write_file(directory / f"in/{draw.__name__.removeprefix('draw_')}.pdf", document.tobytes())
    russian = render_html("Паром отходит в девять утра и перевозит сорок машин. Билеты продаются на борту.")
    Image.open(io.BytesIO(russian)).save(directory / "in/russian.png")
    parseproof("convert", "in", "--output", "out", "--cores", "1", cwd=directory, conda=True, check=False)
    return directory / "out"


def read_markdown(output_directory, name):
    return (output_directory / f"{name}.pdf.md").read_text()


def read_record(output_directory, name):
    return json.loads((output_directory / f"{name}.pdf.json").read_text())


def test_default_model_preserves_symbols_and_styles(output_directory):
    assert read_record(output_directory, "styles")["model"] == "pdftext"
    markdown = read_markdown(output_directory, "styles")
    assert markdown.startswith(r"The fee is \$ 141 for 10<sup>2</sup> m of H<sub>2</sub>O. **Never** run `make clean` ")
    assert "[See fares](https://example.org/fares)" in markdown


def test_columns_follow_header_and_omit_page_number(output_directory):
    expected = f"Harbour Gazette, Volume 12 Left column. {PROSE * 12} Right column. {PROSE * 12}"
    assert read_markdown(output_directory, "columns").split() == expected.split()
    assert [block["class"] for block in read_record(output_directory, "columns")["blocks"]][::3] == [
        "Page-header",
        "Page-footer",
    ]


def test_code_block_keeps_lines_and_indentation(output_directory):
    assert f"```\n{CODE_LISTING}\n```" in read_markdown(output_directory, "code_listing")


def test_page_of_mostly_code_fences_only_code(output_directory):
    sections = (
        f"```\n{ASCII_TABLE}\n```\n\nThe grid at {top} is what the tool prints for the berths."
        for top in (90, 300, 510)
    )
    assert read_markdown(output_directory, "ascii_tables").strip() == "\n\n".join(sections)


def test_short_line_under_heading_is_not_page_header(output_directory):
    assert "Initial release." in read_markdown(output_directory, "changelog").split("\n\n")[1]


def test_table_of_contents_is_list_without_leaders(output_directory):
    assert list(filter(None, read_markdown(output_directory, "contents").splitlines())) == [
        f"- {title} … {page}" for title, page in CONTENTS
    ]


def test_rule_between_letters_becomes_underscore(output_directory):
    assert "Call decode_simple for a short job." in read_markdown(output_directory, "underscore").replace("\\", "")


def test_code_block_keeps_line_numbers(output_directory):
    assert read_markdown(output_directory, "numbered_code").split("```")[1].split() == [
        "101",
        "if",
        "(a)",
        "{",
        "102",
        "b();",
        "103",
        "}",
    ]


def test_wrapped_url_is_joined_without_space(output_directory):
    assert read_markdown(output_directory, "wrapped_url").count("example.org/fares") == 2


def test_sentence_across_columns_is_joined_and_blocks_keep_their_boxes(output_directory):
    assert "A cancelled crossing is refunded in full." in read_markdown(output_directory, "column_break")
    left, right = (block["box"] for block in read_record(output_directory, "column_break")["blocks"])
    assert left[2] < right[0]


@pytest.mark.parametrize(
    ("name", "margin_text"),
    [
        ("side_note", "Amended by Act of 1998"),
        ("line_numbers", "7 8 9 10 11 12 13 14 15 16"),
        ("rotated_stamp", "Received in May"),
    ],
)
def test_margin_text_is_a_block_outside_the_sentence(output_directory, name, margin_text):
    assert SENTENCE in read_markdown(output_directory, name).splitlines()
    assert margin_text in [block["text"] for block in read_record(output_directory, name)["blocks"]]


def test_code_with_comments_in_proportional_font_is_fenced(output_directory):
    expected = "Here is an example\n\n```\n> ## the fare for two adults and a car\n> fare(2)\n```"
    assert expected in read_markdown(output_directory, "commented_code")


def test_definition_has_one_link_and_its_own_paragraph(output_directory):
    assert read_markdown(output_directory, "definitions").strip().split("\n\n")[1:] == [
        f"[**{term}** (https://example.org/{term})](https://example.org/{term}): {author}" for term, author in AUTHORS
    ]


def test_first_row_in_the_fonts_of_its_columns_is_not_a_header(output_directory):
    assert "<table><tr><td>symbol</td><td>a value of type symbol</td>" in read_markdown(
        output_directory, "headerless_table"
    )
    assert "<table><tr><th>Archive</th>" in read_markdown(output_directory, "wrapped_cell")


def test_url_that_wraps_in_a_cell_keeps_its_hyphen(output_directory):
    assert read_markdown(output_directory, "wrapped_cell").count("http://example.org/debian-security/") == 5


def test_hidden_text_is_omitted(output_directory):
    markdown = read_markdown(output_directory, "hidden_text")
    assert "Secret" not in markdown
    assert "White on black is shown" in markdown


def test_rotated_page_has_boxes_in_original_orientation(output_directory):
    assert read_markdown(output_directory, "sideways").split() == f"Turned page. {PROSE * 5}".split()
    [(left, top, right, bottom)] = [block["box"] for block in read_record(output_directory, "sideways")["blocks"]]
    assert (45 < left < right < 250, 75 < top < 180, 670 < bottom < 685) == (True, True, True)


def test_right_to_left_and_vertical_text_are_in_logical_order(output_directory):
    assert "שלום עולם 125 יפה מאוד" in read_markdown(output_directory, "hebrew")
    assert "".join(read_markdown(output_directory, "vertical").split()) == "一番目に窓を開けます最後に鍵をかけます"


@pytest.mark.parametrize(("name", "words"), [("scan", "carries forty cars"), ("garbled", "leaves the harbour at noon")])
def test_invalid_text_layer_falls_back_to_ocr(output_directory, name, words):
    markdown = read_markdown(output_directory, name)
    assert words in markdown
    assert "barge" not in markdown  # this word is only in the scan's covered text layer


def test_stamp_from_text_layer_is_merged_with_ocr_text(output_directory):
    markdown = read_markdown(output_directory, "stamped_scan")
    assert (markdown.count("Exhibit"), markdown.count("forty")) == (1, 2)
    assert markdown.index("Exhibit Il1O0") < markdown.index("ferry")


def test_only_unsupported_script_is_failure(output_directory):
    [failure] = map(json.loads, (output_directory / "failures.jsonl").read_text().splitlines())
    assert (failure["source"], "could not be read" in failure["cause"]) == ("russian.png", True)
