"""Time `parseproof score` against ground-truth Markdown (the `truth` suite), and `open_benchmark`'s overhead.

The pages are generated as for OmniDocBench, with a table on every second and formulas on every seventh. A fifth of a
prediction's blocks are dropped, split, merged or inserted.
"""

import json
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import PARSEPROOF, SEED, Measurement, format_step_profile, time_command
from parseproof.analysis.score_directory import SCORE_WORKING_DIRECTORY
from parseproof.api.benchmark import open_benchmark
from parseproof.formats.predictions import Prediction
from parseproof.suites.truth.scorer import TruthScorer
from tests.omnidocbench.generated import PageGenerator

CALL_COUNT = 1000


def run_benchmark(scratch_directory: Path) -> Iterator[Measurement]:
    _time_score_command(scratch_directory / "warm", 1, 1)  # builds the environments
    for document_count, page_count, target in ((5, 2, None), (1, 200, 10), (1000, 2, None)):
        seconds = _time_score_command(
            directory := scratch_directory / f"{document_count}x{page_count}", document_count, page_count
        )
        profile = format_step_profile(directory / "score" / SCORE_WORKING_DIRECTORY, seconds)
        yield Measurement(
            f"`score truth`, {document_count:,} x {page_count} pages (documents x pages)",
            seconds,
            target,
            profile=profile,
        )
    yield _measure_call_overhead(scratch_directory / "calls")


def _write_dataset(directory: Path, document_count: int, page_count: int) -> None:
    generator = PageGenerator(f"{SEED} {document_count} {page_count}")
    for name in ("truth", "predictions"):
        (directory / name).mkdir(parents=True)
    for document_index in range(document_count):
        pages = [
            generator.generate_page(index, 15, 35, tables=[(10, 5)] * (index % 2), formulas=5 * (index % 7 == 0))
            for index in range(page_count)
        ]
        blocks = (
            item.get("html") or item.get("text") or item["latex"] for page in pages for item in page["layout_dets"]
        )
        (directory / "truth" / f"{document_index}.pdf.md").write_text("\n\n".join(blocks), encoding="utf-8")
        predicted = "\n\n".join(generator.generate_prediction(page, error_rate=0.2) for page in pages)
        (directory / "predictions" / f"{document_index}.pdf.md").write_text(predicted, encoding="utf-8")


def _time_score_command(directory: Path, document_count: int, page_count: int) -> float:
    _write_dataset(directory, document_count, page_count)
    paths = ["--data", "truth", "--predictions", "predictions", "--output", "score"]
    seconds, _ = time_command([*PARSEPROOF, "score", "truth", *paths], cwd=directory)
    assert 30 < json.loads((directory / "score/summary.json").read_bytes())["overall"] < 100
    return seconds


def _measure_call_overhead(directory: Path) -> Measurement:
    """Measure the time that `benchmark.score` adds to the scorer's. The target is 5 ms per call."""
    _write_dataset(directory, 1, 1)
    ground_truth, predicted = (
        (directory / name / "0.pdf.md").read_text(encoding="utf-8") for name in ("truth", "predictions")
    )
    scorer = TruthScorer()
    with open_benchmark("truth", directory / "truth") as benchmark:
        start = time.perf_counter()
        for _ in range(CALL_COUNT):
            result = benchmark.score("0.pdf", predicted)
        api_end = time.perf_counter()
        for _ in range(CALL_COUNT):
            verdict = scorer.score(ground_truth, Prediction(key="", markdown=predicted))
        overhead_seconds = (api_end - start) - (time.perf_counter() - api_end)
    assert result.failed_rules == verdict.failed_rules
    return Measurement(
        f"`open_benchmark`: overhead of {CALL_COUNT:,} `score` calls over direct calls to the scorer",
        overhead_seconds,
        target=0.005 * CALL_COUNT,
    )
