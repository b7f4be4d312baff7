"""Writes the HTML report of `parseproof convert`, whose documents have no annotations and therefore no score."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from parseproof.analysis.formatting import format_page_title, format_percent
from parseproof.analysis.reports.templates import PageListRow, Viewer, ViewerRun, write_report
from parseproof.analysis.reports.viewer_pages import PageFindings, ViewerPage, build_viewer_page, write_viewer_pages
from parseproof.formats.documents import Conversion, DocumentResult, PageCheck, ParsedPage

MAX_LISTED_ROWS = 1000  # per list of documents or failures

# A flag is the name of a check that a page failed.
FLAG_DESCRIPTIONS = {
    "failed": "The page has no response.",
    "apology": "The response is a refusal.",
    "truncated": "The response was truncated at the token limit.",
    "loop": "The response repeats itself.",
    "empty": "The page is not blank, but the response contains no text.",
    "blank": "The page was detected as blank.",
    "rotated": "The page was rotated upright before parsing.",
    "damaged": "Part of the response could not be decoded.",
    "low_agreement": "The output differs widely from the PDF's text layer: words are missing, added or reordered.",
    "missing_text": "Some visible text is neither in the Markdown nor in a saved picture.",
}


class ReportedPage(NamedTuple):
    """A page to show in the viewer, the part of the report that displays page images with their output."""

    page: ParsedPage
    image: str | None  # file name in the viewer directory


def find_page_failures(results: Sequence[DocumentResult]) -> dict[str, list[str]]:
    """Return the failure messages of each affected page, by key. A failure of a whole file affects all of its pages."""
    failures_by_key = {}
    for result in results:
        messages = defaultdict(list)
        for issue in result.failures:
            messages[issue.page].append(f"This {'page' if issue.page else 'file'} is incomplete: {issue.cause}")
        for check in result.checks:
            if page_messages := messages[None] + messages[check.page]:
                failures_by_key[check.key] = page_messages
    return failures_by_key


def write_document_report(
    report: Path,
    viewer_directory: Path,
    conversion: Conversion,
    results: Sequence[DocumentResult],
    pages: Sequence[ReportedPage],
) -> None:
    """Write `report` with flag counts for all pages and a viewer for `pages`.

    `report` must be in the same directory as `viewer_directory` and the Markdown files.
    """
    markdown_urls = {result.document.file.source: quote(f"{result.name}.md") for result in results if result.name}
    failures_by_key = find_page_failures(results)
    write_viewer_pages(
        viewer_directory, (_convert_to_viewer_page(page, markdown_urls, failures_by_key) for page in pages)
    )
    checks, page_count = [page.check for page, _ in pages], conversion.counts["checked_pages"]
    flags = sorted(conversion.flags.items(), key=itemgetter(1), reverse=True)
    rows = [_build_row(index, check, check.key in failures_by_key) for index, check in enumerate(checks)]
    rows_by_filter = {"All pages" if len(checks) == page_count else "Most suspect": rows}
    rows_by_filter["Failed or incomplete"] = [row for row in rows if checks[row.page_index].key in failures_by_key]
    rows_by_filter |= {
        f"Flag: {flag}": [row for row in rows if flag in checks[row.page_index].flags] for flag in conversion.flags
    }
    rows_by_filter["Not checked"] = [row for row in rows if checks[row.page_index].text_agreement is None]
    # A failure of a whole file has the page number None, and links to that file's first item in `pages`, which is
    # sorted worst first.
    keys_by_location = {
        (check.source, number): check.key for check in reversed(checks) for number in (check.page, None)
    }
    write_report(
        report,
        "documents.html",
        Viewer(
            [ViewerRun(heading="", directory_url=viewer_directory.name)],
            [(check.key, format_page_title(check.source, check.page)) for check in checks],
            rows_by_filter,
        ),
        model=conversion.model,
        mode=conversion.mode,
        page_count=page_count,
        markdown_urls=sorted(markdown_urls.items()),
        incomplete_sources={result.document.file.source for result in results if result.failures},
        failures=sorted((issue for result in results for issue in result.failures), key=lambda issue: bool(issue.page)),
        skipped=[issue for result in results for issue in result.skipped],
        list_urls={name: quote(path) for name, path in conversion.files.items()},
        find_page_key=lambda issue: keys_by_location.get((issue.source, issue.page)),
        max_rows=MAX_LISTED_ROWS,
        flagged_count=sum(bool(check.flags) for result in results for check in result.checks),
        flags=[(flag, count, FLAG_DESCRIPTIONS.get(flag, "")) for flag, count in flags],
        text_layer_count=conversion.counts["text_layers"],
        median_agreement=conversion.median_agreement,
    )


def _convert_to_viewer_page(
    reported_page: ReportedPage, markdown_urls: Mapping[str, str], failures_by_key: Mapping[str, list[str]]
) -> ViewerPage:
    page, image = reported_page
    # A tall page is parsed in horizontal strips. Their crops are not shown, since they are in the strip's coordinates.
    crops = [crop for responses in page.responses if not responses.strip for crop in responses.crops]
    findings = _build_findings(page.check, markdown_urls.get(page.check.source))
    if page.prediction.status != "failed":  # otherwise the prediction's errors give the cause
        findings.problems[:0] = failures_by_key.get(page.check.key, [])
    return build_viewer_page(findings, page.prediction, image, crops)


def _build_findings(check: PageCheck, markdown_url: str | None) -> PageFindings:
    metrics = {  # these compare the output with the PDF's text layer
        "text agreement": check.text_agreement,
        "words found": check.text_recall,
        "not invented": check.text_precision,
        "in order": check.text_order,
    }
    return PageFindings(
        key=check.key,
        tags=[f"{name} {format_percent(fraction)}" for name, fraction in metrics.items() if fraction is not None]
        or ["not checked: the page has no text layer"] * ("failed" not in check.flags),
        problems=[FLAG_DESCRIPTIONS.get(flag, flag) for flag in check.flags],
        missing_words=check.missing_words,
        file=markdown_url,
    )


def _build_row(index: int, check: PageCheck, has_failure: bool) -> PageListRow:
    if has_failure:
        return PageListRow(index, "failed" if "failed" in check.flags else "incomplete", css_class="bad")
    if check.flags:
        return PageListRow(index, check.flags[0].replace("_", " "), css_class="bad")
    if check.text_agreement is None:
        return PageListRow(index, "not checked", css_class="warn")
    return PageListRow(index, format_percent(check.text_agreement))
