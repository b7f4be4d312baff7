"""Time `convert` with its default parser against pymupdf4llm, on born-digital pages.

`python -m benchmarks.pdftext PAGE_COUNT PDF_DIRECTORY` uses the PDFs in PDF_DIRECTORY that have a text layer.
"""

import sys
import tempfile
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path
from statistics import median

import pymupdf

from benchmarks.conversion import ONE_PAGE_TARGET_SECONDS, generate_text_page, write_pages
from benchmarks.measure import PARSEPROOF, Measurement, time_command
from parseproof.pages.text_layer import detect_text_rotation
from parseproof.sample.pages import build_sample_pages

PAGE_COUNT = 300


def run_benchmark(
    scratch_directory: Path, page_count: int = PAGE_COUNT, pdf_directory: Path | None = None
) -> Iterator[Measurement]:
    def time_conversion(source: str, output: str, model: str) -> float:
        return time_command(
            [*PARSEPROOF, "convert", source, "--output", output, "--model", model, "--cores", "2"],
            cwd=scratch_directory,
        )[0]

    if pdf_directory:
        documents = map(pymupdf.open, sorted(pdf_directory.rglob("*.pdf")))
        originals = [
            document for document in documents if detect_text_rotation(document[0].get_displaylist()) is not None
        ]
    else:
        originals = [pymupdf.open(stream=page.pdf) for page in build_sample_pages()]
    for index, original in enumerate(islice(cycle(originals), page_count)):
        write_pages(scratch_directory / f"many/{index}.pdf", [original], index)
    write_pages(scratch_directory / "one/one.pdf", [generate_text_page()], 0)

    time_conversion("one", "warm", "pdftext")  # builds the environments
    one_page_seconds = median(time_conversion("one", f"one-{index}", "pdftext") for index in range(5))
    yield Measurement(
        "`convert` with `pdftext`, one page (median of 5)",
        one_page_seconds,
        target=ONE_PAGE_TARGET_SECONDS,
    )
    seconds, baseline_seconds = (time_conversion("many", model, model) for model in ("pdftext", "pymupdf4llm"))
    yield Measurement(
        f"`convert` with `pdftext`, {page_count} born-digital pages",
        seconds,
        2,
        "`convert` with `pymupdf4llm`",
        baseline_seconds,
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory:
        print(*run_benchmark(Path(directory), int(sys.argv[1]), Path(sys.argv[2])), sep="\n")
