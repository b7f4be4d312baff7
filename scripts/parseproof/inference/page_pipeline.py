"""Runs a parser on many pages concurrently, for benchmarks and for `parseproof convert`.

A mode is one of a parser's strategies, such as `single` (one request per page) or `double` (also one per crop of
a table or chart). `Exchanges` and the `*Replies` records contain the model's responses for one page.
"""

import asyncio
import logging
from collections.abc import AsyncGenerator, AsyncIterable, Sequence

from parseproof.errors import UserError
from parseproof.formats.replies import ModeReplies, PageReplies
from parseproof.inference.page_loader import CachedPageSource, PageLoader
from parseproof.inference.page_requests import InferenceContext, PageRequester
from parseproof.inference.requests import RequestSettings
from parseproof.inference.runner import InferenceRunner
from parseproof.parsers import Exchanges, NoReplyError

logger = logging.getLogger(__name__)

# How many more pages are in progress than the client's `concurrency`. Their queued requests keep the server saturated.
_EXTRA_PAGE_COUNT = 8


async def parse_pages[Loader: PageLoader](
    runner: InferenceRunner, settings: RequestSettings, loaders: AsyncIterable[Loader], modes: Sequence[str]
) -> AsyncGenerator[tuple[Loader, PageReplies]]:
    """Yield each loader with its page's responses, in completion order. `loaders` is consumed as pages finish."""
    context = runner.create_context(settings)
    page_slots = asyncio.Semaphore(runner.client_config.concurrency + _EXTRA_PAGE_COUNT)
    running_tasks: set[asyncio.Task[tuple[Loader, PageReplies] | None]] = set()
    finished_tasks: asyncio.Queue[asyncio.Task[tuple[Loader, PageReplies] | None]] = asyncio.Queue()

    def track_task(task: asyncio.Task[tuple[Loader, PageReplies] | None]) -> None:
        running_tasks.add(task)
        task.add_done_callback(finished_tasks.put_nowait)

    async def start_pages() -> None:
        async for loader in loaders:
            track_task(asyncio.create_task(_parse_page(context, loader, modes)))
            await page_slots.acquire()

    track_task(asyncio.create_task(start_pages()))
    try:
        while running_tasks:
            running_tasks.remove(task := await finished_tasks.get())
            if result := task.result():  # the `start_pages` task returns None
                page_slots.release()
                yield result
    finally:
        for task in running_tasks:
            task.cancel()
        await asyncio.gather(*running_tasks, return_exceptions=True)


async def _parse_page[Loader: PageLoader](
    context: InferenceContext, loader: Loader, modes: Sequence[str]
) -> tuple[Loader, PageReplies]:
    page = CachedPageSource(loader, context.settings)
    results = await asyncio.gather(*(_parse_mode(context, loader.key, page, mode) for mode in modes))
    page_response = next((exchanges.page for exchanges, _ in results if exchanges.page), None)
    if any(exchanges.page not in (None, page_response) for exchanges, _ in results):
        raise UserError(
            f"The modes of parser `{context.settings.protocol}` differ in their `page` response. "
            "Make `read` return the same `Exchanges.page` for every mode."
        )
    return loader, PageReplies(
        key=loader.key,
        direct=page_response,  # the response for the whole page, as opposed to a crop
        # the response that has only layout boxes, if a mode requested one
        detection=next((exchanges.detection for exchanges, _ in results if exchanges.detection), None),
        modes={mode: mode_responses for mode, (_, mode_responses) in zip(modes, results, strict=True)},
    )


async def _parse_mode(
    context: InferenceContext, page_key: str, page: CachedPageSource, mode: str
) -> tuple[Exchanges, ModeReplies]:
    """Run the parser's `read`, which sends the page's requests. Return its responses, their usage and any failure.

    A `UserError` or an `OSError` stops the job. Any other exception fails only this page.
    """
    requester = PageRequester(page_key, context)
    exchanges, parser_error = Exchanges(page=None), "the parser returned no response"
    try:
        exchanges = await context.parser.read(page, requester, mode)
    except Exception as exception:
        error = _unwrap_exception_group(exception)
        if isinstance(error, UserError | OSError):
            raise error from None
        if isinstance(error, NoReplyError):
            parser_error = str(error)
        else:
            parser_error = f"the parser failed: {error!r}"
            logger.info("%s: %s", page_key, parser_error, exc_info=True)
    failure = requester.error_message or (None if exchanges.page else parser_error)
    return exchanges, ModeReplies(crops=list(exchanges.crops), usage=requester.usage_by_pass, failure=failure)


def _unwrap_exception_group(error: Exception) -> Exception:
    """Return the first exception in `error` that is not a group."""
    return _unwrap_exception_group(error.exceptions[0]) if isinstance(error, ExceptionGroup) else error
