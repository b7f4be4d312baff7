"""One run of a model and two published rows, with a generated leaderboard and a loopback hub."""

import csv
import json
from types import SimpleNamespace

import lxml.html
import pytest

from parseproof.formats.predictions import Prediction
from parseproof.sample.pages import build_sample_pages
from parseproof.storage import read_rows
from parseproof.suites.parsebench.pages import list_pages
from parseproof.suites.parsebench.sample import get_source_path, write_sample
from parseproof.suites.parsebench.saved import build_result, read_saved
from tests.leaderboard.published import (
    DATASET_COMMIT,
    RESULTS_COMMIT,
    RESULTS_REPO,
    commit_leaderboard,
    generate_prediction,
    pack_records,
)
from tests.parsebench.checkout import make_checkout
from tests.support.hub import Hub, read_tree
from tests.support.server import ScriptedServer
from tests.support.workflow import build_endpoint_config, parseproof

pytestmark = pytest.mark.workflow
LEADERBOARD_ROWS = [
    ("Exact <b>", "exact", "verified", 100, 2.5),
    ("Noisy", "noisy", "verified", 99, ""),
    ("Last", "last", "unverified", 0, 0.1),
]


def build_published_files(pages):
    """Return a results repository in which `noisy` has no record for the last page."""
    sample_pages = {get_source_path(page): page for page in build_sample_pages()}
    files = {"tools/explode.py": b"", "results/exact/tool.py": b"", "results/last/text.jsonl": b""}
    for pipeline, error_rate, covered_pages in (("exact", 0, pages), ("noisy", 0.1, pages[:-1])):
        records = [
            build_result(page, generate_prediction(page.source, sample_pages[page.source], error_rate))
            for page in covered_pages
        ]
        files |= pack_records(pipeline, [(row["request"]["example_id"].split("/")[0], row) for row in records])
    return files


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    directory, data, repository = map(tmp_path_factory.mktemp, ("work", "data", "scorer"))
    write_sample(data)
    pages, scorer_commit = list_pages(data), make_checkout(repository)
    benchmark = {
        "revision": DATASET_COMMIT,
        "expected_pages": len(pages),
        "scorer": {"repo": str(repository), "revision": scorer_commit},
        "leaderboard_revision": commit_leaderboard(repository, scorer_commit, LEADERBOARD_ROWS),
    }
    with Hub() as hub, ScriptedServer() as server:
        hub.add("dataset", "llamaindex/ParseBench", DATASET_COMMIT, read_tree(data))
        hub.add("dataset", RESULTS_REPO, RESULTS_COMMIT, build_published_files(pages))
        config = build_endpoint_config(server) | {
            "benchmarks": {"parsebench-leaderboard": benchmark},
            "preview_pages": 0,
        }
        options = ["--model", "scripted,published:exact,published:noisy", "--benchmark", "parsebench-leaderboard"]
        environment = hub.get_variables(directory / "hub")
        result = parseproof("run", *options, "--mode", "single", cwd=directory, config=config, env=environment)
    results = directory / "results/parsebench-leaderboard"
    return SimpleNamespace(
        directory=directory, results=results, output=result.output, hub=hub, config=config, pages=pages
    )


def read_summary(run, model):
    return json.loads((run.results / model / "single/score/summary.json").read_bytes())


def test_model_is_ranked_beside_two_published_rows(run):
    with (run.directory / "results/overview/leaderboard.csv").open(newline="") as file:
        assert [row["model"] for row in csv.DictReader(file)] == ["published:exact", "published:noisy", "scripted"]


def test_only_the_requested_rows_predictions_are_downloaded(run):
    names = [name for name in run.hub.downloads if name.startswith(("results/", "tools/"))]
    assert {name.split("/")[1] for name in names} == {"exact", "noisy"}
    assert all(name.endswith(".jsonl") for name in names)


def test_position_is_in_summary_terminal_and_report(run):
    position = read_summary(run, "scripted")["leaderboard"]
    assert (position["position"], position["same_scorer"], position["same_dataset"]) == (3, True, True)
    assert "scripted (single) on the leaderboard of parsebench-leaderboard: 3 of 4" in run.output
    report = lxml.html.parse(run.results / "scripted/single/score/report.html")
    rows = [[cell.text_content() for cell in row] for row in report.xpath("//*[@id='leaderboard']//tr[td]")]
    assert rows[0] == ["1", "Exact <b>", "published:exact", "100.00", "$25.00"]
    assert [row[1] for row in rows[1:]] == ["Noisy", "(this run)", "Last (unverified)"]


def test_published_row_counts_a_missing_page_as_zero_and_reports_a_difference(run):
    summary = read_summary(run, "published:noisy")
    assert (summary["pages"]["missing"], summary["partial"], summary["expected"]["overall"]) == (1, False, 99)
    assert f"by more than 0.5: overall {summary['overall_all_pages']:.2f} (published 99.00" in run.output


def test_list_shows_the_rows(run):
    output = parseproof("list", cwd=run.directory, config=run.config).output
    assert "Exact <b>" in output
    assert "published:noisy" in output
    assert "published:last" not in output


def test_export_has_pixel_boxes_and_never_replaces_other_files(run):
    def export(model, output):
        return parseproof(
            "export",
            run.results / model / "single/score",
            "--output",
            output,
            cwd=run.directory,
            conda=True,
            check=False,
        )

    output = run.directory / "submission"
    assert export("scripted", output).returncode == 0
    predictions = {row.key: row for row in read_rows(run.results / "scripted/single/predictions.jsonl.gz", Prediction)}
    exported, unmatched_names = read_saved(output, run.pages)
    assert ([row.key for row in exported], unmatched_names) == (list(predictions), [])
    for row in exported:
        assert min(row.image_size) > 500
        assert [tuple(block.box) for block in row.blocks] == [
            pytest.approx(tuple(block.box)) for block in predictions[row.key].blocks
        ]

    assert "that this export lacks" in export("published:noisy", output).output
    assert export("published:exact", output).returncode == 0
    (edited_file := next(output.glob("table/*.json"))).write_text("mine")
    assert "it was edited" in export("scripted", output).output
    (output / ".parseproof-files.json").unlink()
    assert "no record that parseproof wrote it" in export("scripted", output).output
    assert edited_file.read_text() == "mine"


def test_published_run_verifies_and_restores_without_the_hub(run):
    parseproof("archive", run.results / "published:noisy", "--output", "run.tar.gz", cwd=run.directory, conda=True)
    data = run.directory / "resources/sources/parsebench-leaderboard"
    result = parseproof("restore", "run.tar.gz", "--output", "restored", "--data", data, cwd=run.directory)
    assert "are identical" in result.output
