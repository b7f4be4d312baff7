"""The backend for a program: a parser that runs as Python functions, instead of sending chat requests.

The functions run in worker processes, in the parser's own environment. Secrets are redacted from their output.
"""

import asyncio
import json
import logging
import os
import re
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import quote

import msgspec
from msgspec import Struct, field

from parseproof.errors import UserError
from parseproof.execution import workers
from parseproof.execution.plugins import get_plugin_directory
from parseproof.execution.spending import CostMeter
from parseproof.execution.workers import Interpreter, ResourceLimits, TaskFailure, WorkerPool
from parseproof.formats.replies import CachedResponse, Program, Usage
from parseproof.inference.backends.retries import (
    RequestError,
    Retrier,
    classify_http_error,
    is_quota_exhausted,
    sanitize_message,
)
from parseproof.inference.requests import ClientConfig

_MAX_ERROR_LENGTH = 500
# There is one worker per core. Tesseract would start four busy-waiting threads in each, ignoring OMP_NUM_THREADS.
_WORKER_VARIABLES = {"OMP_THREAD_LIMIT": "1"}

# An environment variable holds a secret if its name is like MY_KEY, APITOKEN2 or DB_PASSWORD, unless it also
# matches `_SETTING_VARIABLE`.
_SECRET_VARIABLE = re.compile(r"(?:(?:^|_|API)(?:KEY|TOKEN|SECRET)|PASSWORD)\d*(?:_|$)", re.IGNORECASE)
_SETTING_VARIABLE = re.compile(r"_(?:PATH|FILE|DIR|URL|ENV|NAME|TYPE|LIMIT)$", re.IGNORECASE)  # as in SSH_KEY_PATH
_MIN_SECRET_LENGTH = 8  # a shorter value would match ordinary text
_MIN_DISTINCTIVE_LENGTH = 16  # a value this long is unlikely to occur in a page by chance


class _ProgramResult(Struct, forbid_unknown_fields=True):
    """What a function that calls a service can return instead of a string."""

    text: str = field(default="", name="reply")
    dollars: float | None = None  # the call's cost
    error: str | None = field(default=None, name="fault")
    status: int = 0  # the error's HTTP status, or the closest equivalent
    headers: dict[str, str] = {}


