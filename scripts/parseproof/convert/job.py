"""Convert one shard (one job's share of the input files) to Markdown and JSON.

Pages are streamed to the parser, and each document is written as soon as all of its pages are parsed. An image that is
too tall for the model is split into horizontal strips, each of which is parsed like a page.
"""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Iterable
from contextlib import aclosing
from itertools import groupby, pairwise
from pathlib import Path
from typing import Any

from msgspec import Struct, to_builtins
from msgspec.structs import replace

from parseproof.convert.checks import LOOP_ERROR, check_page, is_loop, lacks_output, redact_missing_words
from parseproof.convert.discovery import select_page_numbers
from parseproof.convert.document_writer import DocumentWriter, build_document_result
from parseproof.convert.output_directory import OutputDirectory
from parseproof.convert.page_loader import DocumentPageLoader, DocumentWorkerPool, PageRef, RenderLimits
from parseproof.convert.parsed_pages import OutputOptions, PageContent, RecordStore, join_strips
from parseproof.convert.paths import write_output_index
from parseproof.convert.text_comparison import has_unread_text, mark_lines_in_pictures
from parseproof.execution.progress import create_progress_bar
from parseproof.execution.workers import WorkerPool
from parseproof.formats.documents import (
    DocumentRecord,
    DocumentResult,
    ExaminedFile,
    ListedFile,
    ParsedPage,
    StripResponses,
)
from parseproof.formats.replies import PageReplies, Runtime
from parseproof.inference.page_pipeline import parse_pages
from parseproof.inference.requests import ClientConfig, RequestSettings
from parseproof.inference.runner import InferenceRunner, open_runner
from parseproof.parsers import NoReplyError, load_parser
from parseproof.postprocess.parts import decode_all_parts
from parseproof.predictions.pages import PageResponses, predict_page
from parseproof.provenance.packages import get_installed_packages
from parseproof.storage import read_json, read_rows, write_rows
from parseproof.storage.hashes import hash_value


class ConversionConfig(Struct, kw_only=True):
    """Everything besides the model's identity that determines a document's output."""

    requests: RequestSettings
    output: OutputOptions
    limits: RenderLimits
    pages: list[list[int]]  # the `[first, last]` ranges of `--pages`; empty for all pages
    code: str  # the digest of the source code that converts documents


def convert_shard(
    runtime: Path,
    document_results: Path,
    index: Path,
    listing: Path,
    output_directory: Path,
    output_manifest: Path,
    records_directory: Path,
    results_directory: Path,
    config: ConversionConfig,
    client_config: ClientConfig,
    log: Path,
    worker_count: int,
) -> dict[str, Any]:
    """Convert the files in `listing` into `output_directory`, and return the job's statistics.

    `runtime` describes the model, and `output_manifest` lists the files that parseproof may overwrite.
    `document_results` receives one result for each input file, and `index` the paths of the output files.
    `records_directory` caches each parsed document (its "record"), and `results_directory` has the response cache.
    """
    model_runtime, files = read_json(runtime, Runtime), list(read_rows(listing, ListedFile))
    config_hash = hash_value([model_runtime.identity, to_builtins(config), get_installed_packages()])
    output = OutputDirectory(output_directory, output_manifest, {file.path for file in files})
    record_store = RecordStore(records_directory)

    async def convert_files(pool: WorkerPool) -> tuple[list[DocumentResult], dict[str, Any]]:
        converter = _ShardConverter(
            config, config_hash, DocumentWorkerPool(pool, worker_count, config.limits), record_store, output
        )
        async with open_runner(
            config.output.model, model_runtime, client_config, results_directory, log, worker_count
        ) as runner:
            await converter.convert(runner, files, lookahead=2 * worker_count)
        return converter.results, runner.stats

    with WorkerPool(worker_count, config.limits.resource_limits) as pool:
        shard_results, stats = asyncio.run(convert_files(pool))
    write_rows(document_results, sorted(shard_results, key=lambda result: result.document.file.id))
    output_paths = [output_directory / name for result in shard_results for name in result.outputs]
    fingerprint = write_output_index(index, output_paths + [record_store.get_path(file) for file in files])
    unfinished_count = sum(result.unfinished for result in shard_results)
    return {
        "files": len(shard_results),
        "unfinished": unfinished_count,
        # The workflow reruns this step unless this stored field equals the output files' current fingerprint.
        "survey": None if unfinished_count else fingerprint,
        **stats,
    }


