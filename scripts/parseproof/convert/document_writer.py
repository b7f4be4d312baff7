"""Assemble one document's Markdown and JSON from its parsed pages, write them, and report the result."""

import dataclasses
import errno
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from parseproof.convert.checks import check_written_pages
from parseproof.convert.image_export import ImageExporter
from parseproof.convert.output_directory import OutputDirectory
from parseproof.convert.page_loader import DocumentWorkerPool
from parseproof.convert.parsed_pages import OutputOptions, PageContent
from parseproof.document.block import Block
from parseproof.document.page import BAD_COORDINATE_ERROR
from parseproof.errors import UserError, escape_control_characters
from parseproof.formats.documents import (
    ConversionIssue,
    ConvertedBlock,
    ConvertedDocument,
    ConvertedPage,
    DocumentResult,
    ExaminedFile,
    PageFrame,
    ParsedPage,
)
from parseproof.postprocess.document import DocumentPage, write_document
from parseproof.storage import read_json

# The flags of a page that has no text: the request failed, the model refused ("apology"), or the response was empty.
_NO_TEXT_FLAGS = {"failed", "apology", "empty"}
_OUTPUT_RETAINED_CAUSE = (
    "its previous output is retained, because this run produced no text for some of its pages; "
    "delete that output to write this run's partial result"
)

_TRUNCATED_CAUSE = "the model's response was truncated"


class DocumentWriter:
    """Write converted documents to the directory `output`. `worker_pool` crops their pictures."""

    def __init__(self, output: OutputDirectory, options: OutputOptions, worker_pool: DocumentWorkerPool) -> None:
        self._output, self._options, self._worker_pool = output, options, worker_pool

    async def write(self, document: ExaminedFile, page_contents: Sequence[PageContent]) -> DocumentResult:
        """Write the Markdown, JSON and pictures of `document`, and return its result.

        A full disk or an exceeded quota raises `OSError`. Any other write error is recorded in the result's `failures`.
        """
        pages = [content.page for content in page_contents]
        file, result = document.file, build_document_result(document, pages)
        options = self._options
        image_exporter = ImageExporter(document, self._output, self._worker_pool)
        try:
            contents = await image_exporter.export_images(page_contents, options.plain_text)
            check_written_pages(  # updates each page's `check` in place, and so also `result.checks`
                pages, contents, document.bookmarks, options.conventions, options.keep_furniture, options.pipe_tables
            )
            markdown, converted_document = assemble_document(document, pages, contents, options)
            contents_by_suffix = {
                ".md": markdown.encode(),
                ".json": msgspec.json.format(msgspec.json.encode(converted_document)) + b"\n",
            }
            output_name = self._output.find_free_name(file.name, contents_by_suffix, file.path, document.sha256)
            if _would_lose_text(self._output.root / output_name, converted_document):
                return _mark_not_written(result, _OUTPUT_RETAINED_CAUSE)
            output_digests = self._output.write_and_reserve(output_name, contents_by_suffix, file.path, document.sha256)
        except OSError as error:
            if error.errno in (errno.ENOSPC, errno.EDQUOT):
                raise
            return _mark_not_written(result, f"its output cannot be written ({error.strerror})")
        return replace(
            result,
            name=output_name,
            outputs=output_digests | image_exporter.outputs,
            failures=result.failures + image_exporter.failures,
        )


def build_document_result(document: ExaminedFile, pages: Sequence[ParsedPage]) -> DocumentResult:
    """Collect the checks, failures and skipped content of `document`, with no output files yet."""
    file = document.file
    # The next three lists contain pairs whose first item is a page number, or None for the whole file.
    # `unrendered` is content that no page image shows: a failure if `is_data_loss`, and otherwise only skipped.
    unrendered = [(None, item) for item in document.unrendered] + [
        (page.number, item) for page in pages for item in page.unrendered
    ]
    failures = [
        (None, file.failed),
        *((None, item.cause) for item in document.unrendered if item.is_data_loss),
        *((page.number, reason.cause) for page in pages if (reason := get_incomplete_reason(page))),
    ]
    skipped = [(None, file.skipped), *((number, item.cause) for number, item in unrendered if not item.is_data_loss)]
    return DocumentResult(
        document=document,
        checks=[page.check for page in pages],
        repairs=Counter(repair for page in pages for repair in page.prediction.repairs),
        failures=[
            ConversionIssue(source=file.source, page=page, cause=escape_control_characters(cause))
            for page, cause in failures
            if cause
        ],
        skipped=[
            ConversionIssue(source=file.source, page=page, cause=escape_control_characters(cause))
            for page, cause in skipped
            if cause
        ],
        # The next run retries a failed request. A page without a `frame` could not be rendered, and is not retried.
        unfinished=any(page.frame and page.prediction.status == "failed" for page in pages),
    )


def _mark_not_written(result: DocumentResult, cause: str) -> DocumentResult:
    """Return `result` with the failure `cause`, marked as unfinished so that the next run retries the document."""
    failure = ConversionIssue(source=result.document.file.source, cause=cause)
    return replace(result, failures=[failure, *result.failures], unfinished=True)


