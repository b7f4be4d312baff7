import json
import os
import signal
import subprocess
import sys
from dataclasses import replace
from random import Random

import msgspec
import pytest

from benchmarks.parsebench_set import generate_noisy_prediction
from parseproof.document.block import Block
from parseproof.errors import UserError
from parseproof.formats.predictions import Prediction
from parseproof.formats.scores import PageScore
from parseproof.sample.pages import build_sample_pages
from parseproof.scoring.aggregate import compute_overall
from parseproof.storage import read_rows
from parseproof.suites.parsebench.annotations import HEADLINE_METRICS
from parseproof.suites.parsebench.pages import list_pages
from parseproof.suites.parsebench.sample import get_source_path
from parseproof.suites.parsebench.scorer import load_rules
from tests.parsebench.generated import mutate_prediction, write_official_results

EMPTY_PREDICTION = Prediction(key="", markdown="")


@pytest.fixture(scope="module")
def cases(sample_root):
    """Each sample page's source, rules and ground truth elements."""
    pages = list_pages(sample_root)
    rules = load_rules(sample_root, pages)
    elements = {get_source_path(page): page.elements for page in build_sample_pages()}
    return [(page.source, rules[page.key], elements[page.source]) for page in pages]


def get_category_scores(verdict):
    return {measure.category: measure.earned for measure in verdict.measures}


def build_page_score(verdict, status="scored"):
    return PageScore(key="", source="", document="", status=status, measures=verdict.measures, metrics=verdict.metrics)


def build_rules(category, *rules):
    rows = [{"pdf": "a.pdf", "type": rule.pop("type"), "rule": json.dumps(rule)} for rule in rules]
    return {category: "".join(json.dumps(row) + "\n" for row in rows)}


def test_ground_truth_scores_one_and_empty_page_zero(official, cases):
    for source, rules, elements in cases:
        verdict = official.score(rules, generate_noisy_prediction("", elements, Random(0), error_rate=0))
        assert (get_category_scores(verdict), verdict.failed_rules) == (dict.fromkeys(rules, 1), []), source
        empty = official.score(rules, EMPTY_PREDICTION)
        assert get_category_scores(empty) == dict.fromkeys(rules, 0), source
        assert {test.score for test in verdict.tests} == (set() if list(rules) == ["table"] else {1}), source
        assert [(test.id, test.type) for test in empty.tests] == [(test.id, test.type) for test in verdict.tests]
        assert ("<table>" in (verdict.expected_html or "")) == ("table" in rules)


def test_self_test_detects_scorer_that_ignores_boxes(official, fast):
    official.prove([])
    fast.prove([])
    scorer_without_boxes = replace(
        official, evaluate=lambda case, row: official.evaluate(case, msgspec.structs.replace(row, blocks=[]))
    )
    with pytest.raises(UserError, match=r"scores the self-test page .*'layout': 0\.0"):
        scorer_without_boxes.prove([])


def run_official_runner(root, predictions, directory):
    """Return the category scores of the CLI's runner, for result files with class names and boxes in pixels."""
    from parse_bench.evaluation.runner import EvaluationRunner

    (directory / "data").mkdir()
    for path in root.glob("*.jsonl"):
        rows = [row for row in path.read_text().splitlines() if path.stem != "layout" or '"type":"layout"' in row]
        (directory / "data" / path.name).write_text("\n".join(rows))
    write_official_results(predictions, directory / "saved")
    runner = EvaluationRunner(directory / "saved", directory / "data")
    summaries = {name: runner.run_evaluation(group=name, use_rich=False, max_workers=1) for name in HEADLINE_METRICS}
    return {name: 100 * summaries[name].aggregate_metrics[f"avg_{key}"] for name, key in HEADLINE_METRICS.items()}


@pytest.mark.parametrize("seed", [0, pytest.param(1, marks=pytest.mark.long)])
def test_mutated_prediction_scores_equal_official_runner(official, cases, sample_root, tmp_path, seed):
    predictions = {source: mutate_prediction(elements, Random(f"{seed}{source}")) for source, _, elements in cases}
    pages = [build_page_score(official.score(rules, predictions[source])) for source, rules, _ in cases]
    expected = run_official_runner(sample_root, predictions, tmp_path)
    result = official.summarise(pages)
    assert all(0 < score < 100 for score in expected.values())
    assert result.details == pytest.approx(
        {HEADLINE_METRICS[name]: score for name, score in expected.items()}, abs=1e-9
    )
    assert result.overall == pytest.approx(sum(expected.values()) / 5, abs=1e-9)
    assert compute_overall(pages) == pytest.approx(result.overall, abs=1e-9)
    assert not result.notes


def test_fast_engine_verdicts_are_equal(official, fast, cases):
    for seed in range(3):
        for source, rules, elements in cases:
            prediction = mutate_prediction(elements, Random(f"{seed}{source}"))
            assert fast.score(rules, prediction) == official.score(rules, prediction), source


@pytest.mark.long
def test_verdicts_are_independent_of_environment_variables(official, cases):
    """Vary the hash seed, and the scorer's variables that could enable its LLM judge or skip rules."""
    pairs = [(rules, mutate_prediction(elements, Random(source))) for source, rules, elements in cases]
    script = """
import os, sys, msgspec
from parseproof.formats.predictions import Prediction
from parseproof.suites.parsebench.scorer import make_scorer
scorer = make_scorer({}, "official", None)
assert os.environ["LLAMACLOUD_BENCH_LLM_NORMALIZATION"] == "off"
pairs = msgspec.json.decode(sys.stdin.read(), type=list[tuple[dict, Prediction]])
sys.stdout.buffer.write(msgspec.json.encode([scorer.score(*pair) for pair in pairs]))
"""
    variables = {
        "PYTHONHASHSEED": "12345",
        "LLAMACLOUD_BENCH_LLM_NORMALIZATION": "judge",
        "BENCH_DOC_RULE_BUDGET_SECONDS": "1e-9",
    }
    process = subprocess.run(
        [sys.executable, "-c", script],
        input=msgspec.json.encode(pairs),
        env=os.environ | variables,
        capture_output=True,
    )
    assert process.stdout == msgspec.json.encode([official.score(*pair) for pair in pairs]), process.stderr


