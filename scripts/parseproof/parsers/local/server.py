"""The HTTP interface of `local`, the built-in OCR parser.

It is an OpenAI-compatible server that accepts the prompts of the Nemotron Parse model.
"""

from collections.abc import Awaitable, Callable
from typing import Any

import msgspec
from aiohttp import web

from parseproof.errors import UserError
from parseproof.parsers.nemotron.tokens import DETECTION_PROMPT, PARSE_PROMPT
from parseproof.serving.chat_api import ChatMessage, ImagePart, TextPart, create_chat_app, decode_data_url

MODEL_NAME = "local"
# Whether each supported prompt requests the text of the page's elements, or only their boxes.
WITH_TEXT_BY_PROMPT = {PARSE_PROMPT: True, DETECTION_PROMPT: False}
ZERO_USAGE = {"prompt_tokens": 0, "completion_tokens": 0, "total_tokens": 0}

PageReader = Callable[[bytes, bool], Awaitable[str]]  # (image, with_text) -> response text


class CompletionRequest(msgspec.Struct):
    """A chat completion request. Sampling parameters are ignored, because the parser is deterministic."""

    model: str
    messages: list[ChatMessage]
    stream: bool | None = False


def make_app(read_page: PageReader) -> web.Application:
    async def create_completion(request: CompletionRequest) -> web.Response:
        response_text = await read_page(*_parse_request(request))
        return _build_stream_response(response_text) if request.stream else _build_json_response(response_text)

    return create_chat_app(MODEL_NAME, CompletionRequest, create_completion)


def _parse_request(request: CompletionRequest) -> tuple[bytes, bool]:
    """Return the request's image, and whether its prompt requests text as well as boxes."""
    parts = [part for message in request.messages for part in message.parts]
    prompt = "".join(part.text for part in parts if isinstance(part, TextPart))
    urls = [part.image_url.url for part in parts if isinstance(part, ImagePart)]
    if prompt not in WITH_TEXT_BY_PROMPT:
        raise UserError(f"The local parser does not support this prompt. Send {' or '.join(WITH_TEXT_BY_PROMPT)}.")
    if len(urls) != 1 or not urls[0].startswith("data:"):
        raise UserError("The request must contain exactly one `image_url`, which must be a base64 `data:` URL.")
    return decode_data_url(urls[0]), WITH_TEXT_BY_PROMPT[prompt]


def _build_json_response(response_text: str) -> web.Response:
    choice = {"index": 0, "message": {"role": "assistant", "content": response_text}, "finish_reason": "stop"}
    return web.json_response(_build_completion("chat.completion", choice))


def _build_stream_response(response_text: str) -> web.Response:
    """Send `response_text` as one chunk, because the parser produces no partial results."""
    choice = {"index": 0, "delta": {"role": "assistant", "content": response_text}, "finish_reason": "stop"}
    chunk = msgspec.json.encode(_build_completion("chat.completion.chunk", choice))
    return web.Response(body=b"data: %b\n\ndata: [DONE]\n\n" % chunk, content_type="text/event-stream")


def _build_completion(object_type: str, choice: dict[str, Any]) -> dict[str, Any]:
    return {
        "id": "chatcmpl-local",
        "object": object_type,
        "created": 0,
        "model": MODEL_NAME,
        "choices": [choice],
        "usage": ZERO_USAGE,
    }
