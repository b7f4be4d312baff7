"""Time page preparation against a plain PyMuPDF loop on one core."""

import io
import json
import random
import sys
from collections.abc import Iterator
from pathlib import Path

import pymupdf
from PIL import Image

from benchmarks.measure import PARSEPROOF, SEED, Measurement, time_command
from parseproof.formats.pages import PageImage
from parseproof.pages.manifest import read_image
from parseproof.storage import read_rows

PAGE_COUNTS = (100, 2078)
MANIFEST = "resources/pages/parsebench/manifest.jsonl"
WORDS = "revenue growth of the quarter was driven by higher demand in all regions and lower costs per unit".split()  # noqa: SIM905

BASELINE_SCRIPT = """
import sys, pathlib, pymupdf
for path in sorted(pathlib.Path(sys.argv[1]).glob("*.pdf")):
    with pymupdf.open(path) as document:
        path.with_suffix(".jpg").write_bytes(document[0].get_pixmap(dpi=150).tobytes("jpeg", jpg_quality=92))
"""


def run_benchmark(scratch_directory: Path) -> Iterator[Measurement]:
    _time_page_preparation(write_pdf_dataset(scratch_directory / "warm", 1))  # builds the environments
    for page_count in PAGE_COUNTS:
        directory = write_pdf_dataset(scratch_directory / str(page_count), page_count)
        baseline_seconds, _ = time_command([sys.executable, "-c", BASELINE_SCRIPT, directory / "data/docs"])
        seconds = _time_page_preparation(directory)
        pages = read_rows(directory / MANIFEST, PageImage)
        for page, baseline_path in zip(pages, sorted(directory.glob("data/docs/*.jpg")), strict=True):
            assert _decode_pixels(read_image(directory / MANIFEST, page)) == _decode_pixels(baseline_path.read_bytes())
        yield Measurement(
            f"Page preparation, {page_count:,} pages",
            seconds,
            1.8,
            "a plain PyMuPDF loop on one core",
            baseline_seconds,
        )


def _time_page_preparation(directory: Path) -> float:
    (directory / "config.json").write_text(json.dumps({"benchmarks": {"parsebench": {"path": "data"}}}))
    return time_command([*PARSEPROOF, "run", MANIFEST, "--cores", "2", "--configfile", "config.json"], cwd=directory)[0]


def _decode_pixels(jpeg: bytes) -> bytes:
    return Image.open(io.BytesIO(jpeg)).tobytes()


def write_pdf_dataset(directory: Path, page_count: int) -> Path:
    """Write a dataset in ParseBench's layout. Every page has text, every third a chart, and every fifth a picture."""
    rng = random.Random(f"{SEED} {page_count}")
    (directory / "data/docs").mkdir(parents=True)
    names = [f"docs/{index:05d}.pdf" for index in range(page_count)]
    for index, name in enumerate(names):
        with pymupdf.open() as document:
            page = document.new_page()
            page.insert_text((50, 60), [" ".join(rng.choices(WORDS, k=18)) for _ in range(36)], fontsize=9)
            for bar in range(12 if index % 3 == 0 else 0):
                page.draw_rect((50 + 18 * bar, rng.uniform(560, 740), 64 + 18 * bar, 760), fill=(0.2, 0.4, 0.8))
            if index % 5 == 0:
                noise = pymupdf.Pixmap(pymupdf.csRGB, 200, 200, rng.randbytes(120_000), False)
                page.insert_image((320, 550, 540, 770), stream=noise.tobytes("jpeg"))
            document.save(directory / "data" / name, deflate=True)
    row = {"category": "table", "type": "expected_markdown", "rule": "{}", "expected_markdown": "<table></table>"}
    rows = (json.dumps(row | {"pdf": name, "id": name}) + "\n" for name in names)
    (directory / "data/table.jsonl").write_text("".join(rows))
    return directory
