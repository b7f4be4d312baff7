"""Classifies the errors of model servers and hosted parsers, and retries the transient ones.

A `TransientError` fails one attempt, a `RequestError` fails one page, and a `UserError` stops the job.
"""

import asyncio
import logging
import math
import random
import re
import time
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from email.utils import mktime_tz, parsedate_tz
from typing import Any

from parseproof.errors import UserError
from parseproof.execution.spending import CostMeter
from parseproof.inference.backends.rate_limiter import RateLimiter

logger = logging.getLogger(__name__)

_INITIAL_BACKOFF_SECONDS = 0.5
_MAX_BACKOFF_SECONDS = 120
# If every request gets HTTP 429 for this long, the quota is exhausted: a per-minute limit would have reset.
_MAX_BLOCKED_SECONDS = 150
_MAX_RETRY_AFTER_SECONDS = 900  # a longer Retry-After is treated as an exhausted quota
_MAX_MESSAGE_CHARACTERS = 300
_MAX_SEARCHED_CHARACTERS = 2000  # of an error's body

# Services word this error differently: "request entity too large", "exceeds N pixels", "image must be below 5 MB".
_IMAGE_TOO_LARGE = re.compile(
    r"\b(?:image|payload|request (?:body|entity|size)|request(?=.too)|base64)"
    r".{0,80}?(?:too.(?:large|big)|exceed|larger than)"
    r"|(?:exceed|too.(?:large|big)).{0,60}?(?:image|data-uri|pixels)|image.{0,60}?(?:below|less than) \d+ ?MB",
    re.IGNORECASE,
)
# Anthropic reports exhausted credit and spend limits as HTTP 400. OpenAI uses 429, or 400 for a hard limit.
_QUOTA_EXHAUSTED = re.compile(
    r"insufficient_quota|billing_hard_limit_reached|credit balance is too low"
    r"|reached your specified (?:workspace )?API usage limits"
)


class RequestError(Exception):
    """The request failed permanently. Other requests can still succeed."""


class ImageTooLargeError(RequestError):
    """The request may succeed with a smaller image."""


class ForbiddenError(RequestError):
    """HTTP 403: either moderation flagged the page, or the API key has no access to the model."""


class RetriesExhaustedError(RequestError):
    """Every attempt raised a `TransientError`."""


