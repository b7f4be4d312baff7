"""Tests against real commits of run-llama/ParseBench, checked out from the clone in PARSEPROOF_PARSEBENCH."""

import json
import os
import subprocess
from pathlib import Path
from random import Random

import msgspec
import pytest

from benchmarks.parsebench_2_set import write_dataset
from benchmarks.parsebench_set import generate_noisy_prediction
from parseproof.document.block import Block
from parseproof.document.box import Box
from parseproof.execution.workers import Interpreter, ResourceLimits, TaskFailure, WorkerPool
from parseproof.formats.predictions import Prediction
from parseproof.formats.scores import PageScore
from parseproof.provenance.code import WORKFLOW_DIRECTORY
from parseproof.storage import read_rows, write_json, write_rows
from parseproof.suites.parsebench.annotations import LAYOUT_CLASSES
from parseproof.suites.parsebench.records import build_record
from parseproof.suites.parsebench.saved import build_prediction
from parseproof.suites.parsebench_2.annotations import DIMENSIONS, SUBSETS, get_example_id, get_subset
from parseproof.suites.parsebench_2.pages import list_pages
from parseproof.suites.parsebench_2.sample import list_sample_sources
from parseproof.suites.parsebench_2.saved import build_result, read_saved, saved_name
from parseproof.suites.parsebench_2.scorer import FAST_ENGINE_SOURCES, load_rules
from tests.parsebench.checkout import assert_tests_pass_with_checkout, check_out_revision, get_clone
from tests.support.workflow import ensure_stage_python, parseproof

pytestmark = [pytest.mark.parsebench, pytest.mark.timeout(1800)]
FIXTURES = "tests/parse_bench/evaluation/metrics/parse/fixtures"
PAGE_SIZE = (612, 792)  # of the layout fixtures, in points


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    return check_out_revision("v2.4.0", tmp_path_factory.mktemp("checkout"))


@pytest.fixture(scope="module")
def score_pairs(checkout):
    with start_worker() as pool:
        yield lambda pairs, engine="official": run_scorer(pool, checkout, engine, pairs)


@pytest.fixture(scope="module", params=list(FAST_ENGINE_SOURCES.values()))
def allowlisted_checkout(request, tmp_path_factory):
    return check_out_revision(request.param, tmp_path_factory.mktemp("checkout"))


@pytest.fixture(scope="module")
def score_allowlisted_pairs(allowlisted_checkout):
    with start_worker() as pool:
        yield lambda pairs, engine="official": run_scorer(pool, allowlisted_checkout, engine, pairs)


@pytest.fixture(scope="module")
def sample_rules(sample_root):
    """Each sample page's rules, by source."""
    pages = list_pages(sample_root)
    rules = load_rules(sample_root, pages)
    return {page.source: rules[page.key] for page in pages}


def start_worker():
    return WorkerPool(1, ResourceLimits(1200, 0), Interpreter(ensure_stage_python("parsebench"), [WORKFLOW_DIRECTORY]))


def run_scorer(pool, checkout, engine, pairs):
    checkout_json, pairs_json = (msgspec.json.encode(value).decode() for value in (checkout, pairs))
    result = pool.submit("tests.parsebench_2.probes:score_predictions", checkout_json, engine, pairs_json).result()
    assert not isinstance(result, TaskFailure), result
    return result


def generate_predictions(error_rate, seed=0):
    """Return a prediction for each sample source, with words and rows changed at `error_rate`."""
    return {
        source: msgspec.structs.replace(
            generate_noisy_prediction("", page.elements, Random(f"{seed}{source}"), error_rate), image_size=(875, 1240)
        )
        for source, page in list_sample_sources().items()
    }


def get_scores(verdict):
    return [measure["earned"] for measure in verdict["measures"]]


def build_rules(subset, **sidecar):
    return {"subset": subset, "files": {".test.json": json.dumps(sidecar)}}


def run_score_command(data, predictions, directory, benchmark="parsebench-2"):
    """Return the summary, and the page scores by subset, example ID and metric."""
    options = ["--data", data, "--predictions", predictions, "--output", "score"]
    config = {"benchmarks": {benchmark: {"scorer": {"repo": get_clone()}}}}
    parseproof("score", benchmark, *options, cwd=directory, config=config, conda=True)
    return json.loads((directory / "score/summary.json").read_bytes()), {
        (get_subset(page.source), get_example_id(page.source), DIMENSIONS[measure.category].metric): measure.earned
        for page in read_rows(directory / "score/pages.jsonl", PageScore)
        for measure in page.measures
    }


def test_ground_truth_scores_one_and_empty_page_zero(score_pairs, sample_rules):
    pairs = [(sample_rules[source], row) for source, row in generate_predictions(error_rate=0).items()]
    empty_verdicts = score_pairs([(rules, Prediction(key="", markdown="")) for rules, _ in pairs])
    for (rules, _), verdict, empty_verdict in zip(pairs, score_pairs(pairs), empty_verdicts, strict=True):
        count = 2 if rules["subset"] == "text" else 1
        assert (get_scores(verdict), verdict["failed_rules"]) == ([1] * count, [])
        assert get_scores(empty_verdict) == [0] * count
        assert empty_verdict["failed_rules"]


