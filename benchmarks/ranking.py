"""Time `compare` and `parseproof.load_results` on synthetic scores, with as many pages and categories as ParseBench."""

import json
from collections.abc import Iterator
from math import isclose
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from benchmarks.measure import PARSEPROOF, PYTHON, SEED, Duration, Measurement, time_command
from parseproof.formats.scores import Measure, PageScore, RuleResult
from tests.analysis.runs import make_score

RUN_COUNT, PAGE_COUNT, TESTS_PER_PAGE = 40, 2078, 20
CATEGORIES = ("chart", "layout", "table", "text_content", "text_formatting")
SMALL_PAGE_COUNT = 15

# Prints the duration of the call without the imports, the peak memory, and figures that are checked.
_LOAD_RESULTS_SCRIPT = """
import json, resource, sys, time
from parseproof import load_results
wall_start, cpu_start = time.perf_counter(), time.process_time()
frame = load_results(sys.argv[1], level=sys.argv[2])
duration = time.perf_counter() - wall_start, time.process_time() - cpu_start
peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 // 10**6
print(json.dumps([duration, peak_mb, len(frame), frame[sys.argv[3]].mean()]))
"""


def run_benchmark(scratch_directory: Path) -> Iterator[Measurement]:
    small_directory, large_directory = scratch_directory / "small", scratch_directory / "large"
    yield from _measure_load_results(small_directory, write_runs(small_directory, 1, SMALL_PAGE_COUNT))
    scores = write_runs(large_directory, RUN_COUNT, PAGE_COUNT)
    yield from _measure_load_results(large_directory, scores)

    seconds, output = time_command([*PARSEPROOF, "compare", *large_directory.glob("*/score"), "--json"])
    ranked_runs = json.loads(output)["runs"]
    assert len(ranked_runs) == RUN_COUNT
    assert ranked_runs[0]["worst_rank"] < ranked_runs[-1]["best_rank"]
    yield Measurement(f"`compare`: rank {RUN_COUNT} runs of {PAGE_COUNT:,} pages", seconds, target=5)


def _measure_load_results(directory: Path, scores: NDArray[np.float64]) -> Iterator[Measurement]:
    """Time each level on the runs in `directory`, and check the row count and the mean score against `scores`."""
    run_count, page_count = scores.shape
    overall_score = np.mean([scores[:, index :: len(CATEGORIES)].mean() for index in range(len(CATEGORIES))])
    pass_rate = np.ceil(TESTS_PER_PAGE * scores).mean() / TESTS_PER_PAGE
    for level, score_column, expected_row_count, expected_score in (
        ("run", "overall", run_count, overall_score),
        ("page", "score", scores.size, scores.mean()),
        ("test", "score", scores.size * TESTS_PER_PAGE, pass_rate),
    ):
        _, output = time_command([PYTHON, "-c", _LOAD_RESULTS_SCRIPT, directory, level, score_column])
        duration, peak_mb, row_count, mean_score = json.loads(output)
        assert row_count == expected_row_count
        assert isclose(mean_score, 100 * expected_score)
        yield Measurement(
            f'`load_results(level="{level}")` without imports, {run_count} x {page_count:,} pages: '
            f"{row_count:,} rows, peak memory {peak_mb} MB",
            Duration(*duration),
        )


def write_runs(directory: Path, run_count: int, page_count: int) -> NDArray[np.float64]:
    """Write runs of increasing quality to `directory`. Return the scores from 0 to 1, indexed by run and page."""
    rng = np.random.default_rng(SEED)
    base_scores = rng.uniform(0.3, 0.8, page_count)
    run_offsets = np.arange(run_count)[:, None] / 400
    scores = (base_scores + run_offsets + rng.normal(0, 0.1, (run_count, page_count))).clip(0, 1)
    for index, run_scores in enumerate(scores.tolist()):
        page_scores = list(map(_build_page_score, range(page_count), run_scores, strict=True))
        make_score(directory / str(index), page_scores, model=f"model-{index}")
    return scores


def _build_page_score(index: int, score: float) -> PageScore:
    category = CATEGORIES[index % len(CATEGORIES)]
    return PageScore(
        key=f"page_{index:05}",
        source=f"docs/{index}.pdf",
        document=str(index // 2),
        status="scored",
        measures=[Measure(category=category, term=(category,), earned=score)],
        metrics={f"metric_{metric_index}": score for metric_index in range(30)},
        tests=[
            RuleResult(
                id=f"{index}_{test_index}",
                type=f"type_{test_index % 4}",
                score=float(test_index < TESTS_PER_PAGE * score),
            )
            for test_index in range(TESTS_PER_PAGE)
        ],
    )
