"""Read and write predictions in ParseBench's official format: one `<example ID>.result.json` file per page.

The structs declare the fields that are read from such a record, under ParseBench's names. In its terms, an example ID
identifies a page, and a pipeline is a parser. The pipeline's name selects the scorer's adapter: the code that converts
that vendor's boxes and labels to the scorer's. A layout detector is a model that returns boxes but no Markdown.
"""

import logging
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any
from unicodedata import normalize

import msgspec
from msgspec import UNSET, Struct, UnsetType

from parseproof.document.block import Block
from parseproof.document.box import Box
from parseproof.errors import UserError
from parseproof.formats.pages import CatalogPage
from parseproof.formats.predictions import PixelCount, Prediction
from parseproof.storage import read_json
from parseproof.suites.discovery import find_files_by_suffix
from parseproof.suites.parsebench.annotations import LAYOUT_CLASSES, get_example_id
from parseproof.suites.parsebench.records import build_inference_result

logger = logging.getLogger(__name__)

_CLASSES_SCORED_AS_TEXT = (
    "Code",
    "Document Index",
    "Form",
    "Key-Value Region",
    "Checkbox-Selected",
    "Checkbox-Unselected",
)
_CLASS_NAMES = (*LAYOUT_CLASSES, *_CLASSES_SCORED_AS_TEXT, "Chart", "Figure")
# These layout detectors label a box with a class index, and their first classes are `LAYOUT_CLASSES`.
_NUMERIC_LABEL_MODEL_PREFIXES = (
    "yolo_doclaynet",
    "docling_layout_",
    "layout_v3",
    "qwen3_vl_8b",
    "gemini_layout",
    "openai_layout",
    "anthropic_layout",
    "gemma4_layout",
    "openai_compatible_vlm_layout",
)
_MAX_NORMALIZED_COORDINATE = 2  # a larger coordinate is in page units (pixels or points), not a fraction of the page


def _normalize_label(label: str) -> str:
    return "".join(filter(str.isalnum, label.lower()))


_CLASS_BY_NORMALIZED_LABEL = {_normalize_label(name): name for name in _CLASS_NAMES}


class LayoutSegment(Struct):
    """A box: its left, top, width and height, and its rotation `r` in degrees."""

    x: float
    y: float
    w: float
    h: float
    r: float | None = None
    label: str | None = None


class LayoutPageItem(Struct):
    """An element that a parser found. Its text is in `value`, `html` or `md` (Markdown). It can have several boxes."""

    type: str = "Text"
    value: str = ""
    html: str = ""
    md: str = ""
    bbox: LayoutSegment | None = None
    layout_segments: list[LayoutSegment] = []


class LayoutPage(Struct):
    page_number: int = 1
    width: float | None = None
    height: float | None = None
    items: list[LayoutPageItem] = []


class DetectionContent(Struct):
    text: str = ""
    html: str = ""


class Detection(Struct):
    """A layout detector's box: its corners in pixels, and its rotation `r` in degrees."""

    bbox: tuple[float, float, float, float]
    label: str | int
    r: float | None = None
    page: int | None = None
    content: DetectionContent | None = None


class ResultOutput(Struct):
    markdown: str | None = None
    layout_pages: list[LayoutPage] = []
    # Only a layout detector's result has the remaining fields.
    model: str = ""
    image_width: PixelCount | None = None
    image_height: PixelCount | None = None
    predictions: list[Detection] = []

    def __post_init__(self) -> None:
        if self.markdown is None and not self.model:
            raise ValueError("Expected a parser's `markdown` or a layout detector's `model`")


class ResultRequest(Struct):
    example_id: str


class ResultRecord(Struct):
    request: ResultRequest
    output: ResultOutput
    pipeline_name: str | None = None
    product_type: str | None = None  # the task, such as "parse" or "layout_detection"


def saved_name(page: CatalogPage) -> str:
    """Return the path of the result file of `page`, relative to the predictions directory."""
    return f"{get_example_id(page.categories[0], page.source)}.result.json"


def build_result(page: CatalogPage, prediction: Prediction) -> dict[str, Any]:
    """Return the content of the file `saved_name(page)`: the record that the scorer receives for `prediction`."""
    category = page.categories[0]
    return build_inference_result(get_example_id(category, page.source), category, prediction)


def format_saved(page: CatalogPage, prediction: Prediction) -> dict[str, str]:
    """Return the result file's text by its path. A failed page gets no file, so the official runner scores it zero."""
    if prediction.status == "failed":
        return {}
    record = build_result(page, prediction)
    if not prediction.native:  # an imported official record is written unchanged
        # The official command skips every file whose `product_type` differs from the smallest file's, so all files
        # get one type. A layout detector's `output` has the same score under "parse" as under "layout_detection".
        record["product_type"] = record["request"]["product_type"] = "parse"
    return {saved_name(page): msgspec.json.encode(record).decode()}


def read_saved(path: Path, pages: list[CatalogPage]) -> tuple[list[Prediction], list[str]]:
    """Return the predictions below `path`, matched to `pages` by example ID, and the names of the unmatched files."""
    keys = map_example_ids_to_keys(pages)
    return read_result_files(path, lambda _, example_id: keys.get(normalize("NFC", example_id)), saved_name(pages[0]))


