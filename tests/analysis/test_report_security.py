"""Opens reports of malicious model output in a browser, which must run no script and load no URL from it."""

import re

from playwright.sync_api import expect

from parseproof.analysis.reports import viewer_pages
from parseproof.analysis.reports.ranking import write_overview
from parseproof.cli import main
from parseproof.document.block import Block
from parseproof.document.box import Box
from parseproof.formats.predictions import Prediction
from parseproof.formats.scores import Mismatch
from tests.analysis.runs import make_manifest, make_page, make_score

# Every URL here is a nonexistent local file, so a sanitizer failure contacts no host.
MALICIOUS_TEXT = (
    "</script><script>window.ran = 1</script><img src=stolen.png onerror='window.ran = 1'>"
    "<svg onload='window.ran = 1'><image href=stolen.svg /></svg><iframe src=stolen.html></iframe>"
    "<link rel=stylesheet href=stolen.css><style>body { display: none }</style>"
    "<p id=list style='background: url(stolen.gif)'>harmless</p><a href='javascript:window.ran = 1'>link</a>"
    "<!--<script>-->\u2028\n\n![picture](stolen.jpg) {{ 7 * 7 }}"
)


def make_malicious_score(directory):
    page_score = make_page(
        MALICIOUS_TEXT,
        0.0,
        MALICIOUS_TEXT,
        status="failed",
        cause=MALICIOUS_TEXT,
        failed_rules=[MALICIOUS_TEXT],
        expected_html=MALICIOUS_TEXT,
    )
    page_score.mismatches = [
        Mismatch(kind=kind, expected=MALICIOUS_TEXT, given=rf"\text{{{MALICIOUS_TEXT}}}")
        for kind in ("text", "formula")
    ]
    blocks = [Block(MALICIOUS_TEXT, Box(0, 0, 1, 1), MALICIOUS_TEXT)]
    prediction = Prediction(
        key=MALICIOUS_TEXT, markdown=MALICIOUS_TEXT, raw_out=MALICIOUS_TEXT, blocks=blocks, errors=[MALICIOUS_TEXT]
    )
    manifest = make_manifest(directory / "pages", [MALICIOUS_TEXT])
    return make_score(
        directory, [page_score], [prediction], manifest=manifest, model=MALICIOUS_TEXT, notes=[MALICIOUS_TEXT]
    )


def test_malicious_output_is_escaped_in_every_report(tab, tmp_path):
    score = make_malicious_score(tmp_path)
    main(["compare", str(score), str(score), "--output", str(tmp_path / "comparison")])
    for report in (score, tmp_path / "comparison"):
        tab.goto((report / "report.html").as_uri())
        expect(tab.locator(".output").last).to_contain_text("harmless")
        expect(tab.locator(".output :is(a, img, svg, iframe, link, style, script, [id], [style])")).to_have_count(0)
        tab.keyboard.press("2")
        assert tab.locator(".run pre").last.text_content() == MALICIOUS_TEXT
        assert tab.evaluate("window.ran") is None
    write_overview([score], tmp_path / "overview")
    tab.goto((tmp_path / "overview/report.html").as_uri())
    expect(tab.locator(".ranks a").first).to_contain_text("<script>window.ran = 1</script>")
    assert not [name for name in tab.requested_files if "stolen" in name]


def test_content_policy_blocks_scripts_without_sanitizer(tab, tmp_path, monkeypatch):
    monkeypatch.setattr(viewer_pages, "render_markdown", lambda markdown: markdown)
    tab.add_init_script("onsecuritypolicyviolation = (event) => (document.title += event.effectiveDirective)")
    tab.goto((make_malicious_score(tmp_path) / "report.html").as_uri())
    expect(tab).to_have_title(re.compile("script-src-attr"))
    assert tab.evaluate("window.ran") is None
    expect(tab.locator("body")).to_be_visible()
