import codecs
import json
from collections import Counter

import pytest

from benchmarks.parsebench_set import write_dataset
from parseproof.errors import UserError
from parseproof.storage.hashes import hash_tree
from parseproof.suites.parsebench.pages import list_pages, render_page
from parseproof.suites.parsebench.sample import write_sample
from parseproof.suites.parsebench.scorer import load_rules


def write_annotations(root, category, *sources):
    rows = [json.dumps({"pdf": source, "category": category, "type": "order", "rule": "{}"}) for source in sources]
    (root / f"{category}.jsonl").write_text("".join(f"{row}\n" for row in rows))


def test_keys_are_ordered_by_source(tmp_path):
    write_annotations(tmp_path, "text_content", "docs/text/b.pdf", "docs/text/B.pdf", "docs/text/b.pdf")
    write_annotations(tmp_path, "text_formatting", "docs/text/b.pdf")
    write_annotations(tmp_path, "chart", "docs/chart/z.pdf")
    (tmp_path / "predictions.jsonl").write_text("not an annotation file")
    assert [(page.key, page.source, page.categories) for page in list_pages(tmp_path)] == [
        ("parsebench_00000", "docs/chart/z.pdf", ["chart"]),
        ("parsebench_00001", "docs/text/B.pdf", ["text_content"]),
        ("parsebench_00002", "docs/text/b.pdf", ["text_content", "text_formatting"]),
    ]


@pytest.mark.parametrize(
    ("name", "document"),
    [
        ("Survey_2024_1_p17.pdf", "Survey_2024_1"),
        ("random_pages 1_page1434.pdf", "random_pages 1"),
        ("v1.2 [draft]_page_3.png", "v1.2 [draft]"),
        ("top10.pdf", "top10"),
        ("_p1.pdf", "_p1"),
    ],
)
def test_document_name_omits_page_suffix(tmp_path, name, document):
    write_annotations(tmp_path, "table", f"docs/table/{name}")
    assert list_pages(tmp_path)[0].document == document


@pytest.mark.parametrize("source", ["../outside.pdf", "docs/../../outside.pdf", "/outside.pdf", ""])
def test_source_outside_dataset_is_rejected(tmp_path, source):
    write_annotations(tmp_path, "table", source)
    with pytest.raises(UserError, match=r"table\.jsonl names the source .* not a file inside the dataset"):
        list_pages(tmp_path)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "contains none of table.jsonl"),
        ("\n", "table.jsonl contains no annotations"),
        ('{"type": "order"}', "line 1: Object missing required field `pdf`"),
        ('{"pdf": "a.pdf", "type": "order", "category": "chart"}', "a row of category 'chart'"),
    ],
)
def test_invalid_annotations_error_names_file_and_cause(tmp_path, content, message):
    if content:
        (tmp_path / "table.jsonl").write_text(content)
    with pytest.raises(UserError, match=message):
        list_pages(tmp_path)


def test_annotations_with_bom_and_crlf_are_read(sample_root, tmp_path):
    for path in sample_root.glob("*.jsonl"):
        (tmp_path / path.name).write_bytes(codecs.BOM_UTF8 + path.read_bytes().replace(b"\n", b"\r\n\r\n"))
    pages = list_pages(sample_root)
    assert list_pages(tmp_path) == pages
    assert load_rules(tmp_path, pages) == load_rules(sample_root, pages)


def test_sample_has_every_source_type(sample_root):
    pages = list_pages(sample_root)
    images = [render_page(sample_root, page) for page in pages]
    assert Counter(page.source[-3:] for page in pages) == {"pdf": 13, "jpg": 1, "png": 1}
    assert {(image.width, image.height, image.media_type) for image in images} == {(875, 1240, "image/jpeg")}
    assert Counter(image.source_pages for image in images) == {1: 14, 2: 1}
    assert '"type":"order"' in (sample_root / "layout.jsonl").read_text()


def test_sample_is_deterministic(sample_root, tmp_path):
    write_sample(tmp_path)
    assert hash_tree(tmp_path) == hash_tree(sample_root)


def test_generated_set_has_requested_counts_and_distinct_images(tmp_path):
    counts = {"table": 2, "chart": 3, "text_content": 5, "text_formatting": 4, "layout": 1}
    write_dataset(tmp_path, counts)
    pages = list_pages(tmp_path)
    assert Counter(category for page in pages for category in page.categories) == counts
    assert len({render_page(tmp_path, page).data for page in pages}) == len(pages) == 12
