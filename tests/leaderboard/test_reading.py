import re

import msgspec
import pytest

from parseproof.downloads.leaderboard import LeaderboardFiles, fetch_published_predictions, read_leaderboard
from parseproof.errors import UserError
from parseproof.formats.leaderboard import Leaderboard
from parseproof.formats.pages import CatalogPage, Source
from parseproof.planning.config import load_config, read_suite
from parseproof.planning.plan import Plan
from parseproof.planning.targets import Targets
from parseproof.storage import read_json, write_json, write_rows
from parseproof.suites.parsebench_2.published import read_saved
from tests.leaderboard.published import RESULTS_COMMIT, commit_leaderboard
from tests.parsebench.checkout import run_git

LEADERBOARD_ROWS = [
    ("Low", "low", "unverified", 10, ""),
    ("High", "high", "verified", 90.5, 0.3),
    ("None", "x", "verified", "", ""),
]


def read_checkout_leaderboard(root, revision=None):
    write_json(root / "checkout.json", Source(root=str(root), origin="", revision=run_git(root, "rev-parse", "HEAD")))
    files = msgspec.convert(read_suite("parsebench")["leaderboard"], LeaderboardFiles)
    read_leaderboard(root / "checkout.json", root / "mine.json", files, revision)
    return read_json(root / "mine.json", Leaderboard)


@pytest.fixture
def root(tmp_path):
    run_git(tmp_path, "init", "--quiet")
    run_git(tmp_path, "commit", "--quiet", "--allow-empty", "--message=No leaderboard")
    return tmp_path


def test_rows_are_read_from_the_commit_and_not_from_the_work_tree(root):
    assert read_checkout_leaderboard(root).rows == []
    commit = commit_leaderboard(root, "1" * 40, LEADERBOARD_ROWS)
    commit_leaderboard(root, "2" * 40, LEADERBOARD_ROWS[:1])
    published_leaderboard = read_checkout_leaderboard(root, commit)
    assert (published_leaderboard.revision, published_leaderboard.scorer_commit) == (commit, "1" * 40)
    assert [
        (row.name, row.overall, row.dollars_per_1000_pages, row.results_revision) for row in published_leaderboard.rows
    ] == [
        ("High", 90.5, 3, RESULTS_COMMIT),
        ("Low", 10, None, None),
    ]
    with pytest.raises(UserError, match="leaderboard_revision"):
        read_checkout_leaderboard(root, "f" * 40)


@pytest.mark.parametrize("score", ["high", "nan", 101])
def test_invalid_score_names_the_file(root, score):
    commit_leaderboard(root, "1" * 40, [("Name", "name", "verified", score, "")])
    with pytest.raises(UserError, match=r"leaderboard\.csv .* is malformed"):
        read_checkout_leaderboard(root)


@pytest.mark.parametrize(("pipeline", "message"), [("low", "unverified"), ("hihg", "Did you mean `published:high`")])
def test_pipeline_without_predictions_is_rejected(root, pipeline, message):
    commit_leaderboard(root, "1" * 40, LEADERBOARD_ROWS)
    read_checkout_leaderboard(root)
    with pytest.raises(UserError, match=message):
        fetch_published_predictions(root / "mine.json", root / "source.json", pipeline)


@pytest.mark.parametrize(
    ("model", "benchmark", "message"),
    [
        ("published:a", "olmocr", "`olmocr` has no leaderboard"),
        ("published:a", "parsebench", "Use `parsebench-leaderboard`"),
        ("published:", "parsebench-2", "does not name a pipeline"),
        ("published:a/*", "parsebench-2", "does not name a pipeline"),
    ],
)
def test_invalid_published_model_is_rejected_before_any_job(model, benchmark, message):
    with pytest.raises(UserError, match=re.escape(message)):
        Targets(Plan(load_config({"model": [model], "benchmark": benchmark})))


def test_published_records_are_matched_by_subset_and_keep_their_pipeline(tmp_path):
    pages = [CatalogPage(key=subset, source=f"{subset}/group/a.pdf", document="a") for subset in ("text", "tables")]
    record = {"request": {"example_id": "group/a"}, "output": {"task_type": "parse", "markdown": "text"}}
    write_rows(tmp_path / "results/vendor/text.jsonl", [record | {"pipeline_name": "custom"}])
    for subset in ("tables", "forms"):
        write_rows(tmp_path / f"results/vendor/{subset}.jsonl", [record])
    predictions, unmatched_names = read_saved(tmp_path, pages)
    assert {row.key: row.native["pipeline_name"] for row in predictions} == {"tables": "vendor", "text": "custom"}
    assert unmatched_names == ["group/a in forms.jsonl"]
    for second_record, message in ((record, "a second result"), ({}, "not a ParseBench result")):
        write_rows(tmp_path / "results/vendor/text.jsonl", [record, second_record])
        with pytest.raises(UserError, match=rf"Record 2 of .*text\.jsonl is {message}"):
            read_saved(tmp_path, pages)
