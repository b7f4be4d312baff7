"""An adaptive rate limiter, which infers a service's limit from its HTTP 429 responses."""

import asyncio
import math
from collections import deque
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

_MIN_PAUSE_SECONDS, _MAX_PAUSE_SECONDS = 0.05, 4.0  # for a service that sends no Retry-After
_BLOCKED_TIME_DIVISOR = 3  # without Retry-After, a pause lasts `blocked_seconds` divided by this
_SLOWDOWN_FACTOR = 1.06  # the interval between requests grows by this factor after each pause
_MAX_SLOWDOWN_STEPS = 4  # the interval is at most the longest pause times `_SLOWDOWN_FACTOR` to this power
_SPEEDUP_REQUEST_COUNT = 80  # after this many requests with no rejection, the rate has grown by a factor of e
_MAX_WINDOW_COUNT = 1000  # older `RateWindow`s are discarded


@dataclass
class RateWindow:
    """The requests from the end of one pause to the next rejection, which is an HTTP 429. Times are in seconds."""

    start_time: float
    interval: float = 0  # the seconds to wait after the window's latest request
    accepted_count: int = 0  # requests sent and not rejected so far
    rejection_time: float | None = None  # of its first rejection


class RateLimiter:
    """Adds no delay until a request is rejected. Then all requests pause, resume more slowly, and speed up again.

    A rejection arrives much sooner than a response, so a request counts as accepted until it is rejected.
    """

    def __init__(self) -> None:
        self._windows: deque[RateWindow] = deque(maxlen=_MAX_WINDOW_COUNT)  # newest first
        self._lock = asyncio.Lock()
        self._rejection_event = asyncio.Event()
        self._last_send_time = self._resume_time = -math.inf
        self._longest_pause_seconds = 0.0

    async def acquire(self) -> RateWindow:
        """Wait until a request may be sent, and return the window to pass to `record_rejection`."""
        async with self._lock:
            while (delay := max(self._resume_time, self._last_send_time + self._compute_interval()) - _get_time()) > 0:
                self._rejection_event.clear()
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._rejection_event.wait(), delay)
            self._last_send_time = _get_time()
            if self._needs_new_window():
                self._windows.appendleft(RateWindow(self._last_send_time))
            window = self._windows[0]
            window.accepted_count += 1
            window.interval = self._compute_interval()
            return window

    def record_rejection(self, window: RateWindow, retry_after: float | None) -> None:
        """Record an HTTP 429 for a request of `window`, and pause all requests, for `retry_after` seconds if set."""
        window.accepted_count -= 1
        if window.rejection_time is None:
            window.rejection_time = _get_time()
        pause_seconds = retry_after or min(
            max(self.blocked_seconds / _BLOCKED_TIME_DIVISOR, _MIN_PAUSE_SECONDS), _MAX_PAUSE_SECONDS
        )
        self._resume_time = max(self._resume_time, _get_time() + pause_seconds)
        self._rejection_event.set()

    @property
    def blocked_seconds(self) -> float:
        """The time for which the service has rejected every request."""
        rejection_time = (_find_successful_window(self._windows) or self._windows[-1]).rejection_time
        return 0 if rejection_time is None else _get_time() - rejection_time

    def _needs_new_window(self) -> bool:
        return not self._windows or self._windows[0].rejection_time is not None

    def _compute_interval(self) -> float:
        """Return the seconds to wait between the latest request and the next."""
        if self._needs_new_window() or len(self._windows) == 1:
            return 0
        current, previous = self._windows[0], self._windows[1]
        # While every request is rejected, one is sent as a probe, and the others wait to see if it is rejected too.
        rejection_latency = 0.0
        if not previous.accepted_count:
            rejection_latency = (previous.rejection_time or previous.start_time) - previous.start_time
        # The others wait twice `rejection_latency` at first, and less with each accepted request.
        probe_interval = min(2 * rejection_latency, _MAX_PAUSE_SECONDS) / max(current.accepted_count, 1) ** 2
        if not (successful_window := _find_successful_window(islice(self._windows, 1, None))):
            return probe_interval
        pause_seconds = current.start_time - (successful_window.rejection_time or successful_window.start_time)
        self._longest_pause_seconds = max(self._longest_pause_seconds, pause_seconds)
        # If one request was accepted per pause, the pause is the interval that the service allows. If many were, the
        # service allows bursts within a quota, so the pause is divided by the square of the accepted count.
        interval = max(
            successful_window.interval * _SLOWDOWN_FACTOR, pause_seconds / successful_window.accepted_count**2
        )
        # The upper bounds are for an overloaded service, which rejects some requests at any rate.
        interval = min(
            interval,
            (current.start_time - successful_window.start_time) / successful_window.accepted_count,
            self._longest_pause_seconds * _SLOWDOWN_FACTOR**_MAX_SLOWDOWN_STEPS,
        )
        # Speed up while no request is rejected: slowly at first, then faster.
        interval_factor = math.exp(-((current.accepted_count / _SPEEDUP_REQUEST_COUNT) ** 2))
        return max(probe_interval, interval * interval_factor)


def _find_successful_window(windows: Iterable[RateWindow]) -> RateWindow | None:
    """Return the first of `windows` in which a request was accepted."""
    return next((window for window in windows if window.accepted_count), None)


def _get_time() -> float:
    return asyncio.get_running_loop().time()
