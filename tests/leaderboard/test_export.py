"""Each suite's export, read back by its own reader."""

import pytest

from parseproof.errors import UserError
from parseproof.formats.pages import CatalogPage
from parseproof.formats.predictions import Prediction
from parseproof.scoring.export import write_official_files
from parseproof.storage import write_rows
from parseproof.suites import load_suite_module

MARKDOWN = "# Tïtle\n\n<table><tr><td>1 &lt; 2</td></tr></table>\n"
SUITES = ["parsebench", "parsebench_2", "olmocr", "pulsebench", "omnidocbench", "omnidocbench_v16", "omni_parse_bench"]


def export_and_read(suite, directory, predictions, sources=None):
    sources = sources or [f"text/{row.key}.pdf" for row in predictions]
    pages = [
        CatalogPage(key=row.key, source=source, document=source, categories=["text_content"])
        for row, source in zip(predictions, sources, strict=True)
    ]
    write_rows(directory / "catalog.jsonl", pages)
    write_rows(directory / "rows.jsonl", predictions)
    write_official_files(suite, directory / "catalog.jsonl", directory / "rows.jsonl", directory / "export")
    rows, unmatched_names = load_suite_module(suite, "saved").read_saved(directory / "export", pages)
    assert unmatched_names == []
    return {row.key: row for row in rows}


@pytest.mark.parametrize("suite", SUITES)
def test_export_round_trips_and_failed_page_has_no_text(suite, tmp_path):
    predictions = [
        Prediction(key="full", markdown=MARKDOWN),
        Prediction(key="empty", markdown=""),
        Prediction(key="failed", markdown="partial text", status="failed"),
    ]
    actual = {key: row.markdown for key, row in export_and_read(suite, tmp_path, predictions).items()}
    expected = {"full": MARKDOWN, "empty": ""} | ({"failed": ""} if suite.startswith("omni") else {})
    if suite == "omni_parse_bench":
        expected["full"] = load_suite_module(suite, "outputs").to_html(MARKDOWN)
    assert actual == expected


def test_olmocr_export_keeps_every_repeat(tmp_path):
    row = Prediction(key="a", markdown="1", repeats=list(map(str, range(2, 12))))
    assert export_and_read("olmocr", tmp_path, [row]) == {"a": row}


@pytest.mark.parametrize(
    ("sources", "message"),
    [(["a.pdf", "a.png"], "would both be saved as"), (["a.pdf", "../b.pdf"], "outside --output")],
)
def test_conflicting_or_outside_file_name_is_rejected(tmp_path, sources, message):
    with pytest.raises(UserError, match=message):
        export_and_read("olmocr", tmp_path, [Prediction(key=key, markdown="") for key in "ab"], sources)
