"""Write parseproof's synthetic sample pages as an OmniDocBench dataset: OmniDocBench.json and an images directory."""

from pathlib import Path
from typing import Any

import pymupdf

from parseproof.sample.ground_truth import SampleElement
from parseproof.sample.pages import build_sample_pages
from parseproof.storage import write_json

DPI = 200

# OmniDocBench's `category_type` for each element class of the sample pages.
_CATEGORY_TYPE_BY_LABEL = {
    "Title": "title",
    "Section-header": "title",
    "Text": "text_block",
    "List-item": "text_block",
    "Caption": "figure_caption",
    "Footnote": "page_footnote",
    "Page-header": "header",
    "Page-footer": "footer",
    "Formula": "equation_isolated",
    "Table": "table",
    "Chart": "figure",
}


def write_sample(root: Path) -> None:
    (root / "images").mkdir(parents=True, exist_ok=True)
    annotations = []
    for page in build_sample_pages():
        with pymupdf.open(stream=page.pdf) as document:
            image = document[0].get_pixmap(dpi=DPI)
        name, size = f"{page.name}.jpg", (image.width, image.height)
        image.pil_save(root / "images" / name, quality=92)
        annotations.append(
            {
                "layout_dets": [  # the page's annotated elements
                    _build_layout_element(element, order, *size) for order, element in enumerate(page.elements, 1)
                ],
                "page_info": {
                    "image_path": name,
                    "page_no": 0,
                    "width": image.width,
                    "height": image.height,
                    "page_attribute": {"language": "english"},
                },
                "extra": {"relation": []},  # links between elements, such as a figure and its caption
            }
        )
    write_json(root / "OmniDocBench.json", annotations)


def _build_layout_element(element: SampleElement, order: int, width: int, height: int) -> dict[str, Any]:
    """Return the annotation of `element`. `order` is its position in reading order; the page's size is in pixels."""
    box = element.box
    corners = [(box.x1, box.y1), (box.x2, box.y1), (box.x2, box.y2), (box.x1, box.y2)]
    content = {
        "Table": {"html": element.markdown, "latex": ""},
        "Formula": {"latex": f"$$\n{element.latex}\n$$"},
        "Chart": {},
        "List-item": {"text": element.markdown},  # unlike `element.text`, this has the bullet or number
    }.get(element.label, {"text": element.text})
    return {
        "category_type": _CATEGORY_TYPE_BY_LABEL[element.label],
        "poly": [round(value, 1) for x, y in corners for value in (x * width, y * height)],
        "ignore": False,
        "order": order,
        "anno_id": order,
        **content,
    }
