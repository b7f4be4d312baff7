"""The Hugging Face and Parquet layouts, rendering, saved predictions and totals."""

import base64
import json
import re

import pyarrow
import pymupdf
import pytest
from olmocr.data.renderpdf import render_pdf_to_base64png
from pyarrow import parquet

from parseproof.errors import UserError
from parseproof.formats.predictions import Prediction
from parseproof.scoring.aggregate import compute_category_scores, compute_overall
from parseproof.suites.olmocr.pages import list_pages, render_page
from parseproof.suites.olmocr.saved import read_saved
from tests.olmocr.support import make_rule, score_directory, write_files
from tests.support.workflow import ensure_stage_python

ANNOTATIONS = {
    "bench_data/prose.jsonl": [
        make_rule("present", id="tide", pdf="prose/log_pg3.pdf", text="high tide"),
        make_rule("present", id="wind", pdf="prose/log_pg3.pdf", text="west wind"),
        make_rule("present", id="rain", pdf="prose/log_page_4_pg1.pdf", page=2, text="no rain"),
    ],
    "bench_data/blanks.jsonl": [make_rule("baseline", pdf="blank.pdf", max_length=0)],
    "bench_data/sums.jsonl": [make_rule("math", pdf="prose/log_pg3.pdf", math="x")],
}


def make_one_page_pdf(width, height):
    document = pymupdf.open()
    document.new_page(width=width, height=height).insert_text((20, 40), "high tide")
    return document


def write_parquet(root, tests, images=b""):
    rows = [
        {"pdf": test["pdf"], "page": 1, "subset": "prose", "tests": json.dumps([test]), "image": {"bytes": data}}
        for test, data in zip(tests, images or [b""] * len(tests), strict=True)
    ]
    (root / "data").mkdir()
    parquet.write_table(pyarrow.Table.from_pylist(rows), root / "data/test.parquet", row_group_size=2)
    return root


def test_list_pages_needs_only_annotations(tmp_path):
    pages = list_pages(write_files(tmp_path, ANNOTATIONS))
    assert pages == list_pages(tmp_path / "bench_data")
    assert [(page.source, page.page, page.document, page.categories) for page in pages] == [
        ("blank.pdf", 1, "blank", ["blanks"]),
        ("prose/log_page_4_pg1.pdf", 1, "prose/log", ["baseline"]),
        ("prose/log_page_4_pg1.pdf", 2, "prose/log", ["prose"]),
        ("prose/log_pg3.pdf", 1, "prose/log", ["prose", "sums"]),
    ]


def test_unreferenced_pdf_gets_baseline_test(tmp_path):
    pages = list_pages(write_files(tmp_path, {"t.jsonl": [make_rule("baseline")], "pdfs/more/b.pdf": ""}))
    assert [(page.source, page.categories) for page in pages] == [("a.pdf", ["t"]), ("more/b.pdf", ["baseline"])]


def test_page_keys_are_safe_distinct_and_stable(tmp_path):
    names = ["a/b.pdf", "a_b.pdf", "a.b.pdf", "A b.pdf", "-é.pdf", "x" * 240 + ".pdf"]
    tests = [make_rule("baseline", pdf=name, id=name) for name in names]
    keys = {page.source: page.key for page in list_pages(write_files(tmp_path, {"t.jsonl": tests}))}
    assert len({key.lower() for key in keys.values()}) == len(names)
    assert all(re.fullmatch(r"[A-Za-z0-9_]{1,120}", key) for key in keys.values())
    assert list_pages(write_files(tmp_path, {"t.jsonl": tests[1:2]}))[0].key == keys["a_b.pdf"]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({}, "contains no olmOCR-Bench tests"),
        ({"t.jsonl": [make_rule("baseline"), make_rule("baseline")]}, "t.jsonl: two tests have the id 'one'"),
        ({"t.jsonl": [make_rule("baseline", colour="red")]}, "t.jsonl, line 1: .*colour"),
        ({"t.jsonl": [make_rule("footnote")]}, "line 1: .*footnote"),
        ({"t.jsonl": [make_rule("baseline", pdf="../a.pdf")]}, "inside the pdfs directory"),
        ({"t.jsonl": [make_rule("baseline", max_diffs=-1)]}, "max_diffs"),
        ({"t.jsonl": [make_rule("present", text="** **")]}, "`text` is blank"),
        ({"t.jsonl": [make_rule("math", math=" ")]}, "`math` is blank"),
        ({"t.jsonl": [make_rule("order", before="abc", after="defghi", max_diffs=2)]}, "half the length of `before`"),
        ({"baseline.jsonl": [make_rule("baseline")]}, "Rename the file"),
        ({"test.parquet": "version 1"}, "test.parquet cannot be read as a Parquet file"),
    ],
)
def test_invalid_annotations_are_rejected(tmp_path, files, message):
    with pytest.raises(UserError, match=message):
        list_pages(write_files(tmp_path, files))


