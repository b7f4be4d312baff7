import csv
import json
import shutil
from itertools import pairwise

import pytest
from msgspec.structs import replace

from parseproof.analysis.terminal import format_score_tables
from parseproof.storage.hashes import hash_file
from tests.analysis.runs import make_page, make_pages, make_score

BASELINE_SCORES = [0.2 + number / 100 for number in range(40)]
SCORES_BY_MODEL = {
    "low": BASELINE_SCORES,
    "twin": [score + 0.2 + 0.01 * (-1) ** number for number, score in enumerate(BASELINE_SCORES)],
    "top": [score + 0.201 for score in BASELINE_SCORES],
    "middle": [score + 0.1 for score in BASELINE_SCORES],
}


@pytest.fixture(scope="module")
def scores(tmp_path_factory):
    return [
        make_score(tmp_path_factory.mktemp(name), make_pages(values), model=name)
        for name, values in SCORES_BY_MODEL.items()
    ]


def test_rank_ranges_follow_pairwise_significance(scores, run_compare):
    ranked = run_compare(*scores, "--json")["runs"]
    assert [(run["model"], run["best_rank"], run["worst_rank"]) for run in ranked] == [
        ("top", 1, 2),
        ("twin", 1, 2),
        ("middle", 3, 3),
        ("low", 4, 4),
    ]
    assert [run["gap"] for run in ranked] == pytest.approx([0, -0.1, -10.1, -20.1])
    assert ranked[1]["gap_interval"] == run_compare(scores[2], scores[1], "--json")["interval"]
    assert ranked[0]["dollars_per_1000_pages"] is None
    text = run_compare(*scores)
    assert [line.split()[:3] for line in text.splitlines()[4:6]] == [["1", "top", "59.60"], ["2", "twin", "59.50"]]
    assert "top leads, but is not significantly better than twin." in text
    assert [run["tied_with"] for run in ranked] == [["twin"], ["top"], [], []]
    assert text.startswith(format_score_tables(scores).strip())


def test_series_keeps_given_order_and_matches_pairwise_comparisons(scores, run_compare):
    series = run_compare(*scores, "--json")["series"]
    assert [step["name"] for step in series] == list(SCORES_BY_MODEL)
    assert series[0]["change"] is None
    for step, pair in zip(series[1:], pairwise(scores), strict=True):
        comparison = run_compare(*pair, "--json")
        assert all(step["change"][name] == comparison[name] for name in ("difference", "interval", "p_value"))
    table = run_compare(*scores).partition("In the order given")[2].splitlines()[2:6]
    assert [(line.split()[0], line.count("#")) for line in table] == list(
        zip(SCORES_BY_MODEL, (10, 15, 15, 12), strict=True)
    )


def test_holm_correction_can_remove_pairwise_significance(tmp_path, run_compare):
    gains = [[0.0] * 6, [0.0] * 6, [0.1] * 6]
    a, b, c = (make_score(tmp_path / str(index), make_pages(values)) for index, values in enumerate(gains))
    assert run_compare(a, c, "--json")["verdict"] == "better"
    ranked = run_compare(a, b, c, "--json", "--output", tmp_path / "out")["runs"]
    assert "is significant as a single comparison" in (tmp_path / "out/report.html").read_text()
    assert {(run["best_rank"], run["worst_rank"]) for run in ranked} == {(1, 3)}
    assert [run["name"] for run in ranked] == [f"mine ({score})" for score in (c, a, b)]


def test_output_contains_every_pair_and_overwrites_only_rankings(scores, tmp_path, run_compare):
    result = run_compare(*scores, "--json", "--output", tmp_path)
    assert json.loads((tmp_path / "ranking.json").read_text()) == result
    assert len(list(tmp_path.glob("report_files/pair-*.html"))) == 6 + 2  # two steps of the series go up in rank
    with (tmp_path / "leaderboard.csv").open() as file:
        assert [(row["worst_rank"], row["dollars_per_1000_pages"]) for row in csv.DictReader(file)][1] == ("2", "")
    run_compare(*scores[:3], "--output", tmp_path)
    assert len(list(tmp_path.glob("report_files/pair-*.html"))) == 3 + 2
    assert "would be overwritten" in run_compare(*scores[:2], "--output", tmp_path, status=1)


def test_each_benchmark_gets_separate_table(scores, tmp_path):
    text = format_score_tables([*scores[:2], make_score(tmp_path, make_pages([0.5] * 3), benchmark="other")])
    assert "bench: 40 pages from 40 documents" in text
    assert "mine on other" in text