class ProgramBackend:
    """Runs the functions of the parser plugin that `program` locates.

    The first call starts the workers, and runs the plugin's validation function, `program.check`, with `options`.
    """

    def __init__(
        self,
        program: Program,
        options: dict[str, Any],
        config: ClientConfig,
        core_count: int,
        cost_meter: CostMeter | None = None,
    ) -> None:
        self.ready_time: float | None = None  # `time.monotonic()` when `start_workers` finished
        self._program, self._options, self._config = program, options, config
        self._local_concurrency = min(core_count, config.concurrency)
        import_paths = [get_plugin_directory("parsers", program.plugin)]
        import_paths += [Path(program.import_path)] if program.import_path else []
        self._pool = WorkerPool(
            config.concurrency if program.check else self._local_concurrency,  # a check may report `hosted`
            ResourceLimits(config.timeout_seconds, config.memory_mb),
            Interpreter(program.python, import_paths, _WORKER_VARIABLES, program.directory),
        )
        self._retrier = Retrier(config.attempts, cost_meter)
        self._start_task: asyncio.Task[asyncio.Semaphore] | None = None
        workers.logger.addFilter(_redact_log_record)

    def close(self) -> None:
        self._pool.close()

    async def call_function(
        self,
        function: str,
        page_file: tuple[bytes, str],
        arguments: tuple[Any, ...],
        cache_key: str,
        is_rate_limited: bool,
    ) -> CachedResponse:
        """Call `function` ("module:function") with the path of a copy of `page_file` (content, suffix) and `arguments`.

        With `is_rate_limited`, the call counts towards the rate limit and the cost. Pass False if it uses no service.
        """
        retrier = self._retrier if is_rate_limited else Retrier(self._config.attempts)
        self._start_task = self._start_task or asyncio.create_task(self.start_workers())
        data, suffix = page_file
        async with await asyncio.shield(self._start_task):
            with TemporaryDirectory() as directory:
                (path := Path(directory, f"page{suffix}")).write_bytes(data)
                attempt = partial(self._attempt_call, function, path, arguments, cache_key, retrier.cost_meter)
                return await retrier.run(attempt, cache_key)

    async def start_workers(self) -> asyncio.Semaphore:
        """Call `program.check`, and return the semaphore that limits concurrent calls.

        The limit is one call per core, or `concurrency` if the check reports that the parser is a `hosted` service.
        """
        result = self._program.check and await self._run_in_worker(self._program.check, self._options)
        if isinstance(result, TaskFailure):
            raise UserError(redact_message(result.cause))
        self.ready_time = time.monotonic()
        is_hosted = result and result.get("hosted")
        return asyncio.Semaphore(self._config.concurrency if is_hosted else self._local_concurrency)

    async def _attempt_call(
        self, function: str, path: Path, arguments: tuple[Any, ...], cache_key: str, cost_meter: CostMeter
    ) -> CachedResponse:
        start_time = time.monotonic()
        value = await self._run_in_worker(function, str(path), *arguments)
        if isinstance(value, TaskFailure):
            raise RequestError(redact_message(value.cause)[:_MAX_ERROR_LENGTH])
        try:
            result = _ProgramResult(value) if isinstance(value, str) else msgspec.convert(value, _ProgramResult)
        except msgspec.ValidationError as error:
            raise RequestError(f"{function} returned neither a string nor a valid result ({error})") from None
        if result.error is None or result.dollars is not None:
            cost_meter.record_usage(Usage(dollars=result.dollars))
        if result.error is not None:
            raise _classify_error(result.status, redact_message(result.error), result.headers)
        return CachedResponse(
            cache_key=cache_key,
            content=redact_response(result.text).encode(errors="replace").decode(),
            finish_reason="stop",
            prompt_tokens=0,
            completion_tokens=0,
            seconds=round(time.monotonic() - start_time, 3),
            dollars=result.dollars,
        )

    async def _run_in_worker(self, function: str, *arguments: Any) -> Any:
        return await asyncio.wrap_future(self._pool.submit(function, *arguments))


def _classify_error(status: int, message: str, headers: dict[str, str]) -> Exception:
    if status == 401:
        return UserError(f"The service is misconfigured: {sanitize_message(message)}. Check its API key and its URL.")
    if status in (408, 409, 429) or status >= 500 or is_quota_exhausted(status, message):
        # A timeout, conflict, rate limit or server error is retried, and an exhausted quota stops the job.
        return classify_http_error(status, message, headers, sampling={})
    return RequestError(sanitize_message(message))


def _redact_log_record(record: logging.LogRecord) -> bool:
    record.msg, record.args = redact_message(record.getMessage()), ()
    return True


def redact_message(text: str) -> str:
    """Return the error or log message `text` with each secret environment variable's value replaced by its name."""
    return _redact_secrets(text, is_selected=lambda _: True)


def redact_response(text: str) -> str:
    """Redact the page text `text`. A short secret that is a plain word or number, such as `postgres`, is retained."""
    return _redact_secrets(text, _is_distinctive)


def _is_distinctive(secret: str) -> bool:
    is_alphanumeric_mix = any(map(str.isalpha, secret)) and any(map(str.isdigit, secret))
    return is_alphanumeric_mix or len(secret) >= _MIN_DISTINCTIVE_LENGTH


def _redact_secrets(text: str, is_selected: Callable[[str], bool]) -> str:
    variable_by_secret = {
        os.environ[name].strip(): name
        for name in sorted(os.environ)
        if _SECRET_VARIABLE.search(name) and not _SETTING_VARIABLE.search(name)
    }
    for secret in sorted(variable_by_secret, key=len, reverse=True):  # one secret can contain another
        if len(secret) >= _MIN_SECRET_LENGTH and is_selected(secret):
            json_escaped, url_escaped = json.dumps(secret)[1:-1], quote(os.fsencode(secret), safe="")
            for encoded in (secret, json_escaped, url_escaped):
                text = text.replace(encoded, f"<{variable_by_secret[secret]}>")
    return text
