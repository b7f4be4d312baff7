"""Opens a score's report and its page viewer in a browser."""

import shutil

import pytest
from playwright.sync_api import expect

from parseproof.document.block import Block
from parseproof.document.box import Box, Window
from parseproof.formats.predictions import Prediction
from parseproof.formats.replies import CropReply
from parseproof.formats.scores import Mismatch
from parseproof.formats.summary import PublishedScores
from parseproof.storage import write_rows
from tests.analysis.browser import FIREFOX, expect_page_title
from tests.analysis.runs import make_manifest, make_page, make_pages, make_score


def test_viewer_starts_at_worst_page_and_loads_one_page_file(tab, tmp_path):
    page_scores = make_pages(1 - number / 2077 for number in range(2077))
    page_scores += [
        make_page(
            "table", 0.9, "table", failed_rules=["a cell is absent"] * 2, expected_html="<table><td>truth</table>"
        )
    ]
    moved_score = shutil.move(make_score(tmp_path, page_scores), tmp_path / "moved #1")
    tab.goto((moved_score / "report.html").as_uri())
    expect_page_title(tab, "p2076.pdf")
    assert FIREFOX or tab.requested_files == ["report.html", "pages-83.js"]  # Firefox does not report files
    assert tab.locator("#list > div").count() < 500

    for key in "jjk":
        tab.keyboard.press(key)
    expect_page_title(tab, "p2075.pdf")
    tab.press("#list", "End")
    expect_page_title(tab, "p0000.pdf")
    tab.keyboard.type("/p0123")
    expect(tab.locator(".output")).to_have_text("Text of p0123")
    tab.keyboard.type("j")
    expect_page_title(tab, "No page matches.")
    tab.fill("#search", "")
    tab.select_option("#filter", "Category: table")
    expect(tab.locator("#list > div")).to_have_count(1)
    expect(tab.locator("details")).to_contain_text(["a cell is absent (×2)", "truth"])

    tab.evaluate("location.hash = 'page=p0007'")
    expect_page_title(tab, "p0007.pdf")
    shutil.rmtree(moved_score / "report_files")
    tab.reload()
    expect(tab.locator("#page-title")).to_contain_text("Keep the report_files directory")


def test_boxes_and_crops_of_rotated_page_align_with_image(tab, tmp_path):
    box = Box(0.5, 0.75, 1, 1)
    # After a clockwise rotation, the page's bottom right corner is at the bottom left.
    crop = CropReply(
        key="a",
        raw_out="",
        rotation=90,
        label="Table",
        box=box.rotate(90),
        window=Window(0, 600, 400, 1200),
        page_size=(1600, 1200),
    )
    write_rows(tmp_path / "crops.jsonl", [crop])
    prediction = Prediction(key="a", markdown="# Head", raw_out="<raw>", blocks=[Block("Table", box, "")])
    manifest = make_manifest(tmp_path / "pages", ["a"])
    score = make_score(tmp_path, [make_page("a", 1.0)], [prediction], manifest=manifest, crops=tmp_path / "crops.jsonl")
    tab.goto((score / "report.html").as_uri())
    expect(tab.locator(".page-image img")).to_have_js_property("naturalWidth", 825)
    expect(tab.locator(".box")).to_have_count(2)
    image = tab.locator(".page-image img").bounding_box()
    corner = {"x": image["x"] + image["width"] / 2, "y": image["y"] + image["height"] * 0.75}
    for box_element in tab.locator(".box").all():
        size = {"width": image["width"] / 2, "height": image["height"] / 4}
        assert box_element.bounding_box() == pytest.approx(corner | size, abs=1)

    expect(tab.locator(".output h1")).to_have_text("Head")
    tab.keyboard.type("3b")
    expect(tab.locator(".text pre")).to_have_text("<raw>")
    expect(tab.locator(".box")).to_have_count(0)