def _would_lose_text(stem: Path, converted: ConvertedDocument) -> bool:
    """Return whether the existing output `stem.md` has text for a page for which `converted` has none."""
    pages_without_text = _find_pages_without_text(converted)
    if not (pages_without_text and Path(f"{stem}.md").exists()):
        return False
    try:
        previous = read_json(Path(f"{stem}.json"), ConvertedDocument)
    except UserError:  # without its JSON file, the existing Markdown may contain any page
        return True
    return bool(pages_without_text & {page.page for page in previous.pages} - _find_pages_without_text(previous))


def _find_pages_without_text(document: ConvertedDocument) -> set[int]:
    return {page.page for page in document.pages if _NO_TEXT_FLAGS.intersection(page.flags)}


class IncompleteReason(NamedTuple):
    """The two descriptions of why a page is incomplete."""

    notice: str  # fixed text that follows "Page N" in the Markdown
    cause: str  # for the JSON and `failures.jsonl` only, since it can quote arbitrary text from a server or a file


def assemble_document(
    document: ExaminedFile, pages: Sequence[ParsedPage], contents: Sequence[DocumentPage], options: OutputOptions
) -> tuple[str, ConvertedDocument]:
    """Return the Markdown and the JSON of `document`. `contents` has the elements and pictures of each of `pages`."""
    has_data_loss = any(item.is_data_loss for item in document.unrendered)
    file_notice = [
        _format_notice("The source file is damaged, or contains content that its pages do not display") + "\n"
    ] * has_data_loss
    converted_pages, blocks, document_pages = [], [], []
    for page, content in zip(pages, contents, strict=True):
        reason = get_incomplete_reason(page)
        document_pages.append(
            dataclasses.replace(content, notice=_format_notice(f"Page {page.number} {reason.notice}"))
            if reason
            else content
        )
        blocks += [_convert_block(block, page.number, page.frame) for block in page.prediction.blocks if page.frame]
        converted_pages.append(
            ConvertedPage(
                page=page.number,
                frame=page.frame,
                incomplete=escape_control_characters(reason.cause) if reason else None,
                flags=page.check.flags,
                repairs=page.prediction.repairs,
                text_agreement=page.check.text_agreement,
            )
        )
    converted = ConvertedDocument(
        source=document.file.source,
        sha256=document.sha256,
        model=options.model,
        mode=options.mode,
        complete=not (
            has_data_loss or len(pages) < document.page_count or any(page.incomplete for page in converted_pages)
        ),
        page_count=document.page_count,
        pages=converted_pages,
        blocks=blocks,
    )
    body = write_document(
        document_pages,
        options.conventions,
        document.bookmarks,
        page_marks=options.page_marks,
        keep_headers_footers=options.keep_furniture,
        pipe_tables=options.pipe_tables,
    )
    return "\n".join(filter(None, [*file_notice, body])), converted


def get_incomplete_reason(page: ParsedPage) -> IncompleteReason | None:
    """Return why `page` is incomplete, or None if it is complete."""
    prediction = page.prediction
    if not page.frame:
        return IncompleteReason("is missing: it could not be rendered", "; ".join(prediction.errors))
    if prediction.status == "failed":
        partial_notice = "may lack a table or chart: a request failed"
        notice = partial_notice if prediction.blocks else "is missing: the model returned no response"
        return IncompleteReason(notice, "; ".join(prediction.errors) or "the model returned no response")
    if loss_causes := [item.cause for item in page.unrendered if item.is_data_loss]:
        return IncompleteReason("may lack text: part of it could not be rendered", "; ".join(loss_causes))
    if prediction.truncated:
        return IncompleteReason(f"may lack text: {_TRUNCATED_CAUSE}", _TRUNCATED_CAUSE)
    if "apology" in page.check.flags:
        return IncompleteReason("is missing: the model refused to transcribe it", "the model's response is a refusal")
    if "empty" in page.check.flags:
        cause = "; ".join(prediction.errors) or "the page is not blank, but the response contains no text"
        return IncompleteReason("is missing: the model's response contains no text", cause)
    # An invalid box loses no text.
    if decode_errors := [error for error in prediction.errors if error != BAD_COORDINATE_ERROR]:
        return IncompleteReason("may lack text: the model's response has errors", "; ".join(decode_errors))
    return None


def _format_notice(text: str) -> str:
    return f"> **Incomplete.** {text}."


def _convert_block(block: Block, page: int, frame: PageFrame) -> ConvertedBlock:
    """Return `block` for the JSON file, with its box converted from page fractions to the units of `frame`."""
    box = None
    if block.box:
        left, right = (round(x * frame.width, 2) for x in (block.box.x1, block.box.x2))
        top, bottom = (round(y * frame.height, 2) for y in (block.box.y1, block.box.y2))
        box = left, top, right, bottom
    return ConvertedBlock(page=page, label=block.label, box=box, text=block.text)
