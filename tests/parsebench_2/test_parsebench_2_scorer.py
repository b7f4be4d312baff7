"""Weights, verdicts and errors, with a mock in place of the official scorer. See also test_parsebench_2_upstream.py."""

from contextlib import nullcontext
from random import Random
from types import SimpleNamespace

import numpy as np
import pytest

from parseproof.analysis.intervals import estimate_score
from parseproof.document.block import Block
from parseproof.document.box import Box
from parseproof.errors import UserError
from parseproof.formats.predictions import Prediction
from parseproof.formats.scores import Mismatch, PageScore, ScorerIdentity
from parseproof.scoring.aggregate import compute_category_scores, compute_overall
from parseproof.suites.parsebench_2.annotations import DIMENSIONS, SUBSETS
from parseproof.suites.parsebench_2.scorer import ParseBench2Scorer, make_scorer

EMPTY_PREDICTION = Prediction(key="", markdown="")
LAYOUT_METADATA = {"element_results": [], "prediction_results": []}


def build_mock_scorer(values, metadata=LAYOUT_METADATA):
    """Return a scorer whose official module gives every page the metric `values`, each with `metadata`."""
    official = SimpleNamespace(
        load_case=lambda _: SimpleNamespace(expected_markdown="<table></table>"),
        evaluate=lambda *_: {name: SimpleNamespace(value=value, metadata=metadata) for name, value in values.items()},
    )
    return ParseBench2Scorer(ScorerIdentity(name="mock", version="1", origin="test"), {}, official, nullcontext)


def score_page(subset, values, metadata=LAYOUT_METADATA):
    return build_mock_scorer(values, metadata).score({"subset": subset, "files": {}}, EMPTY_PREDICTION)


def build_page_scores(scores_by_subset):
    """Return one page, in a document of its own, for each score. A page has that score in all of its dimensions."""
    return [
        PageScore(
            key=f"{subset}{index}",
            source="",
            document=f"{subset}{index}",
            status="scored",
            measures=score_page(subset, {dimension.metric: score for dimension in DIMENSIONS.values()}).measures,
        )
        for subset, scores in scores_by_subset.items()
        for index, score in enumerate(scores)
    ]


def test_subset_weights_apply_regardless_of_page_counts():
    scores = dict.fromkeys(SUBSETS, (0,)) | {"text": [1, 1, 1], "dense_tables": [1] * 9, "forms": [1, 0]}
    pages = build_page_scores(scores)
    expected = {"text": 100, "formatting": 75, "tables": 12.5, "charts": 0, "layout": 0, "forms": 43.75}
    assert compute_category_scores(pages) == pytest.approx(expected)
    assert {name: estimate_score(pages, name).value for name in expected} == pytest.approx(expected)
    assert [compute_overall(pages), estimate_score(pages).value] == pytest.approx([sum(expected.values()) / 6] * 2)


def test_missing_subset_renormalizes_the_other_weights():
    pages = build_page_scores({"tables": [1], "dense_tables": [0, 0]})
    assert [compute_overall(pages), estimate_score(pages).value] == pytest.approx([80, 80])


def test_variance_is_that_of_a_stratified_sample():
    random = Random(0)
    scores = {subset: [random.random() for _ in range(random.randint(3, 30))] for subset in SUBSETS}
    pages = build_page_scores(scores)

    def compute_variance(weights):
        return sum((100 * weight) ** 2 * np.var(scores[name], ddof=1) / len(scores[name]) for name, weight in weights)

    for name, dimension in DIMENSIONS.items():
        errors = estimate_score(pages, name).errors
        assert errors @ errors == pytest.approx(compute_variance(dimension.subset_weights.items()))
    # A `text` page is sampled once for two dimensions, so its weights add up before they are squared.
    weights = [(name, sum(row.subset_weights.get(name, 0) for row in DIMENSIONS.values()) / 6) for name in SUBSETS]
    errors = estimate_score(pages).errors
    assert errors @ errors == pytest.approx(compute_variance(weights))


def test_only_the_subsets_metrics_are_counted():
    verdict = score_page("text", {"text_next": 1, "text_next_order": 0.5, "table_next": 0, "form_kv_recall": 0})
    assert [(measure.term, measure.earned) for measure in verdict.measures] == [(("text", "text"), 1)]
    assert (verdict.metrics, verdict.failed_rules) == ({"text_next": 1, "text_next_order": 0.5}, [])


def test_text_errors_become_mismatches():
    event = {"kind": "wrong number", "reference": "41", "output": "47"}
    verdict = score_page("text", {"text_next": 0.9}, {"event_kinds": {"wrong number": 1}, "event_examples": [event]})
    assert verdict.failed_rules == ["text: wrong number (1)", "text: wrong number: '41', predicted '47'"]
    assert verdict.mismatches == [Mismatch(kind="text", expected="41", given="47")]


def test_form_error_names_field_and_severity():
    event = {"kind": "wrong value", "severity": "critical", "field": "Berth", "expected": "12", "output": "17"}
    verdict = score_page("forms", {"forms_v2": 0.9}, {"event_examples": [event]})
    assert verdict.failed_rules == ["forms: wrong value (critical) in 'Berth': '12', predicted '17'"]


def test_table_without_events_shows_score_and_ground_truth():
    verdict = score_page("tables", {"table_next": 0.5}, {})
    assert (verdict.failed_rules, verdict.expected_html) == (["tables: scored 0.500"], "<table></table>")


def test_layout_evidence_lists_elements_and_only_penalized_extra_boxes():
    elements = [
        {"element_id": index, "gt_class": "Text", "score": score, "why": reason}
        for index, (score, reason) in enumerate([(1, "pass"), (0.5, "pass"), (0, "no_localization")])
    ]
    metadata = {"element_results": elements, "prediction_results": [{"kind": "extra"}, {"kind": "neutral"}]}
    verdict = score_page("layout", {"layout_grounding_pass_rate": 0.4}, metadata)
    assert [test.score for test in verdict.tests] == [1, 0.5, 0]
    assert verdict.failed_rules == [
        "layout: Text element 1: the predicted box is loose, and scores 0.50",
        "layout: Text element 2: no predicted box matches it",
        "layout: predicted boxes that match no element: 1",
    ]


def test_layout_boxes_without_image_size_fail_the_page():
    prediction = Prediction(key="", markdown="", blocks=[Block("Text", Box(0, 0, 1, 1), "Tides")])
    with pytest.raises(UserError, match="the prediction has no `image_size`"):
        build_mock_scorer({}).score({"subset": "layout", "files": {}}, prediction)


def test_self_test_rejects_wrong_scores():
    with pytest.raises(UserError, match=r"scores the self-test page \{'text': 1\}, expected"):
        build_mock_scorer({"text_next": 1}).prove([])


def test_scorer_requires_a_checkout():
    with pytest.raises(UserError, match="needs a checkout of run-llama/ParseBench"):
        make_scorer({}, "official", None)
