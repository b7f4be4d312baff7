"""Decoding of `pdftext`'s responses: the stored format, column breaks and reading order. No PDF is needed."""

import msgspec
import pytest

from parseproof.document.box import Box
from parseproof.formats.replies import Reply
from parseproof.parsers.pdftext.layout_items import LayoutItem, PageExtraction, sort_items
from parseproof.parsers.pdftext.parser import decode
from parseproof.postprocess.conventions import Conventions
from parseproof.postprocess.writer import MarkdownWriter

LEFT_COLUMN, RIGHT_COLUMN = Box(0.1, 0.1, 0.48, 0.9), Box(0.52, 0.1, 0.9, 0.9)
SENTENCE_START, SENTENCE_END = "The contents must on no account be", "sold to customers."


def test_response_stored_by_version_0_3_decodes():
    stored = '{"pieces":[{"kind":"Text","box":[0.1,0.1,0.5,0.2],"text":"Tides"}],"known":[[0.1,0.1,0.5,0.2]]}'
    page = decode(Reply(key="k", raw_out=stored))
    assert (page.status, [element.box for element in page.elements]) == ("ok", [Box(0.1, 0.1, 0.5, 0.2)])


@pytest.mark.parametrize("response_text", ["", "{", '{"pieces": [{"kind": 1}]}', "[" * 10**5])
def test_malformed_response_decodes(response_text):
    assert decode(Reply(key="k", raw_out=response_text)).status in ("empty", "raw_fallback")


def write_markdown(*items):
    page = decode(Reply(key="k", raw_out=msgspec.json.encode(PageExtraction(list(items))).decode()))
    return MarkdownWriter(Conventions(charts="tables", escape_html=True)).write_markdown(page.elements)


def test_sentence_is_joined_across_caption_and_three_columns():
    columns = [Box(0.1 + 0.28 * index, 0.3, 0.35 + 0.28 * index, 0.9) for index in range(3)]
    assert write_markdown(
        LayoutItem("Text", columns[0], SENTENCE_START),
        LayoutItem("Caption", Box(0.38, 0.2, 0.63, 0.25), "Figure 1"),
        LayoutItem("Text", columns[1], "<i>lent or</i>", styled=True),
        LayoutItem("Text", columns[2], "sold at < 5 & up."),
    ).split("\n\n") == [f"{SENTENCE_START} *lent or* sold at < 5 & up.", "Figure 1"]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (LayoutItem("Text", LEFT_COLUMN, f"{SENTENCE_START}."), LayoutItem("Text", RIGHT_COLUMN, SENTENCE_END)),
        (LayoutItem("Text", LEFT_COLUMN, SENTENCE_START), LayoutItem("Text", RIGHT_COLUMN, SENTENCE_END.capitalize())),
        (
            LayoutItem("Text", LEFT_COLUMN._replace(y2=0.12), SENTENCE_START),
            LayoutItem("Text", RIGHT_COLUMN._replace(y2=0.12), SENTENCE_END),
        ),
        (
            LayoutItem("Text", LEFT_COLUMN._replace(x2=0.75), SENTENCE_START),
            LayoutItem("Text", RIGHT_COLUMN._replace(x1=0.8), SENTENCE_END),
        ),
        (
            LayoutItem("Text", LEFT_COLUMN._replace(y2=0.4), SENTENCE_START),
            LayoutItem("Text", LEFT_COLUMN._replace(y1=0.5), SENTENCE_END),
        ),
    ],
    ids=["full stop", "capital", "label and value", "sidebar", "same column"],
)
def test_unrelated_blocks_are_not_joined(first, second):
    assert write_markdown(first, second) == f"{first.text}\n\n{second.text}"


def test_italic_text_is_not_joined_with_upright_text():
    markdown = write_markdown(
        LayoutItem("Text", LEFT_COLUMN, f"<i>{SENTENCE_START}</i>", styled=True),
        LayoutItem("Text", RIGHT_COLUMN, SENTENCE_END),
    )
    assert markdown == f"*{SENTENCE_START}*\n\n{SENTENCE_END}"


def test_picture_behind_two_columns_does_not_hide_the_gutter():
    items = [LayoutItem("Picture", Box(0, 0, 1, 0.5))] + [
        LayoutItem("Text", column._replace(y1=top, y2=top + 0.18))
        for column in (LEFT_COLUMN, RIGHT_COLUMN)
        for top in (0.1, 0.3, 0.51)
    ]
    assert sort_items(items[::-1]) == items
