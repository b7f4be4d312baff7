"""Retry rules, repairs and published scores of the open-weight parsers."""

import io
import json

import pytest
from aiohttp import web
from PIL import Image, ImageChops

from parseproof.formats.pages import Inspection
from parseproof.planning.config import load_config
from parseproof.planning.config_files import read_packaged_yaml
from parseproof.planning.plan import Plan
from parseproof.planning.reference import get_published_scores
from parseproof.provenance.code import WORKFLOW_DIRECTORY
from tests.inference.run import InferenceRun
from tests.open_weights.pages import FRONT_MATTER, PROTOCOLS, build_div, build_mineru_layout
from tests.support.server import ScriptedServer, build_completion

UPRIGHT_FRONT_MATTER, SIDEWAYS_FRONT_MATTER = FRONT_MATTER.format(True, 0), FRONT_MATTER.format(False, 90)
SMALL_RENDERING = {"longest_side": 280, "least_picture_side": 0}


def run_parser(directory, protocol, script, mode="single", inspection=None, **entry):
    with ScriptedServer(script) as server:
        run = InferenceRun(directory, server.url, images=1, protocol=protocol, rendering=SMALL_RENDERING, **entry)
        run.run_inference(
            mode, check_page=False, allow_partial=True, inspections=inspection and [inspection], attempts=1
        )
    return server.requests, run


def make_sequence_script(*replies):
    """Return a server script that responds with each of `replies` in order, and then repeats the last."""
    pending = list(replies)
    return lambda _: pending.pop(0) if pending[1:] else pending[0]


def test_chandra_stops_retrying_at_first_response_without_loop(tmp_path):
    requests, run = run_parser(tmp_path, "chandra", make_sequence_script("a" * 17, build_div("Text", "b")))
    assert [request.body["temperature"] for request in requests] == [0, 0.2]
    assert run.read_exported_rows("single", "direct")[0]["raw_out"] == build_div("Text", "b")


def test_olmocr_rotates_anticlockwise_by_sum_of_corrections(tmp_path):
    requests, run = run_parser(
        tmp_path,
        "olmocr",
        make_sequence_script(SIDEWAYS_FRONT_MATTER, SIDEWAYS_FRONT_MATTER, UPRIGHT_FRONT_MATTER + "a"),
    )
    images = [Image.open(io.BytesIO(request.image)) for request in requests]
    for image, rotation in zip(images, (0, 90, 180), strict=True):
        assert image.format == "PNG"
        assert ImageChops.difference(image, images[0].rotate(rotation, expand=True)).getbbox() is None
    [row] = run.read_exported_rows("single", "direct")
    assert (row["raw_out"], row["rotation"]) == (UPRIGHT_FRONT_MATTER + "a", 180)


def test_olmocr_retains_first_response_if_all_are_truncated_or_malformed(tmp_path):
    requests, run = run_parser(
        tmp_path,
        "olmocr",
        make_sequence_script(build_completion(UPRIGHT_FRONT_MATTER + "a", "length"), "no front matter"),
    )
    assert [request.body["temperature"] for request in requests] == [0.1, 0.1, 0.2, 0.3, 0.5, 0.8, 0.9, 1.0]
    [row] = run.read_exported_rows("single", "direct")
    assert (row["raw_out"], row["finish_reason"]) == (UPRIGHT_FRONT_MATTER + "a", "length")


def test_infinity_double_mode_crops_figures(tmp_path):
    entries = [{"bbox": [0, top, 900, top + 400], "category": name} for top, name in ((0, "figure"), (500, "table"))]
    requests, run = run_parser(tmp_path, "infinity", make_sequence_script(json.dumps(entries), "values"), "double")
    assert [request.prompt for request in requests[1:]] == ["please convert the image to a markdown table"]
    assert [(row["label"], row["box"]) for row in run.read_exported_rows("double", "crops")] == [
        ("Chart", [0, 0, 0.9, 0.4])
    ]


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_blank_page_sends_no_request(tmp_path, protocol):
    inspection = Inspection(key="page_000", blank=True)
    requests, run = run_parser(tmp_path, protocol, None, inspection=inspection, repairs={"blank": True})
    assert (requests, run.read_exported_rows("single", "direct")[0]["repairs"]) == ([], ["blank"])