def read_result_files(
    directory: Path, find_key: Callable[[Path, str], str | None], example_file_name: str
) -> tuple[list[Prediction], list[str]]:
    """Return the predictions below `directory`, and the names of the files that match no page.

    `find_key` maps a file's path and its example ID to the page's key. `example_file_name` is for error messages.
    """
    files = find_files_by_suffix(directory, ".result.json", nested=True).values()
    if not files:
        raise UserError(
            f"{directory} contains no .result.json file, such as {example_file_name}. Specify the output directory "
            "of a ParseBench pipeline, or a JSON Lines file whose rows have `source` and `markdown`."
        )
    file_by_key: dict[str, Path] = {}
    predictions, unmatched_names = [], []
    for file in files:
        key = find_key(file, read_json(file, ResultRecord).request.example_id)
        if key is None:
            unmatched_names.append(file.relative_to(directory).as_posix())
        elif file_by_key.setdefault(key, file) != file:
            raise UserError(
                f"{file_by_key[key]} and {file} are results for the same page. Keep one of them in {directory}."
            )
        else:
            predictions.append(build_prediction(key, read_json(file, dict)))
    labels = {block.label for prediction in predictions if not prediction.native for block in prediction.blocks}
    if unknown_labels := labels - set(_CLASS_NAMES):
        logger.warning(
            "%s has boxes with labels that are not ParseBench classes: %s. They are scored as Text, because the "
            "results have no `pipeline_name` and `product_type` to select the scorer's label mapping for their parser.",
            directory,
            ", ".join(sorted(unknown_labels)),
        )
    return sorted(predictions, key=lambda prediction: prediction.key), unmatched_names


def build_prediction(key: str, record: dict[str, Any]) -> Prediction:
    """Convert an official result record. Raise `msgspec.ValidationError` if it is malformed.

    A record with `pipeline_name` and `product_type` is stored in `native` and scored unchanged. Reports then use
    `markdown` and `blocks` for display only.
    """
    result = msgspec.convert(record, ResultRecord)
    prediction = _convert_output(key, result.output)
    if result.pipeline_name and result.product_type:
        prediction.native = record
    return prediction


def map_example_ids_to_keys(pages: list[CatalogPage]) -> dict[str, str]:
    """Return each page's key by its example ID, in Unicode form NFC."""
    page_by_id: dict[str, CatalogPage] = {}
    for page in pages:
        for name in (normalize("NFC", get_example_id(category, page.source)) for category in page.categories):
            if page_by_id.setdefault(name, page) is not page:
                raise UserError(
                    f"{page_by_id[name].source} and {page.source} are both {name} in ParseBench's saved results. "
                    "Rename one, or give the predictions as a JSON Lines file whose rows have `source` and `markdown`."
                )
    return {name: page.key for name, page in page_by_id.items()}


def _convert_output(key: str, output: ResultOutput) -> Prediction:
    """Convert page 1 of `output`. As in the scorer, a size in `layout_pages` overrides the image's size."""
    first_pages = [page for page in output.layout_pages if page.page_number == 1]
    first_page = first_pages[0] if first_pages else LayoutPage()
    width, height = first_page.width or output.image_width, first_page.height or output.image_height
    image_size: tuple[int, int] | UnsetType = UNSET
    if width and height:
        image_size = (max(1, round(width)), max(1, round(height)))
    page_size = (width or 1, height or 1)
    regions: Sequence[Detection | LayoutSegment]
    if output.predictions:
        detections = [detection for detection in output.predictions if detection.page in (None, 1)]
        regions, blocks = detections, [_convert_detection(region, output.model, page_size) for region in detections]
    else:
        items = [item for page in first_pages for item in page.items]
        item_segments = [
            (item, segment) for item in items for segment in item.layout_segments or filter(None, [item.bbox])
        ]
        regions, blocks = [segment for _, segment in item_segments], _convert_segments(item_segments, page_size)
    return Prediction(
        key=key,
        markdown=output.markdown or "",
        blocks=blocks,
        image_size=image_size,
        rotations=[region.r or 0 for region in regions] if any(region.r for region in regions) else UNSET,
    )


def _convert_detection(detection: Detection, model: str, page_size: tuple[float, float]) -> Block:
    label = str(detection.label)
    if model.startswith(_NUMERIC_LABEL_MODEL_PREFIXES):
        label = {str(index): name for index, name in enumerate(LAYOUT_CLASSES)}.get(label, label)
    content = detection.content or DetectionContent()
    return _build_block(label, detection.bbox, page_size, content.html or content.text)


def _convert_segments(
    item_segments: list[tuple[LayoutPageItem, LayoutSegment]], page_size: tuple[float, float]
) -> list[Block]:
    is_in_page_units = any(
        max(segment.x + segment.w, segment.y + segment.h) > _MAX_NORMALIZED_COORDINATE for _, segment in item_segments
    )
    return [
        _build_block(
            segment.label or item.type,
            (segment.x, segment.y, segment.x + segment.w, segment.y + segment.h),
            page_size if is_in_page_units else (1, 1),
            item.value or item.html or item.md,
        )
        for item, segment in item_segments
    ]


def _build_block(label: str, corners: Sequence[float], page_size: tuple[float, float], text: str) -> Block:
    (x1, y1, x2, y2), (width, height) = corners, page_size
    box = Box(x1 / width, y1 / height, x2 / width, y2 / height)
    return Block(_CLASS_BY_NORMALIZED_LABEL.get(_normalize_label(label), label), box, text)
