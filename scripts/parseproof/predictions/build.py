"""Build a run's predictions (each page's Markdown and blocks) from its saved model responses.

Pages are processed in the order of their keys, with only a few in memory at a time.
"""

import logging
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import batched
from pathlib import Path
from typing import IO, Any

import msgspec

from parseproof.errors import UserError, format_names
from parseproof.execution.progress import create_progress_bar
from parseproof.execution.workers import ResourceLimits, TaskFailure, map_with_limits
from parseproof.formats.replies import CropReply, Failure, Reply
from parseproof.parsers import load_decoder
from parseproof.postprocess.conventions import Conventions
from parseproof.postprocess.page import DecodedPage
from parseproof.predictions.documents import add_document_markdown
from parseproof.predictions.pages import PageResponses, predict_page
from parseproof.storage import read_rows, write_rows

logger = logging.getLogger(__name__)

_PAGES_PER_BATCH = 100
_BATCH_LIMITS = ResourceLimits(timeout_seconds=3600, memory_mb=1000)
_MIN_PARALLEL_PAGES = 1000  # below this, starting workers costs more than it saves


class _RowSpool:
    """Store rows in a temporary file, so that input of any size and order can be read by key."""

    def __init__(self, file: IO[bytes], rows: Iterable[Reply]) -> None:
        self.file = file
        self.offsets: dict[str, list[tuple[int, int]]] = defaultdict(list)  # (offset, size) of each row, by page key
        for row in rows:
            self.offsets[row.key].append((file.tell(), file.write(msgspec.msgpack.encode(row))))

    def read(self, key: str, row_type: type[Reply]) -> Iterator[Any]:
        for offset, size in self.offsets.get(key, ()):
            self.file.seek(offset)
            yield msgspec.msgpack.decode(self.file.read(size), type=row_type)


def build_predictions(
    direct: Path,
    predictions: Path,
    protocol: str,
    conventions: Conventions,
    crops: Path | None = None,
    failures: Path | None = None,
    worker_count: int = 1,
    manifest: Path | None = None,
    plain_text: bool = False,
) -> dict[str, Any]:
    """Write a prediction for every key of `direct` and `failures`, and return the counts of their statuses.

    `direct` has the responses for whole pages, `crops` those for cropped regions, and `failures` the failed requests.
    `protocol` names the parser that decodes them, and `conventions` are the benchmark's Markdown settings. With
    `manifest`, the list of page images, the first page of each document also gets the whole document's Markdown.
    `plain_text` means that the model writes plain text, so Markdown syntax in that document is escaped.
    """
    if predictions.resolve() in [path.resolve() for path in (direct, crops, failures) if path]:
        raise UserError(
            f"{predictions} is also an input file, and its responses would be lost. Choose another output file."
        )
    failure_causes = {failure.key: failure.cause for failure in read_rows(failures, Failure)} if failures else {}
    predictions.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryFile(dir=predictions.parent) as file:  # not in /tmp, which is often memory
        page_spool = _RowSpool(file, _read_valid_responses(direct, Reply))
        crop_spool = _RowSpool(file, _read_valid_responses(crops, CropReply) if crops else ())
        if duplicate_keys := [key for key, offsets in page_spool.offsets.items() if len(offsets) > 1]:
            raise UserError(f"{direct} has several rows for {format_names(duplicate_keys)}. Keep one row for each key.")
        if unmatched_keys := [
            key for key in crop_spool.offsets if key not in page_spool.offsets and key not in failure_causes
        ]:
            raise UserError(
                f"{crops} has crops for {format_names(unmatched_keys)}, which {direct} lacks. "
                "Use the files of a single run."
            )

        keys = sorted(page_spool.offsets.keys() | failure_causes.keys())
        if not keys:
            logger.warning("%s contains no responses, so there are no predictions.", direct)

        responses = (
            PageResponses(
                key,
                next(page_spool.read(key, Reply), None),
                list(crop_spool.read(key, CropReply)),
                failure_causes.get(key),
            )
            for key in keys
        )
        predict_batch = partial(_predict_batch, protocol, conventions, bool(manifest))
        decoded_pages = _predict_in_batches(
            predict_batch, responses, worker_count if len(keys) >= _MIN_PARALLEL_PAGES else 1
        )
        statuses: Counter[str] = Counter()
        truncated_count = 0

        def iterate_and_count_pages() -> Iterator[DecodedPage]:
            nonlocal truncated_count
            # `strict` exhausts `decoded_pages`, which shuts down its workers.
            for _, page in zip(create_progress_bar("Postprocessing", keys), decoded_pages, strict=True):
                statuses[page.prediction.status] += 1
                truncated_count += page.prediction.truncated
                yield page

        if manifest:
            write_rows(predictions, add_document_markdown(iterate_and_count_pages(), manifest, conventions, plain_text))
        else:
            write_rows(predictions, (page.prediction for page in iterate_and_count_pages()))
    if statuses["raw_fallback"] > len(keys) / 2:  # the status of a response that the parser could not decode
        logger.warning(
            "Most responses in %s are not in the format of the %s protocol, and were retained as plain text. "
            "Check that `protocol` names the model's parser.",
            direct,
            protocol,
        )
    return {"pages": len(keys), "statuses": dict(sorted(statuses.items())), "truncated": truncated_count}


def _read_valid_responses(path: Path, row_type: type[Reply]) -> Iterator[Reply]:
    for row in read_rows(path, row_type):
        if row.rotation % 90:
            raise UserError(f"{path}: {row.key} has a rotation of {row.rotation}. Set it to 0, 90, 180 or 270.")
        if isinstance(row, CropReply) and min(row.page_size) < 1:
            raise UserError(f"{path}: a crop of {row.key} has an empty page_size. Set it to the page's size in pixels.")
        yield row


def _predict_in_batches(
    predict_batch: Callable[[Sequence[PageResponses]], list[DecodedPage]],
    responses: Iterator[PageResponses],
    worker_count: int,
) -> Iterator[DecodedPage]:
    batches = batched(responses, _PAGES_PER_BATCH, strict=False)
    if worker_count == 1:
        yield from (page for batch in batches for page in predict_batch(batch))
        return
    # `backlog=0` selects the minimum of two pending batches per worker, to limit memory.
    for batch, pages in map_with_limits(predict_batch, batches, worker_count, _BATCH_LIMITS, backlog=0):
        if isinstance(pages, TaskFailure):
            raise RuntimeError(
                f"Building the predictions of the batch that starts at {batch[0].key} failed: {pages.cause}"
            )
        yield from pages


def _predict_batch(
    protocol: str, conventions: Conventions, include_elements: bool, batch: Sequence[PageResponses]
) -> list[DecodedPage]:
    """Predict each page of `batch`. Elements are dropped unless `include_elements`, since they are slow to pickle."""
    # With `conventions.published`, responses are decoded as in the model publisher's own evaluation code.
    decoder = load_decoder(protocol, conventions.published)
    pages = (predict_page(responses, decoder, conventions) for responses in batch)
    return [page if include_elements else DecodedPage(page.prediction) for page in pages]