@pytest.mark.parametrize("engine", ["official", "fast"])
def test_real_predictions_match_recorded_scores(shared, request, engine):
    root = shared / "data/parsebench"
    pages = list_pages(root)
    rules = load_rules(root, pages)
    saved = {row["pdf"]: row["markdown"] for row in read_rows(root / "predictions/gemini_3_flash.jsonl", dict)}
    scorer = request.getfixturevalue(engine)
    scores = [
        get_category_scores(scorer.score(rules[page.key], Prediction(key="", markdown=saved[page.source])))
        for page in pages
    ]
    assert scores == [{"chart": 0}, {"chart": 1}, {"table": 1}, {"text_formatting": 0.84375}]


def test_no_boxes_scores_zero_layout_with_note(official, cases):
    pages = [
        build_page_score(
            official.score(rules, Prediction(key="", markdown="\n\n".join(element.markdown for element in elements)))
        )
        for _, rules, elements in cases
    ]
    result = official.summarise(pages)
    assert result.overall == 80
    assert ["no boxes" in note for note in result.notes] == [True]


def test_page_with_only_excluded_rules_has_no_measure(official):
    verdict = official.score(build_rules("text_formatting", {"type": "is_italic", "text": "calm"}), EMPTY_PREDICTION)
    assert (verdict.measures, verdict.failed_rules) == ([], [])
    result = official.summarise([build_page_score(verdict)])
    assert result.overall is None
    assert "lacks table, chart" in result.notes[0]


def test_header_blocks_are_passed_to_scorer(official):
    prediction = Prediction(key="", markdown="Annual review", blocks=[Block("Page-header", None, "Annual review")])
    rules = build_rules(
        "text_content", *({"type": rule_type, "text": "Annual review"} for rule_type in ("is_header", "is_footer"))
    )
    metrics = official.score(rules, prediction).metrics["text_content"]
    assert (metrics["rule_is_header_pass_rate"], metrics["rule_is_footer_pass_rate"]) == (1, 0)


def raise_memory_error(*_, **__):
    raise MemoryError


@pytest.mark.parametrize("run_rule", [lambda *_, **__: signal.raise_signal(signal.SIGALRM), raise_memory_error])
def test_rule_timeout_or_memory_error_raises(official, monkeypatch, run_rule):
    monkeypatch.setattr("parse_bench.evaluation.metrics.parse.rules_text.TextOrderRule.run", run_rule)
    rules = build_rules("text_content", {"type": "order", "before": "one", "after": "two"})
    with pytest.raises(UserError, match="ran out of time or memory"):
        official.score(rules, Prediction(key="", markdown="one two"))


def test_invalid_rule_scores_zero_and_is_reported(official):
    rules = build_rules("text_content", *({"type": "order", "before": text, "after": "two"} for text in ("one", "**")))
    verdict = official.score(rules, Prediction(key="", markdown="one two"))
    assert get_category_scores(verdict) == {"text_content": 0.5}
    assert verdict.failed_rules == ["order: Error executing rule: Before field cannot be empty"]


def test_loader_error_names_annotation_file(official):
    with pytest.raises(UserError, match=r"rejects a rule in chart\.jsonl"):
        official.score({"chart": '{"pdf": "a.pdf", "type": "chart_data_point", "rule": "{oops"}'}, EMPTY_PREDICTION)


def test_failure_messages_are_readable_and_limited(official, cases):
    _, rules, elements = next(case for case in cases if "harbour" in case[0])
    blocks = [Block(element.label, element.box, element.markdown) for element in elements]
    blocks[:3] = [replace(blocks[1], label="Text"), replace(blocks[2], text="Gulls")]
    assert official.score(rules, Prediction(key="", markdown="", blocks=blocks)).failed_rules == [
        "layout: no box fits Page-header element 1 ('greywater harbour trust, annual review')",
        "layout: Title element 2 ('a busier year on the quays') was classed as Text",
        "layout: Text element 3 ('cargo through the harbour rose by 14 per cent, and the new e') was read as 'gulls'",
    ]
    _, rules, elements = next(case for case in cases if "pump" in case[0])
    first_table = next(element.markdown for element in elements if element.table)
    assert official.score(rules, Prediction(key="", markdown=first_table)).failed_rules == [
        "table: no predicted table for 1 of the 2 expected",
        "grits_con: the cells' text and positions agree to 50.0%",
        "table_record_match: the rows, read under their column headers, agree to 50.0%",
    ]
    bold_rules = build_rules("text_formatting", *({"type": "is_bold", "text": f"word {index}"} for index in range(25)))
    assert official.score(bold_rules, EMPTY_PREDICTION).failed_rules[20:] == ["is_bold: and 5 more"]


def test_effort_grows_with_table_size(official, cases):
    rules = next(rules for _, rules, _ in cases if "table" in rules)
    small, large = (Prediction(key="", markdown="<td>1</td>" * cell_count) for cell_count in (10, 100))
    assert official.effort(rules, small) < official.effort(rules, large)
