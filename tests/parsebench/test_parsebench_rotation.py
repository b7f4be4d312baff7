"""The image size and the rotations reach the scorer. Their effect on scores is in test_parsebench_upstream.py."""

import json

import pytest
from msgspec import UNSET

from parseproof.document.block import Block
from parseproof.document.box import Box
from parseproof.errors import UserError
from parseproof.execution.workers import ResourceLimits
from parseproof.formats.pages import InputPage, Source
from parseproof.formats.predictions import Prediction
from parseproof.formats.scores import PageScore
from parseproof.scoring.job import CoverageRequirements, score_pages
from parseproof.scoring.pool import ScorerConfig
from parseproof.scoring.saved import import_predictions
from parseproof.storage import read_rows, write_json, write_rows
from parseproof.suites.parsebench import official as adapter
from parseproof.suites.parsebench.pages import list_pages
from parseproof.suites.parsebench.scorer import load_rules
from tests.parsebench.generated import HORIZONTAL_BOX, ROTATED_SOURCE, write_layout_dataset

KEY = "parsebench_00000"
BLOCKS = [Block("Text", HORIZONTAL_BOX, "Tides")]
DETECTION = {"bbox": [100, 100, 300, 200], "label": "Text"}
SEGMENT = {"x": 0.25, "y": 0.125, "w": 0.5, "h": 0.125}


def write_job_inputs(directory, rotation):
    """Write a dataset, its source record and its catalog, and return the paths that both jobs take."""
    root = write_layout_dataset(directory / "data", HORIZONTAL_BOX, rotation)
    paths = {name: directory / "run/files" / name for name in ("source", "catalog", "predictions")}
    write_json(paths["source"], Source(root=str(root), origin="test"))
    write_rows(paths["catalog"], list_pages(root))
    return paths


def import_prediction(paths, saved):
    import_predictions(
        **paths, unmatched=saved.with_name("unmatched"), suite="parsebench", saved=saved, is_smoke_run=False
    )
    [prediction] = read_rows(paths["predictions"], Prediction)
    return prediction


@pytest.mark.parametrize(
    "output",
    [
        {"image_width": 400, "image_height": 800, "predictions": [DETECTION, DETECTION | {"r": 30}]},
        {
            "image_width": 1000,
            "image_height": 1000,
            "layout_pages": [{"width": 400, "height": 800}],
            "predictions": [DETECTION, DETECTION | {"page": 2, "r": 60}, DETECTION | {"r": 30}],
        },
        {"layout_pages": [{"width": 400, "height": 800, "items": [{"bbox": SEGMENT}, {"bbox": SEGMENT | {"r": 30}}]}]},
    ],
)
def test_saved_size_and_rotation_reach_the_scorer(tmp_path, output):
    result = {"request": {"example_id": "layout/rotated"}, "output": {"model": "detector", **output}}
    write_json(tmp_path / "saved/rotated.result.json", result)
    prediction = import_prediction(write_job_inputs(tmp_path, 90), tmp_path / "saved")
    assert [block.box for block in prediction.blocks] == [Box(0.25, 0.125, 0.75, 0.25)] * 2
    actual = adapter.build_inference_result("layout/rotated", "layout", prediction)["output"]
    assert (actual["image_width"], actual["image_height"]) == (400, 800)
    assert [(box["bbox"], box["r"]) for box in actual["predictions"]] == [(DETECTION["bbox"], r) for r in (None, 30)]


@pytest.mark.parametrize(
    ("rule_rotation", "fields", "expected_size"),
    [
        (90, {}, (1000, 500)),
        (None, {"rotations": [90]}, (1000, 500)),
        (90, {"image_size": [30, 40]}, (30, 40)),
        (None, {}, UNSET),
    ],
)
def test_missing_size_is_read_from_the_source_if_a_box_is_rotated(tmp_path, rule_rotation, fields, expected_size):
    write_rows(tmp_path / "saved.jsonl", [{"source": ROTATED_SOURCE, "markdown": "", "blocks": BLOCKS, **fields}])
    prediction = import_prediction(write_job_inputs(tmp_path, rule_rotation), tmp_path / "saved.jsonl")
    assert prediction.image_size == expected_size


def test_rotation_count_must_equal_the_block_count(tmp_path):
    write_rows(tmp_path / "saved.jsonl", [{"key": KEY, "markdown": "", "blocks": BLOCKS, "rotations": [90, 0]}])
    with pytest.raises(UserError, match=r"saved\.jsonl.*Expected 1 `rotations`, one for each block, got 2"):
        import_prediction(write_job_inputs(tmp_path, None), tmp_path / "saved.jsonl")


def test_rotated_box_with_no_size_and_no_source_fails_the_page(official, tmp_path, monkeypatch):
    paths = write_job_inputs(tmp_path, None)
    (tmp_path / "data" / ROTATED_SOURCE).unlink()
    write_rows(tmp_path / "saved.jsonl", [{"key": KEY, "markdown": "", "blocks": BLOCKS, "rotations": [90]}])
    prediction = import_prediction(paths, tmp_path / "saved.jsonl")
    rules = load_rules(tmp_path / "data", list_pages(tmp_path / "data"))[KEY]
    assert official.score(rules, prediction).measures[0].earned == 1  # release 1.0.4 ignores the rotation
    monkeypatch.setattr(adapter, "_SUPPORTS_ROTATION", True)
    with pytest.raises(UserError, match="the prediction has no `image_size`"):
        official.score(rules, prediction)


def test_run_is_scored_at_its_image_size_which_is_in_the_cache_key(tmp_path, monkeypatch):
    build_result = adapter.build_inference_result

    def record_result(example_id, category, prediction):  # in a forked worker, so through a file
        result = build_result(example_id, category, prediction)
        if prediction.key == KEY:
            write_json(tmp_path / "output.json", result["output"])
        return result

    monkeypatch.setattr(adapter, "build_inference_result", record_result)
    paths = write_job_inputs(tmp_path, 90) | {name: tmp_path / name for name in ("inputs", "page_scores", "scoring")}
    write_rows(paths["predictions"], [Prediction(key=KEY, markdown="Tides", blocks=BLOCKS)])
    settings = {
        "scorer": ScorerConfig("parsebench", {}, "official"),
        "limits": ResourceLimits(300, 0),
        "requirements": CoverageRequirements(),
    }
    for width in (1000, 250):
        write_rows(paths["inputs"], [InputPage(key=KEY, source="", page=1, width=width, height=500, sha256="")])
        score_pages(**paths, **settings, rescore=False, worker_count=1)
        output = json.loads((tmp_path / "output.json").read_bytes())
        assert (output["image_width"], output["image_height"]) == (width, 500)
        assert [page.status for page in read_rows(paths["page_scores"], PageScore)] == ["scored"]
