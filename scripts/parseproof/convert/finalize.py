"""Finalize a conversion: join the documents that were split across shards, and write the report and the summary.

A shard is the set of files that one job converts. A large file is split into parts, one for each of several shards. A
suspect page is one that the quality checks in `checks.py` have flagged.
"""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import groupby, islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import msgspec
from msgspec.structs import replace

from parseproof.analysis.reports.documents import ReportedPage, find_page_failures, write_document_report
from parseproof.analysis.reports.report_files import REPORT_FILES_DIRECTORY, list_viewer_files
from parseproof.convert.checks import get_review_priority, has_ocr_layer, has_problem_flag
from parseproof.convert.document_writer import DocumentWriter
from parseproof.convert.output_directory import OutputDirectory
from parseproof.convert.page_loader import (
    DocumentWorkerPool,
    PageRef,
    RenderLimits,
    get_source_path,
    locate_visible_text,
)
from parseproof.convert.parsed_pages import OutputOptions, RecordStore, decode_stored_page
from parseproof.convert.paths import get_report_image_name, write_output_index
from parseproof.errors import UserError
from parseproof.execution.workers import TaskFailure, WorkerPool, map_with_limits
from parseproof.formats.documents import (
    Conversion,
    ConversionIssue,
    DocumentRecord,
    DocumentResult,
    ListedFile,
    PageCheck,
    ParsedPage,
)
from parseproof.migrations.conversions import remove_legacy_files
from parseproof.pages.reader import open_document, render_preview
from parseproof.storage import open_atomic, read_rows, write_json

_MAX_SUMMARY_ITEMS = 20  # in each list of failed, skipped or renamed files
_MAX_SUMMARY_SUSPECT_PAGES = 5

# The report shows this fraction of the pages with thumbnails, the most suspect first, but at least `MIN_IMAGE_COUNT`.
# Further flagged pages are shown without thumbnails, up to `MAX_REPORTED_PAGES` in total.
IMAGE_FRACTION, MIN_IMAGE_COUNT, MAX_REPORTED_PAGES = 0.12, 30, 500


