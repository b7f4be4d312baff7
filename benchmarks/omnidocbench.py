"""Time default OmniDocBench scoring against EvalScope's evaluator, which scores a whole run in one process.

The pages are generated: four in ten English, five Chinese and one mixed. Ordinary ones are like the dataset's demo
pages, with 15 paragraphs, a table of 10 x 5 cells on half of them and formulas on a seventh; a fifth of a prediction's
blocks are dropped, split, merged or inserted. A large table has 300 cells, and half of those predictions' blocks are
corrupted. A fragmented prediction has ten paragraphs of about 80 words, split every 40 or 25 characters.
"""

import json
from collections.abc import Iterator
from math import isclose
from pathlib import Path
from typing import Any

from benchmarks.measure import (
    PARSEPROOF,
    SEED,
    Duration,
    Measurement,
    format_step_profile,
    get_dataset_fraction,
    time_call,
    time_command,
)
from parseproof.analysis.score_directory import SCORE_WORKING_DIRECTORY
from tests.omnidocbench.generated import PageGenerator, evaluate_dataset, split_paragraphs, write_dataset

BASELINE = "EvalScope's evaluator, without its start-up"
DATASET_PAGE_COUNT = 981

GeneratedPages = tuple[list[Any], list[str]]  # annotations and predictions


def run_benchmark(scratch_directory: Path) -> Iterator[Measurement]:
    yield from measure_default(scratch_directory)
    for name, pages, target in (
        ("ordinary pages", _generate_ordinary_pages(20), None),
        ("tables of 300 cells", _generate_large_table_pages(4), None),
        ("tables of 300 cells", _generate_large_table_pages(100), 30),
        ("predictions in 40-character paragraphs", _generate_fragmented_pages(8), None),
        ("predictions in 40-character paragraphs", _generate_fragmented_pages(150), 30),
        # With few, slow pages, the audit by the official engine could dominate the time.
        ("predictions in 25-character paragraphs", _generate_fragmented_pages(18, 25), 10),
    ):
        yield _measure_pages(scratch_directory, name, pages, target)


def measure_default(scratch_directory: Path) -> Iterator[Measurement]:
    _time_score_command(scratch_directory / "warm", _generate_ordinary_pages(2))  # builds the environments
    evaluate_dataset(*_generate_ordinary_pages(8))  # triggers the baseline's lazy imports
    pages = _generate_ordinary_pages(round(get_dataset_fraction() * DATASET_PAGE_COUNT))
    yield _measure_pages(scratch_directory / "default", "ordinary pages", pages, target=5)


def _generate_ordinary_pages(page_count: int) -> GeneratedPages:
    generator = PageGenerator(f"{SEED} {page_count}")
    pages = [
        generator.generate_page(index, 15, 35, tables=[(10, 5)] * (index % 4 < 2), formulas=5 * (index % 7 == 0))
        for index in range(page_count)
    ]
    return pages, [generator.generate_prediction(page, error_rate=0.2) for page in pages]


def _generate_large_table_pages(page_count: int) -> GeneratedPages:
    generator = PageGenerator(f"{SEED} {page_count}")
    pages = [generator.generate_page(index, 2, 35, tables=[(31, 10)]) for index in range(page_count)]
    return pages, [generator.generate_prediction(page, error_rate=0.5) for page in pages]


def _generate_fragmented_pages(page_count: int, fragment_length: int = 40) -> GeneratedPages:
    generator = PageGenerator(f"{SEED} {page_count}")
    pages = [generator.generate_page(index, 10, 80) for index in range(page_count)]
    return pages, [
        split_paragraphs(generator.generate_prediction(page, error_rate=0), fragment_length) for page in pages
    ]


def _measure_pages(scratch_directory: Path, name: str, pages: GeneratedPages, target: int | None) -> Measurement:
    label = f"OmniDocBench, {len(pages[0])} {name}"
    baseline_seconds, expected = time_call(lambda: evaluate_dataset(*pages))
    seconds, actual = _time_score_command(directory := scratch_directory / label, pages)
    for metric, value in expected.items():
        assert actual[metric] is None if value is None else isclose(actual[metric], value, rel_tol=0, abs_tol=1e-9)
    profile = format_step_profile(directory / "score" / SCORE_WORKING_DIRECTORY, seconds)
    return Measurement(label, seconds, target, BASELINE, baseline_seconds, profile=profile)


def _time_score_command(directory: Path, pages: GeneratedPages) -> tuple[Duration, dict[str, Any]]:
    write_dataset(directory / "set", *pages)
    paths = ["--data", "set", "--predictions", "set/predictions", "--output", "score"]
    seconds, _ = time_command([*PARSEPROOF, "score", "omnidocbench", *paths], cwd=directory)
    return seconds, json.loads((directory / "score/summary.json").read_bytes())["details"]
