"""Compare the CPU time of the `mineru` parser and the upstream client, without start-up, on a zero-latency server."""

import os
import resource
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from random import Random
from typing import Any

import pymupdf
import pypdfium2
from loguru import logger
from mineru_vl_utils import MinerUClient
from msgspec import structs

from benchmarks.measure import SEED, Measurement, time_command
from parseproof.execution.step_environment import STEP_VARIABLES
from parseproof.formats.pages import PageImage
from parseproof.pages.sources import locate_page_file
from parseproof.storage import read_rows, write_rows
from tests.inference.run import STEP_ENVIRONMENT, InferenceRun
from tests.open_weights.pages import build_mineru_layout, generate_phrase
from tests.support.server import ScriptedServer

PAGE_COUNT = 40
BLOCK_COUNT = 20
TWO_GPU_PAGES_PER_SECOND = 2 * 4.47  # the MinerU2.5 paper reports 4.47 pages/s on one H200; an H100 is no faster
_ENVIRONMENT = os.environ | STEP_ENVIRONMENT | STEP_VARIABLES


def run_benchmark(scratch_directory: Path) -> Iterator[Measurement]:
    """Derive the start-up cost from a two-page job, and the cost per request from a job with more blocks per page."""
    startup_seconds = _measure_job_cpu(scratch_directory / "start", 2, BLOCK_COUNT)
    seconds, more_blocks_seconds = (
        _measure_job_cpu(scratch_directory / str(block_count), PAGE_COUNT + 2, block_count) - startup_seconds
        for block_count in (BLOCK_COUNT, 3 * BLOCK_COUNT)
    )
    request_milliseconds = 1000 * (more_blocks_seconds - seconds) / (2 * BLOCK_COUNT * PAGE_COUNT)
    label = f"MinerU's client including page rendering: {PAGE_COUNT} pages of {BLOCK_COUNT} blocks, CPU time"
    profile = f"{request_milliseconds:.1f} ms for each request; the rest is rendering, resizing and encoding pixels"
    yield Measurement(label, seconds, TWO_GPU_PAGES_PER_SECOND, page_count=PAGE_COUNT, profile=profile)

    with _create_server(BLOCK_COUNT) as server, ProcessPoolExecutor(1) as executor:
        baseline_seconds = executor.submit(
            _measure_upstream_cpu, _write_pdf(scratch_directory / "pages.pdf", PAGE_COUNT), server.url
        ).result()
        assert server.request_count == PAGE_COUNT * (BLOCK_COUNT + 1)
    yield Measurement(label, seconds, 2, "the upstream `MinerUClient`", baseline_seconds)


def _create_server(block_count: int) -> ScriptedServer:
    block_height = 900 // block_count  # MinerU's coordinates range from 0 to 1000
    boxes = "".join(
        build_mineru_layout("text", (80, 50 + index * block_height, 920, 50 + (index + 1) * block_height))
        for index in range(block_count)
    )
    words = generate_phrase(Random(SEED), 40, 40)

    def build_response(request: Any) -> str:
        return str(boxes if "Layout" in request.prompt else words)

    return ScriptedServer(build_response, keep_requests=False)


def _measure_job_cpu(directory: Path, page_count: int, block_count: int) -> float:
    with _create_server(block_count) as server:
        job = InferenceRun(directory, server.url, images=page_count, protocol="mineru")
        pdf, manifest = _write_pdf(directory / "pages.pdf", page_count), directory / "manifest.jsonl"
        manifest_rows = list(read_rows(manifest, PageImage))
        write_rows(
            manifest,
            (
                structs.replace(row, file=locate_page_file(pdf, page_number))
                for page_number, row in enumerate(manifest_rows, 1)
            ),
        )
        start_cpu_seconds = _get_children_cpu_seconds()
        time_command(job.build_command("single", check_page=False, timeout_seconds=600), env=_ENVIRONMENT)
        assert server.request_count == page_count * (block_count + 1)
    return _get_children_cpu_seconds() - start_cpu_seconds


def _measure_upstream_cpu(pdf: Path, url: str) -> float:
    logger.disable("mineru_vl_utils")
    client = MinerUClient("http-client", server_url=url, image_analysis=True, use_tqdm=False)
    start = time.process_time()
    client.batch_two_step_extract([page.render(scale=200 / 72).to_pil() for page in pypdfium2.PdfDocument(pdf)])
    return time.process_time() - start


def _write_pdf(path: Path, page_count: int) -> Path:
    rng = Random(SEED)
    with pymupdf.open() as document:
        for _ in range(page_count):
            lines = [generate_phrase(rng, 30, 30)[:115] for _ in range(60)]
            document.new_page(width=612, height=792).insert_text((54, 48), lines, fontsize=10, lineheight=1.2)
        document.save(path)
    return path


def _get_children_cpu_seconds() -> float:
    """Return the CPU time of finished child processes, which excludes the server in this process."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
