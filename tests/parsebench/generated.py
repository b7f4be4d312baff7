"""Generated predictions and annotations for the ParseBench tests."""

import pymupdf

from benchmarks.parsebench_set import generate_noisy_prediction
from parseproof.document.block import Block
from parseproof.document.box import Box
from parseproof.formats.predictions import Prediction
from parseproof.storage import write_json, write_rows
from parseproof.suites.parsebench.annotations import LAYOUT_CLASSES, AnnotationRow

IMAGE_SIZE = (875, 1240)
ROTATED_SOURCE = "docs/layout/rotated.pdf"
# The horizontal box equals the vertical one after a 90-degree rotation, but only on a page with a 2:1 aspect ratio.
HORIZONTAL_BOX = Box(0.4, 0.49, 0.6, 0.51)
VERTICAL_BOX = Box(0.495, 0.3, 0.505, 0.7)


def mutate_prediction(elements, random):
    """Return a prediction with wrong words, missing rows and elements, a swap, and two moved and relabelled boxes."""
    blocks = generate_noisy_prediction("", elements, random, error_rate=0.1).blocks
    index = random.randrange(len(blocks) - 1)
    blocks[index : index + 2] = blocks[index + 1], blocks[index]
    for index in random.sample(range(len(blocks)), 2):
        box = Box.from_corners(*(corner + random.uniform(-0.02, 0.02) for corner in blocks[index].box))
        blocks[index] = Block(random.choice([*LAYOUT_CLASSES, "Chart", "Code"]), box, blocks[index].text)
    return Prediction(key="", markdown="\n\n".join(block.text for block in blocks), blocks=blocks)


def write_official_results(predictions, output_directory):
    """Write a `.result.json` file for each source in `predictions`, independently of the adapter under test."""
    for source, prediction in predictions.items():
        example_id = source.removeprefix("docs/").rpartition(".")[0]
        task, output = "parse", {"markdown": prediction.markdown}
        if example_id.startswith("layout"):
            task, rotations = "layout_detection", prediction.rotations or [None] * len(prediction.blocks)
            output = {
                "model": "oi_parser_layout",
                "image_width": IMAGE_SIZE[0],
                "image_height": IMAGE_SIZE[1],
                "predictions": list(map(build_detection, prediction.blocks, rotations, strict=True)),
            }
        result = {
            "request": {"example_id": example_id, "source_file_path": source, "product_type": task},
            "output": {"task_type": task, "example_id": example_id, "pipeline_name": "outside", **output},
            "pipeline_name": "outside",
            "product_type": task,
            "raw_output": {},
            "latency_in_ms": 0,
            **dict.fromkeys(["started_at", "completed_at"], "2020-01-01T00:00:00"),
        }
        write_json(output_directory / f"{example_id}.result.json", result)


def build_detection(block, rotation):
    content = {"type": "table", "html": block.text} if block.label == "Table" else {"type": "text", "text": block.text}
    return {
        "bbox": [corner * size for corner, size in zip(block.box, IMAGE_SIZE * 2, strict=True)],
        "r": rotation,
        "label": "Picture" if block.label == "Chart" else block.label,
        "content": None if block.label in ("Picture", "Formula") else content,
        "score": 1,
        "page": 1,
    }


def write_layout_dataset(root, box, rotation):
    """Write a dataset of one 2:1 page, whose only layout rule has `box` and `rotation`."""
    (root / ROTATED_SOURCE).parent.mkdir(parents=True)
    with pymupdf.open() as document:
        document.new_page(width=480, height=240)
        document.save(root / ROTATED_SOURCE)
    rule = {"bbox": [box.x1, box.y1, box.width, box.height], "canonical_class": "Text", "ro_index": 0, "r": rotation}
    write_rows(root / "layout.jsonl", [AnnotationRow(pdf=ROTATED_SOURCE, type="layout", rule=rule, page=1)])
    return root
