"""Time `parseproof plan` in an empty working directory, and again once every response is cached.

The model is the scripted server with the `nemotron` protocol's triple pass. Its crop requests depend on earlier
responses, so `plan` must run the parser against the response cache to count them.
"""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.measure import PARSEPROOF, Duration, Measurement, time_command
from benchmarks.pages import write_pdf_dataset
from parseproof.sample.pages import build_sample_pages
from parseproof.storage import write_json
from tests.support.server import ScriptedServer
from tests.support.workflow import build_endpoint_config

PAGE_COUNT = 2078
_WHOLE_PAGE_REQUESTS_PER_PAGE = 2  # the page pass and the detection pass


def run_benchmark(scratch_directory: Path, page_count: int = PAGE_COUNT) -> Iterator[Measurement]:
    yield from _measure_plans(scratch_directory / "sample", "sample", len(build_sample_pages()))
    directory = write_pdf_dataset(scratch_directory / "generated", page_count)
    yield from _measure_plans(directory, "generated", page_count)


def _measure_plans(directory: Path, benchmark: str, page_count: int) -> Iterator[Measurement]:
    options = ["--benchmark", benchmark, "--mode", "triple", "--configfile", "config.json"]

    def time_plan() -> tuple[Duration, dict[str, Any]]:
        seconds, output = time_command([*PARSEPROOF, "plan", "--json", *options], cwd=directory)
        (estimate,) = json.loads(output)["runs"]
        assert estimate["pages"] == page_count
        return seconds, estimate

    label = f"`plan`, {page_count:,} {benchmark} pages"
    with ScriptedServer(keep_requests=False) as server:
        benchmarks = {"generated": {"suite": "parsebench", "path": "data"}} if benchmark == "generated" else {}
        write_json(directory / "config.json", build_endpoint_config(server) | {"benchmarks": benchmarks})
        time_command([*PARSEPROOF, "prepare", *options], cwd=directory)  # builds the environments

        seconds, estimate = time_plan()
        assert estimate["cached_responses"] == server.request_count == 0
        assert estimate["requests_to_send"] == _WHOLE_PAGE_REQUESTS_PER_PAGE * page_count
        yield Measurement(f"{label}, empty response cache", seconds)

        inference_target = f"results/{benchmark}/scripted/triple/cost.json"
        time_command([*PARSEPROOF, "run", inference_target, *options], cwd=directory)
        request_count = server.request_count
        seconds, estimate = time_plan()
        assert estimate["cached_responses"] == request_count == server.request_count
        assert estimate["requests_to_send"] == 0
        yield Measurement(f"{label}, all {request_count:,} responses cached", seconds)
