"""Compare two output directories of `parseproof convert`, and report the pages on which they disagree most.

The two conversions are called A and B. There is no ground truth, so neither is treated as correct.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from statistics import median
from typing import NamedTuple

from parseproof.analysis.formatting import format_count, format_page_title, format_percent
from parseproof.analysis.reports.report_files import REPORT_FILES_DIRECTORY, remove_viewer_files, resolve_report_path
from parseproof.analysis.reports.safe_html import render_markdown
from parseproof.analysis.reports.templates import PageListRow, Viewer, ViewerRun, make_relative_url, write_report
from parseproof.analysis.reports.viewer_pages import PageFindings, ViewerPage, build_viewer_page, write_viewer_pages
from parseproof.analysis.terminal import format_table, join_paragraphs
from parseproof.convert.checks import LOW_AGREEMENT_THRESHOLD
from parseproof.convert.paths import get_report_image_name
from parseproof.convert.text_comparison import compute_agreement, extract_markdown_words
from parseproof.document.markup.html import read_html_table
from parseproof.document.page import HEADER_FOOTER_KINDS
from parseproof.document.table import lay_out_grid
from parseproof.errors import UserError
from parseproof.formats.comparison import Disagreement, DisputedPage
from parseproof.formats.documents import ConvertedDocument
from parseproof.formats.predictions import Prediction
from parseproof.storage import link_or_copy, read_json, read_text, write_json

_MAX_TERMINAL_ROWS = 20
_MAX_REPORTED_PAGES = 500


class DocumentOutput(NamedTuple):
    """One document's output in a converted directory."""

    directory: Path
    json_path: Path  # the JSON file next to its Markdown
    parser: str  # the model and mode, for display
    sha256: str  # of the source document


class ConvertedDirectory(NamedTuple):
    """The documents in an output directory of `convert`."""

    documents: dict[str, DocumentOutput]  # by the source document's name
    unreadable: dict[str, str]  # the error message for each invalid JSON file, by path


def read_converted_directory(directory: Path) -> ConvertedDirectory:
    conversion = ConvertedDirectory(documents={}, unreadable={})
    for json_path in sorted(_find_json_outputs(directory)):
        try:
            document = read_json(json_path, ConvertedDocument)
        except UserError:
            conversion.unreadable[str(json_path)] = "it is not the JSON output of a conversion"
        else:
            parser = f"{document.model}, {document.mode}"
            conversion.documents[document.source] = DocumentOutput(directory, json_path, parser, document.sha256)
    return conversion


def is_converted(directory: Path) -> bool:
    """Return whether `directory` is an output directory of `convert`, as opposed to a benchmark's score directory."""
    # `convert` writes checks.jsonl when it finishes, and a score directory has pages.jsonl.
    return (directory / "checks.jsonl").is_file() or (
        not (directory / "pages.jsonl").exists() and any(_find_json_outputs(directory, pattern="*"))
    )


def find_disagreement(conversion_a: ConvertedDirectory, conversion_b: ConvertedDirectory) -> Disagreement:
    """Compare every page that both conversions contain, and return the pages with the lowest agreement first."""
    pages, exclusion_reasons = [], conversion_a.unreadable | conversion_b.unreadable
    for source in sorted(conversion_a.documents | conversion_b.documents):
        output_a, output_b = conversion_a.documents.get(source), conversion_b.documents.get(source)
        if not (output_a and output_b):
            exclusion_reasons[source] = f"only {'A' if output_a else 'B'} has it"
        elif output_a.sha256 != output_b.sha256:
            exclusion_reasons[source] = "A and B converted different versions of it"
        else:
            texts_a, texts_b = read_page_texts(output_a), read_page_texts(output_b)
            pages += [
                _compare_page(source, page_number, texts_a[page_number], texts_b[page_number])
                for page_number in texts_a
                if page_number in texts_b
            ]
            if unmatched_count := len(texts_a.keys() ^ texts_b.keys()):
                exclusion_reasons[source] = f"{format_count(unmatched_count, 'page')} that only one conversion has"
    if not pages:
        raise UserError("These directories have no page in common. Convert the same documents into both.")
    name_a, name_b = (
        "; ".join(sorted({output.parser for output in conversion.documents.values()}))
        for conversion in (conversion_a, conversion_b)
    )
    return Disagreement(
        a=name_a,
        b=name_b,
        documents=len({page.source for page in pages}),
        median_agreement=median(page.agreement for page in pages),
        exclusion_reasons=exclusion_reasons,
        pages=sorted(pages, key=lambda page: (page.agreement, -page.only_in_a - page.only_in_b)),
    )


