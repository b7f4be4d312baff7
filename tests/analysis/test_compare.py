import json
import shutil

import pytest
from msgspec.structs import replace

from parseproof.formats.predictions import Prediction
from parseproof.formats.replies import Contract
from parseproof.formats.scores import Measure
from parseproof.formats.summary import PublishedScores
from parseproof.postprocess.conventions import Conventions
from parseproof.storage import write_json
from tests.analysis.runs import SCORER, make_page, make_pages, make_score

BASELINE_SCORES = [0.3 + number / 50 for number in range(20)]
BETTER_SCORES = [score + 0.05 + number / 200 for number, score in enumerate(BASELINE_SCORES)]


@pytest.fixture(scope="module")
def baseline(tmp_path_factory):
    return make_score(tmp_path_factory.mktemp("base"), make_pages(BASELINE_SCORES))


def test_gate_on_common_pages_fails_if_b_lacks_baseline_pages(baseline, tmp_path, run_compare):
    subset = make_score(tmp_path, make_pages(BASELINE_SCORES[:5]))
    assert "B lacks 15 pages that A has" in run_compare(baseline, subset, "--common-pages", "--max-drop", 1, status=3)
    assert "Only the 5 pages" in run_compare(subset, baseline, "--common-pages", "--max-drop", 1)


def test_significant_difference_is_symmetric(baseline, tmp_path, run_compare):
    better = make_score(tmp_path, make_pages(BETTER_SCORES))
    forward, backward = run_compare(baseline, better, "--json"), run_compare(better, baseline, "--json")
    assert (forward["verdict"], backward["verdict"]) == ("better", "worse")
    assert forward["difference"] == -backward["difference"] == pytest.approx(9.75)
    assert forward["interval"] == pytest.approx([-bound for bound in reversed(backward["interval"])])
    assert 8 < forward["interval"][0] < 9.75 < forward["interval"][1] < 11.5
    assert [changed_page["key"] for changed_page in forward["moved_most"][:2]] == ["p0019", "p0018"]
    assert 1.5 < forward["smallest_detectable"] < 2.5
    text = run_compare(baseline, better)
    assert "B is better than A by 9.75 points" in text
    assert "reflects page sampling only" in text


def test_run_equals_symlinked_copy(baseline, tmp_path, run_compare):
    (tmp_path / "link").symlink_to(shutil.copytree(baseline, tmp_path / "copy"))
    result = run_compare(baseline, tmp_path / "link", "--json")
    assert (result["difference"], result["interval"], result["verdict"]) == (0, [0, 0], "undecided")
    assert (result["moved_most"], result["settings"], result["smallest_detectable"]) == ([], {}, None)


def test_one_changed_document_gives_no_detectable_difference(baseline, tmp_path, run_compare):
    result = run_compare(baseline, make_score(tmp_path, make_pages([0.31, *BASELINE_SCORES[1:]])), "--json")
    assert result["sentence"].endswith("only 1 document changed, and significance needs at least 6.")
    assert result["smallest_detectable"] is None


def test_drop_is_explained_by_output_changes(tmp_path, run_compare):
    text = " ".join(f"word{number}" for number in range(500))[:3000]
    full_output = f"{text}\n\n| a |\n|---|\n| 1 |\n\n<table><tr><td>2</table>\n\n$x^2$ \\[y\\] for $5 or $6\n\n`$z$`"
    outputs = {"a": [full_output] * 5, "b": [full_output[:1800]] * 3 + ["", "the tide comes in " * 50]}
    a, b = (
        make_score(
            tmp_path / name,
            make_pages([score] * 5 + [0.9] * 13),
            [
                Prediction(key=f"p{index:04}", markdown=text)
                for index, text in enumerate(outputs[name] + ["Short"] * 13)
            ],
        )
        for name, score in (("a", 0.9), ("b", 0.3))
    )
    result = run_compare(a, b, "--json")
    assert result["output_changes"] == [
        f"characters per page {(5 * len(full_output) + 65) / 18:.0f} to 354",
        f"longest output {len(full_output):,} to 1,800",
        "empty 0 to 1",
        "looping 0 to 1",
        "tables 10 to 0",
        "formulas 10 to 0",
    ]
    assert (result["verdict"], result["p_value"]) == ("undecided", 2 / 2**5)
    assert result["interval"] == pytest.approx([-34.20, 0.87], abs=0.01)
    assert all(part in run_compare(a, b) for part in ("p-value 0.062", "Outputs, A to B: characters per page"))


def test_score_without_output_statistics_still_compares(baseline, tmp_path, run_compare):
    legacy = shutil.copytree(baseline, tmp_path / "legacy")
    summary = json.loads((legacy / "summary.json").read_text())
    del summary["outputs"], summary["overall_categories"]
    write_json(legacy / "summary.json", summary)
    result = run_compare(legacy, baseline, "--json", "--output", tmp_path / "out")
    assert (result["a"]["outputs"], result["output_changes"], result["overall_categories"]) == (None, [], ["text"])


def test_notes_in_release_0_4_wording_are_merged_with_current_ones(tmp_path, run_compare):
    settings = {"selection": {"limit": 3}, "expected": PublishedScores(overall=50, source="a paper")}
    legacy, current = (make_score(tmp_path / name, make_pages([0.5] * 3), **settings) for name in ("legacy", "current"))
    summary = json.loads((legacy / "summary.json").read_text())
    summary["notes"] = [
        "The published score is from a paper. It is only an expectation.",
        "A smoke run on pages chosen by limit: it is no benchmark result.",
        "Intervals are rough where fewer than 10 documents count: text.",
    ]
    write_json(legacy / "summary.json", summary)
    assert run_compare(legacy, "--json")["notes"] == run_compare(current, "--json")["notes"]
    assert run_compare(legacy, current, "--json")["notes"] == run_compare(current, current, "--json")["notes"]


