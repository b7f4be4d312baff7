"""Opens the reports of comparisons and rankings in a browser."""

import re
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

from parseproof.analysis.reports.ranking import write_overview
from parseproof.cli import main
from parseproof.document.block import Block
from parseproof.document.box import Box
from parseproof.formats.predictions import Prediction
from parseproof.formats.price import Price
from parseproof.formats.replies import Contract
from parseproof.formats.scores import Measure
from parseproof.storage import write_json
from tests.analysis.browser import expect_page_title
from tests.analysis.runs import make_manifest, make_pages, make_score


def test_comparison_report_works_without_score_directories(tab, tmp_path):
    texts = {"a": "a {}\n\nsame as before", "b": "same *as* before\n\nb {}"}
    for name, scores, rules in (("a", [0.5, 0.5, 0.9], ["both"]), ("b", [0.5, 0.6, 0.1], ["both", "new"])):
        page_scores = make_pages(scores, failed_rules=rules)
        make_score(
            tmp_path / name,
            page_scores,
            [Prediction(key=page_score.key, markdown=texts[name].format(page_score.key)) for page_score in page_scores],
        )
    main(["compare", str(tmp_path / "a/score"), str(tmp_path / "b/score"), "--output", str(tmp_path / "out")])
    for name in "ab":
        shutil.rmtree(tmp_path / name)
    tab.goto((tmp_path / "out/report.html").as_uri())
    expect(tab.locator("#list b")).to_have_text(["-80.00", "+10.00", "0.00"])
    expect(tab.locator(".output .changed")).to_have_text(["a", "b"])
    expect(tab.locator(".output .moved")).to_have_count(0)
    expect(tab.locator(".rules .bad")).to_have_text(["new"])
    tab.select_option("#filter", "Better in B")
    expect_page_title(tab, "p0001.pdf")


def test_comparison_highlights_moved_lines_and_cells(tab, tmp_path):
    texts = {
        "a": "One\n\nTwo\n\nThree\n\n|Port|Low|High|\n|-|-|-|\n|Leith|5.6||",
        "b": "Two\n\nThree\n\nOne\n\n|Port|Low|High|\n|-|-|-|\n|Leith||5.6|",
    }
    scores = [
        make_score(tmp_path / name, make_pages([0.5]), [Prediction(key="p0000", markdown=text)])
        for name, text in texts.items()
    ]
    main(["compare", *map(str, scores), "--output", str(tmp_path / "out")])
    tab.goto((tmp_path / "out/report.html").as_uri())
    expect(tab.locator(".output .moved")).to_have_text(["One", "5.6"] * 2)
    expect(tab.locator(".output .changed")).to_have_count(0)


@pytest.fixture(scope="module")
def overview(tmp_path_factory):
    """An overview of six runs, three of them priced, and an out-of-date one. All pages are long and have boxes."""
    results, scores = tmp_path_factory.mktemp("results"), []
    keys = [page_score.key for page_score in make_pages([0] * 26)]
    blocks = [Block("Text", Box(0, 0, 1, 1), "")]
    predictions = [Prediction(key=key, markdown="A line.\n\n" * 200, blocks=blocks) for key in keys]
    common_arguments = {"manifest": make_manifest(results / "pages", keys, (300, 900)), "predictions": predictions}
    categories = ["baseline", "headers_footers", "long_tiny_text", "multi_column", "old_scans", "old_scans_math"]
    for model, gain, settings in (
        ("low", 0.0, {}),
        ("lead", 0.301, {"price": Price(page=0.004)}),
        ("twin", 0.3, {"price": Price(page=0.001), "notes": ["Some predictions are blank."]}),
        ("costly", 0.2, {"price": Price(page=0.008)}),
        ("checkpoint-with-a-long-name-step-120000", 0.1, {}),
        ("equal", 0.1, {}),
    ):
        page_scores = make_pages([0] * 26)
        for index, page_score in enumerate(page_scores):
            earned = 0.1 + index / 50 + gain + 0.02 * (-1) ** index * (model == "twin")
            page_score.measures = [Measure(category=name, term=(name,), earned=earned) for name in categories]
        scores.append(make_score(results / model, page_scores, model=model, **common_arguments, **settings))
    write_overview(scores, results / "overview", {Path("results/bench/old/single/score"): "saved/a.md has changed"})
    main(["compare", *map(str, scores), "--output", str(results / "series")])
    return results / "overview/report.html"


def test_overview_ranks_six_runs_and_names_ties(tab, overview):
    tab.goto(overview.as_uri())
    expect(tab.locator(".verdict")).to_have_text("lead leads, but is not significantly better than twin.")
    expect(tab.locator(".ranks .rank")).to_have_text(["1", "2", "3", "4", "4", "6"])
    expect(tab.locator(".ties")).to_contain_text(["with twin", "with lead", "with equal", "with checkpoint"])
    expect(tab.locator("#outdated")).to_contain_text("saved/a.md has changed")
    assert "old/" not in tab.inner_text(".leaderboard")
    assert "–" not in tab.inner_text("main")

    tab.click(".ranks a:text('-30.10')")
    expect(tab.locator(".verdict")).to_contain_text("low is worse than lead by 30.10 points")
    expect(tab.locator(".differences b").first).to_have_text("-30.10")
    expect(tab.locator(".metrics")).not_to_contain_text("detectable")
    expect(tab.locator(".text .output")).to_have_count(2)
    tab.click("#back")
    tab.click(".pairs a:text('-0.10')")
    expect(tab.locator(".verdict")).to_contain_text("Undecided: twin differs from lead by -0.10")
    expect(tab.locator(".metrics")).to_contain_text("Minimum detectable difference")
    expect(tab.locator(".notes")).to_contain_text("twin: Some predictions are blank.")
    tab.click("#back")
    tab.click(".ranks a:text('twin')")
    expect(tab.locator("h1").first).to_have_text("twin on bench")
    tab.keyboard.press("j")
    tab.click("#back")
    expect(tab.locator(".ranks")).to_be_visible()