def read_page_texts(output: DocumentOutput) -> dict[int, str]:
    """Return each page's text by page number.

    The Markdown has no page boundaries, so the text of a multi-page document is rebuilt from the JSON file's blocks.
    """
    document, block_texts_by_page = read_json(output.json_path, ConvertedDocument), defaultdict(list)
    if len(document.pages) == 1 and document.complete:
        return {document.pages[0].page: read_text(output.json_path.with_suffix(".md"))}
    for block in document.blocks:
        if block.label not in HEADER_FOOTER_KINDS:
            block_texts_by_page[block.page].append(block.text)
    return {page.page: "\n\n".join(block_texts_by_page[page.page]) for page in document.pages}


def format_disagreement(disagreement: Disagreement) -> str:
    differing_pages = [page for page in disagreement.pages if page.agreement < 1]
    rows = [
        (
            format_page_title(page.source, page.page),
            format_percent(page.agreement),
            f"{page.only_in_a:,}",
            f"{page.only_in_b:,}",
            format_percent(page.order),
            format_percent(page.columns),
        )
        for page in differing_pages[:_MAX_TERMINAL_ROWS]
    ]
    median_agreement = format_percent(disagreement.median_agreement)
    return join_paragraphs(
        [
            f"A: {disagreement.a}    B: {disagreement.b}",
            f"{format_count(len(disagreement.pages), 'page')} from {format_count(disagreement.documents, 'document')}",
        ],
        [
            f"The parsers differ on {format_count(len(differing_pages), 'page')}, "
            f"and their median agreement is {median_agreement}.",
            "Without ground truth, this shows which pages to review, not which parser is right.",
        ],
        format_table(("Least agreement", "Agreement", "Words only in A", "Only in B", "Order", "Columns"), rows),
        format_table(
            ("Excluded", "Reason"), list(disagreement.exclusion_reasons.items())[:_MAX_TERMINAL_ROWS], align="left"
        ),
        ["--json lists them all."]
        * (max(len(differing_pages), len(disagreement.exclusion_reasons)) > _MAX_TERMINAL_ROWS),
    )


def _find_json_outputs(directory: Path, pattern: str = "**/*") -> Iterator[Path]:
    """Yield the JSON files matching `pattern` with a Markdown file of the same stem, except in `.parseproof*`."""
    for json_path in directory.glob(f"{pattern}.json"):
        if json_path.with_suffix(".md").is_file() and not json_path.relative_to(directory).parts[0].startswith(
            ".parseproof"
        ):
            yield json_path


def _compare_page(source: str, page_number: int, markdown_a: str, markdown_b: str) -> DisputedPage:
    """Compare two versions of a page. Table cells that are in different columns reduce the agreement by up to half."""
    words_a, words_b = extract_markdown_words(markdown_a), extract_markdown_words(markdown_b)
    agreement = compute_agreement(words_a, words_b)
    shared_word_count = round(agreement.recall * len(words_a))
    column_agreement = _compute_column_agreement(markdown_a, markdown_b)
    return DisputedPage(
        source=source,
        page=page_number,
        agreement=round(agreement.overall * (1 + column_agreement) / 2, 4),
        order=round(agreement.order, 4),
        only_in_a=len(words_a) - shared_word_count,
        only_in_b=len(words_b) - shared_word_count,
        columns=round(column_agreement, 4),
    )


