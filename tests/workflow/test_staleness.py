"""Saved predictions on a local dataset: a score that is shown always comes from the current files."""

import csv
import json
import os
import shutil

import pytest

from parseproof.cli import main
from tests.support.saved import TABLE, write_predictions, write_tables_dataset
from tests.support.workflow import parseproof, run_snakemake

pytestmark = pytest.mark.workflow

CONFIG = {
    "model": "a",
    "benchmark": "tables",
    "benchmarks": {"tables": {"suite": "pulsebench", "path": "da{t}a"}},
    "models": {"a": {"predictions": "{a}"}, "b": {"predictions": "b"}},
}
SECOND_MODEL_SCORE = "results/tables/b/single/score"


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    directory = tmp_path_factory.mktemp("stale")
    write_tables_dataset(directory / "da{t}a")
    write_predictions(directory / "{a}")
    write_predictions(directory / "b")
    parseproof("run", "all", SECOND_MODEL_SCORE, cwd=directory, config=CONFIG)
    return directory


@pytest.fixture
def working_directory(first_run, tmp_path):
    return shutil.copytree(first_run, tmp_path / "work", symlinks=True)


def edit_preserving_mtime(path):
    """Change the content of `path` but not its size or mtime, as `rsync -t` or `cp -p` can."""
    original_stat = path.stat()
    path.write_text(TABLE.replace("Apples", "Zyxwvu"))
    os.utime(path, ns=(original_stat.st_atime_ns, original_stat.st_mtime_ns))
    assert path.stat().st_size == original_stat.st_size


def read_leaderboard(working_directory):
    with (working_directory / "results/overview/leaderboard.csv").open(newline="") as file:
        return {row["model"]: float(row["overall"]) for row in csv.DictReader(file)}


def test_overview_includes_requested_scores(first_run):
    assert read_leaderboard(first_run) == {"a": 100, "b": 100}


def test_touched_files_are_current_without_snakemake_metadata(working_directory):
    shutil.rmtree(working_directory / ".snakemake")
    for path in [*working_directory.glob("b/*"), *working_directory.glob("da*/data/*")]:
        path.touch()
    assert "Nothing to be done" in run_snakemake("all", SECOND_MODEL_SCORE, cwd=working_directory).output


def test_edit_preserving_mtime_invalidates_score(working_directory, capsys):
    shutil.rmtree(working_directory / ".snakemake")
    edit_preserving_mtime(working_directory / "{a}/one.html")
    assert (
        main(["verify", str(working_directory / "results")])
        == main(["verify", str(working_directory / "results/single/score")])
        == 1
    )
    assert "{a} has changed" in capsys.readouterr().out

    run_snakemake("results/single/score", cwd=working_directory)
    assert json.loads((working_directory / "results/single/score/summary.json").read_text())["overall"] < 100
    assert main(["verify", str(working_directory / "results")]) == 1
    assert "overview/receipt.json is out of date" in capsys.readouterr().out

    edit_preserving_mtime(working_directory / "b/one.html")
    run_snakemake("all", cwd=working_directory)  # results/complete.json was left dangling
    assert list(read_leaderboard(working_directory)) == ["a"]
    assert "b has changed" in (working_directory / "results/overview/report.html").read_text()
    assert main(["verify", str(working_directory / "results/tables/a")]) == 0


def test_edited_annotation_invalidates_every_score(working_directory, capsys):
    write_tables_dataset(working_directory / "da{t}a", TABLE.replace("Apples", "Grapes"))
    assert main(["verify", str(working_directory / SECOND_MODEL_SCORE)]) == 1
    assert "da{t}a has changed" in capsys.readouterr().out
    assert "score_pages" in run_snakemake("-n", SECOND_MODEL_SCORE, cwd=working_directory).output


def test_overview_target_runs_no_model_and_skips_stale_scores(working_directory):
    config = CONFIG | {"model": "local", "models": CONFIG["models"] | {"b": {"predictions": "{a}"}}}
    parseproof("run", "results/overview", cwd=working_directory, config=config)
    assert list(read_leaderboard(working_directory)) == ["a"]
    assert not (working_directory / "resources/models").exists()
