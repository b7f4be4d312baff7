"""Time `parseproof score` on olmOCR-Bench against olmocr's own command, on generated pages.

The large set without maths has the real set's numbers of pages and tests. A text page has 40 sentences, a fifth of them
corrupted, and a table page 20 x 7 cells. A maths page has the real set's mean of 5.6 tests, and five further equations.
The official scorer opens a browser page for each equation, so the large maths set is a tenth of the real one.
"""

import io
import json
import os
import random
import re
import shutil
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from pypdf import PdfWriter

from benchmarks.measure import PARSEPROOF, SEED, Measurement, format_step_profile, time_command
from parseproof.analysis.score_directory import SCORE_WORKING_DIRECTORY
from parseproof.storage import write_rows

# olmocr launches only Playwright's bundled browser. This makes it use the first argument, the browser parseproof uses.
USE_BROWSER = """
import functools, sys
from playwright.sync_api import BrowserType
BrowserType.launch = functools.partialmethod(BrowserType.launch, executable_path=sys.argv.pop(1))
"""
# An olmocr help string has an unescaped %, which argparse rejects since Python 3.14.
DISABLE_HELP_CHECK = "import argparse; argparse._ActionsContainer._check_help = lambda *_: None\n"
OFFICIAL_SCRIPT = f"{USE_BROWSER}{DISABLE_HELP_CHECK}from olmocr.bench.benchmark import main; main()"

MATHS_TESTS_PER_PAGE = 5.6

TestCase = dict[str, Any]
GeneratedPage = tuple[str, list[TestCase]]  # a prediction, and its tests without `pdf`, `page` and `id`
# By the name of a test file: the function that generates a page with a given test count, and the file's page count and
# test count.
Sources = dict[str, tuple[Callable[[random.Random, int], GeneratedPage], int, int]]


def run_benchmark(scratch_directory: Path) -> Iterator[Measurement]:
    yield from measure_without_maths(scratch_directory)
    for page_count, target in ((2, None), (56, 50)):
        directory = _write_dataset(
            scratch_directory / f"maths-{page_count}",
            {"maths": (_generate_maths_page, page_count, round(MATHS_TESTS_PER_PAGE * page_count))},
        )
        yield _measure_scoring("olmOCR-Bench with maths, cold cache", directory, target)


