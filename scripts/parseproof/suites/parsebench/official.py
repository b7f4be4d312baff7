"""Call the loader and the evaluators of the official ParseBench scorer, for one page at a time.

`prediction.native` is a user-supplied result in ParseBench's own format. ParseBench calls the parser that produced it
a pipeline. A layout adapter is the scorer's code that extracts the boxes from one pipeline's results.

Import this only after `evaluator.select_scorer`, which selects the `parse_bench` package to import.
"""

import io
from contextlib import redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from parse_bench.evaluation.evaluators.layoutdet import LayoutDetectionEvaluator
from parse_bench.evaluation.evaluators.parse import ParseEvaluator
from parse_bench.evaluation.runner import EvaluationRunner, _is_infra_failure
from parse_bench.schemas.layout_detection_output import LayoutPrediction
from parse_bench.schemas.pipeline_io import InferenceResult
from parse_bench.test_cases.loader import load_test_cases

from parseproof.errors import UserError
from parseproof.formats.predictions import Prediction
from parseproof.suites.parsebench.records import build_inference_result

# `r` is the rotation of a predicted or expected box. Release 1.0.4 has no such field, and ignores rotations.
_SUPPORTS_ROTATION = "r" in LayoutPrediction.model_fields

# GriTS (grid table similarity) and TEDS (tree edit distance similarity) are table metrics.
_MARKDOWN_EVALUATOR = ParseEvaluator(
    enable_rule_based=True,
    enable_grits=True,
    enable_table_record_match=True,
    enable_structural_consistency=True,
    enable_teds=False,
    enable_text_similarity=False,
)
_LAYOUT_EVALUATOR = LayoutDetectionEvaluator(default_ontology="basic")  # the ontology is the set of element classes


def load_cases(rules: dict[str, str]) -> list[Any]:
    """Load one page's test cases, one per category, from `rules`: each category's annotation rows as JSON Lines."""
    with TemporaryDirectory() as directory:  # the official loader reads only directories
        for category, rows in rules.items():
            Path(directory, f"{category}.jsonl").write_text(rows, encoding="utf-8")
        return sorted(load_test_cases(Path(directory)), key=lambda case: case.group)


def evaluate(case: Any, prediction: Prediction) -> dict[str, Any]:
    """Score `prediction` against `case`, whose `group` is its category. Return the `MetricValue`s by name."""
    if case.group == "layout" and _SUPPORTS_ROTATION and not prediction.native:
        _require_image_size(case, prediction)
    evaluator = _LAYOUT_EVALUATOR if case.group == "layout" else _MARKDOWN_EVALUATOR
    result = InferenceResult.model_validate(build_inference_result(case.test_id, case.group, prediction))
    with redirect_stdout(io.StringIO()):  # the evaluators print their progress
        if case.group == "layout" and result.product_type == "parse":  # a `native` result that is not a list of boxes
            return _evaluate_with_layout_adapter(case, result, has_boxes=bool(prediction.blocks))
        return {metric.metric_name: metric for metric in evaluator.evaluate(result, case).metrics}


def _evaluate_with_layout_adapter(case: Any, result: Any, has_boxes: bool) -> dict[str, Any]:
    """Score the boxes of `result` as the official runner does, through its pipeline's layout adapter."""
    # True, the `eval_mode`, selects cross-evaluation: a "parse" result is scored on a layout test case.
    evaluation = EvaluationRunner(Path())._evaluate_single(result, case, _LAYOUT_EVALUATOR, True)
    if evaluation.success:
        return {metric.metric_name: metric for metric in evaluation.metrics}
    # An "infra failure" is an error in the scorer, not in the prediction. Adapters also report one for a result
    # that has no boxes (`layout_pages`). Such a result must score zero, as an empty prediction does.
    if _is_infra_failure(evaluation) and (has_boxes or "layout_pages" not in str(evaluation.error)):
        raise UserError(
            f"the layout adapter for the pipeline `{result.pipeline_name}` failed ({evaluation.error}). "
            "Use a scorer version that supports this pipeline, or save the predictions as JSON Lines."
        )
    return evaluate(case, Prediction(key="", markdown=""))


def _require_image_size(case: Any, prediction: Prediction) -> None:
    """Raise `UserError` if the layout score depends on an aspect ratio that `prediction` does not give."""
    has_rotation = any(prediction.rotations or ()) or any(rule.r for rule in case.get_layout_rules())
    if has_rotation and not prediction.image_size and any(block.box for block in prediction.blocks):
        raise UserError(
            "the page has a rotated box, whose score depends on the aspect ratio, but the prediction has no "
            "`image_size`. Add `image_size: [width, height]` to its row, or add the page's source to the dataset."
        )
