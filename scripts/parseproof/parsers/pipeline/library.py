"""Run the parsers of the parse-bench package, unmodified. This module runs in the `pipelines` Python environment.

In parse-bench, a provider is the client of one parsing library or service, a pipeline is a provider with its settings,
and a layout adapter extracts the bounding boxes from a provider's result.

`parse_bench` is the installed release, or the git checkout that the model's `checkout` setting selects. The names
`fetch` and `normalise` are hashed into the response cache's keys, so renaming them would repeat paid requests.
"""

import difflib
import inspect
import json
import logging
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from functools import cache
from logging.handlers import BufferingHandler
from typing import Any

from parse_bench.evaluation.layout_adapters import create_layout_adapter_for_result
from parse_bench.evaluation.layout_label_mappers import project_layout_predictions
from parse_bench.inference import providers
from parse_bench.inference.pipelines import get_pipeline, list_pipelines
from parse_bench.inference.providers.registry import _PROVIDER_REGISTRY
from parse_bench.schemas.pipeline_io import InferenceRequest, RawInferenceResult
from parse_bench.schemas.product import ProductType

from parseproof.errors import UserError

# Providers that run on the local CPU. The others call a hosted service.
_LOCAL_PROVIDERS = (
    "indra",
    "liteparse",
    "marker",
    "markitdown",
    "opendataloader",
    "pdf_inspector",
    "pymupdf",
    "pypdf",
    "tesseract",
    "warp_ingest",
)
# Captures the name of an environment variable that a provider's source code reads.
_ENVIRONMENT_LOOKUP = re.compile(r"""(?:getenv|environ\.get)\(\s*["'](\w+)""")
_PLACEHOLDER_TIME = datetime(2000, 1, 1)  # parse-bench requires timestamps, which do not affect the result
# The provider for the KDL-Frontier model only logs a failed request, and returns the page without that region's text.
_KDL_LOGGER = logging.getLogger("kdl_frontier_nano")
_KDL_FAILURE_PREFIXES = ("4xx from endpoint", "stage request failed")

# By default, the provider for the OCRia-1 model requests boxes only for pages in the benchmark's `layout` category.
# A parser never sees a page's category, so request them for all pages.
os.environ.setdefault("OCRIA_GROUNDING", "all")


def check(options: dict[str, Any]) -> dict[str, bool]:
    """Raise `UserError` unless the pipeline in `options` exists and is configured.

    In the result, `hosted` is True if the pipeline calls a remote service instead of using the local CPU.
    """
    name = options["pipeline"]
    pipeline_names = [
        candidate for candidate in list_pipelines() if get_pipeline(candidate).product_type == ProductType.PARSE
    ]
    if name not in pipeline_names:
        suggestions = ", ".join(difflib.get_close_matches(str(name), pipeline_names, n=5, cutoff=0.3))
        raise UserError(
            f"parse-bench has no parsing pipeline `{name}`. The nearest names are: {suggestions}. "
            "A pipeline that is newer than release 1.0.4 needs `checkout: true` in the model's config."
        )
    provider_name = get_pipeline(name).provider_name
    try:
        _get_provider(name)
    except Exception as error:  # some providers raise AttributeError for a missing environment variable
        if provider_name not in _PROVIDER_REGISTRY:  # newer releases fill the registry in `create_provider`
            raise UserError(
                f"The pipeline `{name}` needs a package that parseproof does not install. "
                "Install the package in your own environment, and run the parser with the model setting `command`."
            ) from None
        source = inspect.getsource(sys.modules[_PROVIDER_REGISTRY[provider_name].__module__])
        variables = dict.fromkeys(_ENVIRONMENT_LOOKUP.findall(source))
        cause = f" ({error})" if isinstance(error, providers.ProviderError) else ""
        raise UserError(
            f"The pipeline `{name}` is not configured{cause}. "
            f"Set those of its environment variables that apply: {', '.join(variables)}."
        ) from None
    return {"hosted": not provider_name.startswith(_LOCAL_PROVIDERS)}