def test_leaderboard_commit_passes_the_self_test(tmp_path):
    with start_worker() as pool:
        assert run_scorer(pool, check_out_revision("d1bf266e", tmp_path), "official", []) == []


def test_every_label_is_accepted_and_vendor_records_use_their_own_adapter(score_pairs, sample_root, sample_rules):
    page = next(page for page in list_pages(sample_root) if page.categories == ["layout"])
    original = generate_predictions(error_rate=0)[page.source]
    relabelled = [
        msgspec.structs.replace(original, blocks=[Block(label, block.box, block.text) for block in original.blocks])
        for label in [*LAYOUT_CLASSES, "Chart", "Code"]
    ]
    assert all(get_scores(verdict) for verdict in score_pairs([(sample_rules[page.source], row) for row in relabelled]))

    record = json.loads(json.dumps(build_result(page, original)).replace('"Text"', '"prose"'))
    detector_output = {"task_type": "layout_detection", "model": "yolo_doclaynet", "image_width": 1, "image_height": 1}
    records = [
        record | {"pipeline_name": "nemotron_parse_3_5_sdk"},
        record,
        record | {"output": record["output"] | detector_output},
    ]
    vendor, unknown, detector = score_pairs([(sample_rules[page.source], build_prediction("", row)) for row in records])
    assert get_scores(vendor) == [1]
    assert unknown.startswith("UnknownRawLayoutLabelError")
    assert "ParseBench 2 scores only `parse`" in detector


def load_saved_pairs(data_directory, results_directory):
    pages = list_pages(data_directory)
    rules = load_rules(data_directory, pages)
    return [(rules[row.key], row) for row in read_saved(results_directory, pages)[0]]


def assert_engines_are_equal(score_pairs, pairs):
    expected = score_pairs(pairs)
    assert all(verdict["measures"] for verdict in expected)
    assert score_pairs(pairs * 2, "fast") == expected * 2  # the second pass uses the memoized results


def test_fast_engine_verdicts_are_equal(score_allowlisted_pairs, sample_rules, tmp_path):
    write_dataset(tmp_path, fraction=0)
    pairs = load_saved_pairs(tmp_path / "data", tmp_path / "saved")
    pairs += [(sample_rules[source], row) for source, row in generate_predictions(error_rate=0.1).items()]
    # The scorer parses a table with a spaced superscript twice, with different values of a context variable.
    table = "<table><tr><th>Port</th><th>Ships</th></tr><tr><td>North {}</td><td>41</td></tr></table>"
    pairs += [
        (
            build_rules("tables", expected_markdown=table.format(expected)),
            Prediction(key="", markdown=table.format(actual)),
        )
        for expected, actual in [("<sup>a</sup>", "a"), ("a", "<sup> a </sup>")]
    ]
    assert_engines_are_equal(score_allowlisted_pairs, pairs)


def test_fast_engine_verdicts_are_equal_on_edge_cases(score_allowlisted_pairs, shared):
    case = shared / "cases/parsebench-2"
    assert_engines_are_equal(score_allowlisted_pairs, load_saved_pairs(case / "data", case / "predictions"))


def test_fast_functions_pass_their_property_tests(allowlisted_checkout):
    assert_tests_pass_with_checkout(allowlisted_checkout, Path(__file__).with_name("fast_properties.py"))


def test_invalid_sidecar_is_reported(score_pairs):
    [error] = score_pairs([(build_rules("layout", test_rules=[{"type": "layout"}]), Prediction(key="", markdown=""))])
    assert "the scorer rejects the page's .test.json file" in error


def test_upstream_form_fixtures_match_recorded_scores(score_pairs, checkout):
    directory = Path(checkout.root, FIXTURES, "form_kv")
    expected = {"w2": 0.672432, "k1": 0.783125, "f1040": 0.546154}
    pairs = []
    for name in expected:
        tree = json.loads((directory / f"{name}.tree.json").read_bytes())
        rules = build_rules("forms", metadata={"forms": {"gt": tree | {"pages": tree["pages"][:1]}}})
        pairs.append((rules, Prediction(key="", markdown=(directory / f"{name}.p1.page.md").read_text())))
    assert [get_scores(verdict)[0] for verdict in score_pairs(pairs)] == pytest.approx(
        list(expected.values()), abs=1e-6
    )
    assert_engines_are_equal(score_pairs, pairs)


def normalize_box(box):
    return [value / size for value, size in zip(box, PAGE_SIZE * 2, strict=True)]