def test_overview_plots_priced_runs(tab, overview):
    tab.goto(overview.as_uri())
    expect(tab.locator(".ranks .best")).to_contain_text(["65.10", "1.00"])
    expect(tab.locator(".cost g text")).to_have_text(["lead", "twin", "costly"])
    expect(tab.locator(".cost .good text")).to_have_text(["lead", "twin"])
    expect(tab.locator(".cost .axis-title")).to_contain_text(["Overall score", "Dollars per 1,000 pages"])
    expect(tab.locator(".two-columns")).to_contain_text(re.compile("Pareto-optimal.*unknown: .*low", re.DOTALL))


def test_series_is_plotted_in_given_order(tab, overview):
    tab.goto((overview.parents[1] / "series/report.html").as_uri())
    expect(tab.locator(".steps b")).to_have_text(["35.00", "65.10", "65.00", "55.00", "45.00", "45.00"])
    boxes = [circle.bounding_box() for circle in tab.locator(".series circle").all()]
    assert [box["x"] for box in boxes] == sorted(box["x"] for box in boxes)
    assert boxes[1]["y"] < boxes[3]["y"] < boxes[4]["y"] < boxes[0]["y"]
    tab.click(".steps a:text('+30.10')")
    expect(tab.locator(".differences b").first).to_have_text("+30.10")


def test_layout_fits_every_width_and_preserves_scroll_position(tab, overview):
    overflow_count_script = (
        "[...document.querySelectorAll('html, .scroll')].filter(box => box.scrollWidth > box.clientWidth).length"
    )
    pair_report = overview.parent / "report_files/pair-1-1-2.html"
    for report in (
        *(overview.parents[1] / name / "report.html" for name in ("overview", "series", "lead/score")),
        pair_report,
    ):
        tab.goto(report.as_uri())
        for width in (390, 720, 900, 1000, 1140, 1250, 1440):
            tab.set_viewport_size({"width": width, "height": 700})
            assert tab.evaluate(overflow_count_script) == 0, (report, width)

    for width in (1440, 960, 390):
        tab.set_viewport_size({"width": width, "height": 700})
        tab.keyboard.type("j" * 8)
        expect(tab.locator("[aria-selected]")).to_be_in_viewport(ratio=0.9)
        expect(tab.locator("#page-title")).to_have_text(tab.inner_text("[aria-selected] span"))
        unzoomed_width = tab.locator(".page-image").bounding_box()["width"]
        tab.keyboard.press("z")
        assert tab.locator(".page-image").bounding_box()["width"] > 1.4 * unzoomed_width
        tab.eval_on_selector_all("#panes > *", "panes => panes.forEach(pane => pane.scrollTop = 50)")
        tab.keyboard.press("b")
        assert tab.eval_on_selector_all("#panes > *", "panes => panes.map(pane => pane.scrollTop)") == [50] * 3
        tab.keyboard.press("z")


def test_common_pages_ranking_shows_matching_output_of_each_run(tab, tmp_path):
    all_pages = make_pages(number / 60 for number in range(60))
    a, b, c = (make_score(tmp_path / str(start), all_pages[start:], model=f"m{start}") for start in (0, 30, 40))
    main(["compare", str(a), str(b), str(c), "--common-pages", "--output", str(tmp_path / "out")])
    tab.goto((tmp_path / "out/report.html").as_uri())
    tab.locator(".pairs a").first.click()
    expect(tab.locator(".text")).to_have_text(["Text of p0040"] * 2)


def test_comparison_has_one_note_for_run_without_settings(tab, tmp_path):
    settings = {f"setting {number}": number for number in range(46)}
    contract = Contract(benchmark="bench", model="mine", identity={}, settings=settings, data={}, software={})
    write_json(tmp_path / "contract.json", contract)
    a = make_score(tmp_path / "a", make_pages([0.9] * 10), contract=tmp_path / "contract.json")
    b = make_score(tmp_path / "b", make_pages([0.5] * 10), model="saved")
    main(["compare", str(a), str(b), "--output", str(tmp_path / "out")])
    tab.goto((tmp_path / "out/report.html").as_uri())
    expect(tab.locator(".verdict.bad")).to_contain_text("saved is worse than mine by 40.00 points")
    expect(tab.locator(".notes")).to_have_text("saved records no model settings, so they are not compared.")
    expect(tab.locator("#settings td")).to_have_text(["mine", "saved"])
    expect(tab.locator("#settings")).to_be_in_viewport(ratio=1)
