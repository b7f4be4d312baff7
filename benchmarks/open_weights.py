"""Measure the CPU time of each open-weight model's decoder."""

import time
from collections.abc import Iterator
from pathlib import Path

import msgspec

from benchmarks.measure import SEED, Measurement
from parseproof.formats.replies import Reply
from parseproof.planning.config import read_suite
from parseproof.postprocess.conventions import Conventions
from parseproof.predictions.build import build_predictions
from parseproof.storage import write_rows
from tests.open_weights.pages import IMAGE_SIZE, PROTOCOLS, build_response, generate_page

PAGE_COUNT = 2000


def run_benchmark(scratch_directory: Path) -> Iterator[Measurement]:
    pages = [generate_page(SEED * PAGE_COUNT + index) for index in range(PAGE_COUNT)]
    conventions = msgspec.convert(read_suite("parsebench")["conventions"], Conventions)
    for protocol in PROTOCOLS:
        rows = (
            Reply(key=str(index), raw_out=build_response(protocol, page), image_size=IMAGE_SIZE)
            for index, page in enumerate(pages)
        )
        write_rows(responses_path := scratch_directory / "direct.jsonl", rows)
        start = time.process_time()
        stats = build_predictions(responses_path, scratch_directory / "predictions.jsonl", protocol, conventions)
        assert stats["statuses"] == {"ok": PAGE_COUNT}
        label = f"Postprocessing {PAGE_COUNT:,} generated responses of `{protocol}`, CPU time"
        yield Measurement(label, time.process_time() - start, target=500, page_count=PAGE_COUNT)