def finalize_conversion(
    shard_results: list[Path],
    conversion: Path,
    index: Path,
    output_directory: Path,
    output_manifest: Path,
    records_directory: Path,
    options: OutputOptions,
    limits: RenderLimits,
    worker_count: int,
) -> dict[str, Any]:
    """Merge the shards' results, write the split documents, the JSONL lists and the report, and return statistics.

    The summary is written to the file `conversion`, and the list of the files that this step wrote in
    `output_directory` to the file `index`. `output_manifest` lists the files in `output_directory` that parseproof may
    overwrite. `records_directory` has each document's record: its cached result and parsed pages.
    """
    part_results = sorted(
        (result for shard in shard_results for result in read_rows(shard, DocumentResult)), key=_get_part_sort_key
    )
    output = OutputDirectory(output_directory, output_manifest, {result.document.file.path for result in part_results})
    record_store = RecordStore(records_directory)
    results, joined_results = [], []
    for _, group in groupby(part_results, key=lambda result: result.document.file.id):
        parts = list(group)
        if parts[0].document.file.parts > 1:
            with WorkerPool(worker_count, limits.resource_limits) as pool:
                worker_pool = DocumentWorkerPool(pool, worker_count, limits)
                joined_results.append(asyncio.run(_join_parts(parts, record_store, output, options, worker_pool)))
        results.append(joined_results[-1] if parts[0].document.file.parts > 1 else parts[0])

    checks = sorted((check for result in results for check in result.checks), key=get_review_priority)
    failures = _sort_issues(issue for result in results for issue in result.failures)
    skipped = _sort_issues(issue for result in results for issue in result.skipped)
    rows_by_list_name: dict[str, list[Any]] = {"checks": checks, "failures": failures, "skipped": skipped}
    output_names = {
        name: output.write(name, {".jsonl": msgspec.json.Encoder().encode_lines(rows)}) + ".jsonl"
        for name, rows in rows_by_list_name.items()
    }
    written_results = [result for result in results if result.name]
    renamed_outputs = {
        result.document.file.source: f"{result.name}.md"
        for result in written_results
        if result.name != result.document.file.name
    }
    agreements = [check.text_agreement for check in checks if check.text_agreement is not None]
    summary = Conversion(
        model=options.model,
        mode=options.mode,
        counts={
            "documents": len(written_results),
            "pages": sum(len(result.checks) for result in written_results),  # of the written documents
            "checked_pages": len(checks),  # including those of documents that were not written
            "incomplete_documents": sum(bool(result.failures) for result in written_results),
            "failures": len(failures),
            "skipped": len(skipped),
            "renamed": len(renamed_outputs),
            "text_layers": len(agreements),  # pages that were compared with the PDF's text layer
        },
        flags=Counter(flag for check in checks for flag in check.flags),
        repairs=sum((Counter(result.repairs) for result in results), Counter()),
        median_agreement=median(agreements) if agreements else None,
        flagged_pages=list(filter(has_problem_flag, checks[:_MAX_SUMMARY_SUSPECT_PAGES])),
        failures=failures[:_MAX_SUMMARY_ITEMS],
        skipped=skipped[:_MAX_SUMMARY_ITEMS],
        renamed=dict(islice(renamed_outputs.items(), _MAX_SUMMARY_ITEMS)),
        files=output_names,
    )
    output_names["report"], report_assets = write_conversion_report(
        output, summary, results, checks, record_store, limits, worker_count
    )
    write_json(conversion, summary)
    output.compact_manifest()
    remove_legacy_files(output_manifest.parent)  # left by parseproof 0.1 and 0.2
    written_names = [*output_names.values(), *(name for result in joined_results for name in result.outputs)]
    fingerprint = write_output_index(index, [*report_assets, *(output_directory / name for name in written_names)])
    # This is stored in the step's receipt. `survey` is the fingerprint of the output files: the workflow reruns the
    # step if the current fingerprint differs. None forces a rerun, to retry a failed request or write.
    return {**summary.counts, "survey": None if any(result.unfinished for result in joined_results) else fingerprint}


async def _join_parts(
    parts: list[DocumentResult],
    records: RecordStore,
    output: OutputDirectory,
    options: OutputOptions,
    worker_pool: DocumentWorkerPool,
) -> DocumentResult:
    """Write a document whose pages were split across shards, from the records of its `parts`."""
    document = parts[0].document
    if unreadable_parts := [part for part in parts if not part.document.page_count]:
        return unreadable_parts[0]
    part_records = [record for part in parts if (record := records.read(part.document.file)) and record.result == part]
    if len(part_records) < len(parts):
        raise UserError(
            f"The stored pages of {document.file.source} are missing or outdated. Rerun the command with --forceall."
        )
    if len({part.document.sha256 for part in parts}) > 1:
        cause = "the file changed during the conversion; rerun the command"
        return DocumentResult(document=document, failures=[ConversionIssue(source=document.file.source, cause=cause)])
    document = replace(document, file=replace(document.file, parts=1))
    pages = [page for record in part_records for page in record.pages]
    await asyncio.gather(
        *(_reload_ocr_layer(page, document.file, worker_pool) for page in pages if has_ocr_layer(page))
    )
    writer = DocumentWriter(output, options, worker_pool)
    result = await writer.write(document, [decode_stored_page(page, options) for page in pages])
    records.write(DocumentRecord(config_hash=part_records[0].config_hash, result=result, pages=pages))
    return result


async def _reload_ocr_layer(page: ParsedPage, file: ListedFile, worker_pool: DocumentWorkerPool) -> None:
    """Read the text of `page.text_lines` from `file` again, since records omit a scan's invisible OCR text layer.

    If that fails, the page retains the quality check result that its shard computed.
    """
    visible_text = await worker_pool.call_on_page(locate_visible_text, PageRef(file, page.number, strip_rows=None))
    if isinstance(visible_text, TaskFailure) or len(visible_text.lines) != len(page.text_lines):
        page.text_lines = []
    else:
        pairs = zip(page.text_lines, visible_text.lines, strict=True)
        page.text_lines = [stored._replace(text=reloaded.text) for stored, reloaded in pairs]


