"""Crop blocks and post-process responses with the vendor's `mineru-vl-utils`. CPU-bound, so call these in a thread."""

from random import Random
from threading import Lock
from typing import Any, NamedTuple

from loguru import logger
from mineru_vl_utils.mineru_client import MinerUClientHelper
from mineru_vl_utils.post_process import table_image_processor

from parseproof.pages.views import View

logger.disable("mineru_vl_utils")  # it would print every page's layout

# The vendor's defaults, except that `prompts` maps each block type to a kind of request, a key of `passes` in
# parser.yaml, instead of to a prompt.
_HELPER = MinerUClientHelper(
    backend="images",  # not a real backend: any name but "http-client" leaves the images unencoded
    prompts={"table": "table", "equation": "formula", "image": "figure", "chart": "figure", "[default]": "text"},
    sampling_params={},
    layout_image_size=(1036, 1036),
    min_image_edge=28,
    max_image_edge_ratio=50,
    simple_post_process=False,
    handle_equation_block=True,
    abandon_list=False,
    abandon_paratext=False,  # keep headers, footers, page numbers and other text outside the body
    image_analysis=False,
    debug=False,
)
_RANDOM_LOCK = Lock()

VendorBlock = Any  # the vendor's ContentBlock, which is a dict


class Crop(NamedTuple):
    """The image of one block, and the request to send it with."""

    block_index: int
    pass_name: str  # a key of `passes` in parser.yaml
    image: View


def prepare_layout_image(page: View) -> View:
    """Resize the `page` image to the fixed size of the layout detection request."""
    return View.from_image(_HELPER.prepare_for_layout(page.render_pixels()))  # type: ignore[arg-type, unused-ignore]


def extract_crops(page: View, layout: str, image_analysis: bool) -> tuple[list[VendorBlock], list[Crop]]:
    """Parse the layout detection response `layout`, and return its blocks and their crops from the `page` image.

    With `image_analysis`, pictures and charts are cropped too.
    """
    blocks = _HELPER.parse_layout_output(layout)
    pixels = page.render_pixels()
    # The library masks each picture in a table with a random label. A seed keeps the crop and its cache key stable.
    with _RANDOM_LOCK:
        vars(table_image_processor)["random"] = Random(0)
        images: list[Any]
        images, pass_names, _, block_indices = _HELPER.prepare_for_extract(
            pixels, blocks, image_analysis=image_analysis
        )
    return blocks, list(map(Crop, block_indices, pass_names, map(View.from_image, images), strict=True))


def postprocess_blocks(blocks: list[VendorBlock]) -> list[dict[str, Any]]:
    return list(map(dict, _HELPER.post_process(blocks)))
