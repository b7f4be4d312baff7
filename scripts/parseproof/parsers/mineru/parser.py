"""Request a page's layout from MinerU, then the content of each block.

The responses are combined into one, whose text is the JSON list that MinerU's own client library would return.
"""

import asyncio

import msgspec
from msgspec import structs

from parseproof.document.page import Page
from parseproof.formats.replies import TRUNCATED_FINISH_REASONS, Reply
from parseproof.parsers import Ask, Exchanges, PageSource, await_or_none
from parseproof.parsers.mineru import grammar

_END_TOKEN = "<|im_end|>"  # ends a message in the model's chat template


async def read(page: PageSource, ask: Ask, mode: str) -> Exchanges:
    """Send the page's image and then each block's crop through `ask`, and return one combined response.

    `ask` sends a request of the named pass (a prompt in parser.yaml), or returns its cached response. `mode` is unused.
    """
    from parseproof.parsers.mineru import helper  # the vendor's package is only in this parser's environment

    image = await page.image()
    if image.blank:
        return Exchanges(await ask("layout", image))  # returns an empty response without sending a request
    layout = await ask("layout", await asyncio.to_thread(helper.prepare_layout_image, image))
    # With the option `image_analysis`, pictures and charts are cropped and requested too.
    blocks, crops = await asyncio.to_thread(
        helper.extract_crops, image, layout.text.removesuffix(_END_TOKEN), ask.options["image_analysis"]
    )
    crop_replies = await asyncio.gather(*(await_or_none(ask(crop.pass_name, crop.image)) for crop in crops))
    for crop, reply in zip(crops, crop_replies, strict=True):
        blocks[crop.block_index]["content"] = reply and reply.text.removesuffix(_END_TOKEN)

    replies = [layout, *filter(None, crop_replies)]
    return Exchanges(  # `raw_out` is the response's text, and `repairs` names the corrections that were applied
        structs.replace(
            layout,
            raw_out=msgspec.json.encode(await asyncio.to_thread(helper.postprocess_blocks, blocks)).decode(),
            finish_reason=next(
                (reply.finish_reason for reply in replies if reply.finish_reason in TRUNCATED_FINISH_REASONS), "stop"
            ),
            prompt_tokens=sum(reply.prompt_tokens for reply in replies),
            completion_tokens=sum(reply.completion_tokens for reply in replies),
            repairs=sorted({repair for reply in replies for repair in reply.repairs})
            + ["rotation"] * bool(image.rotation),
            first_raw_out=None,  # the layout response from before a retry does not apply to the combined one
            rotation=image.rotation,
            image_size=image.size,
        )
    )


def decode(reply: Reply) -> Page:
    """Decode the combined response, which is a JSON list of blocks, into the page's elements."""
    return grammar.decode(reply.text)
