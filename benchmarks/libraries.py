"""Time the `pymupdf4llm` parser against direct calls to its library, on the same cores and pages."""

import json
import random
from collections.abc import Iterator
from pathlib import Path

import pymupdf

from benchmarks.measure import PARSEPROOF, SEED, Measurement, format_step_profile, time_command
from benchmarks.pages import WORDS
from parseproof.environments.build import ensure_environment_python
from parseproof.formats.replies import Reply
from parseproof.provenance.code import PACKAGE_DIRECTORY
from parseproof.storage import read_json, read_rows

# Calls the parser's `library.convert`, so that both sides use the same settings. The baseline skips the removal of
# hidden text, of which these pages have none.
BASELINE_SCRIPT = """
import functools, json, multiprocessing, os, pathlib
from parseproof.parsers.pymupdf4llm import library
files = sorted(map(str, pathlib.Path("data/pdfs").iterdir()))
with multiprocessing.get_context("fork").Pool(len(os.sched_getaffinity(0))) as pool:
    responses = pool.map(functools.partial(library.convert, ocr=True, hidden_text=True), files, 1)
pathlib.Path("baseline.json").write_text(json.dumps(responses))
"""


def run_benchmark(scratch_directory: Path) -> Iterator[Measurement]:
    environment = {"PYTHONPATH": str(PACKAGE_DIRECTORY.parent), "OMP_NUM_THREADS": "1"}
    for page_count, target in ((20, None), (400, 0.9)):
        _write_pages(directory := scratch_directory / str(page_count), page_count)
        baseline_seconds, _ = time_command(
            [ensure_environment_python("local"), "-c", BASELINE_SCRIPT], cwd=directory, env=environment
        )
        responses_path = "results/olmocr/pymupdf4llm/direct.jsonl.gz"
        seconds, _ = time_command(
            [*PARSEPROOF, "run", responses_path, "--config", "benchmarks.olmocr.path=data"], cwd=directory
        )
        assert [row.text for row in read_rows(directory / responses_path, Reply)] == read_json(
            directory / "baseline.json", list[str]
        )
        label = f"Inference with `pymupdf4llm`, {page_count} born-digital pages"
        yield Measurement(
            label,
            seconds,
            target,
            "the bare library",
            baseline_seconds,
            profile=format_step_profile(directory, seconds),
        )


def _write_pages(directory: Path, page_count: int) -> None:
    """Write a dataset of `page_count` generated PDFs in olmOCR-Bench's layout."""
    (directory / "data/pdfs").mkdir(parents=True)
    rng = random.Random(f"{SEED} {page_count}")
    for index in range(page_count):
        with pymupdf.open() as document:
            page = document.new_page()
            page.insert_text((72, 80), " ".join(rng.choices(WORDS, k=4)).title(), fontsize=18)
            for top in range(100, 700, 120):
                page.insert_textbox((72, top, 520, top + 110), " ".join(rng.choices(WORDS, k=70)), fontsize=10)
            document.save(directory / f"data/pdfs/{index:04}.pdf")
    rules = (
        {"id": str(index), "pdf": f"{index:04}.pdf", "page": 1, "type": "present", "text": "a"}
        for index in range(page_count)
    )
    (directory / "data/tests.jsonl").write_text("\n".join(map(json.dumps, rules)))
