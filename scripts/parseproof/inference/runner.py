"""Resolves each request of a job from the response cache, or else sends it to a backend exactly once.

The backend is an OpenAI-compatible server, or a program: a parser's Python functions, run in their own environment.
"""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, asynccontextmanager
from functools import partial
from pathlib import Path
from typing import Any

from msgspec import structs

from parseproof.errors import UserError
from parseproof.execution.plugins import is_custom_plugin
from parseproof.execution.spending import CostMeter, read_budget
from parseproof.formats.replies import CachedResponse, Runtime
from parseproof.inference.backends.openai import OpenAIBackend
from parseproof.inference.backends.program import ProgramBackend, redact_response
from parseproof.inference.backends.retries import RequestError
from parseproof.inference.cache import ResponseCache
from parseproof.inference.cache_keys import compute_chat_key, compute_model_key, compute_program_key
from parseproof.inference.check_page import render_check_page, verify_model
from parseproof.inference.page_requests import InferenceContext, encode_image
from parseproof.inference.requests import ChatRequest, ClientConfig, EncodedImage, RequestSettings
from parseproof.migrations.journals import LegacyRunJournals, migrate_journals
from parseproof.pages.views import MAX_DECODED_PAGES, View
from parseproof.parsers import load_parser
from parseproof.serving.endpoint_urls import get_endpoint_url
from parseproof.serving.server import open_server
from parseproof.storage.hashes import hash_bytes

# After this many failed requests, `verify_model` sends the check page, a generated page with known text, to find out
# whether the server or the pages are the cause. The config's `check_page: false` disables that.
_MAX_CONSECUTIVE_FAILURES = 8


