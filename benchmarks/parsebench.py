"""Time default ParseBench scoring against the official `parse-bench run --skip_inference`, on saved results.

Both sides use every core and the same environment, and both write their reports. The pages are generated: the five
categories in the real set's proportions, with the content of `parsebench_set.TYPICAL`, and predicted with 3% of their
words, table rows and elements wrong. The real tables' sizes are unknown; these cycle through 50, 50 and 200 cells.
A mode is one set of predictions. One mode is timed with `parseproof score`. Four modes are timed with a single
`parseproof run`, in which they share the score cache.
"""

import json
from collections.abc import Iterator, Mapping
from dataclasses import replace
from math import isclose
from pathlib import Path
from random import Random

from benchmarks.measure import (
    PARSEPROOF,
    SEED,
    Duration,
    Measurement,
    format_step_profile,
    get_dataset_fraction,
    time_command,
)
from benchmarks.parsebench_set import (
    OFFICIAL_COUNTS,
    TYPICAL,
    PageComposition,
    generate_noisy_prediction,
    write_dataset,
)
from parseproof.analysis.score_directory import SCORE_WORKING_DIRECTORY
from parseproof.formats.scores import PageScore
from parseproof.storage import read_rows, write_json, write_rows
from parseproof.suites.parsebench import annotations
from parseproof.suites.parsebench.annotations import HEADLINE_METRICS, get_example_id
from parseproof.suites.parsebench.pages import list_pages
from parseproof.suites.parsebench.records import build_inference_result
from tests.support.workflow import ensure_stage_python

Scores = dict[tuple[str, str], float]  # by category and example ID
_BASELINE_NAME = "the official CLI"
# The official CLI reads boxes only through a registered pipeline's adapter. This adapter leaves them unchanged.
_PIPELINE_NAME = "reducto"

# For each mode and category directory, the fraction of predictions that differ from the previous mode's. These are
# assumptions: `double` changes the pages with a table or a chart, and later modes those where they find a new region.
_MODES = {
    "single": {"table": 1.0, "chart": 1.0, "layout": 1.0, "text": 1.0},
    "double": {"table": 1.0, "chart": 1.0, "layout": 0.4, "text": 0.1},
    "triple": {"table": 0.1, "chart": 0.1, "layout": 0.1, "text": 0.05},
    "triple-union": {"table": 0.05, "chart": 0.05, "layout": 0.05, "text": 0.02},
}
_ONE_MODE = {"single": _MODES["single"]}
_LARGE_TABLES = replace(TYPICAL, table_shapes=[(50, 12)])

Modes = Mapping[str, Mapping[str, float]]  # the type of `_MODES`


def run_benchmark(scratch_directory: Path) -> Iterator[Measurement]:
    yield from measure_default(scratch_directory)
    yield _measure_one_mode(scratch_directory / "few", fraction=0.01)
    yield _measure_four_modes(scratch_directory / "few-modes", fraction=0.01)
    # A tenth of the dataset, because the baseline takes 15 minutes on all of it.
    yield _measure_four_modes(scratch_directory / "modes", fraction=0.1, target=2)
    yield _measure_large_tables(scratch_directory / "few-tables", table_count=4)
    yield _measure_large_tables(scratch_directory / "tables", table_count=100, target=10)


def measure_default(scratch_directory: Path) -> Iterator[Measurement]:
    """Compare the default settings with the official CLI, on PARSEPROOF_BENCH_FRACTION of the dataset's size."""
    _write_inputs(scratch_directory / "warm", _scale_category_counts(0.002), TYPICAL, _ONE_MODE)
    _time_score_command(scratch_directory / "warm")  # builds the environments
    yield _measure_one_mode(scratch_directory / "default", get_dataset_fraction(), target=5)


def _measure_four_modes(directory: Path, fraction: float, target: int | None = None) -> Measurement:
    page_count = _write_inputs(directory, _scale_category_counts(fraction), TYPICAL, _MODES)
    config = {
        "benchmark": "generated",
        "model": "single",
        "benchmarks": {"generated": {"suite": "parsebench", "path": "data"}},
        "models": {mode: {"predictions": f"saved/{mode}/external"} for mode in _MODES},
    }
    write_json(directory / "config.json", config)
    score_directories = {mode: f"results/generated/{mode}/single/score" for mode in _MODES}
    seconds, _ = time_command(
        [*PARSEPROOF, "run", *score_directories.values(), "--configfile", "config.json"], cwd=directory
    )
    durations = [
        _time_official_command(directory, mode, score_directory, _scale_category_counts(fraction))
        for mode, score_directory in score_directories.items()
    ]
    official_seconds = Duration(sum(durations), sum(duration.cpu_seconds for duration in durations))
    label = f"ParseBench, four modes of {page_count:,} pages"
    return Measurement(
        label,
        seconds,
        target,
        f"{_BASELINE_NAME} four times",
        official_seconds,
        profile=format_step_profile(directory, seconds),
    )


