"""Convert a prediction to a result record: the input of ParseBench's scorer, and the content of a `.result.json` file.

The keys are those of its `InferenceResult` schema. There, `example_id` identifies the page, `md` is Markdown, and a
box has `x`, `y`, `w` and `h` as fractions of the page, and a rotation `r` in degrees.
"""

from typing import Any

from parseproof.document.block import Block
from parseproof.formats.predictions import Prediction
from parseproof.suites.parsebench.annotations import LAYOUT_CLASSES, get_layout_class

# The parser's name in a record. For a vendor's name, the scorer would read boxes with that vendor's format adapter.
_PIPELINE_NAME = "parseproof"
_PLACEHOLDER_TIME = "2000-01-01T00:00:00"  # the schema requires timestamps, which do not affect scores


def build_record(example_id: str, prediction: Prediction, task: str = "parse") -> dict[str, Any]:
    """Return the record that the scorer receives. `task` is "parse" or "layout_detection".

    If the prediction was imported from such a record, `prediction.native` has the original. That is returned, so that
    the vendor's adapter applies. Only missing fields are added, such as `raw_output` in the leaderboard's records.
    """
    defaults = {
        "raw_output": {},
        "started_at": _PLACEHOLDER_TIME,
        "completed_at": _PLACEHOLDER_TIME,
        "latency_in_ms": 0,
    }
    if prediction.native:
        return defaults | prediction.native
    output = _build_parse_output(prediction) if task == "parse" else _build_layout_output(prediction)
    return {
        "request": {"example_id": example_id, "source_file_path": example_id, "product_type": task},
        "pipeline_name": _PIPELINE_NAME,
        "product_type": task,
        "output": {"task_type": task, "example_id": example_id, "pipeline_name": _PIPELINE_NAME, **output},
        **defaults,
    }


def build_inference_result(example_id: str, category: str, prediction: Prediction) -> dict[str, Any]:
    """Return the record for a page of ParseBench 1, whose `layout` category takes a layout detector's output."""
    return build_record(example_id, prediction, "layout_detection" if category == "layout" else "parse")


def _build_parse_output(prediction: Prediction) -> dict[str, Any]:
    def join_block_text(label: str) -> str:
        return "\n".join(block.text for block in prediction.blocks if block.label == label)

    width, height = prediction.image_size or (None, None)
    rotations = prediction.rotations or [0] * len(prediction.blocks)
    page = {
        "page_number": 1,
        "width": width,
        "height": height,
        "md": prediction.markdown,
        "page_header_markdown": join_block_text("Page-header"),
        "page_footer_markdown": join_block_text("Page-footer"),
        "items": list(map(_build_layout_item, prediction.blocks, rotations, strict=True)),
    }
    return {"markdown": prediction.markdown, "layout_pages": [page] if prediction.blocks else []}


def _build_layout_item(block: Block, rotation: float) -> dict[str, Any]:
    box, class_name = block.box, get_layout_class(block.label)
    item: dict[str, Any] = {"type": class_name, "value": block.text}
    if not box:
        return item
    box_record = {"x": box.x1, "y": box.y1, "w": box.width, "h": box.height, "r": rotation or None, "label": class_name}
    return item | {"bbox": box_record, "layout_segments": [box_record]}


def _build_layout_output(prediction: Prediction) -> dict[str, Any]:
    """Build a layout detector's output. Its boxes are in pixels; the image size matters only if a box is rotated."""
    width, height = prediction.image_size or (1, 1)
    rotations = prediction.rotations or [0] * len(prediction.blocks)
    boxes = [
        {
            "bbox": [block.box.x1 * width, block.box.y1 * height, block.box.x2 * width, block.box.y2 * height],
            "r": rotation or None,
            "score": 1.0,  # the confidence
            "label": str(LAYOUT_CLASSES.index(get_layout_class(block.label))),
            "page": 1,
            "content": _build_content(block),
        }
        for block, rotation in zip(prediction.blocks, rotations, strict=True)
        if block.box
    ]
    # For this `model`, the scorer reads each label as an index into `LAYOUT_CLASSES`.
    return {"model": "yolo_doclaynet", "image_width": width, "image_height": height, "predictions": boxes}


def _build_content(block: Block) -> dict[str, str] | None:
    if block.label in ("Picture", "Formula"):
        return None
    return {"type": "table", "html": block.text} if block.label == "Table" else {"type": "text", "text": block.text}
