"""The parser plugin API. Each parser is one directory; docs/extending.md shows how to write one.

parser.yaml   its passes, modes, rendering and built-in models; config/schema/parser.yaml describes the keys
parser.py     a `Parser`: the requests to send for a page, and how to decode the responses
published/    optional: a decoder that reproduces the vendor's published ParseBench run, bugs included

A pass is one kind of request, such as `page` or `crop` (a region of the page). A mode is a named set of passes.
"""

from collections.abc import Awaitable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, cast

from parseproof.document.page import Page
from parseproof.execution.plugins import get_plugin_directory, load_plugin_module
from parseproof.formats.pages import Rendering
from parseproof.formats.replies import CropReply, Reply
from parseproof.pages.views import View


class NoReplyError(Exception):
    """A request failed. Its page counts as failed, even if the parser catches this and continues."""


class PageSource(Protocol):
    """The page that `Parser.read` receives. Its name, category and annotations are hidden from the parser."""

    async def image(self, rendering: Rendering | None = None) -> View:
        """Render the page as an image. `rendering` defaults to the model's settings, or else to the benchmark's."""

    async def file(self) -> tuple[bytes, str]:
        """Return the page as a standalone PDF or image file, and that file's suffix."""


class Ask(Protocol):
    """The callable `ask`, through which a parser sends its requests.

    It handles caching, the server, concurrency, retries and cost, and repairs looping or truncated responses.
    """

    options: dict[str, Any]  # the config's `models.NAME.options`

    async def __call__(
        self, name: str, image: View, *, label: str = "", prompt: str | None = None, attempt: int = 0, **sampling: Any
    ) -> Reply:
        """Send `image` to the model, and return its response.

        `name` is a key of `passes` in parser.yaml, which defines the request's prompt and sampling parameters. `label`
        selects a prompt if the pass has one per element class, such as "Table". `prompt` and `sampling` override the
        pass's values.

        Identical requests share one cached response. Pass a different `attempt` to sample a new one.
        """

    async def run(self, function: str, page: PageSource, *arguments: Any, counted: bool = True) -> Reply:
        """Call `function`, a "module:function" name in the parser's directory, in a worker with resource limits.

        The worker runs in the parser's own Python environment. The function receives the page file's path and
        `arguments`, and returns the response text. If it calls a service, it may return a dict: `reply` (the text) and
        `dollars` (its cost), or else `fault` (an error message) with the HTTP `status` and `headers`, which determine
        whether the call is retried.

        Pass `counted=False` to exclude from the cost a call that only post-processes a previous response.
        """


@dataclass(frozen=True)
class Exchanges:
    """The result of `Parser.read`: the responses for one page in one mode."""

    page: Reply | None  # the response for the whole page, which is the same in every mode
    crops: Sequence[CropReply] = ()  # responses for table and chart crops, to be merged into the page
    detection: Reply | None = None  # the response of a pass that returns boxes without text


class Parser(Protocol):
    """The interface of a `parser.py` module."""

    async def read(self, page: PageSource, ask: Ask, mode: str) -> Exchanges:
        """Send the requests for `page` through `ask`, and return the responses. `mode` selects the passes."""

    def decode(self, reply: Reply) -> Page:
        """Decode the response for a page or a crop into elements.

        It must be a pure function, because stored responses are decoded again later. See `postprocess.page.Decoder`.
        """


def load_parser(protocol: str) -> Parser:
    """Import the `parser.py` of `protocol`, which is a built-in parser's name or a custom parser's directory."""
    return cast(Parser, load_plugin_module("parsers", protocol, "parser"))


def load_decoder(protocol: str, published: bool) -> Any:
    """Import the module that decodes the responses of the parser `protocol`.

    It is the parser's `published/` package if `published` is set and that package exists, or else its `parser.py`.
    They are separate so that editing `published/` reruns no inference job.
    """
    use_published = published and (get_plugin_directory("parsers", protocol) / "published").is_dir()
    return load_plugin_module("parsers", protocol, "published" if use_published else "parser")


async def read_once(page: PageSource, ask: Ask, mode: str) -> Exchanges:
    """Implement `Parser.read` with one request, which sends the whole page's image. `mode` is ignored."""
    return Exchanges(await ask("page", await page.image()))


async def await_or_none(request: Awaitable[Reply]) -> Reply | None:
    """Await `request`, and return None if it fails, so that the page's other responses are retained."""
    try:
        return await request
    except NoReplyError:
        return None
