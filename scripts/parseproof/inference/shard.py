"""Runs a model on one shard of the pages of one or more benchmarks, or counts the requests that a run would send.

A mode is one of a parser's strategies, such as `single` (one request per page) or `double` (also one per crop). A pass
is a kind of request, such as `page` or `crop`. A shard is the subset of the pages that one job parses.
"""

import asyncio
import logging
import os
import sys
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import aclosing
from pathlib import Path
from typing import Any, override

import msgspec

from parseproof.errors import UserError, format_errors
from parseproof.execution.progress import create_progress_bar
from parseproof.execution.step_environment import get_usable_core_count
from parseproof.execution.workers import RENDERING_LIMITS, Interpreter, WorkerPool
from parseproof.formats.pages import Inspection, PageImage
from parseproof.formats.replies import CachedResponse, Contract, PageReplies, Runtime
from parseproof.inference.backends.retries import RequestError
from parseproof.inference.page_loader import BenchmarkPageLoader
from parseproof.inference.page_pipeline import parse_pages
from parseproof.inference.requests import ChatRequest, ClientConfig, RequestSettings
from parseproof.inference.runner import InferenceRunner, open_runner
from parseproof.pages.views import View
from parseproof.storage import read_json, read_rows, write_rows

logger = logging.getLogger(__name__)

# A mode is timed only if the job sent as many requests as it needs, within this fraction. The tolerance allows for
# duplicate pages and failed requests.
_REQUEST_COUNT_TOLERANCE = 0.02


def infer_shard(
    contract: Path,
    runtime: Path,
    manifest: Path,
    replies: Path,
    results_directory: Path,
    modes: list[str],
    shard_index: int,
    shard_count: int,
    client_config: ClientConfig,
    allow_partial: bool,
    log: Path,
    worker_count: int,
    inspections: Path | None = None,
) -> dict[str, Any]:
    """Run `infer_together` for a single benchmark."""
    shared_arguments = (
        results_directory,
        modes,
        shard_index,
        shard_count,
        client_config,
        allow_partial,
        log,
        worker_count,
    )
    return infer_together(
        [contract], runtime, [manifest], [replies], *shared_arguments, [inspections] if inspections else None
    )


def infer_together(
    contracts: list[Path],
    runtime: Path,
    manifests: list[Path],
    replies: list[Path],
    results_directory: Path,
    modes: list[str],
    shard_index: int,
    shard_count: int,
    client_config: ClientConfig,
    allow_partial: bool,
    log: Path,
    worker_count: int,
    inspections: list[Path] | None = None,
) -> dict[str, Any]:
    """Parse shard `shard_index` of each benchmark in turn, starting the server at most once. Return the job's stats.

    Four lists have one path for each benchmark: `contracts` (its request settings), `manifests` (its page images),
    `inspections` (its blank and rotated pages) and `replies` (the output: its responses). `runtime` says how to reach
    the model. With `allow_partial`, a page without a response is not an error. The statistic `shared` is true if the
    job ran several benchmarks.
    """
    run_contracts = [read_json(contract, Contract) for contract in contracts]
    pages_by_benchmark = [_select_shard_pages(manifest, shard_index, shard_count) for manifest in manifests]
    page_count, is_multi_benchmark = sum(map(len, pages_by_benchmark)), len(run_contracts) > 1

    async def parse_all_benchmarks() -> tuple[list[list[PageReplies]], dict[str, Any]]:
        rows_by_benchmark = []
        async with open_runner(
            run_contracts[0].model, read_json(runtime, Runtime), client_config, results_directory, log, worker_count
        ) as runner:
            with (
                WorkerPool(worker_count, RENDERING_LIMITS, Interpreter(sys.executable)) as pool,
                create_progress_bar("Reading", total=page_count) as progress_bar,
            ):
                for index, contract in enumerate(run_contracts):
                    loaders = _create_loaders(
                        manifests[index], pages_by_benchmark[index], inspections[index] if inspections else None, pool
                    )
                    settings = RequestSettings.from_dict(contract.settings)
                    rows_by_benchmark.append(
                        await _parse_benchmark(runner, settings, loaders, modes, progress_bar.update)
                    )
        return rows_by_benchmark, runner.stats

    rows_by_benchmark, stats = asyncio.run(parse_all_benchmarks())
    failures = {
        f"{contract.benchmark}, {row.key}" if is_multi_benchmark else row.key: responses.failure
        for contract, rows in zip(run_contracts, rows_by_benchmark, strict=True)
        for row in rows
        for responses in row.modes.values()
        if responses.failure
    }
    for key, message in failures.items():
        logger.info("%s: %s", key, message)
    if failures and not allow_partial:
        raise UserError(
            f"{len(failures)} of {page_count} pages have no response:{format_errors(failures)}"
            "The other responses are cached. Run the command again to retry these pages, "
            "or set `allow_partial: true` to continue without them."
        )
    for path, rows in zip(replies, rows_by_benchmark, strict=True):
        write_rows(path, rows)
    return {"modes": modes, "pages": page_count, "failed": len(failures), "shared": is_multi_benchmark, **stats}


