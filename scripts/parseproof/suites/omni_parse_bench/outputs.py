"""Convert a prediction to the benchmark's two outputs: the page's HTML, and labelled boxes."""

from typing import Any

from omni_parse_bench.harness.markdown import to_html

from parseproof.document.page import Kind
from parseproof.formats.predictions import Prediction

# The label for each element kind, as the benchmark's code assigns them for the model Nemotron Parse. Other kinds are
# labelled "text". "page_furniture" means page headers and footers.
LABEL_BY_KIND = {
    Kind.TITLE: "heading",
    Kind.HEADING: "heading",
    Kind.PAGE_HEADER: "page_furniture",
    Kind.PAGE_FOOTER: "page_furniture",
    Kind.LIST_ITEM: "list",
    Kind.CAPTION: "caption",
    Kind.FOOTNOTE: "footnote",
    Kind.FORMULA: "equation",
    Kind.CODE: "code",
    Kind.TABLE: "table",
    Kind.PICTURE: "figure",
    Kind.CHART: "figure",
}


def build_outputs(prediction: Prediction) -> dict[str, Any]:
    """Return `html` and `blocks`, with boxes as page fractions from 0 to 1.

    A prediction that was imported in the benchmark's own format has them in `native`, which is returned unchanged.
    """
    if isinstance(prediction.native, dict):
        return prediction.native
    blocks = [
        {
            "label": LABEL_BY_KIND.get(Kind(block.label), "text"),
            "bbox": [min(1.0, max(0.0, edge)) for edge in (box.x1, box.y1, box.x2, box.y2)],
            "text": block.text,
        }
        for block in prediction.blocks
        if (box := block.box)
    ]
    return {"html": to_html(prediction.markdown), "blocks": blocks}
