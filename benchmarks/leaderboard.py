"""Time the commands of docs/leaderboards.md: a ranking beside a published row, and the export of a submission.

The leaderboard is generated, its scorer is the installed ParseBench release, and a loopback hub serves the dataset and
the published row. The user's model is saved predictions, so no time is spent on inference. The pages have little
content (`parsebench_set.SMALL`), so that scoring, which the module `parsebench` times, does not hide the other steps.
"""

import csv
import json
import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from random import Random
from typing import Any

import msgspec

from benchmarks.measure import PARSEPROOF, SEED, Measurement, format_step_profile, time_command
from benchmarks.parsebench_set import OFFICIAL_COUNTS, SMALL, generate_noisy_prediction, write_dataset
from parseproof.formats.pages import CatalogPage
from parseproof.formats.summary import Summary
from parseproof.sample.ground_truth import SampleElement
from parseproof.storage import read_json, write_json
from parseproof.suites.parsebench.pages import list_pages
from parseproof.suites.parsebench.saved import build_result, read_saved, saved_name
from tests.leaderboard.published import DATASET_COMMIT, RESULTS_COMMIT, RESULTS_REPO, commit_leaderboard, pack_records
from tests.parsebench.checkout import make_checkout
from tests.support.hub import Hub, read_tree

BENCHMARK = "parsebench-leaderboard"
# The published row has fewer errors, so it must rank first.
ERROR_RATES = {"published:vendor": 0.03, "mine": 0.3}
_LEADERBOARD_ROWS = [("Vendor", "vendor", "verified", 99, 1)]  # name, pipeline, status, score, cents per page
_IMAGE_SIZE = (875, 1240)


def run_benchmark(scratch_directory: Path) -> Iterator[Measurement]:
    list(measure_dataset(scratch_directory / "warm", fraction=0.004))  # builds the environments
    yield from measure_dataset(scratch_directory / "small", fraction=0.02)
    yield from measure_dataset(scratch_directory / "large", fraction=1)


def measure_dataset(directory: Path, fraction: float) -> Iterator[Measurement]:
    """Time `run`, `compare` and `export` on `fraction` of the real dataset's page count."""
    category_counts = {category: round(fraction * count) for category, count in OFFICIAL_COUNTS.items()}
    ground_truth = write_dataset(directory / "data", category_counts, SMALL, SEED)
    pages = list_pages(directory / "data")
    records = {model: _generate_records(pages, ground_truth, rate) for model, rate in ERROR_RATES.items()}
    for page, record in zip(pages, records["mine"], strict=True):
        write_json(directory / "saved" / saved_name(page), record)
    _write_config(directory, len(pages))

    with Hub() as hub:
        hub.add("dataset", "llamaindex/ParseBench", DATASET_COMMIT, read_tree(directory / "data"))
        records_by_file = [(row["request"]["example_id"].split("/")[0], row) for row in records["published:vendor"]]
        hub.add("dataset", RESULTS_REPO, RESULTS_COMMIT, pack_records("vendor", records_by_file))
        options = ["--model", "mine,published:vendor", "--benchmark", BENCHMARK, "--configfile", "config.json"]
        environment = os.environ | hub.get_variables(directory / "hub")
        seconds, _ = time_command([*PARSEPROOF, "run", *options], cwd=directory, env=environment)
    score_directories = [directory / "results" / BENCHMARK / model / "single/score" for model in ERROR_RATES]
    assert all(read_json(path / "summary.json", Summary).pages.scored == len(pages) for path in score_directories)
    with (directory / "results/overview/leaderboard.csv").open(newline="") as file:
        assert [row["model"] for row in csv.DictReader(file)] == list(ERROR_RATES)
    yield Measurement(
        f"`run`: download, score and rank a published row and saved predictions, {len(pages):,} short pages each",
        seconds,
        profile=format_step_profile(directory, seconds),
    )

    seconds, output = time_command([*PARSEPROOF, "compare", *score_directories, "--json"], cwd=directory)
    assert json.loads(output)["difference"] < 0
    yield Measurement(f"`compare` with a published row, {len(pages):,} short pages", seconds)

    seconds, _ = time_command([*PARSEPROOF, "export", score_directories[-1], "--output", "submission"], cwd=directory)
    assert read_saved(directory / "submission", pages) == read_saved(directory / "saved", pages)
    yield Measurement(f"`export` in ParseBench's layout, {len(pages):,} short pages", seconds)


def _generate_records(
    pages: list[CatalogPage], ground_truth: Mapping[str, list[SampleElement]], error_rate: float
) -> list[dict[str, Any]]:
    """Return an official result record for each of `pages`, with `error_rate` of its content wrong."""
    rng = Random(f"{SEED} {error_rate}")
    predictions = (generate_noisy_prediction(page.key, ground_truth[page.source], rng, error_rate) for page in pages)
    return [
        build_result(page, msgspec.structs.replace(prediction, image_size=_IMAGE_SIZE))
        for page, prediction in zip(pages, predictions, strict=True)
    ]


def _write_config(directory: Path, page_count: int) -> None:
    """Write config.json, and the git repository with the scorer and the leaderboard that it names."""
    repository = directory / "scorer"
    scorer_commit = make_checkout(repository)
    benchmark = {
        "revision": DATASET_COMMIT,
        "expected_pages": page_count,
        "scorer": {"repo": str(repository), "revision": scorer_commit},
        "leaderboard_revision": commit_leaderboard(repository, scorer_commit, _LEADERBOARD_ROWS),
    }
    models = {"mine": {"predictions": "saved"}}
    write_json(directory / "config.json", {"benchmarks": {BENCHMARK: benchmark}, "models": models})
