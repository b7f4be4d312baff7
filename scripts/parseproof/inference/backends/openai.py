"""Sends chat requests to an OpenAI-compatible server through the `openai` SDK, with retries and rate limiting.

The server is either a process that parseproof launched, or an endpoint: a URL that was already being served.
"""

import asyncio
import base64
import io
import json
import logging
import re
import time
from contextlib import suppress
from functools import partial
from typing import Any, override
from urllib.parse import urlsplit

import httpx2
from msgspec import structs
from openai import APIConnectionError, APIStatusError, AsyncOpenAI, Omit
from openai.types.chat import ChatCompletion, ChatCompletionContentPartParam, ChatCompletionMessageParam
from PIL import Image

from parseproof.errors import UserError
from parseproof.execution.spending import CostMeter
from parseproof.formats.replies import CachedResponse
from parseproof.inference.backends.completions import (
    MALFORMED_BODY_ERRORS,
    get_embedded_error,
    parse_completion,
    parse_usage,
)
from parseproof.inference.backends.retries import (
    ForbiddenError,
    ImageTooLargeError,
    RequestError,
    Retrier,
    RetriesExhaustedError,
    TransientError,
    UnavailableError,
    UnknownEndpointError,
    build_api_key_error,
    classify_http_error,
    sanitize_message,
)
from parseproof.inference.requests import ChatRequest, ClientConfig, EncodedImage
from parseproof.pages.images import flatten_alpha
from parseproof.serving.server import Server
from parseproof.version import __version__

logger = logging.getLogger(__name__)

_LIST_MODELS_TIMEOUT_SECONDS = 30
_CONNECT_TIMEOUT_SECONDS = 2  # for an endpoint that is unreachable, as opposed to starting up
_STARTUP_POLL_SECONDS = 2  # for a server that reports that it is unavailable, as with HTTP 503
_LAUNCH_POLL_SECONDS = 0.2  # for a server that parseproof launched, or an endpoint that refuses connections
_MAX_CONSECUTIVE_403_COUNT = 8  # after this many HTTP 403 responses, the API key is verified again
_MAX_SUGGESTED_NAME_COUNT = 20
_NONEXISTENT_MODEL = "parseproof-no-such-model"
_SHRINK_SCALE = 0.7  # halves the pixel count
_MIN_LONG_SIDE_PIXELS = 500  # a smaller page image is illegible


class _SdkClient(AsyncOpenAI):  # type: ignore[misc]  # pyproject.toml has mypy skip the SDK
    @property
    @override
    def default_headers(self) -> dict[str, str | Omit]:
        """Omit OPENAI_ORG_ID, OPENAI_PROJECT_ID and OPENAI_CUSTOM_HEADERS, which the SDK would send to any server."""
        media_type = "application/json"
        return {"Accept": media_type, "Content-Type": media_type, "User-Agent": f"parseproof/{__version__}"}


