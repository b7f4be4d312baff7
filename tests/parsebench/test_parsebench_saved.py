from random import Random

import pytest
from msgspec import UNSET, structs

from benchmarks.parsebench_set import generate_noisy_prediction
from parseproof.document.block import Block
from parseproof.document.box import Box
from parseproof.errors import UserError
from parseproof.formats.pages import CatalogPage
from parseproof.sample.pages import build_sample_pages
from parseproof.storage import write_json
from parseproof.suites.parsebench.annotations import get_example_id
from parseproof.suites.parsebench.pages import list_pages
from parseproof.suites.parsebench.records import build_inference_result, build_record
from parseproof.suites.parsebench.sample import get_source_path
from parseproof.suites.parsebench.saved import build_prediction, read_saved
from parseproof.suites.parsebench.scorer import load_rules

PAGES = [CatalogPage(key="k", source="docs/layout/a [1].v2.png", document="a", categories=["layout"])]
TITLE = Block("Title", Box(0.25, 0.125, 0.75, 0.25), "Tides")


def write_result(path, name="layout/a [1].v2", **output):
    write_json(path / f"{name}.result.json", {"request": {"example_id": name}, "output": output})


def test_saved_results_round_trip_preserves_scores(official, sample_root, tmp_path):
    pages = list_pages(sample_root)
    ground_truth = {get_source_path(page): page.elements for page in build_sample_pages()}
    originals = [generate_noisy_prediction(page.key, ground_truth[page.source], Random(0), 0.1) for page in pages]
    for page, prediction in zip(pages, originals, strict=True):
        name = get_example_id(page.categories[0], page.source)
        write_json(tmp_path / f"{name}.result.json", build_inference_result(name, page.categories[0], prediction))
    write_result(tmp_path, "table/unmatched", markdown="")
    predictions, unmatched = read_saved(tmp_path, pages)
    assert unmatched == ["table/unmatched.result.json"]
    rules = load_rules(sample_root, pages)
    assert all(prediction.native for prediction in predictions)
    predictions += [structs.replace(prediction, native=UNSET) for prediction in predictions]
    for actual, original in zip(predictions, originals * 2, strict=True):
        assert (
            official.score(rules[actual.key], actual).measures == official.score(rules[original.key], original).measures
        )


@pytest.mark.parametrize(
    ("model", "label"),
    [("yolo_doclaynet", "10"), ("yolo_doclaynet", 10), ("gemini_layout", "10"), ("dots_ocr", "title")],
)
def test_detector_boxes_are_read_in_pixels(tmp_path, model, label):
    box = {"bbox": [100, 100, 300, 200], "label": label, "content": {"type": "text", "text": "Tides"}}
    write_result(
        tmp_path, model=model, image_width=400, image_height=800, predictions=[box | {"page": 1}, box | {"page": 2}]
    )
    assert read_saved(tmp_path, PAGES)[0][0].blocks == [TITLE]


@pytest.mark.parametrize(
    "item",
    [
        {"value": "Tides", "layout_segments": [{"x": 0.25, "y": 0.125, "w": 0.5, "h": 0.125, "label": "Title"}]},
        {"md": "Tides", "type": "Title", "bbox": {"x": 100, "y": 100, "w": 200, "h": 100}},
    ],
)
def test_parser_boxes_are_read_in_fractions_or_page_units(tmp_path, item):
    write_result(
        tmp_path, markdown="# Tides", layout_pages=[{"page_number": 1, "width": 400, "height": 800, "items": [item]}]
    )
    (prediction,), _ = read_saved(tmp_path, PAGES)
    assert (prediction.markdown, prediction.blocks) == ("# Tides", [TITLE])


def test_parser_record_is_scored_through_its_vendors_adapter(official, sample_root, monkeypatch):
    def score_record(prediction):
        record = build_record("layout/a", prediction) | {"pipeline_name": "reducto"}
        return official.score(rules, build_prediction("", record)).measures[0].earned

    page = next(page for page in list_pages(sample_root) if "harbour" in page.source)
    rules = load_rules(sample_root, [page])[page.key]
    elements = next(sample.elements for sample in build_sample_pages() if get_source_path(sample) == page.source)
    prediction = generate_noisy_prediction("", elements, Random(0), 0)
    prediction.image_size = (875, 1240)
    assert score_record(prediction) == 1
    assert score_record(structs.replace(prediction, blocks=[])) == 0
    monkeypatch.setattr("parse_bench.evaluation.layout_adapters.adapters.ReductoLayoutAdapter.to_layout_output", None)
    with pytest.raises(UserError, match="the layout adapter for the pipeline `reducto` failed"):
        score_record(prediction)


def test_unknown_labels_log_a_warning(tmp_path, caplog):
    write_result(tmp_path, model="surya_layout", predictions=[{"bbox": [0, 0, 1, 1], "label": "7", "page": 1}])
    read_saved(tmp_path, PAGES)
    assert "not ParseBench classes: 7." in caplog.text


def test_invalid_results_directory_is_rejected(tmp_path):
    with pytest.raises(UserError, match=r"contains no \.result\.json file"):
        read_saved(tmp_path, PAGES)
    write_result(tmp_path / "one", markdown="")
    write_result(tmp_path / "two", markdown="")
    with pytest.raises(UserError, match="results for the same page"):
        read_saved(tmp_path, PAGES)
    write_result(tmp_path / "one", text="Tides")
    with pytest.raises(UserError, match=r"v2\.result\.json: Expected a parser's `markdown`"):
        read_saved(tmp_path, PAGES)


def test_ambiguous_example_id_is_rejected(tmp_path):
    duplicate = CatalogPage(key="duplicate", source="docs/layout/a [1].v2.pdf", document="a", categories=["layout"])
    write_result(tmp_path, markdown="")
    with pytest.raises(UserError, match=r"v2\.png and .*v2\.pdf are both layout/a"):
        read_saved(tmp_path, [*PAGES, duplicate])
