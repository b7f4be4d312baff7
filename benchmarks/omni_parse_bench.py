"""Time `parseproof score omni-parse-bench` against `opb grade`, on the same cores.

The pages are copies of the sample pages, each with a different corrupted prediction. In the second row a tenth of the
predictions have changed, as after a small fix to a parser, and both commands are run again.
"""

import json
import shutil
import sys
from collections.abc import Iterator
from itertools import cycle, islice
from math import isclose
from pathlib import Path

import pyarrow as pa
from pyarrow import parquet

from benchmarks.measure import PARSEPROOF, SEED, Measurement, format_step_profile, get_dataset_fraction, time_command
from parseproof.analysis.score_directory import SCORE_WORKING_DIRECTORY
from parseproof.sample.pages import build_sample_pages
from parseproof.storage import write_json
from parseproof.suites.omni_parse_bench.outputs import build_outputs
from parseproof.suites.omni_parse_bench.sample import write_sample
from tests.scoring.test_revisions import generate_noisy_prediction

TARGET_SPEEDUP = 2
DATASET_PAGE_COUNT = 4532
DEFAULT_PAGE_COUNT = 1000  # on the whole set, the baseline takes 20 minutes
OPB_EXECUTABLE = Path(sys.executable).with_name("opb")


def measure_default(scratch_directory: Path) -> Iterator[Measurement]:
    """Measure only the first row, which has no cached scores."""
    return islice(run_benchmark(scratch_directory), 1)


def run_benchmark(scratch_directory: Path) -> Iterator[Measurement]:
    write_sample(scratch_directory / "dataset")
    # The first command scores one page and is not measured: it builds the environments.
    write_json(scratch_directory / f"warm-up/{build_sample_pages()[0].name}.json", {"pages": [{"html": "text"}]})
    warm_up_paths = ["--data", "dataset", "--predictions", "warm-up", "--output", "warm-up score", "--allow-partial"]
    time_command([*PARSEPROOF, "score", "omni-parse-bench", *warm_up_paths], cwd=scratch_directory)
    manifest_rows = {
        row["page_id"]: row for row in parquet.read_table(scratch_directory / "dataset/manifest.parquet").to_pylist()
    }
    page_count = round(get_dataset_fraction(DEFAULT_PAGE_COUNT / DATASET_PAGE_COUNT) * DATASET_PAGE_COUNT)
    pages = {f"{page.name}-{index}": page for index, page in enumerate(islice(cycle(build_sample_pages()), page_count))}
    for key, page in pages.items():
        ground_truth = (scratch_directory / f"dataset/gold/{page.name}.json").read_text()
        (scratch_directory / f"dataset/gold/{key}.json").write_text(
            ground_truth.replace(f'"id": "{page.name}', f'"id": "{key}')
        )
    manifest = [
        manifest_rows[page.name] | {"page_id": key, "gt_path": f"gold/{key}.json"} for key, page in pages.items()
    ]
    parquet.write_table(pa.Table.from_pylist(manifest), scratch_directory / "dataset/manifest.parquet")

    paths = ["--data", "dataset", "--predictions", "run", "--output", "score"]
    for label_suffix, stride in (("", 1), (", a tenth of them changed", 10)):
        for key in list(pages)[::stride]:
            prediction = generate_noisy_prediction(f"{SEED} {stride} {key}", pages[key].elements)
            write_json(scratch_directory / f"run/predictions/{key}.json", {"pages": [build_outputs(prediction)]})
        # `opb grade` writes its results here.
        shutil.rmtree(scratch_directory / "run/unit_tests", ignore_errors=True)
        baseline_seconds, _ = time_command(
            [OPB_EXECUTABLE, "grade", "run", "--dataset", "dataset"], cwd=scratch_directory
        )
        seconds, _ = time_command([*PARSEPROOF, "score", "omni-parse-bench", *paths], cwd=scratch_directory)
        actual, expected = (
            json.loads((scratch_directory / name / "summary.json").read_bytes()) for name in ("score", "run/unit_tests")
        )
        assert isclose(actual["overall"], 100 * expected["score"])
        label = f"Omni Parse Bench, {page_count:,} of {DATASET_PAGE_COUNT:,} pages{label_suffix}"
        profile = format_step_profile(scratch_directory / "score" / SCORE_WORKING_DIRECTORY, seconds)
        target = TARGET_SPEEDUP if stride == 1 else None
        yield Measurement(label, seconds, target, "`opb grade`", baseline_seconds, profile=profile)