class OpenAIBackend:
    """The client for the model `served_name` on `server`. Call `wait_until_ready` before `send_request`.

    `probe_image` is a harmless image. It is sent after an HTTP 403, to distinguish a rejected API key from a page that
    the service's moderation rejected.
    """

    def __init__(
        self,
        server: Server,
        served_name: str,
        config: ClientConfig,
        probe_image: EncodedImage,
        cost_meter: CostMeter | None = None,
    ) -> None:
        self.server = server
        self.model_root = ""  # the path or repository of the weights, if `/models` reports it
        self.is_model_listed = True  # False if `/models` lists only other names
        self.served_name_hint = ""  # a sentence to append to errors if the model is not listed
        self.listed_model_count, self.model_list_status = 0, 200  # from the response to `/models`
        self.consecutive_failure_count = 0  # of requests that exhausted their retries
        self._served_name, self._config, self._probe_image = served_name, config, probe_image
        self._retrier = Retrier(config.attempts, cost_meter)
        self._startup_deadline = time.monotonic() + config.startup_seconds
        self._has_responded = self._has_logged_startup = False
        self._consecutive_403_count = self._shrunk_image_count = 0
        self._api_key_probe: asyncio.Task[None] | None = None
        self._model_name_probe: asyncio.Task[None] | None = None
        self._client = _SdkClient(
            base_url=server.base_url,
            api_key=server.api_key or "none",  # with None, the SDK would read OPENAI_API_KEY
            max_retries=0,
            timeout=None,
            http_client=httpx2.AsyncClient(
                limits=httpx2.Limits(max_connections=None, max_keepalive_connections=100),
                # Otherwise a proxy from the environment would receive loopback traffic, with its pages and API key.
                trust_env=urlsplit(server.base_url).hostname not in ("127.0.0.1", "localhost", "::1"),
            ),
        )

    @property
    def stats(self) -> dict[str, Any]:
        """The statistics for the job's receipt (its provenance record). `retries` includes rate-limited attempts."""
        retry_count = self._retrier.retry_count + self._retrier.throttled_count
        return {"retries": retry_count, "images_shrunk": self._shrunk_image_count, "server": self.server.stats}

    async def close(self) -> None:
        await self._client.close()

    async def wait_until_ready(self) -> None:
        """Poll `/models` until it responds, and record whether it lists `served_name`, and with which weights."""
        is_launched, connect_deadline = self.server.process is not None, time.monotonic() + _CONNECT_TIMEOUT_SECONDS
        while True:
            try:
                roots_by_name = await self._list_models()
                break
            except TransientError as error:
                self.server.check_alive()
                is_endpoint_starting = isinstance(error, UnavailableError) and not is_launched
                deadline, problem = connect_deadline, "is unreachable"
                if is_launched or is_endpoint_starting:
                    deadline = self._startup_deadline
                    problem = f"was not ready within `startup_seconds` ({self._config.startup_seconds:g})"
                if time.monotonic() > deadline:
                    raise self.server.build_error(
                        f"The model server at {self.server.origin} {problem}: {error}."
                    ) from None
                await (self._wait_for_startup(error) if is_endpoint_starting else asyncio.sleep(_LAUNCH_POLL_SECONDS))
        self.model_root = self.server.redact(roots_by_name.get(self._served_name, ""))
        names = list(roots_by_name)
        self.listed_model_count = len(names)
        # A listed name may have a prefix, as in `models/NAME`.
        if names and not any(f"/{name}".endswith(f"/{self._served_name}") for name in names):
            self.is_model_listed = False
            self.served_name_hint = (
                f" The server lists no model `{self._served_name}`. In the config, set `served_name` to one of: "
                f"{self._sanitize(', '.join(names[:_MAX_SUGGESTED_NAME_COUNT]))}."
            )

    async def send_request(self, request: ChatRequest, image: EncodedImage, cache_key: str) -> CachedResponse:
        """Return the response to `request`, retrying transient errors and shrinking an `image` that is too large.

        `cache_key` is the digest of the request's content, under which the response is stored.
        """
        shrunk_size = None
        while True:
            attempt = partial(self._attempt_request, request, image, cache_key)
            try:
                response, model_name = await self._retrier.run(attempt, cache_key)
                break
            except ImageTooLargeError as error:
                if not (shrink_result := await asyncio.to_thread(shrink_image, image)):
                    raise
                # The terminal shows warnings, so only the first shrunk image is logged as one.
                level = logging.INFO if self._shrunk_image_count else logging.WARNING
                logger.log(level, "The server rejected an image as too large; retrying with a smaller one: %s", error)
                self._shrunk_image_count += shrunk_size is None
                image, shrunk_size = shrink_result
            except UnknownEndpointError as error:
                raise UserError(f"{error}{self.served_name_hint}") from None
            except ForbiddenError:
                await self._verify_api_key(request)
                raise
            except RetriesExhaustedError as error:
                await self._verify_reachable(error)
                self.consecutive_failure_count += 1
                raise
        self.consecutive_failure_count = self._consecutive_403_count = 0
        if not self.is_model_listed and model_name and model_name != self._served_name:
            if not self._model_name_probe:
                self._model_name_probe = asyncio.create_task(self._probe_model_name(request, image, model_name))
            await self._model_name_probe
        self.server.stats.setdefault("answered_at", self.server.origin)  # a scheme and host, not a time
        return structs.replace(response, shrunk_to=shrunk_size)

    async def _attempt_request(
        self, request: ChatRequest, image: EncodedImage, cache_key: str
    ) -> tuple[CachedResponse, str]:
        """Make one attempt, and return the response and the model name that the server reports in it.

        Until the server's first response, HTTP 503 means that it is starting, and is retried within this attempt.
        """
        while True:
            start_time = time.monotonic()
            try:
                completion = await self._create_completion(request, image, self._served_name)
                break
            except TransientError as error:
                self.server.check_alive()
                is_starting = isinstance(error, UnavailableError) and not self._has_responded
                if not is_starting or start_time > self._startup_deadline:
                    raise
                await self._wait_for_startup(error)
        self._has_responded = True
        try:
            return parse_completion(completion, cache_key, time.monotonic() - start_time), str(completion.model or "")
        except MALFORMED_BODY_ERRORS as error:
            raise TransientError(f"the chat completion is malformed ({self._sanitize(str(error))})") from None

    async def _create_completion(self, request: ChatRequest, image: EncodedImage, model_name: str) -> ChatCompletion:
        """Send one HTTP request, and return a completion that has at least one choice."""
        try:
            async with asyncio.timeout(self._config.timeout_seconds):
                response = await self._client.chat.completions.with_raw_response.create(
                    model=model_name, messages=build_messages(request, image), extra_body=request.sampling
                )
        except TimeoutError:
            raise TransientError(f"no response within `timeout_seconds` ({self._config.timeout_seconds:g})") from None
        except APIConnectionError as error:
            raise _build_connection_error(error) from None
        except APIStatusError as error:
            text = self.server.redact(error.response.text)
            raise classify_http_error(error.status_code, text, error.response.headers, request.sampling) from None

        with suppress(*MALFORMED_BODY_ERRORS):
            completion = response.parse()
            embedded_error = get_embedded_error(completion)
            if completion.usage or (completion.choices and not embedded_error):  # billed, even if it is unusable
                self._retrier.cost_meter.record_usage(parse_usage(completion))
            if embedded_error:
                text = self.server.redact(json.dumps(embedded_error, ensure_ascii=False))
                code = str(embedded_error.get("code")) if isinstance(embedded_error, dict) else ""
                if re.fullmatch(r"[45][0-9][0-9]", code):  # an HTTP error status
                    raise classify_http_error(int(code), text, {}, request.sampling)
                raise TransientError(f"the response contains an error: {sanitize_message(text)}")
            if completion.choices:
                return completion
        raise TransientError(f"the response is not a chat completion: {self._sanitize(response.text)}")

    async def _list_models(self) -> dict[str, str]:
        """Return the `root` (the weights' path) of each model, by name, or {} if the server has no usable `/models`."""
        try:
            page = await self._client.models.list(timeout=_LIST_MODELS_TIMEOUT_SECONDS)
            return {str(model.id): str(getattr(model, "root", None) or "") for model in page.data if model.id}
        except APIConnectionError as error:
            raise _build_connection_error(error) from None
        except APIStatusError as error:
            if error.status_code in (502, 503, 504):
                raise UnavailableError(f"HTTP {error.status_code}") from None
            self.model_list_status = error.status_code
            return {}
        except MALFORMED_BODY_ERRORS:
            return {}

    async def _wait_for_startup(self, error: TransientError) -> None:
        if not self._has_logged_startup:
            timeout = self._config.startup_seconds
            logger.warning("Waiting up to %g s (`startup_seconds`) for %s: %s", timeout, self.server.origin, error)
        self._has_logged_startup = True
        delay = max(error.retry_after or 0, _STARTUP_POLL_SECONDS)
        await asyncio.sleep(min(delay, self._startup_deadline - time.monotonic()))

    async def _verify_reachable(self, request_error: RetriesExhaustedError) -> None:
        try:
            await self._list_models()
        except TransientError:
            message = f"The model server at {self.server.origin} has stopped responding ({request_error})."
            raise self.server.build_error(message) from None

    async def _verify_api_key(self, request: ChatRequest) -> None:
        """After an HTTP 403, probe the API key unless a recent response shows that it is valid."""
        self._consecutive_403_count += 1
        is_unverified = not (self._has_responded or self._api_key_probe)
        is_probing = self._api_key_probe is not None and not self._api_key_probe.done()
        if is_unverified or (self._consecutive_403_count % _MAX_CONSECUTIVE_403_COUNT == 0 and not is_probing):
            self._api_key_probe = asyncio.create_task(self._probe_api_key(request))
        if self._api_key_probe:
            await self._api_key_probe

    async def _probe_api_key(self, request: ChatRequest) -> None:
        try:
            await self._retrier.run(
                partial(self._create_completion, request, self._probe_image, self._served_name),
                request_id="key probe",
            )
        except ForbiddenError as error:
            raise build_api_key_error(str(error)) from None
        except RequestError:
            return

    async def _probe_model_name(self, request: ChatRequest, image: EncodedImage, reported_name: str) -> None:
        """Raise `UserError` if the server accepts even a nonexistent model name, and so ignores `served_name`.

        A differing `reported_name` alone does not show this: Azure reports another name too, but rejects unknown ones.
        """
        try:
            await self._retrier.run(
                partial(self._create_completion, request, image, _NONEXISTENT_MODEL), request_id="name probe"
            )
        except RequestError, UserError:
            return
        raise UserError(
            f"The server at {self.server.origin} responds as `{self._sanitize(reported_name)}` to any model name."
            f"{self.served_name_hint}"
        )

    def _sanitize(self, server_text: str) -> str:
        return sanitize_message(self.server.redact(server_text))


