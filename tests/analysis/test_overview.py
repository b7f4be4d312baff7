import csv
from pathlib import Path
from urllib.parse import unquote

from lxml import html

from parseproof.analysis.reports.ranking import write_overview
from parseproof.analysis.score_directory import hash_page_set
from tests.analysis.runs import make_pages, make_score


def write_run(results, model, score, dataset="bench", page_count=3, **settings):
    make_score(results / dataset / model / "single", make_pages([score] * page_count), model=model, **settings)


def build_leaderboard(results):
    write_overview(sorted(results.glob("*/*/*/score")), results / "overview")
    with (results / "overview/leaderboard.csv").open(newline="") as file:
        return [(row["benchmark"], row["model"], row["rank"]) for row in csv.DictReader(file)]


def test_smoke_runs_are_ranked_apart_from_full_runs(tmp_path):
    write_run(tmp_path, "mine", 0.5)
    write_run(tmp_path, "equal", 0.5)
    write_run(tmp_path, "top #1", 0.75)
    write_run(tmp_path, "mine", 1.0, "bench-smoke", page_count=2, selection={"limit": 2})
    assert build_leaderboard(tmp_path) == [
        ("bench", "top #1", "1"),
        ("bench", "equal", "2"),
        ("bench", "mine", "2"),
        (f"bench (smoke run {hash_page_set(make_pages([1.0] * 2))[:6]}, 2 pages)", "mine", "1"),
    ]
    report = html.parse(tmp_path / "overview/report.html")
    assert "mine is a smoke run" in report.xpath("string(//*[contains(@class, 'leaderboard')][2])")
    assert "Intervals are approximate" in report.xpath("string(//*[contains(@class, 'leaderboard')])")
    links = report.xpath("//a/@href")
    assert all((tmp_path / "overview" / unquote(link.partition("#")[0])).is_file() for link in links if link)
    assert len({link for link in links if "pair-" in link}) == 3


def test_runs_with_different_annotations_are_ranked_separately(tmp_path):
    write_run(tmp_path, "old", 0.9, scoring={"annotations_sha256": "b" * 64})
    write_run(tmp_path, "new", 0.5)
    assert build_leaderboard(tmp_path) == [
        ("bench (set-up 1)", "new", "1"),
        ("bench (set-up 2)", "old", "1"),
    ]
    matrix = html.parse(tmp_path / "overview/report.html").xpath("//*[@id='matrix']//td")
    assert [cell.text_content().strip() for cell in matrix] == [
        "new",
        "single",
        "50.00",
        "not ranked",
        "old",
        "single",
        "not ranked",
        "90.00",
    ]


def test_outdated_score_is_listed_with_reason(tmp_path):
    write_overview([], tmp_path, {Path("results/bench/old/single/score"): "saved/a.md has changed"})
    assert "saved/a.md has changed" in html.parse(tmp_path / "report.html").xpath("string(//*[@id='outdated'])")
