"""Time the triple pass (page, detection and crop requests) against a simulated server.

The baseline, `simulation.staged`, finishes each pass for all pages before it starts the next. A loop is a response
that repeats itself until the token limit.
"""

import json
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.measure import Measurement, time_command
from benchmarks.simulation.engine import FITTED_LATENCY
from benchmarks.simulation.runs import (
    MANIFEST,
    format_occupancy,
    open_simulated_server,
    prepare_workload,
    run_triple_pass,
)
from benchmarks.simulation.server import LOOP_TEXT
from benchmarks.simulation.staged import CONCURRENCY
from benchmarks.simulation.workload import PAGE_COUNT, compute_crop_sizes, count_response_tokens
from parseproof.planning.config import load_config

BASELINE = f"barriers between passes, {CONCURRENCY} concurrent requests"
STAGED_COMMAND = [sys.executable, "-m", "benchmarks.simulation.staged"]
DEFAULT_CONCURRENCY = load_config()["models"]["nemotron"]["concurrency"]
SERVER_CORE = max(os.sched_getaffinity(0))


def run_benchmark(scratch_directory: Path) -> Iterator[Measurement]:
    small_run = SimulatedRun(scratch_directory / "small", 100)
    yield small_run.measure_triple_pass(DEFAULT_CONCURRENCY)

    full_run = SimulatedRun(scratch_directory / "full", PAGE_COUNT)
    yield (measurement := full_run.measure_triple_pass(DEFAULT_CONCURRENCY, target=1.4))
    yield Measurement(
        measurement.label,
        measurement.seconds,
        target=0.9,
        baseline="the lower bound, with the server's batch always full",
        baseline_seconds=_compute_min_seconds(DEFAULT_CONCURRENCY),
    )
    yield full_run.measure_triple_pass(DEFAULT_CONCURRENCY, target=2, stop_loops=True)
    yield full_run.measure_triple_pass(CONCURRENCY, target=1.4)  # isolates the gain from overlapping the passes


class SimulatedRun:
    """Prepares the first `page_count` pages of the workload, and records the baseline's time and responses."""

    def __init__(self, directory: Path, page_count: int) -> None:
        self._directory, self._page_count = directory, page_count
        prepare_workload(directory, page_count)
        with open_simulated_server(directory, "simulated", SERVER_CORE) as url:
            self._staged_seconds, _ = time_command([*STAGED_COMMAND, directory / MANIFEST, url, directory / "staged"])
        self._staged_responses = json.loads((directory / "staged").read_text())

    def measure_triple_pass(
        self, concurrency: int, target: float | None = None, stop_loops: bool = False
    ) -> Measurement:
        model_entry: dict[str, Any] = {"concurrency": concurrency, "repairs": {"loops": stop_loops}}
        with open_simulated_server(self._directory, "simulated", SERVER_CORE) as url:
            seconds, responses = run_triple_pass(self._directory, f"at-{concurrency}-{stop_loops}", url, **model_entry)
        for pass_responses, baseline_responses in zip(responses, self._staged_responses, strict=True):
            for actual, expected in zip(pass_responses, baseline_responses, strict=True):
                assert actual == expected or (stop_loops and expected.endswith(LOOP_TEXT))
        label = f"Simulated triple pass, {self._page_count:,} pages, {concurrency} concurrent requests"
        label += ", loops stopped early and retried" * stop_loops
        return Measurement(
            label,
            seconds,
            target,
            BASELINE,
            self._staged_seconds,
            profile=format_occupancy(self._directory, concurrency),
        )


def _compute_min_seconds(concurrency: int) -> float:
    """Return the time that the server needs for the workload if `concurrency` requests are always running."""
    token_counts = [count_response_tokens(kind, page) for kind in ("page", "detection") for page in range(PAGE_COUNT)]
    token_counts += [
        count_response_tokens("crop", size) for page in range(PAGE_COUNT) for size in compute_crop_sizes(page)
    ]
    return FITTED_LATENCY.compute_min_seconds(sum(token_counts), concurrency)
