import csv
import json
import shutil

import pytest
from lxml import html
from markdown_it import MarkdownIt
from PIL import Image

from parseproof.analysis.terminal import format_score_tables
from parseproof.document.block import Block
from parseproof.document.box import Box
from parseproof.formats.predictions import Prediction
from parseproof.formats.replies import Contract, Cost, Usage
from parseproof.formats.scores import OfficialResult
from parseproof.formats.summary import PublishedScores
from parseproof.storage import write_json
from tests.analysis.runs import make_manifest, make_page, make_pages, make_score


def read_summary(score):
    return json.loads((score / "summary.json").read_text())


def test_failed_page_is_listed_and_counts_as_zero(tmp_path):
    pages = [
        make_page("a", 1.0),
        make_page("b", 1.0),
        make_page("c", 0.0, status="failed", cause="timed out"),
        make_page("d", None),
    ]
    score = make_score(tmp_path, pages)
    summary = read_summary(score)
    assert list(summary)[:2] == ["benchmark", "model"]
    assert (summary["overall"], summary["overall_all_pages"]) == (100, pytest.approx(200 / 3))
    assert summary["categories"]["text"] == {
        "score": 100,
        "count": 2,
        "interval": [pytest.approx(15.81, abs=0.01), 100],
        "score_all_pages": pytest.approx(200 / 3),
        "count_all_pages": 3,
        "interval_all_pages": pytest.approx([9.43, 99.16], abs=0.01),
    }
    assert summary["pages"]["failed_pages"] == {"c": "timed out"}
    assert (summary["pages"]["scored"], summary["pages"]["total"], summary["partial"]) == (3, 4, True)
    assert "timed out" in html.parse(score / "report.html").find(".//*[@id='failures']").text_content()


@pytest.mark.parametrize(
    ("status", "settings", "partial"),
    [
        ("scored", {}, False),
        ("scored", {"selection": {"limit": 2}}, True),
        ("missing", {}, True),
        ("missing", {"allow_absent": True}, False),
        ("failed", {"allow_absent": True}, True),
    ],
)
def test_partial_flag_depends_on_selection_and_page_status(tmp_path, status, settings, partial):
    score = make_score(tmp_path, [make_page("a", 1.0), make_page("b", 0.0, status=status)], **settings)
    assert read_summary(score)["partial"] is partial


def test_run_without_scored_pages_has_no_official_score(tmp_path):
    summary = read_summary(make_score(tmp_path, make_pages([0.0, 0.0], status="missing"), predictions=[]))
    assert (summary["overall"], summary["overall_all_pages"], summary["intervals"]["overall"]) == (None, 0, None)


def test_published_score_is_shown_with_measured_score(tmp_path):
    expected = PublishedScores(overall=75.2, categories={"text": 87.96})
    score = make_score(tmp_path, make_pages([0.4, 0.6]), expected=expected, differences=["seed is 2"], notes=["Mine."])
    summary = read_summary(score)
    assert (summary["overall"], summary["expected"]["overall"]) == (50, 75.2)
    assert summary["notes"] == [
        "Mine.",
        "This is not the reference run. What differs: seed is 2.",
        "Intervals are approximate for categories with fewer than 10 documents: text.",
    ]
    text = html.parse(score / "report.html").find(".//main").text_content()
    assert all(value in text for value in ("50.00", "75.20", "-25.20", "87.96"))


def test_reference_run_has_no_notes(tmp_path):
    assert read_summary(make_score(tmp_path, make_pages([0.5] * 10), differences=[]))["notes"] == []


def test_outputs_are_independent_of_directory_order_and_timing(tmp_path):
    pages = make_pages(number / 30 for number in range(30))
    for name, seconds, order in (("here", 1.5, 1), ("there", 99.0, -1)):
        directory = tmp_path / name
        usage = Usage(requests=30, prompt_tokens=600, completion_tokens=900, request_seconds=seconds)
        write_json(directory / "cost.json", Cost(passes={"direct": usage, "crops": usage}))
        contract = Contract(benchmark="bench", model="mine", identity={}, settings={}, data={}, software={"os": name})
        write_json(directory / "contract.json", contract)
        make_score(directory, pages[::order], cost=directory / "cost.json", contract=directory / "contract.json")
    for file in ("summary.json", "pages.jsonl", "pages.csv"):
        assert (tmp_path / "here/score" / file).read_bytes() == (tmp_path / "there/score" / file).read_bytes()
    usage = read_summary(tmp_path / "here/score")["usage"]
    assert usage == {"requests": 60, "prompt_tokens": 1200, "completion_tokens": 1800}


