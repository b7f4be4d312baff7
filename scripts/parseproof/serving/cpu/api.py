"""The chat completions API of the server that runs a Transformers model on the CPU. It does not import PyTorch."""

import asyncio
import io
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from threading import Event
from typing import Annotated, Any, NamedTuple

from aiohttp import web
from msgspec import Meta, Struct
from PIL import Image

from parseproof.errors import UserError
from parseproof.serving.chat_api import ChatMessage, TextPart, create_chat_app, decode_data_url

PositiveInt = Annotated[int, Meta(ge=1)]


class RepetitionDetection(Struct, forbid_unknown_fields=True):
    """Stop when the output ends in `min_count` copies of a pattern. The pattern's sizes are in tokens."""

    max_pattern_size: PositiveInt
    min_count: Annotated[int, Meta(ge=2)]
    min_pattern_size: PositiveInt = 1

    def has_repetition(self, token_ids: Sequence[int]) -> bool:
        # The tokens repeat with period `size` if they equal themselves shifted by `size`.
        max_size = min(self.max_pattern_size, len(token_ids) // self.min_count)
        return any(
            token_ids[-size * self.min_count : -size] == token_ids[-size * (self.min_count - 1) :]
            for size in range(self.min_pattern_size, max_size + 1)
        )


class Sampling(Struct, kw_only=True, forbid_unknown_fields=True):
    """The sampling fields of a chat request, with the meaning that vLLM gives them.

    An unsupported field is rejected: if it were ignored, a run would record settings that had no effect.
    """

    max_tokens: PositiveInt | None = None
    temperature: Annotated[float, Meta(ge=0)] = 1
    top_p: Annotated[float, Meta(gt=0, le=1)] = 1
    top_k: Annotated[int, Meta(ge=-1)] = 0  # 0 and -1 both mean no limit
    repetition_penalty: Annotated[float, Meta(gt=0)] = 1
    seed: int | None = None
    skip_special_tokens: bool = True
    repetition_detection: RepetitionDetection | None = None


class Generation(NamedTuple):
    text: str
    finish_reason: str
    prompt_tokens: int
    completion_tokens: int


# Runs the model on messages in the Transformers chat format. The `Event` signals cancellation, and the function must
# then return or raise promptly.
Generate = Callable[[list[dict[str, Any]], Sampling, Event], Generation]


class _CompletionBody(Sampling, kw_only=True):
    model: str
    messages: list[ChatMessage]


def create_app(served_name: str, generate: Generate) -> web.Application:
    """Serve `generate` as the model `served_name`, one request at a time."""
    executor = ThreadPoolExecutor(1)

    async def create_completion(body: _CompletionBody) -> web.Response:
        cancelled = Event()
        messages = [_convert_message(message) for message in body.messages]
        try:
            result = await asyncio.wrap_future(executor.submit(generate, messages, body, cancelled))
        finally:
            cancelled.set()  # after a client timeout, the retry must not queue behind the abandoned request
        choice = {"message": {"role": "assistant", "content": result.text}, "finish_reason": result.finish_reason}
        usage = {"prompt_tokens": result.prompt_tokens, "completion_tokens": result.completion_tokens}
        return web.json_response({"model": served_name, "choices": [choice], "usage": usage})

    return create_chat_app(served_name, _CompletionBody, create_completion)


def _convert_message(message: ChatMessage) -> dict[str, Any]:
    """Return `message` in the Transformers chat format."""
    content = [
        {"type": "text", "text": part.text}
        if isinstance(part, TextPart)
        else {"type": "image", "image": _decode_image(part.image_url.url)}
        for part in message.parts
    ]
    return {"role": message.role, "content": content}


def _decode_image(url: str) -> Image.Image:
    """Decode a `data:` URL here, since Transformers would fetch any other URL or open a path."""
    try:
        return Image.open(io.BytesIO(decode_data_url(url))).convert("RGB")
    except (OSError, ValueError, Image.DecompressionBombError) as error:
        raise UserError(f"Failed to load image: {error}") from error
