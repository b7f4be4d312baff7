"""Simulate continuous batching: each step adds a token to every running sequence, and is slower in a larger batch."""

import heapq
from collections import deque
from dataclasses import dataclass
from itertools import count
from typing import Any

MAX_BATCH_SIZE = 192


@dataclass(frozen=True)
class LatencyModel:
    step_seconds: float
    seconds_per_sequence: float  # added to a step for each running sequence

    def compute_step_seconds(self, batch_size: int) -> float:
        return self.step_seconds + batch_size * self.seconds_per_sequence

    def compute_min_seconds(self, token_count: int, concurrency: int) -> float:
        """Return the time to generate `token_count` tokens if the batch always has `concurrency` sequences."""
        return token_count * self.compute_step_seconds(concurrency) / concurrency


# From `python -m benchmarks.simulation.fit`.
FITTED_LATENCY = LatencyModel(step_seconds=0.00565, seconds_per_sequence=4.23e-06)


class BatchEngine:
    def __init__(self, latency: LatencyModel) -> None:
        self._latency, self._step_count, self._sequence_ids = latency, 0, count()
        self._waiting: deque[tuple[int, Any]] = deque()  # (token count, request)
        self._running: list[tuple[int, int, Any]] = []  # a heap of (final step, sequence ID, request)

    def __len__(self) -> int:
        return len(self._waiting) + len(self._running)

    def submit(self, token_count: int, request: Any) -> None:
        self._waiting.append((token_count, request))

    def run_steps(self, max_step_count: int) -> tuple[float, list[Any]]:
        """Run until a request finishes, or for `max_step_count` steps. Return the seconds and the finished requests."""
        while self._waiting and len(self._running) < MAX_BATCH_SIZE:
            token_count, request = self._waiting.popleft()
            heapq.heappush(self._running, (self._step_count + token_count, next(self._sequence_ids), request))
        step_count = min(max_step_count, self._running[0][0] - self._step_count)
        seconds = step_count * self._latency.compute_step_seconds(len(self._running))
        self._step_count += step_count
        finished = []
        while self._running and self._running[0][0] == self._step_count:
            finished.append(heapq.heappop(self._running)[2])
        return seconds, finished