def _compute_column_agreement(markdown_a: str, markdown_b: str) -> float:
    """Of the table cell texts that both versions contain, return the fraction whose column indexes are equal."""
    cells_a, cells_b = (Counter(_locate_cells(markdown)) for markdown in (markdown_a, markdown_b))
    texts_a, texts_b = (Counter(text for text, _ in cells.elements()) for cells in (cells_a, cells_b))
    shared_count = (texts_a & texts_b).total()
    return (cells_a & cells_b).total() / shared_count if shared_count else 1.0


def _locate_cells(markdown: str) -> Iterator[tuple[str, int]]:
    """Yield the words and the column index of each non-empty cell in the HTML and pipe tables of `markdown`."""
    for html in render_markdown(markdown).split("<table>")[1:]:
        for row in lay_out_grid(read_html_table(f"<table>{html.partition('</table>')[0]}</table>")):
            column = 0
            for cell in row:
                if cell and (words := extract_markdown_words(cell.text)):
                    yield " ".join(words), column
                column += cell.colspan if cell else 1


def write_disagreement(
    output_directory: Path,
    disagreement: Disagreement,
    conversion_a: ConvertedDirectory,
    conversion_b: ConvertedDirectory,
) -> Path:
    """Write `disagreement.json` and a side-by-side HTML report to `output_directory`, and return the report's path."""
    report_path = resolve_report_path(output_directory, "disagreement.json")
    write_json(output_directory / "disagreement.json", disagreement)
    # Sorted by source, so that each document is read once.
    pages = sorted(disagreement.pages[:_MAX_REPORTED_PAGES], key=lambda page: (page.source, page.page))
    for letter, conversion in (("A", conversion_a), ("B", conversion_b)):
        remove_viewer_files(output_directory / REPORT_FILES_DIRECTORY / letter)
        write_viewer_pages(
            output_directory / REPORT_FILES_DIRECTORY / letter,
            _build_viewer_pages(pages, conversion, output_directory / REPORT_FILES_DIRECTORY / letter, report_path),
        )
    rows = [
        PageListRow(index, format_percent(page.agreement), css_class="bad" * (page.agreement < LOW_AGREEMENT_THRESHOLD))
        for index, page in enumerate(pages)
    ]
    viewer = Viewer(
        [
            ViewerRun(f"A: {disagreement.a}", f"{REPORT_FILES_DIRECTORY}/A"),
            ViewerRun(f"B: {disagreement.b}", f"{REPORT_FILES_DIRECTORY}/B"),
        ],
        [(_get_page_key(page), format_page_title(page.source, page.page)) for page in pages],
        {"Least agreement": sorted(rows, key=lambda row: pages[row.page_index].agreement)},
    )
    write_report(report_path, "disagreement.html", viewer, disagreement=disagreement)
    return report_path


def _build_viewer_pages(
    pages: Sequence[DisputedPage], conversion: ConvertedDirectory, viewer_directory: Path, report_path: Path
) -> Iterator[ViewerPage]:
    """Yield the viewer's `pages` for one conversion. A page has an image if that conversion's report saved one."""
    for source, document_pages in groupby(pages, lambda page: page.source):
        document = conversion.documents[source]
        texts, markdown_url = (
            read_page_texts(document),
            make_relative_url(document.json_path.with_suffix(".md"), report_path),
        )
        for page in document_pages:
            image_path = document.directory / REPORT_FILES_DIRECTORY / get_report_image_name(document.sha256, page.page)
            if has_image := image_path.is_file():
                link_or_copy(image_path, viewer_directory / image_path.name)
            prediction = Prediction(key=_get_page_key(page), markdown=texts[page.page])
            yield build_viewer_page(
                PageFindings(key=_get_page_key(page), file=markdown_url),
                prediction,
                image_path.name if has_image else None,
                crops=[],
                is_saved=True,  # there is no raw model response to show
            )


def _get_page_key(page: DisputedPage) -> str:
    return f"{page.source}:{page.page}"
