"""Time T-LAG, PulseBench-Tab's table metric, against the naive implementation that is the property tests' oracle."""

import json
import random
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from math import isclose
from multiprocessing import get_context
from pathlib import Path
from typing import Any

from benchmarks.measure import PARSEPROOF, SEED, Measurement, time_command
from parseproof.execution.step_environment import get_usable_core_count
from parseproof.suites.pulsebench.tlag import score_single
from tests.pulsebench.specification import score_directly

BASELINE = "a naive implementation of the specification, not the official script"
TABLE_COUNT = 20
COLUMN_COUNT = 10
CELL_ERROR_RATES = (0.02, 0.1, 0.3, 1.0)  # the fraction of cells with a wrong character, cycled by table

TablePair = tuple[str, str]


def run_benchmark(scratch_directory: Path) -> Iterator[Measurement]:
    yield from _measure_tlag(scratch_directory / "small", 50, 200, targets=(None, None))
    yield from _measure_tlag(scratch_directory / "large", 500, 2000, targets=(50, 100))


def _measure_tlag(
    directory: Path, min_cell_count: int, max_cell_count: int, targets: tuple[int | None, int | None]
) -> Iterator[Measurement]:
    """Time the command and `score_single` on tables of geometrically spaced sizes. Each has one of `targets`."""
    cell_counts = [
        round(max_cell_count * (min_cell_count / max_cell_count) ** (step / (TABLE_COUNT - 1)))
        for step in range(TABLE_COUNT)
    ]
    pairs = [
        _generate_table_pair(cell_count, CELL_ERROR_RATES[step % len(CELL_ERROR_RATES)])
        for step, cell_count in enumerate(cell_counts)
    ]
    for side, tables in zip(("gt", "pred"), zip(*pairs, strict=True), strict=True):
        (directory / side).mkdir(parents=True)
        for index, html in enumerate(tables):
            (directory / side / f"{index:02}.html").write_text(html, encoding="utf-8")

    start = time.perf_counter()
    worker_count = get_usable_core_count(8)  # as in `parseproof tlag`
    with ProcessPoolExecutor(worker_count, get_context("fork")) as pool:
        expected = list(pool.map(_score_with_cpu_time, [score_directly] * TABLE_COUNT, pairs))
    baseline_seconds = time.perf_counter() - start
    seconds, output = time_command([*PARSEPROOF, "tlag", "--gt", directory / "gt", "--pred", directory / "pred"])
    actual = [_score_with_cpu_time(score_single, pair) for pair in pairs]

    command_scores = json.loads(output)["per_sample"].values()
    for (_, expected_result), (_, actual_result), score in zip(expected, actual, command_scores, strict=True):
        assert all(
            isclose(actual_result[name], value, rel_tol=0, abs_tol=1e-9) for name, value in expected_result.items()
        )
        assert score == round(expected_result["score"], 6)
    label = f"T-LAG, {TABLE_COUNT} tables of {min_cell_count:,} to {max_cell_count:,} cells"
    yield Measurement(f"{label}, `parseproof tlag`", seconds, targets[0], f"{BASELINE}, same cores", baseline_seconds)
    cpu_seconds, baseline_cpu_seconds = (sum(duration for duration, _ in results) for results in (actual, expected))
    yield Measurement(f"{label}, `score_single`, CPU time", cpu_seconds, targets[1], BASELINE, baseline_cpu_seconds)


def _score_with_cpu_time(score: Callable[[str, str], dict[str, Any]], pair: TablePair) -> tuple[float, dict[str, Any]]:
    start = time.process_time()
    result = score(*pair)
    return time.process_time() - start, result


def _generate_table_pair(cell_count: int, error_rate: float) -> TablePair:
    """Generate a table of names, amounts and blanks, and a prediction with typos that lacks a row and a cell."""
    rng = random.Random(f"{SEED} {cell_count}")

    def generate_cell(column: int) -> str:
        if column == 0:
            return "".join(rng.choices("abcdefghilmnoprstu  ", k=rng.randint(6, 24)))
        return "-" if rng.random() < 0.1 else f"{rng.lognormvariate(6, 2):,.2f}"

    def corrupt_cell(text: str) -> str:
        offset = rng.randrange(len(text))
        return f"{text[:offset]}O{text[offset + 1 :]}" if rng.random() < error_rate else text

    ground_truth = [
        [generate_cell(column) for column in range(COLUMN_COUNT)] for _ in range(cell_count // COLUMN_COUNT)
    ]
    predicted = [[corrupt_cell(text) for text in row] for row in ground_truth]
    del predicted[rng.randrange(len(predicted))]
    del rng.choice(predicted)[1]
    return _format_html(ground_truth), _format_html(predicted)


def _format_html(rows: list[list[str]]) -> str:
    return "<table>" + "".join(f"<tr><td>{'</td><td>'.join(row)}</td></tr>" for row in rows) + "</table>"