def _get_part_sort_key(result: DocumentResult) -> tuple[str, int]:
    return result.document.file.id, result.document.file.part


def _sort_issues(issues: Iterable[ConversionIssue]) -> list[ConversionIssue]:
    """Sort `issues` by source and page, with those of whole files first."""
    return sorted(issues, key=lambda issue: (issue.page is not None, issue.source, issue.page or 0))


def write_conversion_report(
    output: OutputDirectory,
    conversion: Conversion,
    results: Sequence[DocumentResult],
    checks: Sequence[PageCheck],
    records: RecordStore,
    limits: RenderLimits,
    worker_count: int,
) -> tuple[str, list[Path]]:
    """Write the HTML report, and return its file name and the paths of its assets.

    `checks` must be sorted with the most suspect page first.
    """
    assets_directory = output.root / output.reserve_directory(REPORT_FILES_DIRECTORY)
    failed_keys = find_page_failures(results).keys()
    checks = sorted(checks, key=lambda check: not (has_problem_flag(check) or check.key in failed_keys))
    keys_with_images = {
        check.key
        for check in checks[: min(MAX_REPORTED_PAGES, max(MIN_IMAGE_COUNT, int(IMAGE_FRACTION * len(checks))))]
    }
    flagged_count = sum(bool(check.flags) or check.key in failed_keys for check in checks)
    reported_page_count = max(len(keys_with_images), min(MAX_REPORTED_PAGES, flagged_count))
    page_numbers_by_source: dict[str, set[int]] = defaultdict(set)
    for check in checks[:reported_page_count]:
        page_numbers_by_source[check.source].add(check.page)

    pages_by_key: dict[str, ReportedPage] = {}
    thumbnail_sources: dict[Path, tuple[Path, int]] = {}
    for document in (result.document for result in results if result.document.file.source in page_numbers_by_source):
        record = records.read(document.file)
        for page in record.pages if record else ():
            if page.number in page_numbers_by_source[document.file.source]:
                has_image = page.frame and page.check.key in keys_with_images
                image_name = get_report_image_name(document.sha256, page.number) if has_image else None
                pages_by_key[page.check.key] = ReportedPage(page, image_name)
                thumbnail_sources |= (
                    {assets_directory / image_name: (get_source_path(document.file), page.number)} if image_name else {}
                )
    _update_thumbnails(assets_directory, thumbnail_sources, limits, worker_count)

    reported_pages = [pages_by_key[check.key] for check in checks[:reported_page_count] if check.key in pages_by_key]
    with TemporaryDirectory() as temporary_directory:
        write_document_report(
            temporary_report := Path(temporary_directory, "report.html"),
            assets_directory,
            conversion,
            results,
            reported_pages,
        )
        name = output.write("report", {".html": temporary_report.read_bytes()})
    return f"{name}.html", list(assets_directory.iterdir())


def _update_thumbnails(
    directory: Path, sources: dict[Path, tuple[Path, int]], limits: RenderLimits, worker_count: int
) -> None:
    """Make `directory` contain exactly the thumbnails in `sources`. A page that fails to render gets none.

    `sources` maps each thumbnail's path to the path of its document and its page number.
    """
    for path in set(list_viewer_files(directory, "*.jpg")) - sources.keys():
        path.unlink()
    if tasks := [(path, *source) for path, source in sources.items() if not path.exists()]:
        list(map_with_limits(_make_thumbnail, tasks, min(worker_count, len(tasks)), limits.resource_limits))


def _make_thumbnail(task: tuple[Path, Path, int]) -> None:
    thumbnail_path, source_path, page_number = task
    open_document(source_path).reveal_form_values(page_number)  # `render_preview` reuses this open document
    with open_atomic(thumbnail_path) as file:
        file.write(render_preview(source_path, page_number))
