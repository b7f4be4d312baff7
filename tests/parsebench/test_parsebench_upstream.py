"""Tests against real commits of run-llama/ParseBench, checked out from the clone that `CLONE_VARIABLE` names."""

import json
import shutil
from pathlib import Path
from random import Random

import msgspec
import pytest

from parseproof.document.block import Block
from parseproof.execution.workers import Interpreter, ResourceLimits, TaskFailure, WorkerPool
from parseproof.formats.predictions import Prediction
from parseproof.formats.scores import PageScore
from parseproof.provenance.code import WORKFLOW_DIRECTORY
from parseproof.sample.pages import build_sample_pages
from parseproof.storage import read_rows, write_json, write_rows
from parseproof.storage.hashes import hash_tree, hash_value
from parseproof.suites.parsebench.annotations import get_example_id
from parseproof.suites.parsebench.evaluator import FAST_ENGINE_SOURCES, RELEASE
from parseproof.suites.parsebench.pages import list_pages
from parseproof.suites.parsebench.records import build_record
from parseproof.suites.parsebench.sample import get_source_path
from parseproof.suites.parsebench.saved import read_saved
from parseproof.suites.parsebench.scorer import load_rules
from tests.parsebench.checkout import REVISIONS, assert_tests_pass_with_checkout, check_out_revision, get_clone
from tests.parsebench.generated import (
    HORIZONTAL_BOX,
    VERTICAL_BOX,
    mutate_prediction,
    write_layout_dataset,
    write_official_results,
)
from tests.support.workflow import ensure_stage_python, parseproof

pytestmark = [pytest.mark.parsebench, pytest.mark.timeout(1800)]
EDGE_CASE_DIRECTORY = "cases/parsebench-9af4102"


@pytest.fixture(scope="module", params=[name for name in FAST_ENGINE_SOURCES.values() if name != RELEASE])
def revision_name(request):
    return request.param


@pytest.fixture(scope="module")
def checkout(revision_name, tmp_path_factory):
    return check_out_revision(revision_name, tmp_path_factory.mktemp("checkout"))


@pytest.fixture(scope="module")
def run_probe(checkout):
    with WorkerPool(
        1, ResourceLimits(1200, 0), Interpreter(ensure_stage_python("parsebench"), [WORKFLOW_DIRECTORY])
    ) as pool:

        def run_probe(name, *arguments):
            result = pool.submit(f"tests.parsebench.probes:{name}", encode_json(checkout), *arguments).result()
            assert not isinstance(result, TaskFailure), result
            return result

        yield run_probe


def encode_json(value):
    return msgspec.json.encode(value).decode()


def generate_predictions(seed):
    """Return a mutated prediction for each sample source, with a quarter of its boxes rotated."""
    predictions = {}
    for page in build_sample_pages():
        random = Random(f"{seed}{page.name}")
        prediction = predictions[get_source_path(page)] = mutate_prediction(page.elements, random)
        prediction.rotations = [0 if index % 4 else random.uniform(-20, 20) for index in range(len(prediction.blocks))]
    return predictions


def copy_with_rotated_rules(sample_root, root):
    """Copy the sample's annotations, and rotate every third layout rule."""
    shutil.copytree(sample_root, root)
    rows, random = list(read_rows(root / "layout.jsonl", dict)), Random(0)
    for row in [row for row in rows if row["type"] == "layout"][::3]:
        row["rule"] = json.dumps(json.loads(row["rule"]) | {"r": random.uniform(-10, 10)})
    write_rows(root / "layout.jsonl", rows)
    return root


def score_results(run_probe, engine, root, results_directory, is_native=False):
    """Return the verdict of each saved result, by source. Unless `is_native`, its record is built from its blocks."""
    pages = {page.key: page for page in list_pages(root)}
    rules = load_rules(root, list(pages.values()))
    predictions, _ = read_saved(results_directory, list(pages.values()))
    if not is_native:
        predictions = [msgspec.structs.replace(row, native=msgspec.UNSET) for row in predictions]
    verdicts = run_probe("score_predictions", engine, encode_json([(rules[row.key], row) for row in predictions]))
    return {pages[row.key].source: verdict for row, verdict in zip(predictions, verdicts, strict=True)}


def test_page_scores_equal_the_official_runner(run_probe, sample_root, tmp_path):
    root = copy_with_rotated_rules(sample_root, tmp_path / "data")
    write_official_results(generate_predictions(0), tmp_path / "results")
    actual = {
        f"{measure['category']} {get_example_id(measure['category'], source)}": measure["earned"]
        for source, verdict in score_results(run_probe, "official", root, tmp_path / "results").items()
        for measure in verdict["measures"]
    }
    expected = run_probe("run_official_runner", str(root), str(tmp_path / "results"))
    assert actual == pytest.approx(expected, abs=1e-9, rel=0)
    assert len({name.split()[0] for name, score in expected.items() if 0 < score < 1}) == 5


