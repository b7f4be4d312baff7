"""Decode Nemotron's responses as NVIDIA's pipeline does, bugs included, to reproduce its published scores.

This package replaces the default decoder when predictions follow the ParseBench benchmark's conventions.
docs/postprocessing.md lists the differences. `encode` writes blocks back in the model's response format.
"""

from parseproof.document.page import Page
from parseproof.formats.replies import CropReply, Reply
from parseproof.parsers.nemotron.published import blocks
from parseproof.parsers.nemotron.published.blocks import encode
from parseproof.parsers.nemotron.published.steps import revise

__all__ = ["decode", "encode", "revise"]


def decode(reply: Reply) -> Page:
    """Decode the model's response for a page, or for a table or chart cropped from it, into elements.

    Their text is verbatim. `revise` converts it to Markdown after the crops' elements are merged into the page's.
    """
    return blocks.decode_crop(reply.text, reply.label) if isinstance(reply, CropReply) else blocks.decode(reply.text)
