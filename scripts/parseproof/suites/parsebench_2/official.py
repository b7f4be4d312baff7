"""Call ParseBench 2's official loader and scorer, in whose identifiers "next" means ParseBench 2.

Import this only after `evaluator.select_scorer`, which selects the `parse_bench` package to import. The official runner
is not used, because it can call an LLM judge, and it excludes a failed page from the mean.
"""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

# The scorer imports these two modules only for a chart and for a page with boxes. Importing them here reports a
# missing dependency (`pandas`, `llama_cloud`) at once, and lets the forked workers share them.
import parse_bench.evaluation.metrics.parse.rules_chart
import parse_bench.inference.providers.parse.llamaparse_v2_normalization  # noqa: F401
from parse_bench.evaluation.metrics.parse.next_metrics import compute_next_metrics
from parse_bench.evaluation.next_score import combine_next_score
from parse_bench.schemas.pipeline_io import InferenceResult
from parse_bench.test_cases.loader import load_test_case

from parseproof.errors import UserError
from parseproof.formats.predictions import Prediction
from parseproof.suites.parsebench.records import build_record

__all__ = ["combine_next_score", "evaluate", "load_case"]


def load_case(files: dict[str, str]) -> Any:
    """Load a test case from `files`, which maps each annotation file's suffix to its text.

    The official loader reads only from disk, so `files` are written to a temporary directory. `page.pdf` is never
    created: the scorer would read its page size only for a prediction without boxes, which scores zero at any size.
    """
    with TemporaryDirectory() as directory:
        for suffix, text in files.items():
            Path(directory, f"page{suffix}").write_text(text, encoding="utf-8")
        return load_test_case(Path(directory, "page.pdf"), product_type_hint="parse")


def evaluate(case: Any, prediction: Prediction) -> dict[str, Any]:
    """Score `prediction` against the test case `case`, and return the `MetricValue`s by name."""
    result: Any = InferenceResult.model_validate(build_record(example_id="page", prediction=prediction))
    if result.output.task_type != "parse":  # the scorer would return no metric and no error
        raise UserError(
            f"the result's `task_type` is `{result.output.task_type}`, and ParseBench 2 scores only `parse`. "
            "Save its boxes in `layout_pages`, or as JSON Lines."
        )
    return {metric.metric_name: metric for metric in compute_next_metrics(result, case)}
