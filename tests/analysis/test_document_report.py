"""Opens the report of `convert` in a browser."""

from msgspec.structs import replace
from playwright.sync_api import expect

from parseproof.analysis.reports.documents import ReportedPage, write_document_report
from parseproof.formats.documents import (
    Conversion,
    ConversionIssue,
    DocumentResult,
    ExaminedFile,
    ListedFile,
    PageCheck,
    ParsedPage,
)
from parseproof.formats.predictions import Prediction
from tests.analysis.browser import expect_page_title


def test_document_report_counts_all_pages_and_shows_most_suspect(tab, tmp_path):
    flags = {"d": ["loop"], "b": ["empty"], "a": ["empty"], "c": []}
    checks = [PageCheck(key=key, source="x.pdf", page=number, flags=flags[key]) for number, key in enumerate(flags, 2)]
    checks[1] = replace(checks[1], flags=[], text_agreement=0.9996, missing_words="tide")
    checks[2].flags = []
    pages = [
        ParsedPage(number=check.page, frame=None, prediction=Prediction(key=check.key, markdown=check.key), check=check)
        for check in checks[:3]
    ]
    file = ListedFile(id="0", name="x.pdf", source="x.pdf", path=b"/x.pdf")
    issues = {
        "failures": [ConversionIssue(source="a.pdf", cause="it is locked")],
        "skipped": [ConversionIssue(source="b.doc", cause="it is no PDF")],
    }
    results = [
        DocumentResult(document=ExaminedFile(file=file), name="x #1.pdf", checks=checks),
        DocumentResult(document=ExaminedFile(file=replace(file, source="a.pdf")), **issues),
    ]
    (tmp_path / "x #1.pdf.md").write_text("All of it")
    counts = {"documents": 1, "checked_pages": 4, "text_layers": 0}
    empty_fields = {
        "repairs": {},
        "median_agreement": None,
        "flagged_pages": [],
        "failures": [],
        "skipped": [],
        "renamed": {},
    }
    conversion = Conversion(
        model="m", mode="single", counts=counts, flags={"loop": 1, "empty": 2}, files={}, **empty_fields
    )
    reported_pages = [ReportedPage(page, None) for page in pages]
    write_document_report(tmp_path / "report.html", tmp_path / "files", conversion, results, reported_pages)
    tab.goto((tmp_path / "report.html").as_uri())
    expect_page_title(tab, "x.pdf, page 2")
    expect(tab.locator(".output")).to_have_text("d")
    expect(tab.locator("#viewer h2")).to_have_text("The 3 most suspect pages of 4")
    expect(tab.locator("tr", has_text="empty").locator("b")).to_have_text("2")
    expect(tab.locator("header")).to_contain_text("They do not measure accuracy")
    expect(tab.locator("main > *")).to_contain_text(
        ["Failed: 1 a.pdf it is locked", "Skipped: 1 b.doc it is no PDF", "Documents"]
    )
    expect(tab.locator("#list b")).to_have_text(["loop", "99.9%", "not checked"])
    tab.keyboard.press("j")
    expect(tab.locator(".missing")).to_have_text("tide")
    assert (
        tab.eval_on_selector_all(".run a, #documents a", "links => links.map(link => link.href)")
        == [(tmp_path / "x #1.pdf.md").as_uri()] * 2
    )

    results[0].failures = [ConversionIssue(source="x.pdf", page=3, cause="its scan cannot be decoded")]
    write_document_report(tmp_path / "page.html", tmp_path / "files", conversion, results, reported_pages)
    tab.goto((tmp_path / "page.html").as_uri())
    expect(tab.locator("#list b")).to_have_text(["loop", "incomplete", "not checked"])
    tab.click("#failures a")
    expect(tab.locator(".problem")).to_have_text("This page is incomplete: its scan cannot be decoded")

    results[0].failures = [ConversionIssue(source="x.pdf", cause="its attachments are not converted")]
    write_document_report(tmp_path / "file.html", tmp_path / "files", conversion, results, reported_pages)
    tab.goto((tmp_path / "file.html").as_uri())
    expect(tab.locator("#list b")).to_have_text(["incomplete"] * 3)
    expect(tab.locator(".problem").first).to_have_text("This file is incomplete: its attachments are not converted")
