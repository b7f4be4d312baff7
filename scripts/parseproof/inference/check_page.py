"""Verifies a model server on the check page: a generated image with known text.

A misconfigured server often starts normally but returns corrupt output. This detects it before any real page is sent.
"""

import io
import logging
import re
from dataclasses import replace
from itertools import count, pairwise

from msgspec import structs
from PIL import Image, ImageDraw, ImageFont

from parseproof.document.page import Page
from parseproof.errors import UserError
from parseproof.formats.pages import Inspection, Rendering
from parseproof.formats.replies import TRUNCATED_FINISH_REASONS, CachedResponse
from parseproof.inference.backends.openai import OpenAIBackend
from parseproof.inference.page_loader import CachedPageSource
from parseproof.inference.page_requests import InferenceContext, PageRequester, encode_image
from parseproof.inference.requests import ChatRequest, Repairs
from parseproof.pages.images import load_encoded_page
from parseproof.pages.views import View
from parseproof.parsers import NoReplyError

logger = logging.getLogger(__name__)

CHECK_PAGE_LINES = (
    "Harbour Notice",
    "The northern lighthouse will close for repairs during October.",
    "Ferries should follow the yellow markers beside the island.",
    "Visitors can still reach the museum through the garden.",
)
_PAGE_SIZE_PIXELS = (1275, 1650)  # US Letter at 150 dpi
_MIN_WORD_PAIR_RECALL = 0.6  # the fraction of the page's adjacent word pairs that a valid response contains
_MAX_QUOTED_CHARACTERS = 200
# Byte-level BPE's symbols for a space and a newline, and SentencePiece's for a space and a raw byte.
_UNDECODED_TOKEN = re.compile(r"[ĠĊ▁]|<0x[0-9A-F]{2}>")
_SPECIAL_TOKENS_ADVICE = (
    "Check that the server returns special tokens: vLLM needs `skip_special_tokens: false` in the `sampling` of the "
    "model's `passes`, and llama-server needs `--special`."
)


def render_check_page() -> bytes:
    page = Image.new("RGB", _PAGE_SIZE_PIXELS, "white")
    drawing = ImageDraw.Draw(page)
    for index, line in enumerate(CHECK_PAGE_LINES):
        font_size = 52 if index == 0 else 30  # the first line is a title
        drawing.text((150, 180 + 90 * index), line, fill="black", font=ImageFont.load_default(font_size))
    buffer = io.BytesIO()
    page.save(buffer, "JPEG", quality=92)
    return buffer.getvalue()


class _CheckPageLoader:
    """The `PageLoader` of the check page. It ignores `rendering`."""

    key = "check page"

    async def render(self, rendering: Rendering | None) -> View:
        return View.from_page(load_encoded_page(render_check_page()))

    async def read_file(self) -> tuple[bytes, str]:
        return render_check_page(), ".jpg"

    async def get_inspection(self) -> Inspection:
        """Report the page as upright and not blank."""
        return Inspection(key=self.key)


async def verify_model(backend: OpenAIBackend, context: InferenceContext) -> None:
    """Parse the check page, and raise `UserError` unless the response is valid.

    This bypasses the response cache and the repairs (follow-up requests for bad responses), which would hide a defect.
    """

    async def send_uncached(request: ChatRequest, view: View) -> CachedResponse:
        return await backend.send_request(request, await encode_image(view), f"check {next(request_numbers)}")

    request_numbers, loader = count(1), _CheckPageLoader()
    parser, settings = context.parser, structs.replace(context.settings, repairs=Repairs())
    requester = PageRequester(loader.key, replace(context, settings=settings, send_chat_request=send_uncached))
    page_response = None
    try:
        # `parser.read` sends the page's requests. "single" is the basic mode, which every parser has.
        page_response = (await parser.read(CachedPageSource(loader, settings), requester, "single")).page
    except* NoReplyError:
        logger.info("The check page got no response.")
    # The hint is a sentence for errors if the server does not list the requested model name, and is otherwise empty.
    server, served_name_hint = backend.server, backend.served_name_hint
    if requester.error_message:
        raise server.build_error(
            f"The model server failed on the check page: {requester.error_message}.{served_name_hint}"
        )
    response_text = " ".join(response.content for _, response in requester.responses.values())
    diagnosis = _diagnose_response(
        response_text,
        parser.decode(page_response) if page_response else Page((), "empty"),
        is_truncated=page_response is not None and page_response.finish_reason in TRUNCATED_FINISH_REASONS,
        needs_special_tokens=any("skip_special_tokens" in template.sampling for template in settings.passes.values()),
    )
    if diagnosis:
        excerpt = server.redact(response_text)[:_MAX_QUOTED_CHARACTERS]
        raise UserError(f"{diagnosis}{served_name_hint} The response was {excerpt!r}.")


def _diagnose_response(response_text: str, page: Page, is_truncated: bool, needs_special_tokens: bool) -> str | None:
    """Return what is wrong with the response to the check page and how to fix it, or None if it is valid.

    `response_text` is all that the model returned, and `page` is what the parser decoded from it.
    """
    if token := _UNDECODED_TOKEN.search(response_text):
        return (
            f"The response to the check page contains the undecoded tokenizer symbol `{token[0]}`. The server loaded "
            "the wrong tokenizer class or decoder: use the Transformers version that the model's publisher specifies, "
            "and the model's own tokenizer files."
        )
    has_boxes = any(element.box for element in page.elements)
    # "ok" is a response that was decoded without errors, and "partial" one with some.
    has_structure = page.status == "ok" or (page.status == "partial" and has_boxes)
    if has_structure and _has_expected_text(" ".join(element.text for element in page.elements)):
        return None
    if is_truncated:
        return (
            "The response to the check page was truncated. Increase `max_tokens` in the model's `passes`, or, if the "
            "response loops, check the model's weights, `protocol` and prompt."
        )
    special_tokens_advice = f" {_SPECIAL_TOKENS_ADVICE}" if needs_special_tokens else ""
    if _has_expected_text(response_text):
        return (
            "The response to the check page has the expected text, but not the structure of the model's `protocol`."
            f"{special_tokens_advice} Check that `protocol` and the prompt match the model; for plain Markdown, set "
            "`protocol: markdown`."
        )
    return (
        f"The response to the check page does not contain its text.{special_tokens_advice} Check the model's weights, "
        "`protocol` and prompt; if the model is not meant to read plain text, set `check_page: false`."
    )


def _has_expected_text(text: str) -> bool:
    """Return whether `text` has most of the check page. Matching word pairs also detects missing spaces."""
    word_pairs = [pair for line in CHECK_PAGE_LINES for pair in pairwise(re.findall(r"\w+", line))]
    match_count = sum(bool(re.search(rf"{first}\s+{second}", text, re.IGNORECASE)) for first, second in word_pairs)
    return match_count >= _MIN_WORD_PAIR_RECALL * len(word_pairs)
