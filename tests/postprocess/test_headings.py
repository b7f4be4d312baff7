"""Heading levels in a converted document."""

import pytest

from parseproof.document import elements
from parseproof.document.page import Kind
from parseproof.postprocess.conventions import Conventions
from parseproof.postprocess.document import DocumentPage, write_document


@pytest.mark.parametrize(("section", "expected"), [("1.2.2 Internals", "**Note**"), ("Internals", "## Note")])
def test_admonition_title_becomes_bold_text_among_numbered_sections(section, expected):
    page = DocumentPage(1, [elements.plain(Kind.HEADING, None, title) for title in ("Note", section)])
    assert write_document([page], Conventions(escape_html=True)).splitlines()[0] == expected
