import pytest

from parseproof.convert.document_writer import assemble_document
from parseproof.convert.parsed_pages import OutputOptions
from parseproof.document import elements
from parseproof.document.block import Block
from parseproof.document.box import Box
from parseproof.document.page import Kind
from parseproof.formats.documents import ExaminedFile, ListedFile, PageCheck, PageFrame, ParsedPage, UnrenderedContent
from parseproof.formats.predictions import Prediction
from parseproof.postprocess.conventions import Conventions
from parseproof.postprocess.document import DocumentPage
from tests.postprocess.replies import build_prediction, format_block

FRAME = PageFrame(width=600, height=800, unit="pt", scale=0.5)


def assemble_pages(*pages, data_loss_cause=None):
    """Assemble `pages`, each of which is the fields of a prediction, or the cause of a rendering failure."""
    file = ListedFile(id="0", name="a.pdf", source="a.pdf", path=b"/a.pdf")
    parsed_pages = [
        ParsedPage(
            number=number,
            frame=None if isinstance(page, str) else FRAME,
            prediction=Prediction(key="k", **({"markdown": "", "errors": [page]} if isinstance(page, str) else page)),
            check=PageCheck(key="k", source="a.pdf", page=number),
        )
        for number, page in enumerate(pages, 1)
    ]
    contents = [
        DocumentPage(page.number, [elements.markdown(Kind.PAGE, None, page.prediction.markdown)])
        for page in parsed_pages
    ]
    document = ExaminedFile(file=file, unrendered=[UnrenderedContent(data_loss_cause, True)] if data_loss_cause else [])
    return assemble_document(
        document,
        parsed_pages,
        contents,
        OutputOptions(model="m", mode="single", protocol="", conventions=Conventions()),
    )


def test_pages_are_joined_and_boxes_are_in_the_source_frame():
    blocks = [Block("Title", Box(0.1, 0.25, 0.5, 0.5), "Two"), Block("Text", None, "Three")]
    markdown, converted = assemble_pages(
        {"markdown": "One\n"}, {"markdown": ""}, {"markdown": "# Two", "blocks": blocks}
    )
    assert (markdown, converted.complete) == ("One\n\n# Two\n", True)
    assert [(block.page, block.label, block.box) for block in converted.blocks] == [
        (3, "Title", (60, 200, 300, 400)),
        (3, "Text", None),
    ]


def test_incomplete_page_has_notice_without_its_cause():
    markdown, converted = assemble_pages(
        "it hung",
        {"markdown": "", "status": "failed", "errors": ["HTTP 502: <script>"]},
        {"markdown": "Half", "truncated": True},
        {"markdown": "Whole"},
    )
    assert markdown.split("\n\n") == [
        "> **Incomplete.** Page 1 is missing: it could not be rendered.",
        "> **Incomplete.** Page 2 is missing: the model returned no response.",
        "Half",
        "> **Incomplete.** Page 3 may lack text: the model's response was truncated.",
        "Whole\n",
    ]
    assert [page.incomplete for page in converted.pages][:2] == ["it hung", "HTTP 502: <script>"]
    assert not converted.complete


@pytest.mark.parametrize(
    ("protocol", "response", "cause"),
    [
        ("nemotron", format_block("Text", "One") + "<x_0.1><y_0.9>Two", "an unclosed block was left out"),
        ("nemotron", format_block("Text", "One") + "Two", "text outside any block was left out"),
        ("nemotron", format_block("Text", "One", ("?", 0, 1, 1)), None),
        ("doctags", "<text>One</text>", None),
        ("doctags", "<otsl>Two<fcel>One<nl></otsl>", "text outside any cell was left out"),
        ("doctags", "<chart><fcel>One<nl>Two</chart>", "text outside any cell was left out"),
        ("doctags", "<chart><bar_chart><fcel>One<nl></chart>", None),
    ],
)
def test_page_is_incomplete_for_lost_text_but_not_for_lost_box(protocol, response, cause):
    page = build_prediction(response, "convert", protocol)
    markdown, converted = assemble_pages({"markdown": page.markdown, "status": page.status, "errors": page.errors})
    assert (page.status, converted.pages[0].incomplete, converted.complete) == ("partial", cause, not cause)
    assert ("Page 1 may lack text" in markdown) == bool(cause)


def test_damaged_file_has_notice():
    markdown, converted = assemble_pages({"markdown": "One"}, data_loss_cause="cut short")
    assert (markdown.startswith("> **Incomplete.**"), converted.complete) == (True, False)