def test_names_are_escaped_in_exports(tmp_path):
    keys = ["=1+1", " @SUM(A1)", "-2", "007", "a|b <img src=x> [c](http://d) _e_ f_g", "表\u200c", "\x1b[2J\n\u202e"]
    score = make_score(tmp_path, [make_page(key, 0.125, category="+x") for key in keys])
    keys[-1] = r"\x1b[2J\n\u202e"
    with (score / "pages.csv").open(newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    assert {row["key"] for row in rows} == {"'=1+1", "' @SUM(A1)", "'-2", *keys[3:]}
    assert {row["'+x score"] for row in rows} == {"12.5"}

    table = html.fromstring(MarkdownIt().enable("table").render((score / "pages.md").read_text()))
    assert {cell.text for cell in table.xpath("//td[1]")} == {" ".join(key.split()) for key in keys}
    assert not table.xpath("//td/*")


def test_modes_share_thumbnail_that_outlives_page_images(tmp_path):
    manifest = make_manifest(tmp_path / "pages", ["p0000"])
    scores = [make_score(tmp_path / mode, make_pages([1.0]), manifest=manifest) for mode in ("single", "double")]
    shutil.rmtree(manifest.parent)
    (first,), (second,) = (score.glob("report_files/*.jpg") for score in scores)
    assert first.samefile(second)
    with Image.open(first) as image:
        assert image.size == (825, 1100)


def test_transparent_page_gets_white_background(tmp_path):
    manifest = make_manifest(tmp_path / "pages", ["p0000"], (20, 20), "RGBA", (0, 0, 0, 0))
    (thumbnail,) = make_score(tmp_path, make_pages([1.0]), manifest=manifest).glob("report_files/*.jpg")
    with Image.open(thumbnail) as image:
        assert image.getpixel((0, 0)) == (255, 255, 255)


def test_terminal_shows_each_interval_below_its_score(tmp_path):
    score = make_score(tmp_path / "partial", [*make_pages([1.0] * 19), make_page("z", 0.0, status="missing")])
    assert (
        "overall 95.00 95% interval 75.13 to 99.87 official score 100.00 its 95% interval 82.35 to 100.00"
    ) in " ".join(format_score_tables([score]).split())
    rounded = make_score(tmp_path, make_pages([0.5] * 3), scoring={"official": OfficialResult(overall=50 + 1e-12)})
    assert "official" not in format_score_tables([rounded])


def test_benchmark_can_count_missing_pages_as_zero(tmp_path):
    official = OfficialResult(overall=50, counts_all_pages=True)
    pages = [make_page("a", 1.0), make_page("b", 0.0, status="missing")]
    summary = read_summary(make_score(tmp_path, pages, scoring={"official": official}))
    assert summary["intervals"]["overall"] == summary["intervals"]["overall_all_pages"]
    assert summary["categories"]["text"]["score"] == 50
    assert summary["notes"][0].endswith("The benchmark counts them as zero.")


def test_layout_only_prediction_is_not_empty_response(tmp_path):
    predictions = [
        Prediction(key="p0000", markdown="", blocks=[Block("Text", Box(0, 0, 1, 1), "")]),
        Prediction(key="p0001", markdown="", blocks=[Block("Text", None, "")]),
    ]
    assert read_summary(make_score(tmp_path, make_pages([1.0, 0.0]), predictions))["replies"]["empty"] == 1


def test_truncated_empty_and_refusal_responses_are_counted(tmp_path):
    predictions = [
        Prediction(key="p0000", markdown="The first half", truncated=True),
        Prediction(key="p0001", markdown=" \n"),
        Prediction(key="p0002", markdown="I'm sorry, but I can't assist with that."),
        Prediction(key="p0003", markdown="", status="failed"),
    ]
    summary = read_summary(make_score(tmp_path, make_pages([0.0] * 4), predictions))
    assert summary["replies"] == {"cut_off": 1, "empty": 1, "apologies": 1}
    assert "truncated on 1 page, empty on 1 page, a refusal on 1 page" in summary["notes"][0]
    assert read_summary(make_score(tmp_path, make_pages([0.0])))["replies"] == {
        "cut_off": None,
        "empty": 0,
        "apologies": 0,
    }