def fetch(path: str, pipeline_name: str) -> dict[str, Any]:
    """Run the pipeline `pipeline_name` on the page file at `path`.

    Return a dict with `reply` (the raw output as JSON) or `fault` (an error message). It also has `dollars` (the cost,
    if reported), or a failed request's HTTP `status`.
    """
    try:
        with _raise_logged_failures():
            raw_result = _get_provider(pipeline_name).run_inference(get_pipeline(pipeline_name), _build_request(path))
    except providers.ProviderError as error:
        return _build_error_result(error)
    output = raw_result.model_dump(mode="json", include={"raw_output"})["raw_output"]
    pages = output.get("pages") if isinstance(output.get("pages"), list) else []
    # Some providers record a page's failure in their result, and would normalize it to an empty page.
    if page_error := next((page["error"] for page in pages if isinstance(page, dict) and page.get("error")), None):
        return {"fault": str(page_error), "dollars": output.get("cost_usd")}
    return {"reply": json.dumps(output), "dollars": output.get("cost_usd")}


def normalise(path: str, pipeline_name: str, raw_output: str) -> str:
    """Convert the `raw_output` that `fetch` returned to JSON with the page's Markdown and blocks."""
    raw_result = RawInferenceResult(
        request=_build_request(path),
        pipeline=get_pipeline(pipeline_name),
        pipeline_name=pipeline_name,
        product_type=ProductType.PARSE,
        raw_output=json.loads(raw_output),
        started_at=_PLACEHOLDER_TIME,
        completed_at=_PLACEHOLDER_TIME,
        latency_in_ms=0,
    )
    result = _get_provider(pipeline_name).normalize(raw_result)
    return json.dumps({"markdown": result.output.markdown, "blocks": _extract_blocks(result)}, ensure_ascii=False)


@cache
def _get_provider(name: str) -> Any:
    return providers.create_provider(get_pipeline(name))


@contextmanager
def _raise_logged_failures() -> Iterator[None]:
    """Raise a provider error for a request failure that was only logged, so that the incomplete page is not cached."""
    handler = BufferingHandler(sys.maxsize)
    _KDL_LOGGER.addHandler(handler)
    try:
        yield
    finally:
        _KDL_LOGGER.removeHandler(handler)
    for message in (record.getMessage() for record in handler.buffer):
        if message.startswith(_KDL_FAILURE_PREFIXES):
            is_permanent = message.startswith("4xx")
            raise (providers.ProviderPermanentError if is_permanent else providers.ProviderTransientError)(message)


def _build_request(path: str) -> Any:
    return InferenceRequest(example_id="page", source_file_path=path, product_type=ProductType.PARSE)


def _build_error_result(error: Exception) -> dict[str, Any]:
    """Convert `error` to the failure result of `fetch`, whose `status` determines whether the request is retried.

    An HTTP status takes precedence over the error's class, because some providers raise every error as permanent.
    """
    for cause in _iterate_causes(error):
        response = getattr(cause, "response", None)
        if isinstance(status := getattr(response, "status_code", getattr(cause, "status_code", None)), int):
            headers = {name.lower(): value for name, value in getattr(response, "headers", {}).items()}
            return {"fault": str(error), "status": status, "headers": headers}
    # No cause has an HTTP status, so use the one that best matches the error's class, or 0 if none does.
    status_by_error_type = {
        providers.ProviderRateLimitError: 429,
        providers.ProviderTransientError: 500,
        providers.ProviderConfigError: 401,
    }
    return {
        "fault": str(error),
        "status": next((code for error_type, code in status_by_error_type.items() if isinstance(error, error_type)), 0),
    }


def _iterate_causes(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__cause__


def _extract_blocks(result: Any) -> list[dict[str, Any]]:
    """Return the boxes and classes that ParseBench's evaluator would see, each with its text."""
    adapter = create_layout_adapter_for_result(result)
    with suppress(ValueError):  # adapters raise this for a result without boxes
        layout: Any = adapter.to_layout_output(result)
        sides = (layout.image_width, layout.image_height) * 2
        # An attribution block is a predicted box with its text.
        text_by_box = {
            _round_corners(block.bbox_xyxy): block.text
            for block in adapter.to_attribution_blocks(layout, page_number=1)
        }
        for table in (
            prediction for prediction in layout.predictions if prediction.content and prediction.content.type == "table"
        ):
            text_by_box[_round_corners([corner / side for corner, side in zip(table.bbox, sides, strict=True)])] = (
                table.content.html
            )
        # Map the provider's labels to ParseBench's "canonical" class names, limited to the 11 "core" classes.
        projected = project_layout_predictions(result, layout, evaluation_view="core", target_ontology="canonical")
        return [
            {
                "label": prediction["class_name"],
                "box": (box := _round_corners(prediction["bbox"])),
                "text": text_by_box.get(box, ""),
            }
            for prediction in projected
        ]
    return []


def _round_corners(corners: list[float]) -> tuple[float, ...]:
    return tuple(round(corner, 6) for corner in corners)
