"""Sends one page's requests on behalf of a parser, and records their usage and failures.

A parser's entry point, `read(page, ask, mode)`, receives a `PageRequester` as `ask`, and calls it to send a request.
A pass is a kind of request, such as `page` or `crop`, with its own prompt and sampling settings. A mode, such as
`single` or `double`, selects the passes that the parser sends. A `Reply` is a response as the parser sees it.
"""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from parseproof.formats.replies import CachedResponse, Reply, Usage
from parseproof.inference.backends.retries import RequestError
from parseproof.inference.repairs import SendChatRequest, request_with_repairs
from parseproof.inference.requests import ChatRequest, EncodedImage, RequestSettings
from parseproof.pages.views import View
from parseproof.parsers import NoReplyError, PageSource, Parser


@dataclass(frozen=True)
class InferenceContext:
    """What all pages of a run share. The callables are `InferenceRunner`'s methods, with `settings` bound."""

    parser: Parser
    settings: RequestSettings
    send_chat_request: SendChatRequest
    # It takes a "module:function" name, the page file's content and suffix, the function's further arguments, and
    # whether the call counts as a request.
    run_program: Callable[[str, tuple[bytes, str], tuple[Any, ...], bool], Awaitable[CachedResponse]]


class PageRequester:
    """Implements `parsers.Ask` for one mode of one page."""

    def __init__(self, page_key: str, context: InferenceContext) -> None:
        self.options = context.settings.options  # the model's `options` in the config, which the parser reads
        self.responses: dict[str, tuple[str, CachedResponse]] = {}  # the pass name and the response, by cache key
        self._page_key, self._context = page_key, context
        self._errors: list[tuple[int, str]] = []  # the pass's index in `settings.passes`, and the message

    async def __call__(
        self, name: str, image: View, *, label: str = "", prompt: str | None = None, attempt: int = 0, **sampling: Any
    ) -> Reply:
        """Send `image` with the request template of the pass `name`.

        If the settings enable it, a response that loops or is truncated is repaired with further requests.
        `label`, a crop's class such as "Table", selects its prompt. `prompt` and `sampling` override the template.
        A new `attempt` number bypasses earlier attempts' cached responses. A blank image is not sent: it gets no text.
        """

        async def send_request(request: ChatRequest, view: View) -> CachedResponse:
            return await self._record_result(name, self._context.send_chat_request(request, view))

        if image.blank:
            return Reply(key=self._page_key, raw_out="", repairs=["blank"])
        settings = self._context.settings
        request = settings.passes[name].build_request(label, prompt, attempt).override_sampling(**sampling)
        # Only a whole page's response is repaired after truncation, which needs the parser's decoder.
        decode = self._context.parser.decode if name == "page" else None
        return await request_with_repairs(self._page_key, send_request, request, image, settings, decode)

    async def run(self, function: str, page: PageSource, *arguments: Any, counted: bool = True) -> Reply:
        """Call `function`, a "module:function" string, on the page's file, in the parser's own environment.

        Unless `counted` is False, the call counts as a request for usage, rate limits and cost.
        """
        call = self._context.run_program(function, await page.file(), arguments, counted)
        response = await self._record_result("page", call)
        if not counted:
            del self.responses[response.cache_key]
        return Reply(key=self._page_key, raw_out=response.content, finish_reason=response.finish_reason)

    @property
    def error_message(self) -> str | None:
        """The error of the first failed pass in the order of `passes`, so that it does not depend on timing."""
        return min(self._errors)[1] if self._errors else None

    @property
    def usage_by_pass(self) -> dict[str, Usage]:
        usage: dict[str, Usage] = defaultdict(Usage)
        for pass_name, response in self.responses.values():
            usage[pass_name].add(Usage.from_response(response))
        return dict(usage)

    async def _record_result(self, pass_name: str, pending_response: Awaitable[CachedResponse]) -> CachedResponse:
        try:
            response = await pending_response
        except RequestError as error:
            message = f"the {pass_name} request failed: {error}"
            pass_order = [*self._context.settings.passes, pass_name]  # a pass that is not configured sorts last
            self._errors.append((pass_order.index(pass_name), message))
            raise NoReplyError(message) from None
        self.responses[response.cache_key] = pass_name, response
        return response


async def encode_image(view: View) -> EncodedImage:
    """Encode `view`. An unchanged view already has its bytes; a cropped or rotated one is encoded in a thread."""
    try:
        return EncodedImage(*(view.encode() if view.is_unchanged else await asyncio.to_thread(view.encode)))
    except (OSError, ValueError) as error:
        raise RequestError(f"the image could not be decoded ({error})") from error