class _PendingDocument(Struct):
    """A document with pages that are still being parsed."""

    document: ExaminedFile
    page_refs: list[PageRef]
    # The parsed pages so far, by page number and the strip's top and bottom pixel rows (None for a whole page).
    contents: dict[tuple[int, tuple[int, int] | None], PageContent] = {}


class _ShardConverter:
    """Convert files, reusing the stored records of unchanged documents. `results` collects one item for each file."""

    def __init__(
        self,
        config: ConversionConfig,
        config_hash: str,
        worker_pool: DocumentWorkerPool,
        records: RecordStore,
        output: OutputDirectory,
    ) -> None:
        self.results: list[DocumentResult] = []
        self._config, self._config_hash, self._worker_pool = config, config_hash, worker_pool
        self._records, self._output = records, output
        self._writer = DocumentWriter(output, config.output, worker_pool)
        self._parser = load_parser(config.requests.protocol)
        self._pending: dict[str, _PendingDocument] = {}

    async def convert(self, runner: InferenceRunner, files: list[ListedFile], lookahead: int) -> None:
        """Convert `files`. The metadata of up to `lookahead` further files is read in the background."""
        loaders = self._create_page_loaders([file for file in files if not self._reuse_record(file)], lookahead)
        with create_progress_bar("Converting") as progress_bar:
            async with aclosing(
                parse_pages(runner, self._config.requests, loaders, [self._config.output.mode])
            ) as parsed_pages:
                async for loader, page_responses in parsed_pages:
                    file, page_number, strip_rows = loader.page_ref
                    pending = self._pending[file.id]
                    pending.contents[page_number, strip_rows] = await self._build_page_content(loader, page_responses)
                    if len(pending.contents) == len(pending.page_refs):
                        await self._finish_document(self._pending.pop(file.id))
                    progress_bar.update()

    async def _create_page_loaders(self, files: list[ListedFile], lookahead: int) -> AsyncIterator[DocumentPageLoader]:
        """Yield a loader for each page or strip to parse. A file with nothing to parse gets its result immediately."""
        async for document in self._read_metadata_ahead(files, lookahead):
            file, page_numbers = document.file, select_page_numbers(self._config.pages, document.page_count)
            if document.page_count and not page_numbers:
                skip_reason = f"--pages selects none of its {document.page_count:,} pages"
                document = ExaminedFile(file=replace(file, skipped=skip_reason))
            if not document.page_count:
                self.results.append(build_document_result(document, []))
            elif not self._reuse_record(file, document.sha256):
                pending = _PendingDocument(document, _list_page_refs(document, page_numbers))
                if pending.page_refs:
                    self._pending[file.id] = pending
                else:
                    await self._finish_document(pending)
                for page_ref in pending.page_refs:
                    yield DocumentPageLoader(self._worker_pool, page_ref, self._config.requests.repairs)

    async def _read_metadata_ahead(self, files: Iterable[ListedFile], lookahead: int) -> AsyncIterator[ExaminedFile]:
        tasks: deque[asyncio.Task[ExaminedFile]] = deque()
        for file in files:
            tasks.append(asyncio.create_task(self._worker_pool.read_file_metadata(file)))
            if len(tasks) > lookahead:
                yield await tasks.popleft()
        while tasks:
            yield await tasks.popleft()

    def _reuse_record(self, file: ListedFile, sha256: str | None = None) -> bool:
        """Reuse the previous result for `file`, and return whether that was possible.

        The file's path, size and timestamps must be unchanged, or else it must have the same `sha256` and no previous
        failure.
        """
        record = self._records.read(file)
        if not record or record.config_hash != self._config_hash or (result := record.result).unfinished:
            return False
        previous = result.document
        is_unmodified = previous.file == file
        has_same_content = previous.sha256 == sha256 and previous.file.source == file.source and not result.failures
        if not ((is_unmodified or has_same_content) and self._output.reuse_outputs(result.outputs, file.path)):
            return False
        if not is_unmodified:
            result.document = replace(previous, file=file)
            self._records.write(record)
        self.results.append(result)
        return True

    async def _build_page_content(self, loader: DocumentPageLoader, page_responses: PageReplies) -> PageContent:
        """Decode and check one page, or one strip of a page.

        `page_responses.direct` is the response for the full image, and `modes` has the responses for its crops.
        """
        (file, page_number, _), options = loader.page_ref, self._config.output
        try:
            # The page's dimensions, and the content that its image does not show.
            page_frame, unrendered = await loader.get_metadata()
            visible_text = await loader.locate_visible_text()
        except NoReplyError as error:  # the page cannot be rendered
            prediction, _ = predict_page(
                PageResponses(loader.key, failure=str(error)), self._parser, options.conventions
            )
            check = check_page(file, page_number, prediction, text_layer="", has_ink=True)
            return PageContent(ParsedPage(number=page_number, frame=None, prediction=prediction, check=check), [])
        mode_responses = page_responses.modes[options.mode]
        responses = PageResponses(loader.key, page_responses.direct, mode_responses.crops, mode_responses.failure)
        prediction, elements = predict_page(responses, self._parser, options.conventions)
        text_layer = "\n".join(line.text for line in visible_text.lines)
        shows_unread_text = False  # whether the image has text that is in neither the text layer nor the response
        if page_responses.direct:
            visible_text = visible_text.rotate(page_responses.direct.rotation)
            shows_unread_text = has_unread_text(visible_text, elements)
            # `elements` has no exact duplicates, so decode the response again to detect runaway repetition.
            elements_with_duplicates = decode_all_parts(self._parser.decode, page_responses.direct).elements
            if not mode_responses.failure and is_loop(elements_with_duplicates, text_layer, shows_unread_text):
                prediction = replace(prediction, status="partial", errors=[*prediction.errors, LOOP_ERROR])
        # `has_ink` means not blank. It matters only for a page without output, so only such an image is examined.
        has_ink = not lacks_output(prediction, text_layer) or await loader.has_ink()
        page = ParsedPage(
            number=page_number,
            frame=page_frame,
            prediction=prediction,
            check=check_page(file, page_number, prediction, text_layer, has_ink, shows_unread_text),
            unrendered=unrendered,
            responses=[StripResponses(reply=page_responses.direct, crops=mode_responses.crops)]
            if page_responses.direct
            else [],
            text_lines=mark_lines_in_pictures(visible_text.lines, elements),
        )
        redact_missing_words(page)
        return PageContent(page, [elements] * len(page.responses))  # one list of elements for each response

    async def _finish_document(self, pending: _PendingDocument) -> None:
        """Write the document and its record. `finalize_conversion` writes a document that is split across shards."""
        document, strip_contents = (
            pending.document,
            (pending.contents[number, strip_rows] for _, number, strip_rows in pending.page_refs),
        )
        contents = [
            join_strips(list(strips)) for _, strips in groupby(strip_contents, key=lambda content: content.page.number)
        ]
        pages = [content.page for content in contents]
        is_in_one_shard = document.file.parts == 1
        result = (
            await self._writer.write(document, contents) if is_in_one_shard else build_document_result(document, pages)
        )
        self._records.write(DocumentRecord(config_hash=self._config_hash, result=result, pages=pages))
        self.results.append(result)


def _list_page_refs(document: ExaminedFile, page_numbers: list[int]) -> list[PageRef]:
    """Return this shard's pages and strips, in order.

    A large file is divided evenly among `file.parts` shards, and `file.part` is the index of this shard's share.
    """
    file, strip_boundaries, page_refs = document.file, dict(document.strip_boundaries), []
    start, end = (len(page_numbers) * part_index // file.parts for part_index in (file.part, file.part + 1))
    for number in page_numbers[start:end]:
        strips = list(pairwise(strip_boundaries.get(number, ())))
        page_refs += [PageRef(file, number, strip_rows) for strip_rows in strips] or [PageRef(file, number, None)]
    return page_refs