def measure_without_maths(scratch_directory: Path) -> Iterator[Measurement]:
    # The real dataset's page and test counts, with text pages replacing its two maths sources.
    full_sources: Sources = {
        "present": (_generate_present_page, 62 + 98 + 36 + 522, 442 + 526 + 458 + 2927),
        "absent": (_generate_absent_page, 266, 760),
        "order": (_generate_order_page, 231, 884),
        "tables": (_generate_table_page, 188, 1022),
    }
    small_sources = {
        name: (generate_page, page_count // 50, test_count // 50)
        for name, (generate_page, page_count, test_count) in full_sources.items()
    }
    warmup_directory = _write_dataset(scratch_directory / "warm", {"maths": (_generate_maths_page, 1, 1)})
    _time_score_command(warmup_directory)  # builds the environments
    yield _measure_scoring(
        "olmOCR-Bench without maths", _write_dataset(scratch_directory / "small", small_sources), target=None
    )
    yield _measure_scoring(
        "olmOCR-Bench without maths", _write_dataset(scratch_directory / "full", full_sources), target=2
    )


def _measure_scoring(label: str, directory: Path, target: float | None) -> Measurement:
    command = [sys.executable, "-c", OFFICIAL_SCRIPT, shutil.which("chromium") or "", "--dir", str(directory / "data")]
    # olmocr keeps its cache of equations under HOME.
    baseline_seconds, official_output = time_command(command, env={**os.environ, "HOME": str(directory)})
    seconds = _time_score_command(directory)

    page_scores = [json.loads(line) for line in (directory / "score/pages.jsonl").read_text().splitlines()]
    test_results = [test for page in page_scores for test in page["metrics"]["tests"]]
    failed_ids = {test["id"] for test in test_results if not all(test["repeats"])}
    assert failed_ids == set(re.findall(r"\[FAIL\] Test (\S+)", official_output)), (
        "the two scorers fail different tests"
    )
    overall = json.loads((directory / "score/summary.json").read_text())["overall"]
    assert f"Average Score: {overall:.1f}%" in official_output, "the two overall scores differ"
    profile = format_step_profile(directory / "score" / SCORE_WORKING_DIRECTORY, seconds)
    size = f"{len(page_scores):,} pages, {len(test_results):,} tests"
    return Measurement(
        f"{label}: {size}", seconds, target, "olmocr 0.4.27's command", baseline_seconds, profile=profile
    )


def _time_score_command(directory: Path) -> float:
    config = directory / "config.json"
    config.write_text(json.dumps({"rescore": True, "benchmarks": {"generated": {"suite": "olmocr", "path": "data"}}}))
    arguments = ["--predictions", "data/candidate", "--output", "score", "--configfile", config.name]
    return time_command([*PARSEPROOF, "score", "generated", *arguments], cwd=directory)[0]


def _write_dataset(directory: Path, sources: Sources) -> Path:
    rng, blank_pdf, writer = random.Random(f"{SEED} {directory.name}"), io.BytesIO(), PdfWriter()
    writer.add_blank_page(612, 792)
    writer.write(blank_pdf)
    for name, (generate_page, page_count, test_count) in sources.items():
        pdf_directory, prediction_directory = directory / "data/pdfs" / name, directory / "data/candidate" / name
        pdf_directory.mkdir(parents=True)
        prediction_directory.mkdir(parents=True)
        rows = []
        for index in range(page_count):
            markdown, page_tests = generate_page(rng, len(range(index, test_count, page_count)))
            (pdf_directory / f"{index}.pdf").write_bytes(blank_pdf.getvalue())
            (prediction_directory / f"{index}_pg1_repeat1.md").write_text(markdown)
            location = {"pdf": f"{name}/{index}.pdf", "page": 1}
            rows += [
                {**location, "id": f"{name}_{index}_{test_index}", **test} for test_index, test in enumerate(page_tests)
            ]
        write_rows(directory / "data" / f"{name}.jsonl", rows)
    return directory


def _generate_words(rng: random.Random, word_count: int) -> str:
    return " ".join("".join(rng.choices("etaoinshrdlucmfwyp", k=rng.randint(2, 9))) for _ in range(word_count))


def _generate_prose(rng: random.Random) -> tuple[list[str], str]:
    """Return 40 sentences, and a prediction in which a fifth of them have a wrong word."""
    ground_truth = [_generate_words(rng, 14) for _ in range(40)]
    predicted = [
        text[:30] + _generate_words(rng, 1) + text[38:] if rng.random() < 0.2 else text for text in ground_truth
    ]
    return ground_truth, ".\n\n".join(predicted)


def _generate_present_page(rng: random.Random, test_count: int) -> GeneratedPage:
    ground_truth, markdown = _generate_prose(rng)
    return markdown, [
        {"type": "present", "text": text, "max_diffs": 2} for text in rng.sample(ground_truth, test_count)
    ]


def _generate_absent_page(rng: random.Random, test_count: int) -> GeneratedPage:
    headers = [_generate_words(rng, 4) for _ in range(test_count)]
    retained_headers = "".join(f"{header}\n" for header in headers if rng.random() < 0.2)
    return retained_headers + _generate_prose(rng)[1], [
        {"type": "absent", "text": text, "case_sensitive": False} for text in headers
    ]


def _generate_order_page(rng: random.Random, test_count: int) -> GeneratedPage:
    ground_truth, markdown = _generate_prose(rng)
    pairs = [sorted(rng.sample(range(len(ground_truth)), 2)) for _ in range(test_count)]
    return markdown, [
        {"type": "order", "before": ground_truth[first], "after": ground_truth[second], "max_diffs": 2}
        for first, second in pairs
    ]


def _generate_table_page(rng: random.Random, test_count: int) -> GeneratedPage:
    """Generate a table with complete rows and no spans, which olmocr 0.4.27 and its main branch score equally."""
    grid = [[_generate_words(rng, 2) for _ in range(7)] for _ in range(20)]
    positions = [(rng.randrange(1, 20), rng.randrange(1, 7)) for _ in range(test_count)]
    page_tests = [
        {"type": "table", "cell": grid[row][column], "up": grid[row - 1][column], "left": grid[row][column - 1]}
        for row, column in positions
    ]
    predicted = [[text[:-1] if rng.random() < 0.05 else text for text in row] for row in grid]
    if rng.random() < 0.5:
        lines = [f"| {' | '.join(row)} |" for row in predicted]
        return "\n".join([lines[0], "|---" * 7 + "|", *lines[1:]]), page_tests
    return "<table>" + "".join(
        f"<tr><td>{'</td><td>'.join(row)}</td></tr>" for row in predicted
    ) + "</table>", page_tests


def _generate_maths_page(rng: random.Random, test_count: int) -> GeneratedPage:
    """Generate equations, each predicted without spaces, with an extra term, or wrongly. Five have no test."""
    ground_truth = [_generate_equation(rng) for _ in range(test_count + 5)]
    predicted = [
        rng.choices([source.replace(" ", ""), f"{source} + C", source.replace("=", "<")], [6, 2, 2])[0]
        for source in ground_truth
    ]
    markdown = "\n\n".join(f"{_generate_words(rng, 30)} \\[{source}\\]" for source in predicted)
    return markdown, [{"type": "math", "math": source} for source in ground_truth[:test_count]]


def _generate_equation(rng: random.Random) -> str:
    templates = [
        "%s^{%d}",
        "%s_{%d}",
        r"\frac{%s}{%d}",
        r"\sqrt{%s + %d}",
        r"\sum_{%s = %d}^{n}",
        r"\left(%s - %d\right)",
    ]
    terms = [rng.choice(templates) % (rng.choice("abcxyzt"), rng.randint(1, 30)) for _ in range(5)]
    return f"{terms[0]} = {' + '.join(terms[1:])}"