def test_parquet_dataset_returns_stored_images_and_adds_no_baseline(tmp_path, scorer):
    tests = [make_rule("present", pdf=f"{name}.pdf", id=name, text="tide") for name in "cab"]
    images = [make_one_page_pdf(width, 50)[0].get_pixmap().tobytes("png") for width in (30, 10, 20)]
    root = write_parquet(tmp_path, tests, images)
    assert [render_page(root, page).data for page in list_pages(root)] == [images[1], images[2], images[0]]

    write_files(tmp_path, {"predictions/a_pg1_repeat1.md": "tide", "predictions/b_pg1_repeat1.md": "wind"})
    result = scorer.summarise(score_directory(scorer, root, tmp_path / "predictions"))
    assert result.details["pass_rate_by_source"] == {"prose": 50}
    assert "cannot be compared with published" in result.notes[0]


def test_corrupt_parquet_is_rejected(tmp_path):
    (file,) = write_parquet(tmp_path, [make_rule("baseline")]).rglob("*.parquet")
    original_bytes = file.read_bytes()
    file.write_bytes(original_bytes[:4] + b"\xff" * 8 + original_bytes[12:])
    with pytest.raises(UserError, match="Download it again"):
        list_pages(tmp_path)


def test_parquet_duplicate_page_is_rejected(tmp_path):
    with pytest.raises(UserError, match="page 1 has a duplicate row"):
        list_pages(write_parquet(tmp_path, [make_rule("baseline"), make_rule("baseline", id="two")]))


@pytest.mark.workflow
def test_render_page_matches_official_renderer(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(ensure_stage_python("olmocr").parent))
    tests = [make_rule("baseline", page=2), make_rule("baseline", id="broken", pdf="b.pdf")]
    valid_page, corrupt_page = list_pages(write_files(tmp_path, {"t.jsonl": tests, "pdfs/b.pdf": "not a PDF"}))
    document = make_one_page_pdf(100, 100)
    document.insert_pdf(make_one_page_pdf(512, 128))
    document.save(tmp_path / "pdfs/a.pdf")

    image = render_page(tmp_path, valid_page)
    assert (image.width, image.height, image.source_pages) == (2048, 512, 2)
    assert image.data == base64.b64decode(render_pdf_to_base64png(str(tmp_path / "pdfs/a.pdf"), 2))
    with pytest.raises(UserError, match="pdfinfo cannot read it"):
        render_page(tmp_path, corrupt_page)


def test_read_saved_orders_repeats_and_reports_unmatched_files(tmp_path):
    pages = list_pages(write_files(tmp_path, ANNOTATIONS))
    files = {
        "prose/log_pg3_pg1_repeat10.md": "null",
        "prose/log_pg3_pg1_repeat2.md": "\ufeff one\r\ntwo ",
        "prose/log_pg3_pg2_repeat1.md": "no such page",
        "blank.md": "no page number",
    }
    predictions, unmatched = read_saved(write_files(tmp_path / "predictions", files), pages)
    assert predictions == [Prediction(key=pages[-1].key, markdown=" one\ntwo ", repeats=["null"])]
    assert unmatched == ["blank.md", "prose/log_pg3_pg2_repeat1.md"]


@pytest.mark.parametrize(("repeats", "earned"), [(["wind"], 0), (["wind", "tide"], 1), (["wind", "rain"], 0)])
def test_rule_passes_only_with_majority_of_repeats(scorer, repeats, earned):
    prediction = Prediction(key="a", markdown="tide", repeats=repeats)
    verdict = scorer.score({"t": [make_rule("present", text="tide")]}, prediction)
    assert verdict.measures[0].earned == earned
    assert verdict.failed_rules == ([] if earned else ["one (present): 'tide' is not in the output"])
    assert [(test.id, test.type, test.score) for test in verdict.tests] == [("one", "present", earned)]


def test_summarise_reports_each_total(tmp_path, scorer):
    files = {
        "blank_pg1_repeat1.md": "",
        "prose/log_pg3_pg1_repeat1.md": "high tide $x$",
        "prose/log_page_4_pg1_pg1_repeat1.md": "...",
        "prose/log_page_4_pg1_pg2_repeat1.md": "\n",
    }
    pages = score_directory(scorer, write_files(tmp_path, ANNOTATIONS), write_files(tmp_path / "predictions", files))
    result = scorer.summarise(pages)
    sources = {"baseline": 50, "blanks": 100, "prose": 200 / 3, "sums": 100}
    assert result.details["pass_rate_by_source"] == pytest.approx(sources) == compute_category_scores(pages)
    assert result.overall == pytest.approx(sum(sources.values()) / 4) == compute_overall(pages)
    assert result.details["evalscope_pass_rate"] == pytest.approx((100 + 2 * 200 / 3) / 3)
    (note,) = result.notes
    assert note.endswith(": prose/log_page_4_pg1_pg2_repeat*.md.")
    assert scorer.summarise([]).overall is None