class TransientError(Exception):
    """Another attempt may succeed. `retry_after` is the delay that the service requested, in seconds."""

    def __init__(self, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class UnavailableError(TransientError):
    """The service is unavailable, as an endpoint is while it starts."""


class ThrottledError(TransientError):
    """The service's rate limit was exceeded. `Retrier` then slows all requests, and does not count the attempt."""


class UnknownEndpointError(UserError):
    """The URL or the model name does not exist."""


class Retrier:
    """Retries and rate-limits all requests to one service. `cost_meter` enforces `--max-cost` on each attempt."""

    def __init__(self, max_attempts: int, cost_meter: CostMeter | None = None) -> None:
        self.cost_meter = cost_meter or CostMeter()
        self.retry_count = self.throttled_count = 0
        self._max_attempts, self._rate_limiter = max_attempts, RateLimiter()

    async def run[Result](self, send: Callable[[], Awaitable[Result]], request_id: str) -> Result:
        """Call `send` until it succeeds, with exponential backoff. `request_id` identifies it in the log."""
        attempt = 1
        while True:
            try:
                async with self.cost_meter.reserve_budget():
                    window = await self._rate_limiter.acquire()
                    with self.cost_meter.track_request():
                        return await send()
            except ThrottledError as error:
                self._rate_limiter.record_rejection(window, error.retry_after)
                self._record_throttling(error)
            except TransientError as error:
                level = logging.INFO if self.retry_count else logging.WARNING  # only the first failure is a warning
                logger.log(level, "Attempt %d of request %s failed: %s", attempt, request_id[:12], error)
                if attempt == self._max_attempts:
                    raise RetriesExhaustedError(f"{error}, in each of {self._max_attempts} attempts") from None
                self.retry_count += 1
                backoff = _INITIAL_BACKOFF_SECONDS * 2 ** (attempt - 1) * random.uniform(0.75, 1)  # with jitter
                await asyncio.sleep(min(max(backoff, error.retry_after or 0), _MAX_BACKOFF_SECONDS))
                attempt += 1

    def _record_throttling(self, error: ThrottledError) -> None:
        if (delay := error.retry_after or 0) > _MAX_RETRY_AFTER_SECONDS:
            raise _build_quota_error(f"Retry-After is {delay / 60:.0f} minutes; {error}")
        if (seconds := self._rate_limiter.blocked_seconds) > _MAX_BLOCKED_SECONDS:
            raise _build_quota_error(f"it has rejected every request for {seconds:.0f} s; {error}")
        if not self.throttled_count:
            logger.warning("Slowing down to the service's rate limit (%s)", error)
        self.throttled_count += 1


def classify_http_error(status: int, text: str, headers: Mapping[str, str], sampling: Mapping[str, Any]) -> Exception:
    """Return the exception for an error response.

    `text` is its body, with secrets redacted. `sampling` has the request's parameters, such as `temperature`.
    """
    message = f"HTTP {status}: {sanitize_message(text)}"
    if is_quota_exhausted(status, text):
        return _build_quota_error(message)
    # OpenAI also returns 429 for a single request that exceeds the tokens-per-minute limit, which no delay can fix.
    if status == 429 and "request too large" not in text.lower():
        return ThrottledError(message, parse_retry_after(headers))
    if status in (408, 409) or status >= 500:
        return (UnavailableError if status == 503 else TransientError)(message, parse_retry_after(headers))
    if status == 401:
        return build_api_key_error(message)
    if status == 403:
        return ForbiddenError(message)
    if status in (404, 405) or status < 400:  # below 400, it is a redirect
        return UnknownEndpointError(f"The server returned {message}. Check the model's `endpoint` and `served_name`.")
    if status != 413 and (hint := _build_sampling_hint(text, sampling)):
        return RequestError(f"{message}. {hint}")
    is_too_large = status == 413 or _IMAGE_TOO_LARGE.search(text[:_MAX_SEARCHED_CHARACTERS])
    return ImageTooLargeError(message) if is_too_large else RequestError(message)


def is_quota_exhausted(status: int, text: str) -> bool:
    """Return whether an error with this `status` and body `text` means that the account can pay for no request."""
    return status == 402 or bool(_QUOTA_EXHAUSTED.search(text))


def build_api_key_error(message: str) -> UserError:
    return UserError(
        f"The server rejected the API key ({message}). Export a valid key in the variable that the model's "
        "`api_key_env` names."
    )


def sanitize_message(text: str) -> str:
    """Return a service's `text` as one short line, with no terminal control characters."""
    return "".join(filter(str.isprintable, " ".join(text.split())[:_MAX_MESSAGE_CHARACTERS]))


def parse_retry_after(headers: Mapping[str, str]) -> float | None:
    """Return the requested delay in seconds. A date is relative to the `date` header, because clocks can differ."""
    for name, unit_seconds in (("retry-after-ms", 0.001), ("retry-after", 1)):
        with suppress(ValueError):
            if 0 <= (seconds := float(headers.get(name, "")) * unit_seconds) < math.inf:
                return seconds
    retry_date, server_date = (parsedate_tz(headers.get(name, "")) for name in ("retry-after", "date"))
    if retry_date:
        with suppress(ValueError, OverflowError):
            return max(0, mktime_tz(retry_date) - (mktime_tz(server_date) if server_date else time.time()))
    return None


def _build_quota_error(message: str) -> UserError:
    return UserError(
        f"The service's quota is exhausted ({message}). Increase it or wait for it to reset, then run the command "
        "again: completed responses are cached."
    )


def _build_sampling_hint(text: str, sampling: Mapping[str, Any]) -> str | None:
    """Return advice on omitting the `sampling` fields that the error `text` mentions, or None if it mentions none.

    In the advice, "the entry" is the model's settings in the config, and a "pass" is one kind of request per page.
    """
    rejected_fields = [name for name in sampling if re.search(rf"\b{re.escape(name)}\b", text)]
    if not rejected_fields or "image_url" in text:  # an error that echoes the request mentions every field
        return None
    overrides = [f"{name}: null" for name in rejected_fields]
    if "max_tokens" in rejected_fields and re.search(r"use\W+max_completion_tokens", text, re.IGNORECASE):
        overrides.append(f"max_completion_tokens: {sampling['max_tokens']}")
    return (
        f"To omit {' and '.join(f'`{name}`' for name in rejected_fields)}, add "
        f"`passes: {{page: {{sampling: {{{', '.join(overrides)}}}}}}}` to the entry, and likewise for any other pass"
    )