def build_layout_rules(elements, optional_elements):
    """Convert a ground truth of the layout fixture to a sidecar's rules."""
    rules = []
    for index, element in enumerate([*elements, *optional_elements]):
        words = element.get("words", [])
        region = {
            "type": "layout",
            "page": 1,
            "id": element["id"],
            "bbox": normalize_box(element["box"]),
            "ro_index": index,
        }
        region["canonical_class"] = element["cls"].replace("Section", "Section-header")
        content = {"type": "text", "text": " ".join(word["t"] for word in words)}
        rules.append(region | {"content": content, "attributes": {} if element in elements else {"optional": "true"}})
        rules += [
            region
            | {"id": f"{element['id']}/{word_index}", "granularity": "word", "parent_test_id": element["id"]}
            | {"bbox": normalize_box(word["box"]), "content": {"type": "text", "text": word["t"]}}
            for word_index, word in enumerate(words)
        ]
    return build_rules("layout", test_rules=rules)


def build_preset_prediction(preset):
    blocks = []
    for row in preset["preds"]:
        x, y, width, height = normalize_box(row["box"])
        label = row["cls"].replace("Section", "Section-header")
        blocks.append(Block(label, Box(x, y, x + width, y + height), " ".join(row["tok"])))
    prediction = Prediction(key="", markdown="", blocks=blocks, image_size=PAGE_SIZE)
    if all(row["item"] is None for row in preset["preds"]):
        return prediction
    # A block has one box, so an item with several needs an official record, whose segments index the item's text.
    record, items = build_record("page", prediction), {}
    [page] = record["output"]["layout_pages"]
    for index, (row, item) in enumerate(zip(preset["preds"], page["items"], strict=True)):
        merged = items.setdefault(
            f"#{index}" if row["item"] is None else row["item"], item | {"value": "", "layout_segments": []}
        )
        start = len(merged["value"])
        merged["value"] += f"{item['value']} "
        merged["layout_segments"].append(item["bbox"] | {"start_index": start, "end_index": len(merged["value"]) - 1})
    page["items"] = list(items.values())
    return build_prediction("", record)


def test_upstream_layout_fixtures_match_their_scores(score_pairs, checkout):
    fixture = json.loads(Path(checkout.root, FIXTURES, "layout_grounding_presets.json").read_bytes())
    presets = fixture["presets"]
    verdicts = score_pairs(
        [
            (build_layout_rules(fixture["gts"][row["gt"]], fixture["optional"]), build_preset_prediction(row))
            for row in presets
        ]
    )
    actual = {row["name"]: get_scores(verdict)[0] for row, verdict in zip(presets, verdicts, strict=True)}
    assert len(actual) == 28
    assert actual == pytest.approx({row["name"]: row["score"] for row in presets}, abs=1e-9, rel=0)


@pytest.mark.workflow
def test_score_command_equals_official_cli_on_built_records(checkout, sample_root, tmp_path):
    predictions, results = generate_predictions(error_rate=0.1), tmp_path / "results"
    del predictions["text/trail-guide.pdf"], predictions["layout/reports/harbour-review.pdf"]
    for page in list_pages(sample_root):
        if page.source in predictions:
            write_json(results / saved_name(page), build_result(page, predictions[page.source]))
    rows = [msgspec.to_builtins(row) | {"source": source} for source, row in predictions.items()]
    write_rows(tmp_path / "saved.jsonl", rows)
    summary, _ = run_score_command(sample_root, tmp_path / "saved.jsonl", tmp_path)

    subsets = ",".join(f"{name}={results / name / 'parseproof'}::{sample_root / name}" for name in SUBSETS)
    arguments = ["evaluation", "run", results, "--next_only", f"--next={subsets}", "--max_workers=1"]
    subprocess.run(
        [ensure_stage_python("parsebench"), "-B", "-m", "parse_bench.cli", *arguments],
        env=os.environ | {"PYTHONPATH": f"{checkout.root}/src"},
        cwd=tmp_path,
        check=True,
    )
    expected = json.loads((results / "_next_score.json").read_bytes())
    assert summary["overall"] == pytest.approx(100 * expected["next_score"], abs=1e-9, rel=0)
    assert {name: row["score"] for name, row in summary["categories"].items()} == pytest.approx(
        {name: 100 * row["score"] for name, row in expected["dimensions"].items()}, abs=1e-9, rel=0
    )
    assert (summary["pages"]["missing"], summary["partial"]) == (2, False)


@pytest.mark.workflow
def test_score_command_matches_recorded_cli_scores_on_every_page(shared, tmp_path):
    case = shared / "cases/parsebench-2"
    summary, actual = run_score_command(case / "data", case / "predictions", tmp_path)
    reference = json.loads((case / "expected.json").read_bytes())
    expected = {
        (subset, example_id, metric): score
        for subset, pages in reference["pages"].items()
        for example_id, metrics in pages.items()
        for metric, score in metrics.items()
    }
    assert actual == pytest.approx(expected, abs=1e-9, rel=0)
    assert summary["overall"] == pytest.approx(100 * reference["overall"], abs=1e-9, rel=0)
    assert {name: row["score"] / 100 for name, row in summary["categories"].items()} == pytest.approx(
        reference["dimensions"], abs=1e-9, rel=0
    )
