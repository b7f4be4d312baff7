"""Time `convert` on 10,000 small one-page PDFs, against the scripted server.

`python -m benchmarks.scale 10000 100000` measures other sizes.
"""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import pymupdf

from benchmarks.conversion import ConversionRunner
from benchmarks.measure import Measurement, time_command

PAGE_COUNT = 10_000
PLANNING_TARGET_SECONDS = 10
MEMORY_TARGET_MB = 1000
_NUMBER_PLACEHOLDER = b"########"


def run_benchmark(scratch_directory: Path, page_count: int = PAGE_COUNT) -> Iterator[Measurement]:
    write_documents(scratch_directory / "in", page_count)
    runner = ConversionRunner(scratch_directory)
    with runner.server:
        runner.convert("in/0/0.pdf", "warm")  # builds the environments
        timing = runner.convert("in", "out")
        # The warm-up conversion sent one request.
        assert (
            runner.server.request_count - 1 == len(list((scratch_directory / "out").glob("*/*.pdf.md"))) == page_count
        )
        planning_seconds, _ = time_command([*runner.build_command("in", "out"), "--dry-run"], cwd=scratch_directory)
    assert timing.peak_mb < MEMORY_TARGET_MB
    label = f"`convert` against a zero-latency server, {page_count:,} small one-page PDFs"
    yield Measurement(f"{label}: `--dry-run` after all are converted", planning_seconds, target=PLANNING_TARGET_SECONDS)
    yield Measurement(
        f"{label}: {timing.cpu_seconds:.0f} s of CPU time, peak memory of one process {timing.peak_mb} MB",
        timing.seconds,
        page_count=page_count,
    )


def write_documents(directory: Path, document_count: int) -> None:
    """Write distinct PDFs of 150 x 100 pixels, each with enough text to detect its rotation from the text layer."""
    with pymupdf.open() as document:
        page = document.new_page(width=72, height=48)
        page.insert_textbox(page.rect + (2, 12, -2, 0), "Some words that fill a small page. " * 8, fontsize=3)  # noqa: RUF005
        page.insert_text((2, 10), "0", fontsize=10)
        document.update_stream(
            page.get_contents()[-1], b"BT /helv 10 Tf 2 38 Td (%b) Tj ET" % _NUMBER_PLACEHOLDER, compress=False
        )
        template = document.tobytes()
    for index in range(document_count):
        path = directory / str(index // 1000) / f"{index}.pdf"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(template.replace(_NUMBER_PLACEHOLDER, b"%08d" % index))


if __name__ == "__main__":
    for page_count_argument in sys.argv[1:]:
        with tempfile.TemporaryDirectory() as directory:
            print(*run_benchmark(Path(directory), int(page_count_argument)), sep="\n", flush=True)