class InferenceRunner:
    """Owns the response cache and the backends of one job. Create it with `open_runner`.

    `entry_name` is the model's key under `models` in the config, and `runtime` says how to reach or launch the model.
    """

    def __init__(
        self,
        entry_name: str,
        runtime: Runtime,
        client_config: ClientConfig,
        results_directory: Path,
        log_path: Path,
        worker_count: int,
    ) -> None:
        self.client_config = client_config
        self.stats: dict[str, Any] = {"requests_sent": 0}  # for the receipt, the job's provenance record; see `close`
        self._entry_name, self._runtime, self._worker_count = entry_name, runtime, worker_count
        self._server_log_path = log_path.with_suffix(".server.log")

        journal_directory = results_directory / "journal"  # a journal is an append-only file of cached responses
        migrate_journals(runtime, journal_directory / compute_model_key(runtime.identity))
        self._cache = ResponseCache(journal_directory, runtime.identity, entry_name, _get_model_address(runtime))
        self._legacy_journals = LegacyRunJournals(results_directory, entry_name, runtime)  # of releases 0.1 and 0.2

        self._pending_requests: dict[str, asyncio.Task[CachedResponse]] = {}
        self._error_messages: dict[str, str] = {}  # not exceptions, whose tracebacks would keep images in memory
        self._request_slots = asyncio.Semaphore(client_config.concurrency)
        self._cost_meter = CostMeter(entry_name, read_budget())
        self._cleanup = ExitStack()
        self._connect_task: asyncio.Task[OpenAIBackend] | None = None
        self._openai_backend: OpenAIBackend | None = None
        self._program_backend: ProgramBackend | None = None
        self._first_request_time = self._server_ready_time = 0.0

    @property
    def ready_time(self) -> float:
        """The `time.monotonic` value from which the backend could process requests."""
        program_ready_time = self._program_backend.ready_time if self._program_backend else None
        return self._server_ready_time or program_ready_time or self._first_request_time

    def create_context(self, settings: RequestSettings) -> InferenceContext:
        return InferenceContext(
            parser=load_parser(settings.protocol),
            settings=settings,
            send_chat_request=partial(self.send_chat_request, settings),
            run_program=partial(self.run_program, settings),
        )

    async def send_chat_request(self, settings: RequestSettings, request: ChatRequest, view: View) -> CachedResponse:
        """Return the response to `request` for `view`: a page image, which may be cropped, rotated or masked."""
        image = await encode_image(view)
        cache_key = compute_chat_key(request, view.sha256 if view.is_unchanged else hash_bytes(image.data))
        if response := self._cache.get(cache_key):
            return response
        if response := self._legacy_journals.find_response(request, view, settings.served_name, settings.vllm_fields):
            self._cache.add(response := structs.replace(response, cache_key=cache_key))
            return response
        return await self._fetch_once(cache_key, partial(self._fetch_completion, settings, request, image, cache_key))

    async def run_program(
        self,
        settings: RequestSettings,
        function: str,
        page_file: tuple[bytes, str],
        arguments: tuple[Any, ...],
        is_counted: bool,
    ) -> CachedResponse:
        """Call the program's `function`, named as "module:function", on `page_file`: a file's content and suffix.

        If `is_counted`, the call counts as a request in the statistics and the cost.
        """
        cache_key = compute_program_key(function, arguments, *page_file)
        if response := self._cache.get(cache_key):
            # Secrets are redacted on reading too, because release 0.3 cached a program's output unredacted.
            return structs.replace(response, content=redact_response(response.content))
        self._program_backend = self._program_backend or self._start_program(settings)
        fetch = partial(self._program_backend.call_function, function, page_file, arguments, cache_key, is_counted)
        return await self._fetch_once(cache_key, fetch, is_counted)

    async def close(self, wait_for_pending: bool) -> None:
        """Stop the backends. With `wait_for_pending`, let the requests in flight finish and be cached first."""
        tasks = list(self._pending_requests.values())
        with self._cleanup:
            await self._cost_meter.drain_requests()
            if not wait_for_pending:
                for task in tasks:
                    task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
            if self._connect_task:
                self._connect_task.cancel()
                await asyncio.gather(self._connect_task, return_exceptions=True)
            if self._openai_backend:
                await self._openai_backend.close()
                self.stats |= self._openai_backend.stats
            # `kept` is the receipt's name for the cache files that this job depends on.
            self.stats["kept"] = sorted(map(str, self._cache.used_files))
            if self.stats["requests_sent"]:  # one duration for the whole job, even if it ran several parsing modes
                self.stats["seconds_serving"] = round(time.monotonic() - self.ready_time, 3)

    async def _fetch_once(
        self, cache_key: str, fetch: Callable[[], Awaitable[CachedResponse]], is_counted: bool = True
    ) -> CachedResponse:
        """Call `fetch` and cache its response. Callers with the same `cache_key` share one call, even a failed one."""

        async def fetch_and_cache() -> CachedResponse:
            try:
                self._cache.add(response := await fetch())
                return response
            except RequestError as error:
                self._error_messages[cache_key] = str(error)
                raise
            finally:
                del self._pending_requests[cache_key]

        if cache_key in self._error_messages:
            raise RequestError(self._error_messages[cache_key])
        if cache_key not in self._pending_requests:
            self._first_request_time = self._first_request_time or time.monotonic()
            self.stats["requests_sent"] += is_counted
            self._pending_requests[cache_key] = asyncio.create_task(fetch_and_cache())
        return await asyncio.shield(self._pending_requests[cache_key])

    async def _fetch_completion(
        self, settings: RequestSettings, request: ChatRequest, image: EncodedImage, cache_key: str
    ) -> CachedResponse:
        self._connect_task = self._connect_task or asyncio.create_task(self._connect_server(settings))
        backend = await asyncio.shield(self._connect_task)
        async with self._request_slots:
            try:
                return await backend.send_request(request, image, cache_key)
            except RequestError:
                if backend.consecutive_failure_count == _MAX_CONSECUTIVE_FAILURES and self.client_config.check_page:
                    await verify_model(backend, self.create_context(settings))
                raise

    async def _connect_server(self, settings: RequestSettings) -> OpenAIBackend:
        """Launch the server if `runtime.launch` is set, wait until it is ready, and verify its model."""
        runtime, config, config_key = self._runtime, self.client_config, f"models.{self._entry_name}"
        if not (runtime.launch or get_endpoint_url(runtime)):
            raise UserError(
                f"Parser `{settings.protocol}` sends chat requests, but `{config_key}` has no backend. "
                f"Set `{config_key}.endpoint` or `{config_key}.server`."
            )
        self._cost_meter.require_budget()
        server = self._cleanup.enter_context(
            open_server(runtime, config.api_key_env, self._server_log_path, self._worker_count)
        )
        probe_image = EncodedImage(render_check_page(), "image/jpeg")
        backend = self._openai_backend = OpenAIBackend(
            server, settings.served_name, config, probe_image, self._cost_meter
        )
        await backend.wait_until_ready()
        # `model_root` is the weights' path that the server reports, which reveals a change of weights. It is not
        # needed if parseproof launches the server with `weights`, because their hashes then key the cache.
        if backend.model_root and "weights" not in (runtime.launch or {}):
            self._cache.require_model_root(backend.model_root)
        if config.check_page or not backend.is_model_listed:
            await verify_model(backend, self.create_context(settings))
        self._server_ready_time = time.monotonic()
        return backend

    def _start_program(self, settings: RequestSettings) -> ProgramBackend:
        if self._runtime.program is None:
            raise UserError(
                f"Parser `{settings.protocol}` calls `ask.run`, but `models.{self._entry_name}` has no program. "
                "Add `program` to the parser.yaml, and remove `endpoint` and `server` from the model's entry."
            )
        backend = ProgramBackend(
            self._runtime.program, settings.options, self.client_config, self._worker_count, self._cost_meter
        )
        self._cleanup.callback(backend.close)
        return backend


@asynccontextmanager
async def open_runner(
    entry_name: str,
    runtime: Runtime,
    client_config: ClientConfig,
    results_directory: Path,
    log_path: Path,
    worker_count: int,
) -> AsyncIterator[InferenceRunner]:
    """Yield a runner. Its server or program starts at the first cache miss, and stops when the block exits."""
    image_threads = ThreadPoolExecutor(min(worker_count, MAX_DECODED_PAGES))  # for cropping and encoding
    asyncio.get_running_loop().set_default_executor(image_threads)
    runner = InferenceRunner(entry_name, runtime, client_config, results_directory, log_path, worker_count)
    has_succeeded = False
    try:
        yield runner
        has_succeeded = True
    finally:
        await runner.close(wait_for_pending=has_succeeded)


def _get_model_address(runtime: Runtime) -> str:
    """Return the model's endpoint URL, or else the directory of its user-written parser, or else ""."""
    plugin = runtime.program.plugin if runtime.program else ""
    return get_endpoint_url(runtime) or (plugin if is_custom_plugin(plugin) else "")
