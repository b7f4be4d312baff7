"""Request and decode a page with dots.mocr. Its boxes are in pixels of the image after the server has resized it."""

from parseproof.document.page import Page
from parseproof.formats.pages import Rendering
from parseproof.formats.replies import Reply
from parseproof.pages.sizes import round_size
from parseproof.parsers import read_once
from parseproof.parsers.layout.json_list import decode_json_page

# How the model's server resizes an image: each side becomes a multiple of 28, and the area stays within these limits.
_SERVER_RESIZE = Rendering(multiple=28, min_pixels=3136, max_pixels=11_289_600)

read = read_once  # sends the page's image to the model in one request, and returns the response


def decode(reply: Reply) -> Page:
    """Decode the model's response, which is a JSON list of blocks, into the page's elements."""
    size = reply.image_size
    resized_size = round_size(*size, _SERVER_RESIZE) if size and min(size) > 0 else None
    return decode_json_page(reply.text, resized_size)