def test_mineru_page_records_rotation_and_truncation(tmp_path):
    script = make_sequence_script(build_mineru_layout("text", (0, 0, 1000, 1000)), build_completion("a", "length"))
    inspection = Inspection(key="page_000", rotation=90)
    requests, run = run_parser(tmp_path, "mineru", script, inspection=inspection, repairs={"rotation": True})
    [row] = run.read_exported_rows("single", "direct")
    assert (requests[1].size, row["rotation"], row["finish_reason"]) == ((280, 224), 90, "length")


def test_mineru_page_fails_if_one_block_request_fails(tmp_path):
    _, run = run_parser(
        tmp_path,
        "mineru",
        make_sequence_script(build_mineru_layout("text", (0, 0, 900, 900)), web.Response(status=400)),
    )
    assert "the text request failed" in run.read_exported_rows("single", "failures")[0]["cause"]


def test_mineru_table_with_picture_is_cached(tmp_path):
    boxes = build_mineru_layout("table", (0, 0, 900, 900)) + build_mineru_layout("image", (100, 100, 800, 800))
    assert [len(run_parser(tmp_path, "mineru", make_sequence_script(boxes, "<fcel>a<nl>"))[0]) for _ in range(2)] == [
        2,
        0,
    ]


def test_mineru_allows_longer_repeats_in_tables(tmp_path):
    boxes = build_mineru_layout("table", (0, 0, 900, 400)) + build_mineru_layout("text", (0, 500, 900, 900))
    requests, _ = run_parser(tmp_path, "mineru", make_sequence_script(boxes, "a"))
    sizes = {request.prompt.split()[0]: request.body["vllm_xargs"]["no_repeat_ngram_size"] for request in requests}
    assert sizes == {"Layout": 100, "Table": 400, "Text": 100}


def test_mineru_cells_stay_aligned_after_consecutive_row_breaks(tmp_path):
    otsl = "<fcel>a<fcel>b<nl><nl><fcel>c<fcel>d<nl>"
    _, run = run_parser(tmp_path, "mineru", make_sequence_script(build_mineru_layout("table", (0, 0, 900, 900)), otsl))
    [block] = json.loads(run.read_exported_rows("single", "direct")[0]["raw_out"])
    assert block["content"] == "<table><tr><td>a</td><td>b</td></tr><tr><td>c</td><td>d</td></tr></table>"


def test_published_score_applies_only_to_its_model_benchmark_and_mode():
    changed = {"dots": {"rendering": {"dpi": 72}}, "chandra": {"concurrency": 2}, "mine": {"extends": "chandra"}}
    plan = Plan(load_config({"models": changed}))
    published = get_published_scores(plan, "olmocr", "chandra", "single")
    assert published["expected"]["overall"] == 85.1
    assert published["expected"]["source"].startswith("LightOn's run")
    assert published["differences"] is None  # None means not compared, not that this is a reference run
    assert get_published_scores(plan, "olmocr", "dots", "single")["differences"] == [
        "model.rendering.dpi: 72 (reference: 200)"
    ]
    for pair in (("sample", "chandra"), ("olmocr", "mine"), ("parsebench", "chandra")):
        assert get_published_scores(plan, *pair, "single") == {}
    assert get_published_scores(plan, "olmocr", "infinity", "double") == {}


def test_nemotron_published_scores_apply_with_and_without_reference_config():
    for settings, differences in (({}, None), (read_packaged_yaml(WORKFLOW_DIRECTORY / "config/reference.yaml"), [])):
        published = get_published_scores(Plan(load_config(settings)), "parsebench", "nemotron", "triple")
        assert published["expected"]["overall"] == 75.14
        assert published["differences"] == differences
