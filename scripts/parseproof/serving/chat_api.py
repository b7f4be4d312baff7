"""The subset of the OpenAI chat API that parseproof's built-in servers share, with errors in vLLM's format."""

import base64
import logging
from collections.abc import Awaitable, Callable
from typing import Protocol

import msgspec
from aiohttp import web

from parseproof.errors import UserError

logger = logging.getLogger(__name__)

_MAX_REQUEST_BYTES = 256 * 2**20


class TextPart(msgspec.Struct, tag="text"):
    text: str


class ImageUrl(msgspec.Struct):
    url: str


class ImagePart(msgspec.Struct, tag="image_url"):
    image_url: ImageUrl


class ChatMessage(msgspec.Struct):
    content: str | list[TextPart | ImagePart]
    role: str = "user"

    @property
    def parts(self) -> list[TextPart | ImagePart]:
        return [TextPart(self.content)] if isinstance(self.content, str) else self.content


class _RequestBody(Protocol):
    model: str


def create_chat_app[Body: _RequestBody](
    served_name: str, body_type: type[Body], create_completion: Callable[[Body], Awaitable[web.Response]]
) -> web.Application:
    """Serve one model under the name `served_name`. Decode each request as `body_type` for `create_completion`.

    A malformed request or a `UserError` becomes HTTP 400, and any other exception becomes HTTP 500.
    """

    async def handle_health(_: web.Request) -> web.Response:
        return web.Response()

    async def handle_models(_: web.Request) -> web.Response:
        model = {"id": served_name, "object": "model", "created": 0, "owned_by": "parseproof"}
        return web.json_response({"object": "list", "data": [model]})

    async def handle_completion(request: web.Request) -> web.Response:
        try:
            body = msgspec.json.decode(await request.read(), type=body_type)
            if body.model != served_name:
                message = f"The model `{body.model}` does not exist. Set `model` to `{served_name}`."
                return _build_error_response(404, "NotFoundError", message)
            return await create_completion(body)
        except (msgspec.DecodeError, UnicodeDecodeError, UserError, web.HTTPRequestEntityTooLarge) as error:
            return _build_error_response(400, "BadRequestError", str(error))
        except Exception as error:
            logger.exception("A chat completion request failed.")
            return _build_error_response(500, "InternalServerError", f"{type(error).__name__}: {error}")

    app = web.Application(client_max_size=_MAX_REQUEST_BYTES)
    app.add_routes(
        [
            web.get("/health", handle_health),
            web.get("/v1/models", handle_models),
            web.post("/v1/chat/completions", handle_completion),
        ]
    )
    return app


def decode_data_url(url: str) -> bytes:
    """Return the image file in the `data:` URL `url`. Any other URL is rejected, so that no server fetches one."""
    if not url.startswith("data:"):
        raise UserError("`image_url.url` must be a base64 `data:` URL.")
    try:
        return base64.b64decode(url.partition(",")[2], validate=True)
    except ValueError as error:
        raise UserError(f"Failed to load image: {error}. Send it as a base64 `data:` URL.") from error


def _build_error_response(status: int, error_type: str, message: str) -> web.Response:
    error = {"message": message, "type": error_type, "param": None, "code": status}
    return web.json_response({"error": error}, status=status)