def test_missing_pages_count_as_zero(baseline, tmp_path, run_compare):
    missing_pages = [make_page(f"p{number:04}", 0.0, status="missing") for number in range(10)]
    incomplete_pages = missing_pages + make_pages(BASELINE_SCORES)[10:]
    result = run_compare(baseline, make_score(tmp_path, incomplete_pages), "--json")
    assert result["verdict"] == result["categories"]["text"]["verdict"] == "worse"
    assert result["notes"] == ["B has 10 unscored pages of 20 (10 missing), counted as zero."]


@pytest.mark.parametrize(
    ("document_count", "interval", "verdict"),
    [(1, None, "undecided"), (5, [pytest.approx(-5.22, abs=0.01), 100], "undecided"), (6, [100, 100], "better")],
)
def test_significance_needs_six_documents(tmp_path, run_compare, document_count, interval, verdict):
    a, b = (
        make_score(
            tmp_path / str(score),
            [make_page(str(index), score, document=str(index % document_count)) for index in range(12)],
        )
        for score in (0.0, 1.0)
    )
    result = run_compare(a, b, "--json")
    assert (result["difference"], result["interval"], result["verdict"]) == (100, interval, verdict)


def test_runs_without_overall_score_are_compared_by_category(tmp_path, run_compare):
    a, b = (
        make_score(
            tmp_path / name,
            [
                replace(page_score, measures=[Measure(category="text", term=(), earned=page_score.measures[0].earned)])
                for page_score in page_scores
            ],
        )
        for name, page_scores in (("a", make_pages(BASELINE_SCORES)), ("b", make_pages(BETTER_SCORES)))
    )
    result = run_compare(a, b, "--json", "--output", tmp_path / "out")
    assert (result["difference"], result["verdict"]) == (None, "undecided")
    assert result["categories"]["text"]["verdict"] == "better"


def test_differing_settings_are_listed(tmp_path, run_compare):
    scores = []
    for seed, engine in ((1, "official"), (2, "fast")):
        settings = {"sampling": {"seed": seed, "temperature": 0.2}}
        contract = Contract(benchmark="bench", model="mine", identity={}, settings=settings, data={}, software={})
        write_json(path := tmp_path / f"{seed}.json", contract)
        scores.append(
            make_score(tmp_path / engine, make_pages(BASELINE_SCORES), scoring={"engine": engine}, contract=path)
        )
    assert run_compare(*scores, "--json")["settings"] == {"engine": ["official", "fast"], "sampling.seed": [1, 2]}
    assert "sampling.seed" in run_compare(*scores)


def test_differing_conventions_are_listed_only_if_both_runs_record_them(tmp_path, run_compare):
    retained, dropped = (
        make_score(tmp_path / str(keep), make_pages(BASELINE_SCORES), conventions=Conventions(page_furniture=keep))
        for keep in (True, False)
    )
    assert run_compare(retained, dropped, "--json")["settings"] == {"conventions.page_furniture": [True, False]}
    summary = json.loads((retained / "summary.json").read_text())
    del summary["conventions"]
    write_json(retained / "summary.json", summary)
    assert run_compare(retained, dropped, "--json")["settings"] == {}


@pytest.mark.parametrize(
    ("other_pages", "scoring", "expected_message"),
    [
        (
            make_pages(BASELINE_SCORES[:18]),
            {},
            "A has 20 pages of bench, 2 of them only in this run, such as p0018; B has 18 pages",
        ),
        (
            make_pages(BASELINE_SCORES, document="one"),
            {},
            "the page keys are equal, but they belong to different documents",
        ),
        (make_pages(BASELINE_SCORES), {"annotations_sha256": "b" * 64}, "annotations: SHA-256 aaaa"),
        (make_pages(BASELINE_SCORES), {"scorer": replace(SCORER, version="2")}, "scorer.version: 1 and 2"),
        (make_pages(BASELINE_SCORES), {"scorer": replace(SCORER, sha256="6" * 64)}, "scorer.sha256"),
        (make_pages(BASELINE_SCORES), {"options": {"strict": True}}, "scorer.options.strict"),
    ],
)
def test_incomparable_runs_are_rejected(baseline, tmp_path, run_compare, other_pages, scoring, expected_message):
    assert expected_message in run_compare(baseline, make_score(tmp_path, other_pages, scoring=scoring), status=1)


def test_corrupt_or_missing_directory_is_named_in_error(baseline, tmp_path, run_compare):
    assert f"{tmp_path} is not a score directory" in run_compare(baseline, tmp_path, status=1)
    rows = shutil.copytree(baseline, tmp_path / "copy") / "pages.jsonl"
    rows.write_text(rows.read_text().replace('"earned":0.3,', '"earned":1.0,'))
    assert f"{rows} does not match" in run_compare(baseline, rows.parent, status=1)


def test_output_overwrites_only_previous_comparison(baseline, tmp_path, run_compare):
    before = (baseline / "report.html").read_bytes()
    assert "would be lost" in run_compare(baseline, baseline, "--output", baseline, status=1)
    assert (baseline / "report.html").read_bytes() == before
    for _ in range(2):
        result = run_compare(baseline, baseline, "--json", "--output", tmp_path)
        assert json.loads((tmp_path / "comparison.json").read_text()) == result