def build_messages(request: ChatRequest, image: EncodedImage) -> list[ChatCompletionMessageParam]:
    url = f"data:{image.media_type};base64,{base64.b64encode(image.data).decode()}"
    parts: list[ChatCompletionContentPartParam] = [{"type": "text", "text": request.prompt}] if request.prompt else []
    parts.insert(0 if request.image_first else len(parts), {"type": "image_url", "image_url": {"url": url}})
    user_message: ChatCompletionMessageParam = {"role": "user", "content": parts}
    return [{"role": "system", "content": request.system}, user_message] if request.system else [user_message]


def shrink_image(image: EncodedImage) -> tuple[EncodedImage, tuple[int, int]] | None:
    """Scale `image` to half its pixel count, and return it with its new size, or None if it would be illegible."""
    with Image.open(io.BytesIO(image.data)) as original:
        size = (max(1, round(original.width * _SHRINK_SCALE)), max(1, round(original.height * _SHRINK_SCALE)))
        if max(size) < _MIN_LONG_SIDE_PIXELS:
            return None
        scaled = flatten_alpha(original).resize(size, Image.Resampling.LANCZOS)
    scaled.save(buffer := io.BytesIO(), "JPEG", quality=92, comment=b"")  # Pillow would copy the original's comment
    return EncodedImage(buffer.getvalue(), "image/jpeg"), size


def _build_connection_error(error: APIConnectionError) -> TransientError:
    """Name only the type of the cause, because its message can contain the URL or the API key."""
    return TransientError(f"the connection failed ({type(error.__cause__).__name__})")