def _measure_one_mode(directory: Path, fraction: float, target: int | None = None) -> Measurement:
    counts = _scale_category_counts(fraction)
    page_count = _write_inputs(directory, counts, TYPICAL, _ONE_MODE)
    return _measure_commands(directory, f"ParseBench, one mode of {page_count:,} pages", counts, target)


def _measure_large_tables(directory: Path, table_count: int, target: int | None = None) -> Measurement:
    counts = {"table": table_count}
    _write_inputs(directory, counts, _LARGE_TABLES, _ONE_MODE)
    return _measure_commands(directory, f"ParseBench, {table_count} tables of 50 x 12 cells", counts, target)


def _measure_commands(directory: Path, label: str, counts: Mapping[str, int], target: int | None) -> Measurement:
    seconds = _time_score_command(directory)
    official_seconds = _time_official_command(directory, "single", "score", counts)
    profile = format_step_profile(directory / "score" / SCORE_WORKING_DIRECTORY, seconds)
    return Measurement(label, seconds, target, _BASELINE_NAME, official_seconds, profile=profile)


def _scale_category_counts(fraction: float) -> dict[str, int]:
    """Return each category's page count in `fraction` of the real dataset."""
    return {category: round(fraction * count) for category, count in OFFICIAL_COUNTS.items()}


def _time_score_command(directory: Path) -> Duration:
    paths = ["--data", "data", "--predictions", "saved/single/external", "--output", "score"]
    return time_command([*PARSEPROOF, "score", "parsebench", *paths], cwd=directory)[0]


def _time_official_command(directory: Path, mode: str, score_directory: str, counts: Mapping[str, int]) -> Duration:
    """Return the official CLI's duration, and assert that its page scores equal those in `score_directory`."""
    command = [ensure_stage_python("parsebench").with_name("parse-bench"), "run", "external", "--skip_inference"]
    options = ["--input_dir=data", f"--output_dir=saved/{mode}", "--open_report=False"]
    seconds, _ = time_command([*command, *options], cwd=directory, env={"LLAMACLOUD_BENCH_LLM_NORMALIZATION": "off"})
    expected, actual = (
        _read_official_scores(directory / "saved" / mode / "external"),
        _read_page_scores(directory / score_directory),
    )
    assert len(expected) == sum(counts.values())
    assert expected.keys() == actual.keys()
    assert all(isclose(expected[case], actual[case], rel_tol=0, abs_tol=1e-12) for case in expected)
    return seconds


def _write_inputs(directory: Path, counts: Mapping[str, int], composition: PageComposition, modes: Modes) -> int:
    """Write the dataset and each mode's saved results. Return the page count."""
    ground_truth = write_dataset(directory / "data", counts, composition, SEED)
    if (layout_file := directory / "data/layout.jsonl").exists():  # the official CLI drops a page that has `order` rows
        write_rows(
            layout_file, [row for row in read_rows(layout_file, annotations.AnnotationRow) if row.type == "layout"]
        )
    for page in list_pages(directory / "data"):
        rng, category = Random(f"{SEED} reading {page.source}"), page.categories[0]
        example_id = get_example_id(category, page.source)
        for mode, changed_fractions in modes.items():
            if rng.random() < changed_fractions[annotations.get_category_directory(category)]:
                result = build_inference_result(
                    example_id, "text", generate_noisy_prediction(page.key, ground_truth[page.source], rng)
                )
                result["pipeline_name"] = _PIPELINE_NAME
            write_json(directory / "saved" / mode / "external" / f"{example_id}.result.json", result)
    return len(ground_truth)


def _read_official_scores(output_directory: Path) -> Scores:
    scores = {}
    for report in output_directory.rglob("_evaluation_report.json"):
        category = (
            "table" if report.parent == output_directory else report.parent.name
        )  # a single category has no subdirectory
        for result in json.loads(report.read_bytes())["per_example_results"]:
            values = {metric["metric_name"]: metric["value"] for metric in result["metrics"]}
            if HEADLINE_METRICS[category] in values:
                scores[category, result["test_id"]] = values[HEADLINE_METRICS[category]]
    return scores


def _read_page_scores(score_directory: Path) -> Scores:
    return {
        (measure.category, get_example_id(measure.category, page.source)): measure.earned
        for page in read_rows(score_directory / "pages.jsonl", PageScore)
        for measure in page.measures
    }
