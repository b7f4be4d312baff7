import base64
import csv
import io
import json
import struct

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from parseproof.errors import UserError
from parseproof.formats.predictions import Prediction
from parseproof.planning.config import read_suite
from parseproof.storage import write_rows
from parseproof.storage.hashes import hash_bytes
from parseproof.suites.omnidocbench.dataset import read_tsv_rows
from parseproof.suites.omnidocbench.pages import list_pages, render_page
from parseproof.suites.omnidocbench.sample import write_sample
from parseproof.suites.omnidocbench.saved import export_omnidocbench, read_saved
from parseproof.suites.omnidocbench.scorer import load_rules
from tests.omnidocbench.generated import build_annotation

PAGES = [
    build_annotation("report.pdf_7.jpg", "english", ("text_block", 'He said "it\'s\tfine".')),
    build_annotation("scans/a.png", "simplified_chinese", ("text_block", "你好")),
]


def build_jpeg(width, height):
    """Return a tiny JPEG whose header declares the given size."""
    file = io.BytesIO()
    Image.new("L", (3, 5)).save(file, "JPEG")
    return file.getvalue().replace(struct.pack(">BHH", 8, 5, 3), struct.pack(">BHH", 8, height, width))


IMAGES = [build_jpeg(10142, 14342), build_jpeg(20, 30)]


def write_tsv(root, write_answer=json.dumps, encoding="utf-8"):
    rows = [
        (base64.b64encode(image).decode(), 0, write_answer(page)) for page, image in zip(PAGES, IMAGES, strict=True)
    ]
    with (root / "OmniDocBench.tsv").open("w", encoding=encoding, newline="") as file:
        csv.writer(file, "excel-tab").writerows([("image", "index", "answer"), rows[0], (), rows[1]])


def write_json_layout(root):
    (root / "images").mkdir()
    (root / "any name.json").write_text(json.dumps(PAGES))
    for name, image in zip(["report.pdf_7.jpg", "a.png"], IMAGES, strict=True):
        (root / "images" / name).write_bytes(image)


@pytest.mark.parametrize(
    "write",
    [
        write_json_layout,
        write_tsv,
        lambda root: write_tsv(root, repr, "utf-8-sig"),
        lambda root: write_tsv(root, lambda page: json.dumps(page, indent="\t")),
    ],
)
def test_dataset_layouts_give_equal_pages_and_rules(tmp_path, write):
    write(tmp_path)
    pages = list_pages(tmp_path)
    assert [(page.key, page.document, page.categories) for page in pages] == [
        ("a.png", "a.png", ["simplified_chinese"]),
        ("report.pdf_7.jpg", "report.pdf", ["english"]),
    ]
    assert list(load_rules(tmp_path, pages).values()) == PAGES[::-1]
    small, large = (render_page(tmp_path, page) for page in pages)
    assert [large.data, small.data] == IMAGES
    assert (large.width, large.height, small.media_type) == (10142, 14342, "image/jpeg")


@given(
    st.lists(
        st.lists(st.text('a"\t\n\ré'), min_size=1, max_size=4).filter(lambda row: "".join(row).strip()), max_size=4
    )
)
def test_tsv_rows_round_trip_with_seekable_offsets(rows):
    csv.writer(text := io.StringIO(newline=""), "excel-tab").writerows(rows)
    file = io.BytesIO(text.getvalue().encode())
    actual_rows = list(read_tsv_rows(file))
    assert [[field.decode() for field in fields] for _, fields in actual_rows] == rows
    for offset, fields in actual_rows:
        file.seek(offset)
        assert next(read_tsv_rows(file)) == (offset, fields)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({}, "and has none"),
        ({"a.json": "[]", "b.tsv": ""}, "and has b.tsv, a.json"),
        ({"a.json": json.dumps([PAGES[0]] * 2)}, "two pages whose image is named 'report.pdf_7.jpg'"),
        ({"a.json": '[{"layout_dets": []}]'}, "a.json: .*`page_info`"),
        ({"a.tsv": "image,answer\n"}, "row 1: the header must name"),
        ({"a.tsv": "image\tanswer\nQQ==\n"}, "row 2: it has 1 fields"),
        ({"a.tsv": 'image\tanswer\nQQ==\t"{'}, "row 2: the file ends inside a quoted field"),
        ({"a.tsv": "image\tanswer\nQQ==\tprint(1)"}, "row 2: `answer` is neither"),
    ],
)
def test_invalid_dataset_is_rejected_with_cause(tmp_path, files, message):
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    with pytest.raises(UserError, match=message):
        list_pages(tmp_path)


def test_export_lists_failed_pages_and_rejects_name_collision(tmp_path):
    rows = [Prediction(key="a.jpg", markdown="partial", status="failed"), Prediction(key="a.png", markdown="b")]
    write_rows(tmp_path / "one.jsonl", rows[:1])
    assert export_omnidocbench(tmp_path / "one.jsonl", tmp_path / "one") == {"pages": 1, "failed": ["a.jpg"]}
    assert (tmp_path / "one/a.md").read_text() == ""
    write_rows(tmp_path / "two.jsonl", rows)
    with pytest.raises(UserError, match="would both be saved as a"):
        export_omnidocbench(tmp_path / "two.jsonl", tmp_path / "two")


def test_read_saved_name_collision_is_rejected(tmp_path):
    (tmp_path / "OmniDocBench.json").write_text(
        json.dumps([build_annotation(name, "english") for name in ("a.jpg", "a.png")])
    )
    (tmp_path / "a.md").write_text("Tides")
    with pytest.raises(UserError, match=r"a\.jpg and a\.png would both be saved as a\.md"):
        read_saved(tmp_path, list_pages(tmp_path))


def test_sample_contains_text_formulas_and_tables(tmp_path):
    write_sample(tmp_path)
    pages = list_pages(tmp_path)
    kinds = {item["category_type"] for rules in load_rules(tmp_path, pages).values() for item in rules["layout_dets"]}
    assert kinds >= {"text_block", "equation_isolated", "table", "figure"}
    assert render_page(tmp_path, pages[0]).media_type == "image/jpeg"


def test_prompt_matches_evalscope_digest():
    digest = hash_bytes(read_suite("omnidocbench")["prompt"].encode())
    assert digest == "f16391b0c3d2e601686750bd4da86e731945538cd28c881efdc9a3a6292a08bf"
