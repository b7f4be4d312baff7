"""Simulated services with a limit of 60 requests a minute, on a simulated clock."""

import asyncio
import math
import random

import pytest

from parseproof.errors import UserError
from parseproof.inference.backends.retries import Retrier, ThrottledError
from tests.support.limits import LIMITS, compute_min_seconds

PAGE_COUNT, LATENCY_SECONDS, GENERATION_SECONDS = 200, 0.04, 2
RETRY_AFTER_FUNCTIONS = {"none": lambda _: None, "whole seconds": math.ceil, "exact": lambda delay: delay}


class SimulatedLoop(asyncio.SelectorEventLoop):
    """An event loop that advances its clock to the next timer instead of sleeping."""

    def __init__(self):
        super().__init__()
        self.now = 0.0
        self._selector.select = self._advance_clock

    def time(self):
        return self.now

    def _advance_clock(self, seconds):
        self.now += seconds
        return []


def simulate_job(limit, get_retry_after, page_count=PAGE_COUNT, concurrency=128):
    """Return the duration in seconds and the number of rejections. Each page has one attempt."""

    async def send_request():
        await asyncio.sleep(LATENCY_SECONDS)
        delay = limit(asyncio.get_running_loop().time())
        await asyncio.sleep(LATENCY_SECONDS if delay else GENERATION_SECONDS)
        if delay:
            raise ThrottledError("HTTP 429", get_retry_after(delay))

    async def run_workers():
        retrier, pending_pages = Retrier(max_attempts=1), iter(range(page_count))

        async def run_worker():
            for _ in pending_pages:
                await retrier.run(send_request, "page")

        await asyncio.gather(*(run_worker() for _ in range(concurrency)))
        return asyncio.get_running_loop().time(), retrier.throttled_count

    with asyncio.Runner(loop_factory=SimulatedLoop) as runner:
        return runner.run(run_workers())


@pytest.mark.parametrize("concurrency", [8, 128])
@pytest.mark.parametrize("get_retry_after", RETRY_AFTER_FUNCTIONS)
@pytest.mark.parametrize("limit", LIMITS)
def test_job_takes_at_most_15_percent_longer_than_limit_allows(limit, get_retry_after, concurrency):
    seconds, rejection_count = simulate_job(
        LIMITS[limit](), RETRY_AFTER_FUNCTIONS[get_retry_after], concurrency=concurrency
    )
    assert seconds <= 1.15 * (compute_min_seconds(LIMITS[limit](), PAGE_COUNT) + GENERATION_SECONDS)
    assert rejection_count < 3 * concurrency + PAGE_COUNT / 2


def test_no_rejection_adds_no_delay():
    assert simulate_job(lambda _: 0, None, concurrency=PAGE_COUNT) == (
        pytest.approx(LATENCY_SECONDS + GENERATION_SECONDS),
        0,
    )


def test_random_rejections_do_not_stall_job():
    generator = random.Random(1)
    seconds, _ = simulate_job(lambda _: generator.random() < 0.1, RETRY_AFTER_FUNCTIONS["none"], page_count=2000)
    assert seconds < 200


def test_rate_recovers_when_limit_is_lifted():
    limit = LIMITS["bucket of 1"]()
    seconds, _ = simulate_job(lambda now: limit(now) if now < 60 else 0, RETRY_AFTER_FUNCTIONS["none"], page_count=2000)
    assert seconds < 200


@pytest.mark.parametrize(
    ("get_retry_after", "message"),
    [(lambda _: None, "rejected every request for 15"), (lambda _: 20, "every request"), (lambda _: 7200, "120 min")],
)
def test_exhausted_quota_stops_job(get_retry_after, message):
    accepted_requests = iter(range(20))
    with pytest.raises(UserError, match=f"quota is exhausted.*{message}"):
        simulate_job(lambda _: next(accepted_requests, None) is None, get_retry_after)