def test_common_pages_are_matched_by_source(tmp_path, run_compare):
    all_pages = make_pages(BASELINE_SCORES, annotations_sha256="1")
    renumbered = [replace(page, key=f"other{99 - index}") for index, page in enumerate(all_pages[10:])]
    incomplete_pages = [
        *all_pages[:-2],
        *(
            make_page(page.key, 0.0, status=status, annotations_sha256="1")
            for page, status in zip(all_pages[-2:], ("failed", "missing"), strict=True)
        ),
    ]
    a, b, c = (
        make_score(tmp_path / name, values, scoring={"annotations_sha256": name}, model=name)
        for name, values in (("a", all_pages), ("b", renumbered), ("c", incomplete_pages))
    )
    assert "--common-pages" in run_compare(a, b, c, status=1)
    result = run_compare(a, b, c, "--common-pages", "--json", "--output", tmp_path / "out")
    common_scores = BASELINE_SCORES[10:39]
    assert [run["score"] for run in result["runs"]] == pytest.approx(
        [100 * sum(values) / 29 for values in (common_scores, common_scores, common_scores[:-1])]
    )
    assert result["pages"] == 29
    assert result["notes"] == [
        "c has 1 unscored page of 29 (1 failed), counted as zero.",
        "Only the 29 pages common to all runs are compared, of 40.",
    ]
    assert run_compare(a, b, "--common-pages", "--json")["sentence"].endswith("score the same on every page.")

    edited = make_score(tmp_path / "edited", make_pages(BASELINE_SCORES[:5], annotations_sha256="2"))
    assert "the annotations of p0000.pdf" in run_compare(a, edited, "--common-pages", status=1)
    assert "no page in common" in run_compare(b, edited, "--common-pages", status=1)
    without_digests = make_score(tmp_path / "old", make_pages(BASELINE_SCORES[:5]))
    assert "its annotations are assumed to match the other runs'" in run_compare(a, without_digests, "--common-pages")


def test_gate_fails_on_large_nonsignificant_drop(tmp_path, run_compare):
    a = make_score(tmp_path / "a", make_pages([0.9] * 18))
    b = make_score(tmp_path / "b", make_pages([0.0] * 5 + [0.9] * 13))
    assert run_compare(a, b, "--json")["verdict"] == "undecided"
    assert "overall fell by 25.00 points, more than 1.5" in run_compare(a, b, "--max-drop", 1.5, status=3)
    run_compare(a, b, "--max-drop", 25)
    run_compare(b, a, "--max-drop", 0)
    assert "two score directories" in run_compare(a, b, b, "--max-drop", 1, status=1)
    with pytest.raises(SystemExit):
        run_compare(a, b, "--max-drop", "nan")


def test_gate_fails_on_category_drop_and_small_significant_drop(scores, tmp_path, run_compare):
    a, b = (
        make_score(tmp_path / str(table_score), [make_page("t", table_score, "table"), make_page("u", 1 - table_score)])
        for table_score in (0.6, 0.5)
    )
    assert (
        run_compare(a, b, "--max-drop", 5, status=3).strip() == "Gate failed: table fell by 10.00 points, more than 5."
    )
    assert "overall fell significantly" in run_compare(scores[3], scores[0], "--max-drop", 50, status=3)


def test_category_limit_is_independent_of_overall_limit(tmp_path, run_compare):
    """B gains 9 points overall, and loses one of 35 tests in one category."""
    a, b = (
        make_score(
            tmp_path / name,
            [make_page(f"t{index}", float(index >= failed_test_count), "table") for index in range(35)]
            + make_pages([text_score] * 20),
        )
        for name, failed_test_count, text_score in (("a", 0, 0.6), ("b", 1, 0.81))
    )
    assert "table fell by 2.86 points, more than 1" in run_compare(a, b, "--max-drop", 1, status=3)
    assert "more than 2" in run_compare(a, b, "--max-category-drop", 2, status=3)
    for limit in (3, "inf"):
        run_compare(a, b, "--max-drop", 1, "--max-category-drop", limit)
    assert "overall fell by 9.07" in run_compare(b, a, "--max-drop", 1, "--max-category-drop", "inf", status=3)
    assert "two score directories" in run_compare(a, b, b, "--max-category-drop", 1, status=1)
    for limit in ("nan", "-1"):
        with pytest.raises(SystemExit):
            run_compare(a, b, "--max-category-drop", limit)


def test_notes_are_prefixed_with_run_name(scores, tmp_path, run_compare):
    blank = make_score(tmp_path, make_pages(BASELINE_SCORES), model="blank", notes=["98 predictions are whitespace."])
    assert "B: 98 predictions are whitespace." in run_compare(scores[0], blank)
    assert "blank: 98 predictions are whitespace." in run_compare(*scores, blank)


def test_score_with_changed_inputs_is_reported_as_outdated(scores, tmp_path, run_compare):
    copy, predictions = shutil.copytree(scores[0], tmp_path / "score"), tmp_path / "predictions"
    predictions.write_text("then")
    receipt = {"started": "2026-03-04T05:06:07", "inputs": {"../predictions": hash_file(predictions)}}
    (copy / "receipt.json").write_text(json.dumps(receipt))
    result = run_compare(*scores[1:], copy, "--json")
    assert (result["runs"][-1]["date"], result["notes"]) == ("2026-03-04", [])
    predictions.write_text("now")
    assert "B: This score is out of date" in run_compare(scores[0], copy)


def test_common_pages_warn_of_small_sample_and_count_further_pages(tmp_path, run_compare):
    all_pages = make_pages(BASELINE_SCORES, annotations_sha256="1")
    all_pages[0].further_pages = ["second", "third"]
    a, b = (make_score(tmp_path / name, all_pages, model=name) for name in "ab")
    c = make_score(tmp_path / "c", all_pages[:4], model="c")
    result = run_compare(a, b, c, "--common-pages", "--json")
    assert result["pages"] == 6
    assert "Intervals are approximate for categories with fewer than 10 documents: text." in result["notes"]
