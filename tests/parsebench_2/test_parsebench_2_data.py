"""Listing pages, loading annotations, and reading and building saved results. None of it needs the scorer."""

import json

import pytest

from parseproof.document.block import Block
from parseproof.document.box import Box
from parseproof.errors import UserError
from parseproof.formats.predictions import Prediction
from parseproof.storage import write_json
from parseproof.storage.hashes import hash_tree
from parseproof.suites.parsebench_2.annotations import SUBSETS
from parseproof.suites.parsebench_2.pages import fill_image_sizes, list_pages, render_page
from parseproof.suites.parsebench_2.sample import write_sample
from parseproof.suites.parsebench_2.saved import build_result, read_saved, saved_name
from parseproof.suites.parsebench_2.scorer import dataset_notes, load_rules

BLOCKS = [Block("Chart", Box(0.25, 0.125, 0.75, 0.25), "Tides"), Block("Page-footer", None, "Page 3")]


def write_sidecars(root, *stems, **fields):
    for stem in stems:
        write_json(root / f"{stem}.test.json", fields)
    return list_pages(root)


def write_result(path, example_id, markdown, **fields):
    write_json(path, {"request": {"example_id": example_id}, "output": {"markdown": markdown}, **fields})


def test_pages_have_dimensions_documents_and_attributes(tmp_path):
    write_sidecars(tmp_path, "layout/scans/report_p2", tags=["hard", "dense"])
    pages = write_sidecars(tmp_path, "text/report_p1", "text/report_p1.parse/artifact", "unknown_subset/a")
    assert [(page.key, page.source, page.document, page.categories) for page in pages] == [
        ("parsebench2_00000", "layout/scans/report_p2.pdf", "report", ["layout"]),
        ("parsebench2_00001", "text/report_p1.pdf", "report", ["formatting", "text"]),
    ]
    assert [page.attributes for page in pages] == [
        {"subset": ["layout"], "group": ["layout/scans"], "tag": ["dense", "hard"]},
        {"subset": ["text"]},
    ]


@pytest.mark.parametrize(
    ("names", "expected"), [(["a.v2.jpg", "a.v2.PNG", "a.v2.csv"], "a.v2.PNG"), (["a.v2.png", "a.v2.pdf"], "a.v2.pdf")]
)
def test_source_is_chosen_by_official_suffix_priority(tmp_path, names, expected):
    write_sidecars(tmp_path, "charts/a.v2")
    for name in names:
        (tmp_path / "charts" / name).touch()
    assert [page.source for page in list_pages(tmp_path)] == [f"charts/{expected}"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("table.jsonl", "{}", r"contains no SUBSET/NAME\.test\.json file"),
        ("text/a/b/c.test.json", "{}", r"c\.test\.json is nested too deeply"),
        ("text/a.test.json", '{"test_rules": 3}', r"a\.test\.json: Expected `array`"),
        ("text/a.test.json", "{", r"a\.test\.json"),
    ],
)
def test_invalid_dataset_error_names_file_and_cause(tmp_path, name, content, message):
    (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / name).write_text(content)
    with pytest.raises(UserError, match=message):
        list_pages(tmp_path)


def test_rules_include_sibling_markdown_and_note_names_pages_that_official_command_skips(tmp_path):
    pages = write_sidecars(tmp_path, "forms/tree_only", "text/a.v2", metadata={})
    (tmp_path / "text/a.v2.md").write_text("Tides")
    rules = load_rules(tmp_path, pages)[pages[1].key]
    assert (rules["subset"], rules["files"][".md"]) == ("text", "Tides")
    assert json.loads(rules["files"][".test.json"]) == {"metadata": {}}
    [note] = dataset_notes(tmp_path, pages)
    assert note.endswith("scored here: forms/tree_only.pdf.")


def test_sample_is_deterministic_and_covers_every_subset(sample_root, tmp_path):
    write_sample(tmp_path)
    assert hash_tree(tmp_path) == hash_tree(sample_root)
    pages = list_pages(sample_root)
    assert sorted({page.attributes["subset"][0] for page in pages}) == SUBSETS
    assert len({render_page(sample_root, page).data for page in pages}) == len(pages) == 18
    assert not dataset_notes(sample_root, pages)


def test_image_size_is_filled_only_for_layout_pages(sample_root):
    pages = list_pages(sample_root)
    predictions = [Prediction(key=page.key, markdown="", blocks=BLOCKS) for page in pages]
    fill_image_sizes(sample_root, pages, predictions)
    assert [row.image_size or None for row in predictions] == [
        (875, 1240) if page.categories == ["layout"] else None for page in pages
    ]


def test_equal_example_ids_are_matched_by_subset_directory(tmp_path):
    pages = write_sidecars(tmp_path / "data", "forms/text/café", "text/café")
    for subset in ("forms", "text", "charts"):
        write_result(tmp_path / f"saved/{subset}/vendor/text/a.result.json", "text/cafe\u0301", subset)
    predictions, unmatched = read_saved(tmp_path / "saved", pages)
    assert [(row.key, row.markdown) for row in predictions] == [(pages[0].key, "forms"), (pages[1].key, "text")]
    assert unmatched == ["charts/vendor/text/a.result.json"]


def test_example_id_without_subset_directory_must_be_unique(tmp_path):
    pages = write_sidecars(tmp_path / "data", "forms/scans/a", "layout/scans/a", "layout/scans/b")
    write_result(tmp_path / "saved/b.result.json", "scans/b", "")
    assert [row.key for row in read_saved(tmp_path / "saved", pages)[0]] == [pages[2].key]
    write_result(tmp_path / "saved/a.result.json", "scans/a", "")
    with pytest.raises(UserError, match="scans/a, which is in the subsets forms, layout"):
        read_saved(tmp_path / "saved", pages)


def test_saved_record_reaches_the_scorer_unchanged(tmp_path):
    [page] = write_sidecars(tmp_path / "data", "text/a")
    path = tmp_path / "saved" / saved_name(page, "vendor")
    write_result(path, "text/a", "Tides", pipeline_name="vendor", product_type="parse", latency_in_ms=7)
    [prediction], _ = read_saved(tmp_path / "saved", [page])
    record = build_result(page, prediction)
    assert record.items() >= json.loads(path.read_bytes()).items()
    assert record["raw_output"] == {}


def test_built_record_has_parse_output_with_size_rotation_and_footer(tmp_path):
    [page] = write_sidecars(tmp_path, "layout/scans/a")
    prediction = Prediction(key=page.key, markdown="Tides", blocks=BLOCKS, image_size=(400, 800), rotations=[30, 0])
    record = json.loads(json.dumps(build_result(page, prediction)))
    assert saved_name(page) == "layout/parseproof/scans/a.result.json"
    assert (record["request"]["example_id"], record["output"]["task_type"]) == ("scans/a", "parse")
    [layout_page] = record["output"]["layout_pages"]
    assert (layout_page["width"], layout_page["height"], layout_page["page_footer_markdown"]) == (400, 800, "Page 3")
    assert [item.get("layout_segments") for item in layout_page["items"]] == [
        [{"x": 0.25, "y": 0.125, "w": 0.5, "h": 0.125, "r": 30, "label": "Picture"}],
        None,
    ]
