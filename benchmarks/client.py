"""Measure the inference client's throughput on one core, against a zero-latency server on another core."""

import os
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import Measurement, format_step_profile
from benchmarks.simulation.runs import open_simulated_server, prepare_workload, run_triple_pass
from benchmarks.simulation.workload import PAGE_COUNT


def run_benchmark(scratch_directory: Path) -> Iterator[Measurement]:
    cores = sorted(os.sched_getaffinity(0))
    for page_count, target in ((100, None), (PAGE_COUNT, 40)):
        prepare_workload(directory := scratch_directory / str(page_count), page_count)
        with open_simulated_server(directory, "instant", cores[-1]) as url:
            seconds, (responses, detections, _) = run_triple_pass(directory, "instant", url, core=cores[0])
        assert len(responses) == len(detections) == page_count
        label = f"Inference client on one core, against a zero-latency server: {page_count:,} triple-pass pages"
        yield Measurement(
            label, seconds, target, page_count=page_count, profile=format_step_profile(directory / "results", seconds)
        )