def test_url_fragment_tracks_viewer_state(tab, tmp_path):
    page_scores = [
        make_page(f"a&b #{index}", index / 10, attributes={"layout": ["two" if index % 2 else "one"]})
        for index in range(6)
    ]
    report = (make_score(tmp_path, page_scores) / "report.html").as_uri()
    tab.goto(report)
    tab.click("#slices summary")
    tab.click("#slices a:text('two')")
    expect_page_title(tab, "a&b #1.pdf")
    tab.locator("#list > div").nth(2).click()
    tab.keyboard.press("2")
    copied_url = tab.evaluate("location.href")
    for open_url in (tab.reload, lambda: [tab.goto("about:blank"), tab.goto(copied_url)]):
        open_url()
        expect_page_title(tab, "a&b #5.pdf")
        expect(tab.locator("#filter")).to_have_value("layout: two")
        expect(tab.locator(".text pre")).to_have_text("Text of a&b #5")
    tab.keyboard.press("k")
    expect_page_title(tab, "a&b #3.pdf")
    tab.evaluate("history.back()")
    expect_page_title(tab, "a&b #5.pdf")

    tab.fill("#search", " #3  A&B ")
    expect_page_title(tab, "a&b #3.pdf")
    tab.evaluate("location.hash = 'page=nonesuch&from=javascript:alert(1)//report.html'")
    expect_page_title(tab, "This report has no page with the key “nonesuch”.")
    expect(tab.locator("#back")).to_be_hidden()


def test_viewer_highlights_mismatches(tab, tmp_path):
    expected_table = "<table><tr><td>Port</td><td>Tide</td></tr><tr><td>Leith</td><td>5.6</td></tr></table>"
    mismatches = [
        Mismatch(kind="text", expected="The ferry leaves at dawn. 港口", given="The ferry leaves at down. 港日"),
        Mismatch(kind="formula", expected=r"\frac{a}{b}", given=r"\frac{a}{c}"),
        Mismatch(kind="order", expected="1. One\n2. Two\n3. Three", given="2. Too\n3. Three\n1. One"),
    ]
    prediction = Prediction(key="a", markdown="```markdown\n|Port|Tide|\n|-|-|\n|Leith|5.8|m|\n\n\\[x^2\\]\n```")
    score = make_score(
        tmp_path, [make_page("a", 0.5, expected_html=expected_table, mismatches=mismatches)], [prediction]
    )
    tab.goto((score / "report.html").as_uri())
    expect(tab.locator(".expected .wrong")).to_have_text(["5.6"])
    expect(tab.locator(".predicted .wrong")).to_have_text(["", "5.8", "m"])
    expect(tab.locator(".expected mark")).to_have_text(["6", "dawn", "口", "b", "1. One"])
    expect(tab.locator(".predicted mark")).to_have_text(["8", "m", "down", "日", "c", "1. One"])
    numerator, denominator = (tab.locator(".expected mfrac mi").nth(part).bounding_box() for part in (0, 1))
    assert numerator["y"] + numerator["height"] <= denominator["y"]
    expect(tab.locator(".text msup")).to_have_count(1)


def test_report_shows_unscored_pages_and_published_score(tab, tmp_path):
    page_scores = [
        make_page("a", 0.0, status="failed", cause="timed out"),
        make_page("b", 0.0, status="missing"),
        make_page("c", 0.1),
    ]
    predictions = [Prediction(key="c", markdown=""), Prediction(key="d", markdown="text")]
    score = make_score(
        tmp_path, [*page_scores, make_page("d", 0.9)], predictions, expected=PublishedScores(overall=75.2)
    )
    tab.goto((score / "report.html").as_uri())
    expect(tab.locator(".metric b")).to_have_text(["25.00", "50.00", "75.20", "2 of 4"])
    expect(tab.locator(".problem")).to_have_text("timed out")
    tab.click("#failures a:text('b')")
    expect_page_title(tab, "b.pdf")
    for keys, message in (
        ("", "This page has no output."),
        ("j", "The output is empty."),
        ("3", "No raw response was stored."),
    ):
        tab.keyboard.type(keys)
        expect(tab.locator(".run > .muted")).to_have_text(message)
    tab.select_option("#filter", "Unscored")
    expect(tab.locator("#list b")).to_have_text(["failed", "missing"])


def test_view_buttons_keep_focus(tab, tmp_path):
    tab.goto((make_score(tmp_path, make_pages([0.5])) / "report.html").as_uri())
    tab.press("#tabs button:text('Markdown')", "Enter")
    expect(tab.locator("#tabs [aria-pressed=true]")).to_have_text("Markdown")
    expect(tab.locator("#tabs [aria-pressed=true]")).to_be_focused()


def test_response_note_links_to_its_pages(tab, tmp_path):
    texts = ["Fine", "", "I'm sorry, but I can't assist with that."]
    predictions = [Prediction(key=f"p{index:04}", markdown=text) for index, text in enumerate(texts)]
    tab.goto((make_score(tmp_path, make_pages([0.0] * 3), predictions) / "report.html").as_uri())
    for label, title in (("Empty", "p0001.pdf"), ("Refusals", "p0002.pdf")):
        tab.click(f".notes a:text('{label}')")
        expect(tab.locator("#list span")).to_have_text([title])