def _select_shard_pages(manifest: Path, shard_index: int, shard_count: int) -> list[PageImage]:
    # Sharding by the first byte of the image's hash puts duplicate pages in one shard, where they share requests.
    pages = [page for page in read_rows(manifest, PageImage) if int(page.sha256[:2], 16) % shard_count == shard_index]
    # Largest first: a large image tends to get a long response, which would delay the job's end if it started last.
    return sorted(pages, key=lambda page: -page.length)


async def _create_loaders(
    manifest: Path, pages: Iterable[PageImage], inspections: Path | None, pool: WorkerPool
) -> AsyncIterator[BenchmarkPageLoader]:
    inspection_by_key = {row.key: row for row in (read_rows(inspections, Inspection) if inspections else ())}
    for page in pages:
        yield BenchmarkPageLoader(manifest, page, inspection_by_key.get(page.key), pool)


async def _parse_benchmark(
    runner: InferenceRunner,
    settings: RequestSettings,
    loaders: AsyncIterator[BenchmarkPageLoader],
    modes: list[str],
    on_page_done: Callable[[], object],
) -> list[PageReplies]:
    rows, start_time, initial_sent_count = [], time.monotonic(), runner.stats["requests_sent"]
    async with aclosing(parse_pages(runner, settings, loaders, modes)) as results:
        async for _, row in results:
            rows.append(row)
            on_page_done()
    seconds = time.monotonic() - max(start_time, runner.ready_time)
    _assign_page_seconds(rows, seconds, runner.stats["requests_sent"] - initial_sent_count)
    return sorted(rows, key=lambda row: row.key)


def _assign_page_seconds(rows: list[PageReplies], seconds: float, sent_count: int) -> None:
    """Record the job's duration `seconds` as a time per page, for each mode whose speed it measures.

    `seconds` measures a mode only if the `sent_count` requests that the job sent are those that the mode needs: none
    came from the cache, and none was for another mode. All modes share the `page` pass, so a mode with no other pass
    adds no request.
    """
    responses_by_mode = {mode: [row.modes[mode] for row in rows] for mode in (rows[0].modes if rows else ())}
    multi_pass_modes = [
        mode for mode, pages in responses_by_mode.items() if any(page.usage.keys() - {"page"} for page in pages)
    ]
    if len(multi_pass_modes) > 1 or not sent_count:
        return
    for mode in multi_pass_modes or responses_by_mode:
        needed_count = sum(usage.requests for page in responses_by_mode[mode] for usage in page.usage.values())
        if abs(sent_count - needed_count) <= _REQUEST_COUNT_TOLERANCE * needed_count:
            for page in responses_by_mode[mode]:
                page.seconds = seconds / len(rows)


class _CacheOnlyRunner(InferenceRunner):
    """Records the cache key of each hit and miss. A miss fails its page, and sends nothing."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.cached_keys: set[str] = set()
        self.missing_keys: set[str] = set()

    @override
    async def send_chat_request(self, settings: RequestSettings, request: ChatRequest, view: View) -> CachedResponse:
        response = await super().send_chat_request(settings, request, view)
        self.cached_keys.add(response.cache_key)
        return response

    @override
    async def run_program(
        self,
        settings: RequestSettings,
        function: str,
        page_file: tuple[bytes, str],
        arguments: tuple[Any, ...],
        is_counted: bool,
    ) -> CachedResponse:
        response = await super().run_program(settings, function, page_file, arguments, is_counted)
        if is_counted:  # false for a call that only post-processes an earlier response
            self.cached_keys.add(response.cache_key)
        return response

    @override
    async def _fetch_once(
        self, cache_key: str, fetch: Callable[[], Awaitable[CachedResponse]], is_counted: bool = True
    ) -> CachedResponse:
        self.missing_keys.add(cache_key)
        raise RequestError("the response is not cached")


def count_cached_responses(
    model: str,
    runtime: dict[str, Any],
    settings: dict[str, Any],
    client_config: dict[str, Any],
    modes: list[str],
    manifest: str,
    inspections: str | None,
) -> tuple[int, int, int]:
    """Return the numbers of cached responses, of missing requests, and of pages that have a missing request.

    This dry run executes the parser against the response cache alone. A request that depends on a missing response,
    such as a crop's, is not counted. The arguments are plain data, because the caller is in another environment.
    """
    worker_count = get_usable_core_count()

    async def count_responses() -> tuple[int, int, int]:
        config = msgspec.convert(client_config, ClientConfig)
        runner = _CacheOnlyRunner(
            model, msgspec.convert(runtime, Runtime), config, Path("results"), Path(os.devnull), worker_count
        )
        incomplete_page_count = 0
        with WorkerPool(worker_count, RENDERING_LIMITS, Interpreter(sys.executable)) as pool:
            pages = read_rows(Path(manifest), PageImage)
            loaders = _create_loaders(Path(manifest), pages, Path(inspections) if inspections else None, pool)
            async for _, row in parse_pages(runner, RequestSettings.from_dict(settings), loaders, modes):
                incomplete_page_count += any(responses.failure for responses in row.modes.values())
        await runner.close(wait_for_pending=False)
        return len(runner.cached_keys), len(runner.missing_keys), incomplete_page_count

    return asyncio.run(count_responses())
