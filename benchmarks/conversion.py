"""Measure the latency, throughput and disk usage of `convert` on full pages, against a zero-latency scripted server.

`python -m benchmarks.conversion FILE_COUNT PAGE_COUNT [PDF_DIRECTORY]` sets the sizes, and optionally the input PDFs.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path
from statistics import median

import pymupdf

from benchmarks.measure import PARSEPROOF, SEED, Measurement
from benchmarks.pages import WORDS
from tests.support.server import Request, ScriptedServer, format_block
from tests.support.workflow import build_endpoint_config

FILE_COUNT, PAGE_COUNT = 2000, 3000
FIRST_REQUEST_TARGET_SECONDS, ONE_PAGE_TARGET_SECONDS = 10, 2.3
MAX_OVERHEAD_KB_PER_PAGE = 50


@dataclass(frozen=True)
class ConversionTiming:
    seconds: float
    cpu_seconds: float  # excludes the server
    peak_mb: int  # of the largest process
    first_request_seconds: float
    first_markdown_seconds: float


class ConversionRunner:
    """Runs `convert` in `scratch_directory` against a scripted server. Enter `server` as a context manager first."""

    def __init__(self, scratch_directory: Path) -> None:
        self.scratch_directory = scratch_directory
        self.server = ScriptedServer(self._build_response, keep_requests=False)
        self._request_times: list[float] = []
        (scratch_directory / "config.json").write_text(json.dumps(build_endpoint_config(self.server)))

    def build_command(self, source: str, output: str) -> list[str]:
        return [*PARSEPROOF, "convert", source, "--output", output, "--mode", "single", "--configfile", "config.json"]

    def convert(self, source: str, output: str) -> ConversionTiming:
        """Run and time `convert`. `peak_mb` is the maximum resident set size among the command and its descendants."""
        self._request_times.clear()
        start = time.time()
        with subprocess.Popen(
            self.build_command(source, output), cwd=self.scratch_directory, stdout=subprocess.DEVNULL
        ) as process:
            _, status, usage = os.wait4(process.pid, 0)
        seconds = time.time() - start
        assert status == 0
        first_write_time = min(path.stat().st_mtime for path in (self.scratch_directory / output).rglob("*.pdf.md"))
        cpu_seconds, peak_mb = usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 // 10**6
        return ConversionTiming(seconds, cpu_seconds, peak_mb, self._request_times[0] - start, first_write_time - start)

    def measure_overhead_kb(self, output: str) -> float:
        """Return the disk usage of `output`, including the report and excluding the converted documents."""
        paths = [
            path
            for path in (self.scratch_directory / output).rglob("*")
            if not path.name.endswith((".pdf.md", ".pdf.json"))
        ]
        return sum(path.lstat().st_blocks for path in paths) * 512 / 1000  # `st_blocks` counts 512-byte blocks

    def _build_response(self, request: Request) -> str:
        self._request_times.append(time.time())
        words = random.Random(request.digest).choices(WORDS, k=600)
        boxes = ((0.1, index / 11, 0.9, (index + 1) / 11) for index in range(10))
        return "\n\n".join(format_block("Text", box, " ".join(words[index::10])) for index, box in enumerate(boxes))


def run_benchmark(
    scratch_directory: Path,
    file_count: int = FILE_COUNT,
    page_count: int = PAGE_COUNT,
    pdf_directory: Path | None = None,
) -> Iterator[Measurement]:
    originals = (
        [pymupdf.open(path) for path in sorted(pdf_directory.rglob("*.pdf"))]
        if pdf_directory
        else [generate_text_page()]
    )
    random.Random(SEED).shuffle(originals)
    for index, original in enumerate(islice(cycle(originals), file_count + 1)):
        write_pages(scratch_directory / ("many" if index < file_count else "extra") / f"{index}.pdf", [original], index)
    write_pages(scratch_directory / "long/long.pdf", list(islice(cycle(originals), page_count)), file_count + 1)
    write_pages(scratch_directory / "one/one.pdf", [generate_text_page()], 0)

    runner = ConversionRunner(scratch_directory)
    with runner.server:
        runner.convert("one", "warm")  # builds the environments
        one_page_seconds = median(runner.convert("one", f"one-{index}").seconds for index in range(5))
        yield Measurement(
            "`convert` against a zero-latency server, one page (median of 5)",
            one_page_seconds,
            target=ONE_PAGE_TARGET_SECONDS,
        )
        for source, source_page_count, label in (
            ("many", file_count, f"`convert` against a zero-latency server, {file_count:,} one-page PDFs"),
            ("long", page_count, f"`convert` against a zero-latency server, one PDF of {page_count:,} pages"),
        ):
            timing = runner.convert(source, f"{source}-out")
            overhead_kb = runner.measure_overhead_kb(f"{source}-out") / source_page_count
            yield Measurement(
                f"{label}: time to the first request", timing.first_request_seconds, target=FIRST_REQUEST_TARGET_SECONDS
            )
            yield Measurement(f"{label}: time to the first Markdown file", timing.first_markdown_seconds)
            yield Measurement(f"{label}: whole command", timing.seconds, page_count=source_page_count)
            yield Measurement(
                f"{label}: disk usage of the cache, receipts and report",
                timing.seconds,
                MAX_OVERHEAD_KB_PER_PAGE,
                disk_kb_per_page=overhead_kb,
            )
            (scratch_directory / source / "added.pdf").write_bytes(
                (scratch_directory / f"extra/{file_count}.pdf").read_bytes()
            )
            incremental_cpu_seconds = runner.convert(source, f"{source}-out").cpu_seconds
            yield Measurement(
                f"{label}: CPU time of a rerun with one added file",
                incremental_cpu_seconds,
                target=10,
                baseline="CPU time of the first run",
                baseline_seconds=timing.cpu_seconds,
            )


def generate_text_page() -> pymupdf.Document:
    document, words = pymupdf.open(), random.Random(SEED).choices(WORDS, k=700)
    document.new_page().insert_textbox((60, 60, 535, 790), " ".join(words), fontsize=10, fontname="tiro")
    return document


def write_pages(path: Path, originals: list[pymupdf.Document], first_number: int) -> None:
    """Write the first page of each of `originals` to `path`, stamped with a page number to make copies distinct."""
    path.parent.mkdir(exist_ok=True)
    with pymupdf.open() as document:
        for page_number, original in enumerate(originals, first_number):
            document.insert_pdf(original, to_page=0, final=False)
            document[-1].insert_text((10, 20), str(page_number))
        document.save(path)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory:
        pdf_directory = Path(sys.argv[3]) if sys.argv[3:] else None
        for row in run_benchmark(Path(directory), int(sys.argv[1]), int(sys.argv[2]), pdf_directory):
            print(
                f"{row.label}: {row.seconds:.2f} s", f"of {row.baseline_seconds:.2f} s" if row.baseline_seconds else ""
            )
