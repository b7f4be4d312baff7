"""The real leaderboards, scorers and CLI, from the clone in PARSEPROOF_PARSEBENCH. The data is generated."""

import json
import os
import subprocess
from types import SimpleNamespace

import msgspec
import pytest

from parseproof.formats.leaderboard import Leaderboard
from parseproof.planning.config import read_suite
from parseproof.planning.parsers import load_built_in_models
from parseproof.sample.pages import build_sample_pages
from parseproof.storage import read_json, read_rows, write_rows
from parseproof.suites import load_suite_module
from parseproof.suites.parsebench.annotations import HEADLINE_METRICS
from parseproof.suites.parsebench.records import build_record
from parseproof.suites.parsebench.sample import get_source_path
from parseproof.suites.parsebench_2.annotations import SUBSETS, get_example_id
from parseproof.suites.parsebench_2.sample import list_sample_sources
from tests.leaderboard.published import generate_prediction, pack_records
from tests.parsebench.checkout import get_clone
from tests.support.hub import Hub
from tests.support.workflow import ensure_stage_python, parseproof

pytestmark = [pytest.mark.parsebench, pytest.mark.workflow, pytest.mark.timeout(1800)]
SUITES = {"parsebench-2": "parsebench_2", "parsebench-leaderboard": "parsebench"}
# Rows with one `results_revision`, because the loopback hub serves one commit of a repository.
PIPELINES = {
    "parsebench-leaderboard": ("chandra2_vllm", "dots_ocr_1_5_parse"),
    "parsebench-2": ("chandra2_vllm", "infinity_parser2_flash_deep"),
}


@pytest.fixture(scope="module", params=SUITES)
def run(request, tmp_path_factory):
    benchmark, suite = request.param, SUITES[request.param]
    directory, data = tmp_path_factory.mktemp("work"), tmp_path_factory.mktemp("data")
    load_suite_module(suite, "sample").write_sample(data)
    sample_pages = (
        list_sample_sources()
        if suite == "parsebench_2"
        else {get_source_path(page): page for page in build_sample_pages()}
    )
    rows = [
        msgspec.to_builtins(generate_prediction(source, page, 0.1)) | {"source": source}
        for source, page in sample_pages.items()
    ]
    write_rows(directory / "mine.jsonl", rows)
    if suite == "parsebench":  # the official runner has a separate code path for a layout page with a text rule
        rules = list(read_rows(data / "layout.jsonl", dict))
        order_rule = {"id": "order", "type": "order", "rule": json.dumps({"before": "a", "after": "b"})}
        write_rows(data / "layout.jsonl", [*rules, rules[0] | order_rule])
    entry = {"path": str(data), "expected_pages": len(rows), "scorer": {"repo": get_clone()}}
    config = {"benchmarks": {benchmark: entry}, "models": {"mine": {"predictions": "mine.jsonl"}}, "preview_pages": 0}
    listing = parseproof("list", "--leaderboard", benchmark, cwd=directory, config=config, conda=True).output
    published_leaderboard = read_json(directory / f"resources/leaderboards/{benchmark}.json", Leaderboard)

    files = {}
    for pipeline, error_rate in zip(PIPELINES[benchmark], (0.1, 0.2), strict=True):
        files |= pack_records(pipeline, build_vendor_records(pipeline, sample_pages, error_rate))
    [revision] = {row.results_revision for row in published_leaderboard.rows if row.pipeline in PIPELINES[benchmark]}
    models = ["mine", *(f"published:{pipeline}" for pipeline in PIPELINES[benchmark])]
    with Hub() as hub:
        hub.add("dataset", published_leaderboard.results_repo, revision, files)
        options = ["--model", ",".join(models), "--benchmark", benchmark]
        result = parseproof("run", *options, cwd=directory, config=config, conda=True, env=hub.get_variables(directory))
    return SimpleNamespace(
        benchmark=benchmark,
        directory=directory,
        data=data,
        published_leaderboard=published_leaderboard,
        listing=listing,
        output=result.output,
    )


def build_vendor_records(pipeline, sample_pages, error_rate):
    """Yield `parse` records, whose boxes only the layout adapter of `pipeline` reads. One text page has none."""
    for source, page in sample_pages.items():
        if "text/trail-guide" in source:
            continue
        record = build_record(get_example_id(source), generate_prediction(source, page, error_rate))
        yield source.removeprefix("docs/").split("/")[0], record | {"pipeline_name": pipeline}


def run_official_cli(run, export):
    """Return the category scores, as percentages, that upstream's CLI computes from the directory `export`."""

    def evaluate(*arguments):
        subprocess.run(
            [
                ensure_stage_python("parsebench"),
                "-B",
                "-m",
                "parse_bench.cli",
                "evaluation",
                "run",
                export,
                *arguments,
                "--max_workers=1",
            ],
            env=os.environ
            | {
                "PYTHONPATH": f"{run.directory}/resources/scorers/{run.benchmark}/src",
                "LLAMACLOUD_BENCH_LLM_NORMALIZATION": "off",
            },
            cwd=run.directory,
            check=True,
        )

    if run.benchmark == "parsebench-2":
        evaluate(
            "--next_only",
            "--next=" + ",".join(f"{name}={export / name / 'parseproof'}::{run.data / name}" for name in SUBSETS),
        )
        dimensions = json.loads((export / "_next_score.json").read_bytes())["dimensions"]
        return {name: 100 * row["score"] for name, row in dimensions.items()}
    scores = {}
    for category, metric in HEADLINE_METRICS.items():
        evaluate("-t", run.data, "-g", category, "-r", report := export.with_name(f"{export.name}-{category}"))
        scores[category] = (
            100 * json.loads((report / "_evaluation_report.json").read_bytes())["aggregate_metrics"][f"avg_{metric}"]
        )
    return scores


@pytest.mark.parametrize("model", ["mine", "published:chandra2_vllm"])
def test_official_cli_computes_equal_scores_from_the_export(run, model):
    score, export = run.directory / "results" / run.benchmark / model / "single/score", run.directory / model[:4]
    parseproof("export", score, "--output", export, cwd=run.directory, conda=True)
    categories = json.loads((score / "summary.json").read_bytes())["categories"]
    actual = {name: category["score_all_pages"] for name, category in categories.items()}
    assert actual == pytest.approx(run_official_cli(run, export), abs=1e-9, rel=0)
    assert 0 < actual["layout"] < 100


def test_real_leaderboard_is_read_and_compared(run):
    is_version_2 = run.benchmark == "parsebench-2"
    assert len(run.published_leaderboard.rows) == (69 if is_version_2 else 158)
    assert next(row.overall for row in run.published_leaderboard.rows if row.pipeline == "chandra2_vllm") == (
        79.15 if is_version_2 else 74.07
    )
    assert "published:ocria_1" in run.listing
    assert ("from scorer commit d1bf266e" in run.output) == is_version_2
    assert f"mine (single) on the leaderboard of {run.benchmark}" in run.output


def test_built_in_models_have_rows(run):
    pipelines = read_suite(SUITES[run.benchmark])["leaderboard"]["pipelines"]
    assert pipelines.keys() <= load_built_in_models().keys()
    assert {name for modes in pipelines.values() for name in modes.values()} <= {
        row.pipeline for row in run.published_leaderboard.rows
    }