def convert_to_llamaparse_boxes(page):
    """Give `page` lower-case labels and boxes in pixels. The LlamaParse adapter of 9af4102e reads no other form."""
    scales = {"x": page["width"], "w": page["width"], "y": page["height"], "h": page["height"]}
    for item in page["items"]:
        box = item["bbox"] | {name: item["bbox"][name] * scale for name, scale in scales.items()}
        box["label"] = box["label"].lower()
        item |= {"bbox": box, "layout_segments": [box]}


def test_vendor_records_score_as_in_the_official_runner(run_probe, sample_root, tmp_path):
    root, results = copy_with_rotated_rules(sample_root, tmp_path / "data"), tmp_path / "results"
    write_rows(
        root / "layout.jsonl", [row for row in read_rows(root / "layout.jsonl", dict) if row["type"] == "layout"]
    )
    predictions = {source: row for source, row in generate_predictions(0).items() if "/layout/" in source}
    for (source, row), pipeline_name in zip(
        predictions.items(), ["reducto", "chandra2_vllm", "llamaparse_agentic"], strict=True
    ):
        name, row.image_size = get_example_id("layout", source), (875, 1240)
        record = build_record(name, row) | {"pipeline_name": pipeline_name}
        if pipeline_name == "llamaparse_agentic":
            convert_to_llamaparse_boxes(record["output"]["layout_pages"][0])
        write_json(results / f"{name}.result.json", record)
    actual = {
        f"layout {get_example_id('layout', source)}": verdict["measures"][0]["earned"]
        for source, verdict in score_results(run_probe, "official", root, results, is_native=True).items()
    }
    expected = run_probe("run_official_runner", str(root), str(results))
    assert actual == pytest.approx({name: expected[name] for name in actual}, abs=1e-9, rel=0)
    assert all(actual.values())


@pytest.mark.parametrize("rotated_side", ["rule", "prediction"])
def test_rotated_box_is_scored_with_the_image_size(run_probe, tmp_path, rotated_side):
    if rotated_side == "rule":
        write_layout_dataset(tmp_path, HORIZONTAL_BOX, 90)
        fields = {"blocks": [Block("Text", VERTICAL_BOX, "")]}
    else:
        write_layout_dataset(tmp_path, VERTICAL_BOX, None)
        fields = {"blocks": [Block("Text", HORIZONTAL_BOX, "")], "rotations": [90]}
    [rules] = load_rules(tmp_path, list_pages(tmp_path)).values()
    sizes = [(1000, 500), (500, 1000), msgspec.UNSET]
    pairs = [(rules, Prediction(key="", markdown="", image_size=size, **fields)) for size in sizes]
    landscape, portrait, error = run_probe("score_predictions", "official", encode_json(pairs))
    assert [verdict["measures"][0]["earned"] for verdict in (landscape, portrait)] == [1, 0]
    assert "the prediction has no `image_size`" in error


def test_fast_engine_verdicts_are_equal(run_probe, checkout, revision_name, sample_root, tmp_path):
    assert FAST_ENGINE_SOURCES[hash_value(hash_tree(Path(checkout.root, "src"), "*.py"))] == revision_name
    for seed in range(3):
        write_official_results(generate_predictions(seed), tmp_path)
        expected = score_results(run_probe, "official", sample_root, tmp_path)
        assert all(verdict["measures"] for verdict in expected.values())
        assert score_results(run_probe, "fast", sample_root, tmp_path) == expected


def test_fast_engine_verdicts_are_equal_on_edge_cases(run_probe, shared):
    directories = shared / EDGE_CASE_DIRECTORY / "data", shared / EDGE_CASE_DIRECTORY / "predictions"
    expected = score_results(run_probe, "official", *directories)
    assert all(verdict["measures"] for verdict in expected.values())
    assert score_results(run_probe, "fast", *directories) == expected


def test_fast_functions_pass_their_property_tests(checkout):
    assert_tests_pass_with_checkout(checkout, Path(__file__).with_name("test_parsebench_fast.py"))


@pytest.mark.workflow
def test_score_command_matches_the_pinned_cli_on_every_page(shared, tmp_path):
    case, scorer = shared / EDGE_CASE_DIRECTORY, {"repo": get_clone(), "revision": REVISIONS["9af4102e"]}
    options = ["--data", case / "data", "--predictions", case / "predictions", "--output", "score"]
    config = {"benchmarks": {"parsebench": {"scorer": scorer}}}
    parseproof("score", "parsebench", *options, cwd=tmp_path, config=config, conda=True)
    reference = json.loads((case / "expected.json").read_bytes())
    expected = {
        (category, name): score
        for category, pages in reference["pages"].items()
        for name, metrics in pages.items()
        for score in metrics.values()
    }
    actual = {
        (measure.category, get_example_id(measure.category, page.source)): measure.earned
        for page in read_rows(tmp_path / "score/pages.jsonl", PageScore)
        for measure in page.measures
    }
    assert actual == pytest.approx(expected, abs=1e-9, rel=0)
    summary = json.loads((tmp_path / "score/summary.json").read_bytes())
    assert summary["overall"] == pytest.approx(100 * reference["overall"], abs=1e-9, rel=0)
    assert summary["replies"]["empty"] == 2  # text/empty and layout/no_boxes
